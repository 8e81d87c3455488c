/* A <-> B <-> C conserves its total, so at long steps rounding makes I - gamma J singular. The
 * integrators must get through that in as few steps as they do with KLU: about 400 for CVODE. */
#include <arkode/arkode_arkstep.h>
#include <cvodes/cvodes.h>
#include <idas/idas.h>

#include "batch.h"

enum { CELLS = 4, N = 3, MOST_STEPS = 1000 };

static const double end_time = 1e8, relative = 1e-8, absolute = 1e-14;
static const double rates[N][N] = {{-0.37, 1.3, 0}, {0.37, -1.3 - 2.9, 0.11}, {0, 2.9, -0.11}};
static double speed;

/* result = in_slope * slope + in_rates * (the rates at y). Each flux is computed once, so that the
 * total is conserved. */
static int combine(N_Vector y, double in_rates, N_Vector slope, N_Vector result) {
  sunrealtype values[CELLS][N];
  CHECK_OK(N_VCopyToHost_Batch(y, (sunrealtype*)values));
  for (int cell = 0; cell < CELLS; cell++) {
    sunrealtype* v = values[cell];
    const double first = in_rates * speed * (0.37 * v[0] - 1.3 * v[1]);
    const double second = in_rates * speed * (2.9 * v[1] - 0.11 * v[2]);
    v[0] = -first, v[1] = first - second, v[2] = second;
  }
  CHECK_OK(N_VCopyFromHost_Batch(result, (sunrealtype*)values));
  if (slope) N_VLinearSum(1, result, 1, slope, result);
  return 0;
}

static int right_side(sunrealtype t, N_Vector y, N_Vector f, void* user_data) {
  (void)t, (void)user_data;
  return combine(y, 1, NULL, f);
}

static int residual(sunrealtype t, N_Vector y, N_Vector yp, N_Vector r, void* user_data) {
  (void)t, (void)user_data;
  return combine(y, -1, yp, r);
}

static int upload(const batch* problem, double in_rates, double on_diagonal, SUNMatrix J) {
  for (int e = 0; e < CELLS * N * N; e++) {
    const int i = e / N % N, j = e % N;
    problem->values[e] = in_rates * speed * rates[i][j] + (i == j ? on_diagonal : 0);
  }
  return SUNMatrix_cuSparse_CopyToDevice(J, problem->values, problem->rowptrs, problem->colind);
}

static int jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* user_data,
                    N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)y, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  return upload(user_data, 1, 0, J);
}

static int dae_jacobian(sunrealtype t, sunrealtype c, N_Vector y, N_Vector yp, N_Vector r,
                        SUNMatrix J, void* user_data, N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)y, (void)yp, (void)r, (void)tmp1, (void)tmp2, (void)tmp3;
  return upload(user_data, -1, c, J);
}

/* Each takes problem->x to the end time, or fails. */
static void under_cvode(batch* problem, bool fused) {
  void* cvode = CVodeCreate(CV_BDF, test_context());
  CHECK_OK(CVodeInit(cvode, right_side, 0, problem->x));
  CHECK_OK(CVodeSStolerances(cvode, relative, absolute));
  CHECK_OK(CVodeSetUserData(cvode, problem));
  CHECK_OK(CVodeSetMaxNumSteps(cvode, MOST_STEPS));
  CHECK_OK(CVodeSetLinearSolver(cvode, problem->solver, problem->A));
  if (fused) {
    CHECK_OK(SUNLinSol_BatchLU_SetJacFn(problem->A, jacobian));
    CHECK_OK(CVodeSetLinSysFn(cvode, SUNLinSol_BatchLU_CVodeLinSys));
  } else {
    CHECK_OK(CVodeSetJacFn(cvode, jacobian));
  }
  sunrealtype t = 0;
  const int status = CVode(cvode, end_time, problem->x, &t, CV_NORMAL);
  long steps = 0;
  CHECK_OK(CVodeGetNumSteps(cvode, &steps));
  CVodeFree(&cvode);
  CHECK_MSG(status == CV_SUCCESS, "k = %g: at t = %g after %ld steps", speed, (double)t, steps);
}

