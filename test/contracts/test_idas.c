/* The features of IDA and IDAS. The third equation of a cell is y0 + y1 + y2 = 1. */
#include <idas/idas.h>

#include "trial.h"

static int residual(sunrealtype t, N_Vector y, N_Vector yp, N_Vector r, void* run) {
  (void)t;
  const entries state = get(y), slope = get(yp);
  entries result = model_rates(run, y);
  for (int cell = 0; cell < result.cells; cell++) {
    for (int i = 0; i < 2; i++) result.at[cell][i] -= slope.at[cell][i];
    result.at[cell][2] = state.at[cell][0] + state.at[cell][1] + state.at[cell][2] - 1;
  }
  return put(r, result);
}

static int jacobian(sunrealtype t, sunrealtype cj, N_Vector y, N_Vector yp, N_Vector r, SUNMatrix J,
                    void* run, N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)yp, (void)r, (void)tmp1, (void)tmp2, (void)tmp3;
  blocks values = model_derivatives(run, y);
  for (int cell = 0; cell < values.cells; cell++) {
    for (int i = 0; i < 2; i++) values.at[cell][i][i] -= cj;
    for (int j = 0; j < N; j++) values.at[cell][2][j] = 1;
  }
  return put_blocks(J, values);
}

typedef struct dae {
  void* ida;
  N_Vector yp;
} dae;

static dae start(trial* run) {
  const dae d = {IDACreate(test_context()), trial_clone(run, run->y, 0)};
  CHECK_OK(model_rhs(0, run->y, d.yp, run));
  CHECK_OK(IDAInit(d.ida, residual, 0, run->y, d.yp) || IDASetUserData(d.ida, run));
  CHECK_OK(IDASVtolerances(d.ida, RTOL, trial_input(run, (sunrealtype[]){ATOL, ATOL, RTOL})));
  CHECK_OK(IDASetLinearSolver(d.ida, run->system.solver, run->system.A));
  CHECK_OK(IDASetJacFn(d.ida, jacobian) || IDASetMaxNumSteps(d.ida, 5000));
  return d;
}

static void advance(trial* run, dae d) {
  sunrealtype t = 0;
  CHECK_OK(IDASolve(d.ida, END, &t, run->y, d.yp, IDA_NORMAL));
  record_vector(run, run->y);
}

static void initial_conditions(trial* run) {
  dae d = start(run);
  N_VConst(0, d.yp);
  CHECK_OK(IDAReInit(d.ida, 0, trial_vector(run, CELLS, (sunrealtype[]){0.8, 0.15, 0.3}), d.yp));
  CHECK_OK(IDASetId(d.ida, trial_input(run, (sunrealtype[]){1, 1, 0})));
  CHECK_OK(IDASetSuppressAlg(d.ida, SUNTRUE) || IDACalcIC(d.ida, IDA_YA_YDP_INIT, END));
  CHECK_OK(IDAGetConsistentIC(d.ida, run->y, d.yp));
  CHECK_CLOSE(get(run->y).at[1][2], 0.05, AGREEMENT);
  record_vector(run, d.yp);
  advance(run, d);
  IDAFree(&d.ida);
}

TEST(consistent_initial_conditions_and_suppressed_algebraic_errors) {
  compare(initial_conditions);
}

static int root_function(sunrealtype t, N_Vector y, N_Vector yp, sunrealtype* g, void* run) {
  (void)yp;
  return model_root(t, y, g, run);
}

static void constraints_and_root(trial* run) {
  sunrealtype t = 0;
  dae d = start(run);
  CHECK_OK(IDASetConstraints(d.ida, trial_input(run, (sunrealtype[]){1, 2, 2})));
  CHECK_OK(IDARootInit(d.ida, 1, root_function));
  CHECK_EQ(IDASolve(d.ida, END, &t, run->y, d.yp, IDA_NORMAL), IDA_ROOT_RETURN);
  CHECK_CLOSE(get(run->y).at[1][0], 0.5, RTOL);
  record(run, t);
  advance(run, d);
  N_Vector interpolated = trial_clone(run, run->y, 0);
  CHECK_OK(IDAGetDky(d.ida, END, 0, interpolated));
  record_vector(run, interpolated);
  check_statistics(IDAPrintAllStats, d.ida, "Jac fn evals");
  IDAFree(&d.ida);
}

TEST(constraints_root_finding_dense_output_and_statistics) {
  compare(constraints_and_root);
}

static int state_itself(sunrealtype t, N_Vector y, N_Vector yp, N_Vector qdot, void* run) {
  (void)t, (void)yp, (void)run;
  N_VScale(1, y, qdot);
  return 0;
}

