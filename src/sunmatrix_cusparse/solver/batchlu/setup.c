/* Setup: take up the pattern if it is new, factor, and deal with the blocks that are rejected. */
#include "solver/batchlu/batchlu.h"

#include <stdlib.h>

void smc_batchlu_forget(smc_batchlu* solver) {
  smc_fallback_free(&solver->exec, &solver->fallback);
  smc_lu_storage_free(&solver->exec, &solver->storage);
  smc_analysis_release(solver->analysis);
  solver->analysis = NULL;
  smc_pattern_free(&solver->pattern);
}

int smc_batchlu_next_failed(const smc_batchlu* solver, int* cursor) {
  if (solver->pattern_singular) return (*cursor)++;
  while (!solver->fallback.singular[*cursor]) ++*cursor;
  return solver->fallback.blocks[(*cursor)++];
}

/* Switches to the analysis of solver->pattern, if it has one. */
static smc_symbolic_status analyse(smc_batchlu* solver, const bool* avoid, smc_symbolic* refusal) {
  const smc_graph graph = {solver->pattern.rows, solver->pattern.rowptrs, solver->pattern.colind};
  smc_analysis* analysis = NULL;
  bool reused = false;
  const smc_symbolic_status status =
      smc_analysis_acquire(&graph, avoid, &analysis, &reused, refusal);
  if (status != SMC_SYMBOLIC_OK) return status;
  smc_lu_storage_free(&solver->exec, &solver->storage);
  smc_analysis_release(solver->analysis);
  solver->analysis = analysis;
  solver->analyses++;
  solver->reused_analyses += reused;
  return status;
}

static int explain_refusal(smc_batchlu* solver, smc_symbolic_status status,
                           const smc_symbolic* refusal) {
  SUNContext sunctx = solver->exec.sunctx;
  const smc_pattern* pattern = &solver->pattern;
  if (status == SMC_SYMBOLIC_NO_MEMORY) return SMC_OUT_OF_MEMORY(sunctx);
  if (status == SMC_SYMBOLIC_TOO_LARGE) {
    return SMC_FAIL(
        sunctx, SUN_ERR_ARG_OUTOFRANGE,
        "a block of %d rows would fill to %.3g entries and take %.3g multiply-adds; the "
        "direct solver's limits are %d rows, %d entries and %.3g multiply-adds. Use "
        "the Krylov solver, SUNLinSol_SparseKrylov",
        pattern->rows, refusal->estimated_fill, refusal->multiply_adds, SMC_MAX_ROWS, SMC_MAX_FILL,
        SMC_MAX_MULTIPLY_ADDS);
  }
  if (pattern->nnz == 0) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT, "the matrix has no entries%s",
                    smc_pattern_hint(pattern));
  }
  solver->pattern_singular = true;
  smc_warn(sunctx, "SUNLinSol_BatchLU",
           "the pattern makes every block singular: no pivot is left for row %d",
           refusal->unmatched_row);
  return SUNLS_LUFACT_FAIL;
}

static int take_up_pattern(smc_batchlu* solver, const smc_matrix* matrix) {
  smc_batchlu_forget(solver);
  SMC_TRY(smc_pattern_fetch(matrix, &solver->pattern));
  solver->row_without_diagonal = SMC_NONE;
  for (int row = solver->pattern.rows - 1; row >= 0; row--) {
    if (smc_pattern_find(&solver->pattern, row, row) < 0) solver->row_without_diagonal = row;
  }
  smc_symbolic refusal;
  const smc_symbolic_status status = analyse(solver, NULL, &refusal);
  return status == SMC_SYMBOLIC_OK ? SUN_SUCCESS : explain_refusal(solver, status, &refusal);
}

static smc_lu_input input_of(const smc_batchlu* solver, const smc_matrix* matrix) {
  const smc_pattern* pattern = &solver->pattern;
  return (smc_lu_input){.values = matrix->values,
                        .stride = matrix->content.blocknnz,
                        .scale = matrix->shifted ? -matrix->gamma : 1,
                        .shift = matrix->shifted ? 1 : 0,
                        .rowptrs = matrix->rowptrs,
                        .colind = matrix->colind,
                        .analysed = pattern->snapshot.indices};
}

/* Factors with the current analysis, and lists the rejected blocks unless the pattern changed. */
static SUNErrCode factor(smc_batchlu* solver, const smc_matrix* matrix, bool* pattern_changed) {
  const smc_exec* exec = &solver->exec;
  smc_lu_storage* storage = &solver->storage;
  smc_fallback_free(exec, &solver->fallback);
  if (storage->capacity < matrix->content.nblocks || solver->storage_single != solver->single) {
    smc_lu_storage_free(exec, storage);
    SMC_TRY(smc_lu_storage_make(exec, solver->analysis, matrix->capacity, solver->single, storage));
    solver->storage_single = solver->single;
  }
  storage->lu.blocks = matrix->content.nblocks;
  const smc_lu_input input = input_of(solver, matrix);
  smc_lu_outcome outcome = {0};
  SMC_TRY(exec->backend->lu->factor(exec, &storage->lu, &input, &outcome));
  solver->backwards = false;
  *pattern_changed = outcome.pattern_changed;
  if (outcome.pattern_changed || !outcome.any_rejected) return SUN_SUCCESS;
  return smc_fallback_collect(exec, &storage->lu, &solver->fallback);
}

