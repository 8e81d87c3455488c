/* Host arrays on the CUDA back end: a chunk's part is packed, copied to the GPU, and copied back.
 */
#include "step/job.h"

static size_t bytes_of(const kin_job* job, int array) {
  return (size_t)job->chunk.cells * (size_t)kin_width(job, array) * sizeof(double);
}

static kin_view callers_part(const kin_job* job, int array) {
  kin_view view = job->arrays[array];
  view.data += job->first * view.cell_stride;
  return view;
}

static bool is_packed(kin_view view, int width) {
  return view.cell_stride == width && (width == 1 || view.item_stride == 1);
}

static void copy_entries(kin_view to, kin_view from, int cells, int width) {
  for (int cell = 0; cell < cells; cell++)
    for (int i = 0; i < width; i++)
      to.data[cell * to.cell_stride + i * to.item_stride] =
          from.data[cell * from.cell_stride + i * from.item_stride];
}

static bool stage_array(kin_job* job, int array) {
  kin_view given = callers_part(job, array);
  job->chunk.arrays[array] = given;
  bool reachable = false;
  if (!job->reactors->backend->can_reach(given.data, &reachable)) return false;
  job->staged[array] = !reachable;
  if (reachable) return true;

  const int width = kin_width(job, array);
  const size_t bytes = bytes_of(job, array);
  if (!is_packed(given, width)) {
    const kin_view packed = {kin_scratch(job->reactors, bytes), width, 1};
    if (!packed.data) return false;
    copy_entries(packed, given, job->chunk.cells, width);
    given = packed;
  }
  double* copy = kin_reserve(job->reactors, KIN_BUFFER_STAGED + array, bytes);
  job->chunk.arrays[array] = (kin_view){copy, width, 1};
  return copy && kin_copy(job, copy, given.data, bytes);
}

static bool return_array(kin_job* job, int array) {
  const kin_view given = callers_part(job, array);
  const int width = kin_width(job, array);
  const size_t bytes = bytes_of(job, array);
  const double* copy = job->chunk.arrays[array].data;
  if (is_packed(given, width)) return kin_copy(job, given.data, copy, bytes);
  const kin_view packed = {kin_scratch(job->reactors, bytes), width, 1};
  if (!packed.data || !kin_copy(job, packed.data, copy, bytes)) return false;
  copy_entries(given, packed, job->chunk.cells, width);
  return true;
}

static bool stage_mask(kin_job* job) {
  job->chunk.mask = job->reactors->mask + job->first;
  bool reachable = false;
  if (!job->reactors->backend->can_reach(job->chunk.mask, &reachable)) return false;
  if (reachable) return true;
  const size_t bytes = (size_t)job->chunk.cells;
  unsigned char* copy = kin_reserve(job->reactors, KIN_BUFFER_MASK, bytes);
  if (!copy || !kin_copy(job, copy, job->chunk.mask, bytes)) return false;
  job->chunk.mask = copy;
  return true;
}

static double* callers_history(const kin_job* job, int output) {
  return job->reactors->history + (output * job->cells + job->first) * (job->chunk.species + 2);
}

static bool stage_history(kin_job* job) {
  kin_chunk* chunk = &job->chunk;
  chunk->history = callers_history(job, 0);
  bool reachable = false;
  if (!job->reactors->backend->can_reach(chunk->history, &reachable)) return false;
  job->staged_history = !reachable;
  chunk->history_stride = (reachable ? job->cells : chunk->cells) * (chunk->species + 2);
  if (!reachable)
    chunk->history = kin_reserve(job->reactors, KIN_BUFFER_HISTORY,
                                 (size_t)(chunk->outputs * chunk->history_stride) * sizeof(double));
  return chunk->history != NULL;
}

bool kin_stage_in(kin_job* job) {
  for (int array = 0; array < KIN_ARRAYS; array++)
    if (job->arrays[array].data && !stage_array(job, array)) return false;
  return (!job->reactors->mask || stage_mask(job)) && (!job->chunk.outputs || stage_history(job));
}

bool kin_stage_out(kin_job* job) {
  const kin_chunk* chunk = &job->chunk;
  for (int array = 0; array <= SUNKINETICS_MASS_FRACTIONS; array++)
    if (job->staged[array] && !return_array(job, array)) return false;
  for (int i = 0; job->staged_history && i < chunk->outputs; i++)
    if (!kin_copy(job, callers_history(job, i), chunk->history + i * chunk->history_stride,
                  (size_t)chunk->history_stride * sizeof(double)))
      return false;
  return true;
}
