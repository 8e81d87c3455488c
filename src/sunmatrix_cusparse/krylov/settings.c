/* The solver's public settings and counters. */
#include <math.h>

#include <sunlinsol/sunlinsol_spbcgs.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include "krylov/krylov.h"

static SUNErrCode require(const smc_krylov* krylov, sunbooleantype applies, const char* message) {
  return applies ? SUN_SUCCESS : SMC_FAIL(krylov->sunctx, SUN_ERR_ARG_INCOMPATIBLE, "%s", message);
}

SUNErrCode SUNLinSol_SparseKrylov_SetMaxRestarts(SUNLinearSolver S, int restarts) {
  smc_krylov* krylov = NULL;
  SMC_TRY(smc_krylov_get(S, &krylov));
  SMC_TRY(require(krylov, krylov->method == SUNKRYLOV_GMRES, "only GMRES restarts"));
  if (restarts < 0) {
    return SMC_FAIL(S->sunctx, SUN_ERR_ARG_OUTOFRANGE, "%d restarts are too few", restarts);
  }
  return SUNLinSol_SPGMRSetMaxRestarts(krylov->iteration, restarts);
}

SUNErrCode SUNLinSol_SparseKrylov_SetPrecType(SUNLinearSolver S, int pretype) {
  smc_krylov* krylov = NULL;
  SMC_TRY(smc_krylov_get(S, &krylov));
  SMC_TRY(require(krylov, krylov->method != SUNKRYLOV_CG,
                  "CG preconditions symmetrically, not on one side"));
  if (pretype != SUN_PREC_LEFT && pretype != SUN_PREC_RIGHT) {
    return SMC_FAIL(S->sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "%d is neither SUN_PREC_LEFT nor SUN_PREC_RIGHT", pretype);
  }
  krylov->pretype = pretype;
  /* On the left, the preconditioner is part of our operator. */
  const int inner = krylov->precond.kind && pretype == SUN_PREC_RIGHT ? pretype : SUN_PREC_NONE;
  return krylov->method == SUNKRYLOV_GMRES ? SUNLinSol_SPGMRSetPrecType(krylov->iteration, inner)
                                           : SUNLinSol_SPBCGSSetPrecType(krylov->iteration, inner);
}

SUNErrCode SUNLinSol_SparseKrylov_SetUseATimes(SUNLinearSolver S, sunbooleantype on) {
  smc_krylov* krylov = NULL;
  SMC_TRY(smc_krylov_get(S, &krylov));
  krylov->use_atimes = on;
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_SparseKrylov_SetColoring(SUNLinearSolver S, sunbooleantype on) {
  smc_krylov* krylov = NULL;
  SMC_TRY(smc_krylov_get(S, &krylov));
  const smc_precond_kind* kind = krylov->precond.kind;
  SMC_TRY(require(krylov, kind == &smc_precond_ilu || kind == &smc_precond_ic,
                  "only ILU(0) and IC(0) have a coloring"));
  krylov->colored = on != SUNFALSE;
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_SparseKrylov_SetBlockSize(SUNLinearSolver S, int rows) {
  smc_krylov* krylov = NULL;
  SMC_TRY(smc_krylov_get(S, &krylov));
  SMC_TRY(require(krylov, krylov->precond.kind == &smc_precond_batchlu,
                  "only SUNKRYLOV_PREC_BATCHLU has a block size"));
  if (rows < 0) {
    return SMC_FAIL(S->sunctx, SUN_ERR_ARG_OUTOFRANGE, "the block size %d is negative", rows);
  }
  krylov->block_size = rows;
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_SparseKrylov_SetDropTolerance(SUNLinearSolver S, sunrealtype tolerance) {
  smc_krylov* krylov = NULL;
  SMC_TRY(smc_krylov_get(S, &krylov));
  SMC_TRY(require(krylov, krylov->precond.kind == &smc_precond_batchlu,
                  "only SUNKRYLOV_PREC_BATCHLU has a drop tolerance"));
  if (tolerance < 0 || isnan(tolerance)) {
    return SMC_FAIL(S->sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "the drop tolerance must be zero or positive, not %g", (double)tolerance);
  }
  krylov->drop_tolerance = tolerance;
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_SparseKrylov_GetFailedRow(SUNLinearSolver S, long* row) {
  smc_krylov* krylov = NULL;
  SMC_TRY(smc_krylov_get(S, &krylov));
  if (!row) return SMC_FAIL(S->sunctx, SUN_ERR_ARG_CORRUPT, "row is NULL");
  *row = krylov->precond.failed_row;
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_SparseKrylov_GetNumAnalyses(SUNLinearSolver S, long* count) {
  smc_krylov* krylov = NULL;
  SMC_TRY(smc_krylov_get(S, &krylov));
  if (!count) return SMC_FAIL(S->sunctx, SUN_ERR_ARG_CORRUPT, "count is NULL");
  *count = krylov->precond.analyses;
  return SUN_SUCCESS;
}