/* Flags the first block's zeros, and says whether one of them is a pivot. */
static SUNErrCode find_zeros(const smc_batchlu* solver, const smc_matrix* matrix, bool* zeros,
                             bool* on_pivot) {
  const smc_pattern* pattern = &solver->pattern;
  const size_t bytes = (size_t)pattern->nnz * sizeof(sunrealtype);
  sunrealtype* values = malloc(bytes);
  if (!values) return SMC_OUT_OF_MEMORY(solver->exec.sunctx);
  const SUNErrCode status = smc_download(&solver->exec, values, matrix->values, bytes);
  for (int e = 0; status == SUN_SUCCESS && e < pattern->nnz; e++) zeros[e] = values[e] == 0;
  const smc_symbolic* symbolic = smc_analysis_symbolic(solver->analysis);
  for (int k = 0; k < symbolic->n; k++) *on_pivot |= zeros[symbolic->pivot_entry[k]];
  free(values);
  return status;
}

/* A DAE's pattern often stores a diagonal that is always zero. Every block would then fall back at
 * every Setup, so other pivots are chosen. I - gamma J has no such zeros. */
static SUNErrCode avoid_zero_pivots(smc_batchlu* solver, const smc_matrix* matrix) {
  if (solver->fallback.count < matrix->content.nblocks || matrix->shifted) return SUN_SUCCESS;
  bool* zeros = calloc((size_t)solver->pattern.nnz, sizeof(bool));
  if (!zeros) return SMC_OUT_OF_MEMORY(solver->exec.sunctx);
  bool on_pivot = false;
  bool pattern_changed = false;
  smc_symbolic refusal;
  SUNErrCode status = find_zeros(solver, matrix, zeros, &on_pivot);
  if (status == SUN_SUCCESS && on_pivot) {
    const smc_symbolic_status analysed = analyse(solver, zeros, &refusal);
    if (analysed == SMC_SYMBOLIC_OK) status = factor(solver, matrix, &pattern_changed);
    if (analysed == SMC_SYMBOLIC_NO_MEMORY) status = SMC_OUT_OF_MEMORY(solver->exec.sunctx);
  }
  free(zeros);
  return status;
}

static int pivot_rejected_blocks(smc_batchlu* solver, const smc_matrix* matrix) {
  SMC_TRY(avoid_zero_pivots(solver, matrix));
  smc_fallback* fallback = &solver->fallback;
  if (fallback->count == 0) return SUN_SUCCESS;
  const smc_lu_input input = input_of(solver, matrix);
  SMC_TRY(smc_fallback_factor(&solver->exec, &solver->pattern, &input, fallback));
  solver->fallbacks += fallback->count;
  for (int i = 0; i < fallback->count; i++) solver->failed_blocks += fallback->singular[i];
  if (solver->failed_blocks == 0) return SUN_SUCCESS;
  int cursor = 0;
  smc_warn(solver->exec.sunctx, "SUNLinSol_BatchLU",
           "block %d is singular or not finite (%d of %d blocks are)",
           smc_batchlu_next_failed(solver, &cursor), solver->failed_blocks,
           matrix->content.nblocks);
  return SUNLS_LUFACT_FAIL;
}

/* The factor kernel compares the pattern as it goes, so the usual Setup is one launch and one wait.
 */
static int factor_all(smc_batchlu* solver, const smc_matrix* matrix) {
  bool new_pattern = !solver->analysis || solver->pattern.rows != matrix->content.blockrows ||
                     solver->pattern.nnz > matrix->content.blocknnz;
  if (!new_pattern) SMC_TRY(factor(solver, matrix, &new_pattern));
  if (new_pattern) {
    SMC_TRY(take_up_pattern(solver, matrix));
    SMC_TRY(factor(solver, matrix, &new_pattern));
  }
  if (new_pattern) {
    return SMC_FAIL(solver->exec.sunctx, SUN_ERR_ARG_CORRUPT,
                    "the pattern changed during Setup: write it in the matrix's stream");
  }
  if (matrix->shifted && solver->row_without_diagonal != SMC_NONE) {
    return SMC_FAIL(solver->exec.sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                    "cannot form I - gamma J: row %d has no diagonal entry",
                    solver->row_without_diagonal);
  }
  return solver->fallback.count > 0 ? pivot_rejected_blocks(solver, matrix) : SUN_SUCCESS;
}

int smc_batchlu_setup(smc_batchlu* solver, const smc_matrix* matrix) {
  solver->exec.stream = matrix->exec.stream;
  const int status = factor_all(solver, matrix);
  if (solver->pattern_singular) solver->failed_blocks = matrix->content.nblocks;
  if (status >= 0) solver->factored_blocks = matrix->content.nblocks;
  return status;
}
