/* Runs kernels that trust the pattern, although users may have rewritten it.
 *
 * Patterns are checked on the host, once. After that a small kernel only compares the index arrays
 * with the checked copy, and closes a gate on the real kernel if they differ. In that rare case
 * nothing has been written, and the operation starts again from the check. */
#include "matrix/guard.h"

void smc_matrix_forget_tables(smc_matrix* matrix) {
  for (int table = 0; table < SMC_TABLE_COUNT; table++) {
    smc_free(&matrix->exec, &matrix->tables[table]);
  }
  smc_pattern_free(&matrix->addend_pattern);
  const smc_vendor_ops* vendor = matrix->exec.backend->vendor;
  if (vendor) vendor->forget_pattern(matrix);
}

SUNErrCode smc_matrix_check_pattern(smc_matrix* matrix) {
  sunbooleantype changed = SUNFALSE;
  const SUNErrCode status = smc_pattern_refresh(matrix, &matrix->pattern, &changed);
  if (changed) smc_matrix_forget_tables(matrix);
  matrix->content.matvec_issetup = status == SUN_SUCCESS;
  return status;
}

static SUNErrCode try_behind_gate(const smc_guarded_operation* operation, sunbooleantype* done) {
  smc_matrix* matrix = operation->matrix;
  const smc_exec* exec = &matrix->exec;
  const smc_matrix* addend = operation->addend;
  smc_guard guard = {.count = addend ? 2 : 1};
  if (!operation->prepared || !matrix->gate ||
      !smc_comparison_of(matrix, &matrix->pattern.snapshot, &guard.comparisons[0]) ||
      (addend &&
       !smc_comparison_of(addend, &matrix->addend_pattern.snapshot, &guard.comparisons[1]))) {
    return SUN_SUCCESS;
  }
  guard.gate = matrix->gate->ptr;
  SMC_TRY(exec->backend->matrix->guard_begin(exec, &guard));
  const SUNErrCode launched = operation->launch(operation, guard.gate);
  SMC_TRY(exec->backend->matrix->guard_end(exec, &guard));
  *done = guard.held;
  return launched;
}

SUNErrCode smc_matrix_run_guarded(const smc_guarded_operation* operation) {
  sunbooleantype done = SUNFALSE;
  SMC_TRY(try_behind_gate(operation, &done));
  if (done) return SUN_SUCCESS;
  smc_matrix* matrix = operation->matrix;
  SMC_TRY(smc_matrix_check_pattern(matrix));
  if (!matrix->gate) SMC_TRY(smc_alloc(&matrix->exec, sizeof(int), &matrix->gate));
  SMC_TRY(operation->prepare(operation));
  return operation->launch(operation, NULL);
}
