#include "advance.h"

#include <cvode/cvode.h>
#include <math.h>
#include <nvector/nvector_batch.h>
#include <sunlinsol/sunlinsol_batchlu.h>
#include <sunmatrix/sunmatrix_cusparse.h>

#include "io/support.h"

enum { MOST_STEPS = 1000000 };

typedef struct {
  kin_evaluator* evaluator;
  int cells;
  double relative_tolerance, absolute_tolerance;
  SUNContext context;
  N_Vector states, densities;
  SUNMatrix matrix;
  SUNLinearSolver solver;
  void* cvode;
} batch;

kin_settings kin_default_settings(void) {
  return (kin_settings){.new_solver = SUNLinSol_BatchLU, .fused = true};
}

/* The worst cell is one whose step ends in mid-ignition, where it heats by up to 1e10 K/s. The time
 * of that ignition is set by radicals that start from nothing, hence the small absolute tolerance.
 * Its error is a share of the time step, so a longer step needs tighter tolerances. */
static void choose_tolerances(batch* self, const kin_settings* settings, double time_step) {
  const double relative = fmax(1e-10, fmin(1e-7, 1e-12 / time_step));
  self->relative_tolerance =
      settings->relative_tolerance > 0 ? settings->relative_tolerance : relative;
  self->absolute_tolerance =
      settings->absolute_tolerance > 0 ? settings->absolute_tolerance : 1e-6 * relative;
}

static int error_weights(N_Vector y, N_Vector weights, void* user_data) {
  const batch* self = user_data;
  const bool ok = self->evaluator->error_weights((size_t)N_VGetLength(y), self->relative_tolerance,
                                                 self->absolute_tolerance, N_VGetData_Batch(y),
                                                 N_VGetData_Batch(weights));
  return ok ? 0 : -1;
}

static int evaluate(const batch* self, kin_evaluate function, N_Vector y, sunrealtype* result) {
  const sunrealtype* densities = N_VGetData_Batch(self->densities);
  return function(self->evaluator, self->cells, densities, N_VGetData_Batch(y), result) ? 0 : -1;
}

static int rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data) {
  (void)t;
  const batch* self = user_data;
  return evaluate(self, self->evaluator->rhs, y, N_VGetData_Batch(ydot));
}

static int jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* user_data,
                    N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  const batch* self = user_data;
  return evaluate(self, self->evaluator->jacobian, y, SUNMatrix_cuSparse_Data(J));
}

/* The memory type alone decides whether these objects work on the GPU or on the host. */
static bool create_objects(batch* self, const kin_settings* settings, const kin_cells* cells) {
  const kin_model* model = self->evaluator->model;
  const SUNMemoryType memory = self->evaluator->memory;
  const int n = model->unknowns;
  if (SUNContext_Create(SUN_COMM_NULL, &self->context)) return false;
  self->states = N_VNew_Batch(cells->count, n, memory, NULL, self->context);
  self->densities = N_VNew_Batch(cells->count, 1, memory, NULL, self->context);
  self->matrix = SUNMatrix_cuSparse_NewBlockCSRWithMemory(cells->count, n, n, model->entries,
                                                          memory, NULL, NULL, self->context);
  if (!self->states || !self->densities || !self->matrix ||
      N_VCopyFromHost_Batch(self->states, cells->states) ||
      N_VCopyFromHost_Batch(self->densities, cells->densities) ||
      SUNMatrix_cuSparse_SetFixedPattern(self->matrix, SUNTRUE) ||
      SUNMatrix_cuSparse_CopyToDevice(self->matrix, NULL, model->row_starts, model->columns))
    return false;
  self->solver = settings->new_solver(self->states, self->matrix, self->context);
  return self->solver != NULL;
}

static bool create_integrator(batch* self, const kin_settings* settings, sunrealtype time_step) {
  choose_tolerances(self, settings, time_step);
  self->cvode = CVodeCreate(CV_BDF, self->context);
  if (!self->cvode || CVodeInit(self->cvode, rhs, 0, self->states) ||
      CVodeWFtolerances(self->cvode, error_weights) || CVodeSetUserData(self->cvode, self) ||
      CVodeSetStopTime(self->cvode, time_step) ||
      CVodeSetLinearSolver(self->cvode, self->solver, self->matrix))
    return false;
  if (!settings->fused) return !CVodeSetJacFn(self->cvode, jacobian);
  return !SUNLinSol_BatchLU_SetJacFn(self->matrix, jacobian) &&
         !CVodeSetLinSysFn(self->cvode, SUNLinSol_BatchLU_CVodeLinSys);
}

static bool integrate(batch* self, const kin_settings* settings, sunrealtype time_step) {
  sunrealtype t = 0;
  for (int step = 0; step < MOST_STEPS; step++) {
    const sunrealtype previous = t;
    const int flag = CVode(self->cvode, time_step, self->states, &t, CV_ONE_STEP);
    if (flag < 0) return kin_fail("CVODE gave up at t = %g s", (double)t);
    if (settings->on_step) settings->on_step(t / time_step, settings->observer);
    if (flag == CV_TSTOP_RETURN) return true;
    if (t == previous) return kin_fail("CVODE's step size vanished at t = %g s", (double)t);
  }
  return kin_fail("CVODE reached only t = %g s in %d steps", (double)t, MOST_STEPS);
}

static bool add_counters(void* cvode, long counters[KIN_COUNTERS]) {
  static int (*const getters[KIN_COUNTERS])(void*, long*) = {
      [KIN_STEPS] = CVodeGetNumSteps,
      [KIN_RHS_CALLS] = CVodeGetNumRhsEvals,
      [KIN_JACOBIANS] = CVodeGetNumJacEvals,
      [KIN_SETUPS] = CVodeGetNumLinSolvSetups,
      [KIN_NEWTON_ITERATIONS] = CVodeGetNumNonlinSolvIters,
      [KIN_NEWTON_FAILURES] = CVodeGetNumNonlinSolvConvFails,
      [KIN_ERROR_TEST_FAILURES] = CVodeGetNumErrTestFails};
  for (int i = 0; i < KIN_COUNTERS; i++) {
    long count = 0;
    if (getters[i](cvode, &count)) return false;
    counters[i] += count;
  }
  return true;
}

bool kin_advance(kin_evaluator* evaluator, const kin_settings* settings, double time_step,
                 const kin_cells* cells, long counters[KIN_COUNTERS]) {
  batch self = {.evaluator = evaluator, .cells = cells->count};
  const bool ok = create_objects(&self, settings, cells) &&
                  create_integrator(&self, settings, (sunrealtype)time_step) &&
                  integrate(&self, settings, (sunrealtype)time_step) &&
                  add_counters(self.cvode, counters) &&
                  !N_VCopyToHost_Batch(self.states, cells->states);
  CVodeFree(&self.cvode);
  SUNLinSolFree(self.solver);
  SUNMatDestroy(self.matrix);
  N_VDestroy(self.densities);
  N_VDestroy(self.states);
  if (self.context) SUNContext_Free(&self.context);
  return ok;
}