static void under_arkode(batch* problem, bool fused) {
  void* arkode = ARKStepCreate(NULL, right_side, 0, problem->x, test_context());
  CHECK_OK(ARKodeSStolerances(arkode, relative, absolute));
  CHECK_OK(ARKodeSetUserData(arkode, problem));
  CHECK_OK(ARKodeSetMaxNumSteps(arkode, MOST_STEPS));
  /* Otherwise the rounding of f, times the step, can fail the error test, with KLU as well. */
  CHECK_OK(ARKodeSetDeduceImplicitRhs(arkode, SUNTRUE));
  CHECK_OK(ARKodeSetLinearSolver(arkode, problem->solver, problem->A));
  if (fused) {
    CHECK_OK(SUNLinSol_BatchLU_SetJacFn(problem->A, jacobian));
    CHECK_OK(ARKodeSetLinSysFn(arkode, SUNLinSol_BatchLU_ARKodeLinSys));
  } else {
    CHECK_OK(ARKodeSetJacFn(arkode, jacobian));
  }
  sunrealtype t = 0;
  const int status = ARKodeEvolve(arkode, end_time, problem->x, &t, ARK_NORMAL);
  long steps = 0;
  CHECK_OK(ARKodeGetNumSteps(arkode, &steps));
  ARKodeFree(&arkode);
  CHECK_MSG(status == ARK_SUCCESS, "k = %g: at t = %g after %ld steps", speed, (double)t, steps);
}

static void under_ida(batch* problem, bool fused) {
  (void)fused;
  right_side(0, problem->x, problem->b, NULL);
  void* ida = IDACreate(test_context());
  CHECK_OK(IDAInit(ida, residual, 0, problem->x, problem->b));
  CHECK_OK(IDASStolerances(ida, relative, absolute));
  CHECK_OK(IDASetUserData(ida, problem));
  CHECK_OK(IDASetMaxNumSteps(ida, MOST_STEPS));
  CHECK_OK(IDASetLinearSolver(ida, problem->solver, problem->A));
  CHECK_OK(IDASetJacFn(ida, dae_jacobian));
  sunrealtype t = 0;
  const int status = IDASolve(ida, end_time, &t, problem->x, problem->b, IDA_NORMAL);
  long steps = 0;
  CHECK_OK(IDAGetNumSteps(ida, &steps));
  IDAFree(&ida);
  CHECK_MSG(status == IDA_SUCCESS, "k = %g: at t = %g after %ld steps", speed, (double)t, steps);
}

static void check_equilibrium(void (*integrate)(batch*, bool), bool fused) {
  if (!IN_DOUBLE) test_skip("the tolerances need double precision");
  const double shares[N] = {1, 0.37 / 1.3, 0.37 / 1.3 * 2.9 / 0.11};
  const double speeds[] = {1e9, 1e11, 1e12, 1e14};
  batch_silence_warnings();
  for (int s = 0; s < 4; s++) {
    speed = speeds[s];
    batch problem = batch_new(CELLS, N, dense_rule);
    for (int i = 0; i < CELLS * N; i++) problem.solution[i] = i % N == 0;
    CHECK_OK(N_VCopyFromHost_Batch(problem.x, problem.solution));
    integrate(&problem, fused);
    CHECK_OK(N_VCopyToHost_Batch(problem.x, problem.solution));
    for (int i = 0; i < CELLS * N; i++) {
      CHECK_RELATIVE(problem.solution[i], shares[i % N] / (shares[0] + shares[1] + shares[2]),
                     1e-6);
    }
    batch_free(&problem);
  }
}

TEST(cvode_reaches_the_equilibrium) {
  check_equilibrium(under_cvode, false);
  check_equilibrium(under_cvode, true);
}

TEST(arkode_reaches_the_equilibrium) {
  check_equilibrium(under_arkode, false);
  check_equilibrium(under_arkode, true);
}

TEST(ida_reaches_the_equilibrium) {
  check_equilibrium(under_ida, false);
}

/* KINSOL passes its weights before Initialize, and a plain caller passes none. */
TEST(outside_an_integrator_the_same_matrix_is_reported) {
  batch problem = batch_new(CELLS, N, dense_rule);
  batch_silence_warnings();
  speed = 1e12;
  CHECK_OK(upload(&problem, -end_time, 1, problem.A));
  CHECK_EQ(SUNLinSolSetup(problem.solver, problem.A), SUNLS_LUFACT_FAIL);
  CHECK_OK(SUNLinSolSetScalingVectors(problem.solver, problem.x, problem.x));
  CHECK_OK(SUNLinSolInitialize(problem.solver));
  CHECK_EQ(SUNLinSolSetup(problem.solver, problem.A), SUNLS_LUFACT_FAIL);
  batch_free(&problem);
}
