/* A matrix's sizes and arrays. */
#include <inttypes.h>
#include <limits.h>

#include "matrix/guard.h"

static int checked_total(const smc_matrix* matrix, int per_block, const char* what) {
  const int64_t total = (int64_t)matrix->content.nblocks * per_block;
  if (total <= INT_MAX) return (int)total;
  return SMC_FAIL(matrix->exec.sunctx, SUN_ERR_ARG_OUTOFRANGE,
                  "the matrix has %" PRId64 " %s, too many for an int; multiply the count for one "
                  "block by SUNMatrix_cuSparse_NumBlocks in a wider type",
                  total, what);
}

int SUNMatrix_cuSparse_SparseType(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return matrix->content.sparse_type;
}

int SUNMatrix_cuSparse_Rows(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return checked_total(matrix, matrix->content.blockrows, "rows");
}

int SUNMatrix_cuSparse_Columns(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return checked_total(matrix, matrix->content.blockcols, "columns");
}

int SUNMatrix_cuSparse_NNZ(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return checked_total(matrix, matrix->content.blocknnz, "entries");
}

int SUNMatrix_cuSparse_NumBlocks(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return matrix->content.nblocks;
}

int SUNMatrix_cuSparse_BlockRows(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return matrix->content.blockrows;
}

int SUNMatrix_cuSparse_BlockColumns(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return matrix->content.blockcols;
}

int SUNMatrix_cuSparse_BlockNNZ(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return matrix->content.blocknnz;
}

int* SUNMatrix_cuSparse_IndexPointers(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  if (smc_matrix_get(A, &matrix) != SUN_SUCCESS) return NULL;
  matrix->content.matvec_issetup = SUNFALSE; /* the caller may write through it */
  return matrix->rowptrs;
}

int* SUNMatrix_cuSparse_IndexValues(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  if (smc_matrix_get(A, &matrix) != SUN_SUCCESS) return NULL;
  matrix->content.matvec_issetup = SUNFALSE; /* the caller may write through it */
  return matrix->colind;
}

sunrealtype* SUNMatrix_cuSparse_Data(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  return smc_matrix_get(A, &matrix) == SUN_SUCCESS ? matrix->values : NULL;
}

sunrealtype* SUNMatrix_cuSparse_BlockData(SUNMatrix A, int blockidx) {
  smc_matrix* matrix = NULL;
  if (smc_matrix_get(A, &matrix) != SUN_SUCCESS) return NULL;
  if (blockidx < 0 || blockidx >= matrix->content.nblocks) {
    (void)SMC_FAIL(A->sunctx, SUN_ERR_ARG_OUTOFRANGE, "there is no block %d among %d", blockidx,
                   matrix->content.nblocks);
    return NULL;
  }
  return matrix->values + (int64_t)blockidx * matrix->content.blocknnz;
}

static SUNErrCode check_on_device(const smc_matrix* matrix) {
  if (matrix->exec.backend->vendor) return SUN_SUCCESS;
  return SMC_FAIL(matrix->exec.sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                  "a matrix in host memory has no cuSPARSE descriptor");
}

cusparseMatDescr_t SUNMatrix_cuSparse_MatDescr(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  if (smc_matrix_get(A, &matrix) || check_on_device(matrix) ||
      matrix->exec.backend->vendor->make_legacy_descr(matrix)) {
    return NULL;
  }
  return matrix->content.mat_descr;
}

cusparseSpMatDescr_t SUNMatrix_cuSparse_SpMatDescr(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  if (smc_matrix_get(A, &matrix) || check_on_device(matrix) || smc_matrix_check_pattern(matrix) ||
      matrix->exec.backend->vendor->make_user_descr(matrix)) {
    return NULL;
  }
  return matrix->user_descr;
}
