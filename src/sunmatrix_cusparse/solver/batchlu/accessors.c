/* The solver's option and its statistics. */
#include <sunlinsol/sunlinsol_batchlu.h>

#include "solver/batchlu/batchlu.h"

static SUNErrCode get_for_output(SUNLinearSolver S, const void* output, smc_batchlu** solver) {
  SMC_TRY(smc_batchlu_get(S, solver));
  return output ? SUN_SUCCESS : SMC_FAIL(S->sunctx, SUN_ERR_ARG_CORRUPT, "the output is NULL");
}

SUNErrCode SUNLinSol_BatchLU_SetSinglePrecisionFactors(SUNLinearSolver S, sunbooleantype on) {
  smc_batchlu* solver = NULL;
  SMC_TRY(smc_batchlu_get(S, &solver));
  solver->single = on;
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_BatchLU_GetFailedBlocks(SUNLinearSolver S, int* count, int* blocks,
                                             int capacity) {
  smc_batchlu* solver = NULL;
  SMC_TRY(get_for_output(S, capacity > 0 && !blocks ? NULL : count, &solver));
  *count = solver->failed_blocks;
  int cursor = 0;
  for (int i = 0; i < *count && i < capacity; i++) {
    blocks[i] = smc_batchlu_next_failed(solver, &cursor);
  }
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_BatchLU_GetFill(SUNLinearSolver S, long* entries) {
  smc_batchlu* solver = NULL;
  SMC_TRY(get_for_output(S, entries, &solver));
  *entries = solver->analysis ? smc_analysis_symbolic(solver->analysis)->fill : 0;
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_BatchLU_GetMemory(SUNLinearSolver S, size_t* bytes) {
  smc_batchlu* solver = NULL;
  SMC_TRY(get_for_output(S, bytes, &solver));
  const smc_pattern* pattern = &solver->pattern;
  *bytes = solver->storage.bytes + solver->fallback.bytes +
           (pattern->rowptrs ? ((size_t)pattern->rows + 1 + pattern->nnz) * sizeof(int) : 0);
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_BatchLU_GetNumAnalyses(SUNLinearSolver S, long* count) {
  smc_batchlu* solver = NULL;
  SMC_TRY(get_for_output(S, count, &solver));
  *count = solver->analyses;
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_BatchLU_GetNumReusedAnalyses(SUNLinearSolver S, long* count) {
  smc_batchlu* solver = NULL;
  SMC_TRY(get_for_output(S, count, &solver));
  *count = solver->reused_analyses;
  return SUN_SUCCESS;
}

SUNErrCode SUNLinSol_BatchLU_GetNumFallbacks(SUNLinearSolver S, long* count) {
  smc_batchlu* solver = NULL;
  SMC_TRY(get_for_output(S, count, &solver));
  *count = solver->fallbacks;
  return SUN_SUCCESS;
}
