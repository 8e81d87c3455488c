/* Advances a chunk with SUNBatchBDF, which gives each cell its own step size. */
#include "io/support.h"
#include "step/job.h"

enum { MOST_STEPS = 100000 };

typedef struct {
  kin_job* job;
  atomic_bool broken;
  char message[KIN_MESSAGE_SIZE]; /* of the thread that broke first */
} run;

static int evaluate(run* self, bool jacobian, const SUNBatchRows* rows, const sunrealtype* y,
                    sunrealtype* result) {
  kin_evaluator* evaluator = self->job->reactors->evaluator;
  kin_call call = kin_chunk_call(self->job);
  call.count = rows->count;
  call.cells = rows->cells;
  call.times = rows->t;
  call.states = y;
  call.result = result;
  call.stream = rows->stream;
  if ((jacobian ? evaluator->jacobian : evaluator->rhs)(evaluator, &call)) return 0;
  if (!atomic_exchange(&self->broken, true))
    snprintf(self->message, sizeof self->message, "%s", kin_last_error());
  return -1;
}

static int rhs(const SUNBatchRows* rows, const sunrealtype* y, sunrealtype* ydot, void* user_data) {
  run* self = user_data;
  return kin_progress(self->job, rows->finished) ? evaluate(self, false, rows, y, ydot) : 1;
}

static int jacobian(const SUNBatchRows* rows, const sunrealtype* y, const sunrealtype* fy,
                    sunrealtype* values, void* user_data) {
  (void)fy;
  return evaluate(user_data, true, rows, y, values);
}

static bool create(SUNKinetics reactors) {
  if (reactors->bdf) return true;
  SUNMatrix pattern = kin_new_matrix(reactors, 1, reactors->context);
  if (!pattern) return false;
  reactors->bdf = SUNBatchBDF_Create(rhs, pattern, reactors->context);
  SUNMatDestroy(pattern);
  return reactors->bdf != NULL;
}

/* `results` has room for the status, the steps and the right-hand sides of all cells. */
static bool configure(run* self, int* results) {
  const kin_job* job = self->job;
  SUNKinetics reactors = job->reactors;
  const kin_chunk* chunk = &job->chunk;
  SUNBatchBDF bdf = reactors->bdf;
  const size_t cells = (size_t)chunk->cells;
  const size_t snapshots = (size_t)job->later_outputs * cells * (size_t)(chunk->species + 1);
  return !SUNBatchBDF_SetUserData(bdf, self) && !SUNBatchBDF_SetJacFn(bdf, jacobian) &&
         !SUNBatchBDF_SStolerances(bdf, job->relative_tolerance, job->absolute_tolerance) &&
         !SUNBatchBDF_SetMaxNumSteps(bdf, reactors->max_steps ? reactors->max_steps : MOST_STEPS) &&
         !SUNBatchBDF_SetSinglePrecisionFactors(bdf, reactors->single_precision) &&
         !SUNBatchBDF_SetWorkingCells(bdf, reactors->batch_size) &&
         !SUNBatchBDF_SetNumThreads(bdf, 0) &&
         !SUNBatchBDF_SetTiming(bdf, reactors->phase_seconds != NULL) &&
         !SUNBatchBDF_SetCellMask(bdf, chunk->cells, chunk->pending) &&
         !SUNBatchBDF_SetCellTimes(bdf, chunk->cells, NULL, chunk->end_times) &&
         !SUNBatchBDF_SetCellResults(bdf, chunk->cells, results, NULL, NULL) &&
         !SUNBatchBDF_SetCellCounts(bdf, chunk->cells, results + cells, results + 2 * cells,
                                    NULL) &&
         !SUNBatchBDF_SetOutputTimes(bdf, job->later_outputs, job->later_times,
                                     job->later_snapshots, snapshots);
}

static bool advance(run* self) {
  SUNKinetics reactors = self->job->reactors;
  const kin_chunk* chunk = &self->job->chunk;
  N_Vector y = N_VMake_Batch(chunk->cells, chunk->species + 1, chunk->states,
                             reactors->backend->memory, reactors->helper, reactors->context);
  if (!y) return false;
  int code = N_VSetStream_Batch(y, reactors->stream);
  if (!code) code = SUNBatchBDF_Advance(reactors->bdf, y, 0, chunk->time_step);
  N_VDestroy(y);
  if (self->broken) return kin_fail("%s", self->message);
  return code >= 0 || code == SUN_ERR_USER_FCN_FAIL;
}

static int cell_status(int status) {
  switch (status) {
  case SUNBATCH_SUCCESS:
    return SUNKINETICS_CELL_ADVANCED;
  case SUNBATCH_STOPPED:
    return SUNKINETICS_CELL_NOT_REACHED;
  case SUNBATCH_TOO_MUCH_WORK:
    return SUNKINETICS_CELL_TOO_MANY_STEPS;
  case SUNBATCH_NOT_FINITE:
    return SUNKINETICS_CELL_BAD_RATES;
  default:
    return SUNKINETICS_CELL_NO_CONVERGENCE;
  }
}

static bool add_counters(SUNKinetics reactors) {
  static const struct {
    int ours;
    SUNBatchCounter its;
  } counters[] = {{SUNKINETICS_STEPS, SUNBATCH_STEPS},
                  {SUNKINETICS_RHS_EVALS, SUNBATCH_RHS_EVALS},
                  {SUNKINETICS_JACOBIAN_EVALS, SUNBATCH_JAC_EVALS},
                  {SUNKINETICS_FACTORIZATIONS, SUNBATCH_FACTORIZATIONS}};
  for (size_t i = 0; i < sizeof counters / sizeof *counters; i++) {
    int64_t count = 0;
    if (SUNBatchBDF_GetCounter(reactors->bdf, counters[i].its, &count)) return false;
    reactors->report.counters[counters[i].ours] += count;
  }
  for (int phase = 0; reactors->phase_seconds && phase <= SUNBATCH_PHASE_CONTROL; phase++) {
    double seconds = 0;
    if (SUNBatchBDF_GetSeconds(reactors->bdf, (SUNBatchPhase)phase, &seconds)) return false;
    reactors->phase_seconds[phase] += seconds;
  }
  return true;
}

bool kin_integrate_bdf(kin_job* job) {
  const size_t cells = (size_t)job->chunk.cells;
  const size_t bytes = 3 * cells * sizeof(int);
  int* results = kin_reserve(job->reactors, KIN_BUFFER_INTEGRATOR, bytes);
  int* on_host = kin_scratch(job->reactors, bytes);
  run self = {.job = job};
  if (!results || !on_host || !create(job->reactors) || !configure(&self, results) ||
      !advance(&self) || !kin_copy(job, on_host, results, bytes))
    return false;
  for (size_t cell = 0; cell < cells; cell++) {
    if (job->status[cell] != SUNKINETICS_CELL_NOT_REACHED) continue;
    job->status[cell] = cell_status(on_host[cell]);
    job->steps[cell] = on_host[cells + cell];
    job->rhs_evals[cell] = on_host[2 * cells + cell];
  }
  return add_counters(job->reactors);
}
