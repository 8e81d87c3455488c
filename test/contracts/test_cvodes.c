/* The features of CVODE and CVODES. */
#include <cvodes/cvodes.h>
#include <cvodes/cvodes_bandpre.h>
#include <cvodes/cvodes_diag.h>
#include <sunlinsol/sunlinsol_spgmr.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include "trial.h"

static void* start_without_solver(trial* run, int method, CVRhsFn f) {
  void* cvode = CVodeCreate(method, test_context());
  CHECK_OK(CVodeInit(cvode, f, 0, run->y) || CVodeSetUserData(cvode, run));
  CHECK_OK(CVodeSStolerances(cvode, RTOL, ATOL) || CVodeSetMaxNumSteps(cvode, 5000));
  return cvode;
}

static void attach(void* cvode, linear_system system) {
  CHECK_OK(CVodeSetLinearSolver(cvode, system.solver, system.A));
  CHECK_OK(CVodeSetJacFn(cvode, model_jacobian));
}

static void* start(trial* run) {
  void* cvode = start_without_solver(run, CV_BDF, model_rhs);
  attach(cvode, run->system);
  return cvode;
}

static void advance(trial* run, void* cvode) {
  sunrealtype t = 0;
  CHECK_OK(CVode(cvode, END, run->y, &t, CV_NORMAL));
  record_vector(run, run->y);
}

static void finish(trial* run, void* cvode) {
  advance(run, cvode);
  CVodeFree(&cvode);
}

static int state_itself(sunrealtype t, N_Vector y, N_Vector qdot, void* run) {
  (void)t, (void)run;
  N_VScale(1, y, qdot);
  return 0;
}

static N_Vector add_quadratures(trial* run, void* cvode) {
  N_Vector q = trial_clone(run, run->y, 0);
  CHECK_OK(CVodeQuadInit(cvode, state_itself, q) || CVodeSetQuadErrCon(cvode, SUNTRUE));
  CHECK_OK(CVodeQuadSVtolerances(cvode, RTOL, trial_input(run, (sunrealtype[]){ATOL, ATOL, ATOL})));
  return q;
}

static int decay(sunrealtype t, N_Vector y, N_Vector ydot, void* run) {
  (void)t, (void)run;
  N_VScale(-1, y, ydot);
  return 0;
}

static void integral_of_a_decay(trial* run) {
  sunrealtype t = 0;
  N_VConst(1, run->y);
  void* cvode = start_without_solver(run, CV_BDF, decay);
  CHECK_OK(CVDiag(cvode));
  CHECK_OK(CVodeSVtolerances(cvode, RTOL, trial_input(run, (sunrealtype[]){ATOL, RTOL, ATOL})));
  N_Vector q = add_quadratures(run, cvode);
  CHECK_OK(CVode(cvode, 1, run->y, &t, CV_NORMAL) || CVodeGetQuad(cvode, &t, q));
  CHECK_CLOSE(get(run->y).at[CELLS - 1][2], exp(-1), AGREEMENT);
  CHECK_CLOSE(get(q).at[CELLS - 1][2], 1 - exp(-1), AGREEMENT);
  record_vector(run, q);
  CVodeFree(&cvode);
}

TEST(quadratures_vector_tolerances_and_the_diagonal_solver) {
  compare(integral_of_a_decay);
}

static int sensitivities_themselves(int count, sunrealtype t, N_Vector y, N_Vector* s,
                                    N_Vector qdot, N_Vector* slopes, void* run, N_Vector tmp,
                                    N_Vector tmp_q) {
  (void)t, (void)y, (void)qdot, (void)run, (void)tmp, (void)tmp_q;
  for (int k = 0; k < count; k++) N_VScale(1, s[k], slopes[k]);
  return 0;
}

static void sensitivities(trial* run, int method) {
  sunrealtype t = 0;
  void* cvode = start(run);
  add_quadratures(run, cvode);
  N_Vector s[] = {trial_clone(run, run->y, 0), trial_clone(run, run->y, 0)};
  N_Vector qs[] = {trial_clone(run, run->y, 0), trial_clone(run, run->y, 0)};
  CHECK_OK(method == CV_STAGGERED1 ? CVodeSensInit1(cvode, PARAMETERS, method, NULL, s)
                                   : CVodeSensInit(cvode, PARAMETERS, method, NULL, s));
  CHECK_OK(CVodeSetSensParams(cvode, run->p, NULL, NULL) || CVodeSensEEtolerances(cvode));
  CHECK_OK(CVodeSetSensErrCon(cvode, SUNTRUE) ||
           CVodeQuadSensInit(cvode, sensitivities_themselves, qs));
  advance(run, cvode);
  CHECK_OK(CVodeGetSens(cvode, &t, s) || CVodeGetQuadSens(cvode, &t, qs));
  for (int k = 0; k < PARAMETERS; k++) record_vector(run, s[k]), record_vector(run, qs[k]);
  CHECK(get(s[0]).at[0][0] < -0.1);
  CVodeFree(&cvode);
}

