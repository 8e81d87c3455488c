#include "batches.h"

#include <stdatomic.h>
#include <unistd.h>

#include "io/support.h"

/* All cells of a batch take the steps that its hardest cell needs, so a batch is best no larger
 * than it takes to keep the processor busy. For a GPU that is this many matrix entries. The host
 * needs only enough cells to fill its vector registers, and gives each thread batches of its own.
 */
enum { GPU_BATCH_ENTRIES = 1 << 24, HOST_BATCH_CELLS = 8 };

typedef struct {
  kin_evaluator* evaluator;
  kin_settings settings;
  const kin_case* loaded;
  kin_range cells;
  int batches;
  long* counters;
  atomic_bool failed;

  bool terminal;
  double batches_done;
  int percent_shown;
} job;

typedef struct {
  job* job;
  double done;
} batch_progress;

static void note_step(double done, void* observer) {
  batch_progress* batch = observer;
  job* self = batch->job;
  const int interval = self->terminal ? 1 : 20;
#pragma omp critical(progress)
  {
    self->batches_done += done - batch->done;
    const int percent = (int)(100 * self->batches_done / self->batches + 1e-6);
    if (percent / interval > self->percent_shown / interval) {
      self->percent_shown = percent;
      fprintf(stderr, "Progress: %3d%%%c", percent, self->terminal && percent < 100 ? '\r' : '\n');
    }
  }
  batch->done = done;
}

static void advance_batch(job* self, int index) {
  if (self->failed) return;
  const kin_range part = kin_share(self->cells.count, index, self->batches);
  const int first = self->cells.first + part.first;
  const kin_cells cells = kin_cells_slice(&self->loaded->cells, first, part.count);
  batch_progress progress = {.job = self};
  kin_settings settings = self->settings;
  settings.observer = &progress;
  long counters[KIN_COUNTERS] = {0};
  if (!kin_advance(self->evaluator, &settings, self->loaded->time_step, &cells, counters)) {
    self->failed = true;
    kin_fail("cannot advance the batch of cells %d to %d, counting from 1", first + 1,
             first + part.count);
  }
#pragma omp critical(counters)
  for (int i = 0; i < KIN_COUNTERS; i++) self->counters[i] += counters[i];
}

bool kin_advance_in_batches(kin_evaluator* evaluator, const kin_options* options,
                            const kin_case* loaded, kin_range cells, bool show_progress,
                            long counters[KIN_COUNTERS]) {
  if (cells.count == 0) return true;
  const bool on_host = evaluator->memory == SUNMEMTYPE_HOST;
  int limit = options->batch_cells;
  if (limit == 0)
    limit = on_host ? HOST_BATCH_CELLS : GPU_BATCH_ENTRIES / evaluator->model->entries + 1;
  job self = {.evaluator = evaluator,
              .settings = options->settings,
              .loaded = loaded,
              .cells = cells,
              .batches = (cells.count - 1) / limit + 1,
              .counters = counters,
              .terminal = isatty(STDERR_FILENO)};
  self.settings.on_step = show_progress ? note_step : NULL;

  /* A single batch leaves the threads to the library and the evaluator. */
  if (on_host && self.batches > 1) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < self.batches; i++) advance_batch(&self, i);
  } else {
    for (int i = 0; i < self.batches; i++) advance_batch(&self, i);
  }
  return !self.failed;
}
