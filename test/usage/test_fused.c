/* The fused path under CVODE and ARKODE. */
#include <arkode/arkode_arkstep.h>

#include "box.h"
#include "reference.h"

enum { CELLS = 45, N = 14 };

static pattern shared_pattern;
static model shared_model;

/* With these operations gone, any use of them crashes. */
static box new_box(SUNBatchLayout layout, CVLsJacFn jacobian) {
  shared_pattern = require_pattern(N, scattered);
  shared_model = require_model(&shared_pattern, CELLS);
  shared_model.layout = layout;
  box b;
  CHECK_OK(box_create(&b, &shared_model, NULL, test_context()));
  CHECK_OK(model_fix_pattern(&shared_model, b.A));
  CHECK_OK(SUNLinSol_BatchLU_SetJacFn(b.A, jacobian));
  b.A->ops->clone = NULL;
  b.A->ops->copy = NULL;
  b.A->ops->scaleaddi = NULL;
  return b;
}

static void check_and_destroy(box* b) {
  check_against_dense_cvode(b->model, b->y, END_TIME);
  CHECK_EQ(require_analyses(b->solver), 1);
  box_destroy(b);
  model_free(&shared_model);
  pattern_free(&shared_pattern);
}

static long unfused_newton_iterations(model* m) {
  box b;
  long iterations = 0;
  CHECK_OK(box_create(&b, m, NULL, test_context()));
  CHECK_OK(box_run(&b));
  CHECK_OK(CVodeGetNumNonlinSolvIters(b.cvode, &iterations));
  box_destroy(&b);
  return iterations;
}

static void check_cvode(SUNBatchLayout layout, CVLsJacFn jacobian, sunbooleantype single) {
  box b = new_box(layout, jacobian);
  CHECK_OK(SUNLinSol_BatchLU_SetSinglePrecisionFactors(b.solver, single));
  CHECK_OK(box_start(&b, NULL));
  CHECK_OK(SUNMatrix_cuSparse_SetDQRhsFn(b.A, model_rhs, b.cvode, CVodeGetErrWeights,
                                         CVodeGetCurrentStep));
  CHECK_OK(CVodeSetLinSysFn(b.cvode, SUNLinSol_BatchLU_CVodeLinSys));
  CHECK_OK(box_advance(&b, END_TIME));

  /* Some Setups reuse J with a new gamma. A wrong matrix would show in the iteration count. */
  long setups = 0;
  long iterations = 0;
  CHECK_OK(CVodeGetNumLinSolvSetups(b.cvode, &setups));
  CHECK_OK(CVodeGetNumNonlinSolvIters(b.cvode, &iterations));
  CHECK(0 < require_jacobians(&b) && require_jacobians(&b) < setups);
  CHECK_RELATIVE(iterations, unfused_newton_iterations(b.model), 0.15);
  check_and_destroy(&b);
}

TEST(cvode) {
  check_cvode(SUNBATCH_CELL_MAJOR, model_jacobian, SUNFALSE);
}

TEST(cvode_with_single_precision_factors) {
  check_cvode(SUNBATCH_CELL_MAJOR, model_jacobian, SUNTRUE);
}

TEST(cvode_with_quotients_and_species_major_vectors) {
  check_cvode(SUNBATCH_SPECIES_MAJOR, SUNMatrix_cuSparse_DQJacODE, SUNFALSE);
}

static void* new_arkode(const box* b) {
  void* arkode = ARKStepCreate(NULL, model_rhs, 0, b->y, test_context());
  CHECK_OK(ARKodeSetUserData(arkode, b->model));
  CHECK_OK(ARKodeSStolerances(arkode, STEP_TOLERANCE, STEP_TOLERANCE));
  CHECK_OK(ARKodeSetMaxNumSteps(arkode, 5000));
  CHECK_OK(ARKodeSetStopTime(arkode, END_TIME));
  CHECK_OK(ARKodeSetLinearSolver(arkode, b->solver, b->A));
  CHECK_OK(ARKodeSetLinSysFn(arkode, SUNLinSol_BatchLU_ARKodeLinSys));
  return arkode;
}

static void check_arkode(SUNBatchLayout layout, ARKLsJacFn jacobian) {
  box b = new_box(layout, jacobian);
  void* arkode = new_arkode(&b);
  CHECK_OK(SUNMatrix_cuSparse_SetDQRhsFn(b.A, model_rhs, arkode, ARKodeGetErrWeights,
                                         ARKodeGetCurrentStep));
  sunrealtype t = 0;
  long failures = 0;
  CHECK(ARKodeEvolve(arkode, END_TIME, b.y, &t, ARK_NORMAL) >= 0);
  CHECK_OK(ARKodeGetNumStepSolveFails(arkode, &failures));
  CHECK_EQ(failures, 0);
  ARKodeFree(&arkode);
  check_and_destroy(&b);
}

TEST(arkode) {
  check_arkode(SUNBATCH_CELL_MAJOR, model_jacobian);
}

TEST(arkode_with_quotients_and_species_major_vectors) {
  check_arkode(SUNBATCH_SPECIES_MAJOR, SUNMatrix_cuSparse_DQJacODE);
}