static void each_sensitivity_method(trial* run) {
  const entries initial = get(run->y);
  for (int method = CV_SIMULTANEOUS; method <= CV_STAGGERED1; method++) {
    CHECK_OK(put(run->y, initial));
    sensitivities(run, method);
  }
}

TEST(forward_sensitivities_of_states_and_quadratures) {
  compare(each_sensitivity_method);
}

static int adjoint_rhs(sunrealtype t, N_Vector y, N_Vector lambda, N_Vector slope, void* run) {
  (void)t;
  return put(slope, model_transposed_product(run, y, -1, lambda));
}

static int adjoint_jacobian(sunrealtype t, N_Vector y, N_Vector lambda, N_Vector slope, SUNMatrix J,
                            void* run, N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)lambda, (void)slope, (void)tmp1, (void)tmp2, (void)tmp3;
  return put_blocks(J, model_transposed(run, y, -1));
}

static int adjoint_integrand(sunrealtype t, N_Vector y, N_Vector lambda, N_Vector qdot, void* run) {
  (void)t, (void)run;
  N_VProd(y, lambda, qdot);
  return 0;
}

static void adjoint(trial* run, int interpolation) {
  sunrealtype t = 0;
  int checkpoints = 0, b = 0;
  void* cvode = start(run);
  CHECK_OK(CVodeAdjInit(cvode, 8, interpolation));
  CHECK_OK(CVodeF(cvode, END, run->y, &t, CV_NORMAL, &checkpoints));
  CHECK(checkpoints > 1);
  N_Vector lambda = trial_vector(run, CELLS, (sunrealtype[]){0, 0, 1});
  N_Vector q = trial_clone(run, lambda, 0);
  const linear_system backward = trial_system(run, lambda);
  CHECK_OK(CVodeCreateB(cvode, CV_BDF, &b) || CVodeInitB(cvode, b, adjoint_rhs, END, lambda));
  CHECK_OK(CVodeSetUserDataB(cvode, b, run) || CVodeSStolerancesB(cvode, b, RTOL, ATOL));
  CHECK_OK(CVodeSetLinearSolverB(cvode, b, backward.solver, backward.A));
  CHECK_OK(CVodeSetJacFnB(cvode, b, adjoint_jacobian));
  CHECK_OK(CVodeQuadInitB(cvode, b, adjoint_integrand, q));
  CHECK_OK(CVodeSetQuadErrConB(cvode, b, SUNTRUE) || CVodeQuadSStolerancesB(cvode, b, RTOL, ATOL));
  CHECK(CVodeB(cvode, 0, CV_NORMAL) >= 0);
  CHECK_OK(CVodeGetB(cvode, b, &t, lambda) || CVodeGetQuadB(cvode, b, &t, q));
  CHECK(get(lambda).at[1][0] > 0.1);
  record_vector(run, lambda), record_vector(run, q);
  CVodeFree(&cvode);
}

static void both_adjoints(trial* run) {
  const entries initial = get(run->y);
  adjoint(run, CV_HERMITE);
  CHECK_OK(put(run->y, initial));
  adjoint(run, CV_POLYNOMIAL);
}

TEST(adjoints_with_backward_quadratures) {
  compare(both_adjoints);
}

static void constraints(trial* run) {
  void* cvode = start(run);
  CHECK_OK(CVodeSetConstraints(cvode, trial_input(run, (sunrealtype[]){2, 1, 0})));
  finish(run, cvode);
}

TEST(constraints) {
  compare(constraints);
}

static void root(trial* run) {
  sunrealtype t = 0;
  void* cvode = start(run);
  CHECK_OK(CVodeRootInit(cvode, 1, model_root));
  CHECK_EQ(CVode(cvode, END, run->y, &t, CV_NORMAL), CV_ROOT_RETURN);
  CHECK_CLOSE(get(run->y).at[1][0], 0.5, RTOL);
  record(run, t);
  finish(run, cvode);
}

TEST(root_finding) {
  compare(root);
}

/* Takes from each cell's entries a third of the amount by which their sum exceeds `sum`. */
static entries with_sum(entries values, sunrealtype sum) {
  for (int cell = 0; cell < values.cells; cell++) {
    sunrealtype* u = values.at[cell];
    const sunrealtype excess = u[0] + u[1] + u[2] - sum;
    for (int i = 0; i < N; i++) u[i] -= excess / N;
  }
  return values;
}

static int project(sunrealtype t, N_Vector y, N_Vector correction, sunrealtype tolerance,
                   N_Vector error, void* run) {
  (void)t, (void)tolerance, (void)run;
  const int status = put(correction, with_sum(get(y), 1));
  N_VLinearSum(1, correction, -1, y, correction);
  return status || (error && put(error, with_sum(get(error), 0)));
}

static void projection(trial* run) {
  long projections = 0;
  void* cvode = start(run);
  CHECK_OK(CVodeSetProjFn(cvode, project));
  advance(run, cvode);
  CHECK_OK(CVodeGetNumProjEvals(cvode, &projections));
  CHECK(projections > 0);
  CVodeFree(&cvode);
}

