/* The transpose, plain CSR and the pruned matrix. Only patterns visit the host; the values are
 * gathered where they lie. */
#include "algebra/rearrange.h"

#include <stdlib.h>

#include "algebra/arguments.h"
#include "algebra/prune.h"

SUNErrCode smc_upload_repeated(const smc_exec* exec, const smc_csr* on_host, int* rowptrs,
                               int* colind) {
  SUNMemory pointers = NULL;
  SUNMemory columns = NULL;
  SUNErrCode status =
      smc_alloc_from(exec, on_host->rowptrs, ((size_t)on_host->rows + 1) * sizeof(int), &pointers);
  if (!status) status = smc_alloc_from(exec, on_host->colind, on_host->nnz * sizeof(int), &columns);
  if (!status) {
    smc_csr uploaded = *on_host;
    uploaded.rowptrs = pointers->ptr;
    uploaded.colind = columns->ptr;
    status = exec->backend->algebra->repeat_pattern(exec, &uploaded, rowptrs, colind);
  }
  smc_free(exec, &pointers);
  smc_free(exec, &columns);
  return status;
}

SUNErrCode smc_rearrange(const smc_matrix* matrix, smc_entries* entries, sunbooleantype as_plain,
                         SUNMemory* sources, SUNMatrix* result) {
  const smc_exec* exec = &matrix->exec;
  const int nblocks = matrix->content.nblocks;
  const int copies = as_plain ? nblocks : 1; /* of the pattern */
  smc_matrix* target = NULL;
  SMC_TRY(smc_check_csr_size(exec->sunctx, (int64_t)copies * entries->rows,
                             (int64_t)copies * entries->cols, (int64_t)copies * entries->count));
  SMC_TRY(smc_entries_sort(entries));
  SMC_TRY(smc_matrix_new_like(matrix, as_plain ? SUNMAT_CUSPARSE_CSR : matrix->content.sparse_type,
                              nblocks / copies, copies * entries->rows, copies * entries->cols,
                              copies * entries->nnz, result));
  SMC_TRY(smc_matrix_get(*result, &target));
  const smc_csr block = {.nblocks = copies,
                         .rows = entries->rows,
                         .cols = entries->cols,
                         .nnz = entries->nnz,
                         .rowptrs = entries->rowptrs,
                         .colind = entries->colind};
  SMC_TRY(smc_upload_repeated(exec, &block, target->rowptrs, target->colind));
  SMC_TRY(smc_entries_upload_sources(entries, exec, sources));
  const smc_csr csr = smc_csr_of(matrix, matrix->content.blocknnz);
  return exec->backend->algebra->gather(exec, &csr, entries->nnz, (*sources)->ptr, target->values);
}

typedef struct selection {
  const unsigned char* keep; /* NULL keeps all */
  sunbooleantype transposed;
  sunbooleantype as_plain;
} selection;

static SUNErrCode select_entries(const smc_matrix* matrix, const smc_pattern* pattern,
                                 selection how, SUNMatrix* result) {
  smc_entries entries;
  SUNMemory sources = NULL;
  SMC_TRY(smc_entries_of_pattern(&entries, pattern, how.keep, how.transposed, matrix->exec.sunctx));
  const SUNErrCode status = smc_rearrange(matrix, &entries, how.as_plain, &sources, result);
  smc_free(&matrix->exec, &sources);
  smc_entries_free(&entries);
  return status;
}

/* What each public function starts with. After a success the caller frees the pattern. */
static SUNErrCode begin(SUNMatrix A, SUNMatrix* result, smc_matrix** matrix, smc_pattern* pattern) {
  *pattern = (smc_pattern){0};
  SMC_TRY(smc_clear_result(A ? A->sunctx : NULL, result));
  SMC_TRY(smc_matrix_get_formed(A, matrix));
  return smc_pattern_fetch(*matrix, pattern);
}

static SUNErrCode transpose(smc_matrix* matrix, const smc_pattern* pattern, SUNMatrix* result) {
  const smc_algebra_kernels* kernels = matrix->exec.backend->algebra;
  if (!kernels->transpose || matrix->content.nblocks > 1 || pattern->nnz == 0) {
    return select_entries(matrix, pattern, (selection){.transposed = SUNTRUE}, result);
  }
  smc_matrix* target = NULL;
  SMC_TRY(smc_matrix_new_like(matrix, matrix->content.sparse_type, 1, pattern->cols, pattern->rows,
                              pattern->nnz, result));
  SMC_TRY(smc_matrix_get(*result, &target));
  return kernels->transpose(matrix, pattern->nnz, target);
}

SUNErrCode SUNMatrix_cuSparse_Transpose(SUNMatrix A, SUNMatrix* result) {
  smc_matrix* matrix = NULL;
  smc_pattern pattern;
  SMC_TRY(begin(A, result, &matrix, &pattern));
  const SUNErrCode status = transpose(matrix, &pattern, result);
  smc_pattern_free(&pattern);
  return smc_finish_result(result, status);
}

SUNErrCode SUNMatrix_cuSparse_ToCSR(SUNMatrix A, SUNMatrix* result) {
  smc_matrix* matrix = NULL;
  smc_pattern pattern;
  SMC_TRY(begin(A, result, &matrix, &pattern));
  const SUNErrCode status =
      select_entries(matrix, &pattern, (selection){.as_plain = SUNTRUE}, result);
  smc_pattern_free(&pattern);
  return smc_finish_result(result, status);
}

static SUNErrCode prune(const smc_matrix* matrix, const smc_pattern* pattern, sunrealtype tolerance,
                        SUNMatrix* result) {
  if (!(tolerance >= 0)) {
    return SMC_FAIL(matrix->exec.sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "the drop tolerance is %g; it must be at least 0", (double)tolerance);
  }
  unsigned char* keep = malloc((size_t)pattern->nnz + 1);
  if (!keep) return SMC_OUT_OF_MEMORY(matrix->exec.sunctx);
  SUNErrCode status = smc_prune_mask(matrix, pattern, tolerance, keep);
  if (!status) status = select_entries(matrix, pattern, (selection){.keep = keep}, result);
  free(keep);
  return status;
}

SUNErrCode SUNMatrix_cuSparse_Prune(SUNMatrix A, sunrealtype tolerance, SUNMatrix* result) {
  smc_matrix* matrix = NULL;
  smc_pattern pattern;
  SMC_TRY(begin(A, result, &matrix, &pattern));
  const SUNErrCode status = prune(matrix, &pattern, tolerance, result);
  smc_pattern_free(&pattern);
  return smc_finish_result(result, status);
}
