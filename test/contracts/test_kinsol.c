/* The features of KINSOL, on one backward Euler step: u = 1/3 + STEP f(u). */
#include <kinsol/kinsol.h>
#include <sunlinsol/sunlinsol_sparsekrylov.h>

#include "trial.h"

#define STEP SUN_RCONST(0.02)

static int fixed_point_map(N_Vector u, N_Vector g, void* run) {
  const int status = model_rhs(0, u, g, run);
  N_VScale(STEP, g, g);
  N_VAddConst(g, SUN_RCONST(1.0) / N, g);
  return status;
}

static int residual(N_Vector u, N_Vector r, void* run) {
  const int status = fixed_point_map(u, r, run);
  N_VLinearSum(1, u, -1, r, r);
  return status;
}

static int jacobian(N_Vector u, N_Vector r, SUNMatrix J, void* run, N_Vector tmp1, N_Vector tmp2) {
  return model_jacobian(0, u, r, J, run, tmp1, tmp2, NULL) || SUNMatScaleAddI(-STEP, J);
}

static void* start(trial* run, KINSysFn function, long depth, int orthogonalisation) {
  void* kinsol = KINCreate(test_context());
  CHECK_OK(KINSetMAA(kinsol, depth) || KINSetOrthAA(kinsol, orthogonalisation));
  CHECK_OK(KINInit(kinsol, function, run->y) || KINSetUserData(kinsol, run));
  CHECK_OK(KINSetFuncNormTol(kinsol, RTOL) || KINSetScaledStepTol(kinsol, SUN_UNIT_ROUNDOFF));
  return kinsol;
}

static void attach(void* kinsol, SUNLinearSolver solver, SUNMatrix A) {
  CHECK_OK(KINSetLinearSolver(kinsol, solver, A) || KINSetJacFn(kinsol, jacobian));
}

static void solve(trial* run, void* kinsol, int strategy) {
  N_Vector scale = trial_input(run, (sunrealtype[]){1, 2, 4});
  N_VConst(SUN_RCONST(0.5), run->y);
  CHECK_OK(KINSol(kinsol, run->y, strategy, scale, scale));
  CHECK_CLOSE(N_VL1Norm(run->y), CELLS, AGREEMENT);
  record_vector(run, run->y);
}

static void newton(trial* run) {
  void* kinsol = start(run, residual, 0, KIN_ORTH_MGS);
  attach(kinsol, run->system.solver, run->system.A);
  solve(run, kinsol, KIN_NONE);
  CHECK_OK(KINSetConstraints(kinsol, trial_input(run, (sunrealtype[]){2, 1, 0})));
  solve(run, kinsol, KIN_LINESEARCH);
  check_statistics(KINPrintAllStats, kinsol, "Jac fn evals");
  KINFree(&kinsol);
}

TEST(newton_with_scaling_line_search_constraints_and_statistics) {
  compare(newton);
}

static void picard(trial* run) {
  void* kinsol = start(run, residual, 2, KIN_ORTH_MGS);
  attach(kinsol, run->system.solver, run->system.A);
  solve(run, kinsol, KIN_PICARD);
  KINFree(&kinsol);
}

TEST(picard_iteration) {
  compare(picard);
}

static void anderson(trial* run) {
  for (int method = KIN_ORTH_MGS; method <= KIN_ORTH_DCGS2; method++) {
    void* kinsol = start(run, fixed_point_map, 3, method);
    CHECK_OK(KINSetDampingAA(kinsol, SUN_RCONST(0.9)));
    solve(run, kinsol, KIN_FP);
    KINFree(&kinsol);
  }
}

TEST(anderson_acceleration_with_each_orthogonalisation) {
  compare(anderson);
}

static long krylov_iterations(trial* run, SUNBatchNorm norm, sunrealtype forcing_term) {
  CHECK_OK(N_VSetNorm_Batch(run->y, norm));
  SUNLinearSolver gmres = SUNLinSol_SparseKrylov(run->y, run->system.A, SUNKRYLOV_GMRES,
                                                 SUNKRYLOV_PREC_JACOBI, 0, test_context());
  CHECK_OK(SUNLinSol_SparseKrylov_SetPrecType(gmres, SUN_PREC_RIGHT));
  void* kinsol = start(run, residual, 0, KIN_ORTH_MGS);
  attach(kinsol, gmres, run->system.A);
  CHECK_OK(KINSetEtaForm(kinsol, KIN_ETACONSTANT) || KINSetEtaConstValue(kinsol, forcing_term));
  solve(run, kinsol, KIN_NONE);
  long iterations = 0;
  CHECK_OK(KINGetNumLinIters(kinsol, &iterations));
  KINFree(&kinsol);
  SUNLinSolFree(gmres);
  return iterations;
}

/* KINSOL never takes a WRMS norm, so the choice of that norm must change nothing. */
static void forcing_terms(trial* run) {
  for (int halvings = 4; halvings < 12; halvings++) {
    if (run->kind == STOCK) {
      newton(run); /* which also solves twice */
      continue;
    }
    const sunrealtype forcing_term = (sunrealtype)ldexp(1, -halvings);
    const long usual = krylov_iterations(run, SUNBATCH_NORM_GLOBAL, forcing_term);
    CHECK_EQ(krylov_iterations(run, SUNBATCH_NORM_PER_BLOCK, forcing_term), usual);
  }
}

TEST(forcing_terms_keep_their_meaning_under_the_per_block_norm) {
  compare(forcing_terms);
}