TEST(projection) {
  compare(projection);
}

static void adams(trial* run) {
  void* cvode = start_without_solver(run, CV_ADAMS, model_rhs);
  SUNNonlinearSolver anderson = SUNNonlinSol_FixedPoint(run->y, 2, test_context());
  CHECK_OK(CVodeSetNonlinearSolver(cvode, anderson));
  finish(run, cvode);
  SUNNonlinSolFree(anderson);
}

TEST(adams_with_anderson_acceleration) {
  compare(adams);
}

/* The band preconditioner reads host arrays. */
static void stock_gmres(trial* run) {
  const bool band = !test_on_gpu();
  void* cvode = start_without_solver(run, CV_BDF, model_rhs);
  SUNLinearSolver gmres =
      SUNLinSol_SPGMR(run->y, band ? SUN_PREC_LEFT : SUN_PREC_NONE, CELLS * N, test_context());
  CHECK_OK(SUNLinSol_SPGMRSetGSType(gmres, SUN_CLASSICAL_GS));
  CHECK_OK(CVodeSetLinearSolver(cvode, gmres, NULL) || CVodeSetLSNormFactor(cvode, sqrt(N)));
  if (band) CHECK_OK(CVBandPrecInit(cvode, CELLS * N, N - 1, N - 1));
  finish(run, cvode);
  SUNLinSolFree(gmres);
}

TEST(sundials_own_gmres_and_band_preconditioner) {
  compare(stock_gmres);
}

#if SUNDIALS_FROM(3)
/* After one step, of order 1, the history has two points. The last cell is dropped from both. */
static void resizing(trial* run) {
  sunrealtype times[2] = {0};
  entries history[2];
  N_Vector y[2], f[2];
  void* cvode = start(run);
  history[1] = get(run->y);
  CHECK_OK(CVode(cvode, END, run->y, &times[0], CV_ONE_STEP));
  history[0] = get(run->y);
  for (int k = 0; k < 2; k++) {
    y[k] = trial_vector(run, CELLS - 1, history[k].at[0]);
    f[k] = trial_clone(run, y[k], 0);
    history[k].cells = CELLS - 1;
    CHECK_OK(put(y[k], history[k]) || model_rhs(0, y[k], f[k], run));
  }
  CHECK_OK(CVodeResizeHistory(cvode, times, y, f, 2, 2));
  run->y = y[0];
  attach(cvode, trial_system(run, run->y));
  finish(run, cvode);
}

TEST(resizing) {
  compare(resizing);
}
#endif

#pragma GCC diagnostic ignored                                                                     \
    "-Wdeprecated-declarations" /* the sizes of workspaces, from 7.3 on */

static void outputs(trial* run) {
  void* cvode = start(run);
  CHECK_OK(CVodeSetStabLimDet(cvode, SUNTRUE));
  advance(run, cvode);
  N_Vector v = trial_clone(run, run->y, 0);
  CHECK_OK(CVodeGetDky(cvode, END, 1, v));
  record_vector(run, v);
  N_Vector weights = trial_clone(run, run->y, 0);
  CHECK_OK(CVodeGetErrWeights(cvode, weights) || CVodeGetEstLocalErrors(cvode, v));
  CHECK(N_VMaxNorm(v) > 0 && N_VWrmsNorm(v, weights) < 10);
  long reals = 0, integers = 0;
  CHECK_OK(CVodeGetWorkSpace(cvode, &reals, &integers));
  record(run, (double)reals);
  CHECK_OK(CVodeGetLinWorkSpace(cvode, &reals, &integers));
  CHECK(reals >= CELLS * N * N);
  check_statistics(CVodePrintAllStats, cvode, "Jac fn evals");
  CVodeFree(&cvode);
}

TEST(dense_output_and_statistics) {
  compare(outputs);
}

/* CVodeGetJac gives the saved copy, which the fused path does without. There A itself holds J. */
static void last_jacobian(trial* run) {
  void* cvode = start(run);
  if (run->kind == OURS) {
    CHECK_OK(SUNLinSol_BatchLU_SetJacFn(run->system.A, model_jacobian));
    CHECK_OK(CVodeSetLinSysFn(cvode, SUNLinSol_BatchLU_CVodeLinSys));
  }
  advance(run, cvode);
  SUNMatrix J = NULL;
  CHECK_OK(CVodeGetJac(cvode, &J));
  CHECK_EQ(J == NULL, run->kind == OURS);
  if (run->kind != STOCK) {
    blocks values;
    test_download(values.at, SUNMatrix_cuSparse_Data(J ? J : run->system.A),
                  CELLS * sizeof *values.at);
    for (int cell = 0; cell < CELLS; cell++) CHECK(values.at[cell][0][0] == -1 - 10 * cell);
  }
  CVodeFree(&cvode);
}

TEST(the_last_jacobian_with_and_without_the_fused_path) {
  compare(last_jacobian);
}