static void sensitivities(trial* run, int method) {
  sunrealtype t = 0;
  dae d = start(run);
  N_Vector q = trial_clone(run, run->y, 0), s = trial_clone(run, q, 0);
  N_Vector sp = trial_clone(run, q, 0), qs = trial_clone(run, q, 0);
  run->p[0] = 2; /* f is linear in p0, and so the difference is df/dp0 */
  CHECK_OK(model_rhs(0, run->y, sp, run));
  run->p[0] = 1;
  N_VLinearSum(1, sp, -1, d.yp, sp);
  CHECK_OK(IDAQuadInit(d.ida, state_itself, q) || IDASetQuadErrCon(d.ida, SUNTRUE));
  CHECK_OK(IDAQuadSStolerances(d.ida, RTOL, ATOL) || IDASensInit(d.ida, 1, method, NULL, &s, &sp));
  CHECK_OK(IDASetSensParams(d.ida, run->p, NULL, NULL) ||
           IDASensSStolerances(d.ida, RTOL, (sunrealtype[]){10 * RTOL}));
  CHECK_OK(IDAQuadSensInit(d.ida, NULL, &qs));
  advance(run, d);
  CHECK_OK(IDAGetQuad(d.ida, &t, q) || IDAGetSens(d.ida, &t, &s) || IDAGetQuadSens(d.ida, &t, &qs));
  CHECK_CLOSE(N_VL1Norm(q), CELLS * END, AGREEMENT);
  CHECK(get(s).at[0][0] < -0.1);
  record_vector(run, q), record_vector(run, s), record_vector(run, qs);
  IDAFree(&d.ida);
}

static void both_sensitivity_methods(trial* run) {
  const entries initial = get(run->y);
  sensitivities(run, IDA_SIMULTANEOUS);
  CHECK_OK(put(run->y, initial));
  sensitivities(run, IDA_STAGGERED);
}

TEST(quadratures_and_forward_sensitivities) {
  compare(both_sensitivity_methods);
}

/* The adjoint of the same model as an ODE, which has the same solution. */
static int adjoint_residual(sunrealtype t, N_Vector y, N_Vector yp, N_Vector lambda, N_Vector slope,
                            N_Vector r, void* run) {
  (void)t, (void)yp;
  const int status = put(r, model_transposed_product(run, y, 1, lambda));
  N_VLinearSum(1, slope, 1, r, r);
  return status;
}

static int adjoint_jacobian(sunrealtype t, sunrealtype cj, N_Vector y, N_Vector yp, N_Vector lambda,
                            N_Vector slope, N_Vector r, SUNMatrix J, void* run, N_Vector tmp1,
                            N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)yp, (void)lambda, (void)slope, (void)r, (void)tmp1, (void)tmp2, (void)tmp3;
  blocks values = model_transposed(run, y, 1);
  for (int row = 0; row < values.cells * N; row++) values.at[row / N][row % N][row % N] += cj;
  return put_blocks(J, values);
}

static int adjoint_integrand(sunrealtype t, N_Vector y, N_Vector yp, N_Vector lambda,
                             N_Vector slope, N_Vector qdot, void* run) {
  (void)t, (void)yp, (void)slope, (void)run;
  N_VProd(y, lambda, qdot);
  return 0;
}

static void adjoint(trial* run) {
  sunrealtype t = 0;
  int checkpoints = 0, b = 0;
  dae d = start(run);
  CHECK_OK(IDAAdjInit(d.ida, 8, IDA_HERMITE));
  CHECK_OK(IDASolveF(d.ida, END, &t, run->y, d.yp, IDA_NORMAL, &checkpoints));
  CHECK(checkpoints > 1);
  N_Vector lambda = trial_vector(run, CELLS, (sunrealtype[]){0, 0, 1});
  N_Vector slope = trial_clone(run, lambda, 0), q = trial_clone(run, lambda, 0);
  CHECK_OK(put(slope, model_transposed_product(run, run->y, -1, lambda)));
  const linear_system backward = trial_system(run, lambda);
  CHECK_OK(IDACreateB(d.ida, &b) || IDAInitB(d.ida, b, adjoint_residual, END, lambda, slope));
  CHECK_OK(IDASetUserDataB(d.ida, b, run) || IDASStolerancesB(d.ida, b, RTOL, ATOL));
  CHECK_OK(IDASetLinearSolverB(d.ida, b, backward.solver, backward.A));
  CHECK_OK(IDASetJacFnB(d.ida, b, adjoint_jacobian) ||
           IDAQuadInitB(d.ida, b, adjoint_integrand, q));
  CHECK_OK(IDASetQuadErrConB(d.ida, b, SUNTRUE) || IDAQuadSStolerancesB(d.ida, b, RTOL, ATOL));
  CHECK(IDASolveB(d.ida, 0, IDA_NORMAL) >= 0);
  CHECK_OK(IDAGetB(d.ida, b, &t, lambda, slope) || IDAGetQuadB(d.ida, b, &t, q));
  CHECK(get(lambda).at[1][0] > 0.1);
  record_vector(run, lambda), record_vector(run, q);
  IDAFree(&d.ida);
}

TEST(adjoints_with_backward_quadratures) {
  compare(adjoint);
}
