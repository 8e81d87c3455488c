/* Copies into SUNDIALS' sparse and dense matrices and into triplets. The data ends on the host, so
 * it is downloaded as it lies and rearranged there. */
#include <stdlib.h>

#include <sunmatrix/sunmatrix_dense.h>
#include <sunmatrix/sunmatrix_sparse.h>

#include "algebra/arguments.h"
#include "algebra/entries.h"

/* A matrix on the host: one block's entries and all blocks' values. */
typedef struct snapshot {
  smc_entries entries;
  int nblocks;
  int64_t stride;
  sunrealtype* values;
} snapshot;

/* The caller frees the snapshot, even after an error. */
static SUNErrCode take_snapshot(const smc_matrix* matrix, sunbooleantype transposed,
                                snapshot* copy) {
  SUNContext sunctx = matrix->exec.sunctx;
  *copy = (snapshot){.nblocks = matrix->content.nblocks, .stride = matrix->content.blocknnz};
  smc_pattern pattern = {0};
  SMC_TRY(smc_pattern_fetch(matrix, &pattern));
  const SUNErrCode status =
      smc_entries_of_pattern(&copy->entries, &pattern, NULL, transposed, sunctx);
  smc_pattern_free(&pattern);
  SMC_TRY(status);
  const size_t count = (size_t)smc_matrix_value_count(matrix);
  copy->values = malloc((count + 1) * sizeof *copy->values);
  if (!copy->values) return SMC_OUT_OF_MEMORY(sunctx);
  return smc_download(&matrix->exec, copy->values, matrix->values, count * sizeof *copy->values);
}

static void free_snapshot(snapshot* copy) {
  smc_entries_free(&copy->entries);
  free(copy->values);
}

static sunrealtype value_of(const snapshot* copy, int64_t block, int entry) {
  return copy->values[block * copy->stride + copy->entries.source[entry]];
}

static SUNErrCode check_shape(const smc_matrix* matrix, int64_t rows, int64_t cols) {
  const int64_t own_rows = (int64_t)matrix->content.nblocks * matrix->content.blockrows;
  const int64_t own_cols = (int64_t)matrix->content.nblocks * matrix->content.blockcols;
  if (rows == own_rows && cols == own_cols) return SUN_SUCCESS;
  return SMC_FAIL(matrix->exec.sunctx, SUN_ERR_ARG_DIMSMISMATCH,
                  "a %lld by %lld matrix cannot be copied into one of %lld by %lld",
                  (long long)own_rows, (long long)own_cols, (long long)rows, (long long)cols);
}

/* SUNSparseMatrix_Reallocate loses the arrays when memory runs out; this keeps them. */
static SUNErrCode make_room(SUNMatrix S, int64_t count) {
  if (count <= SM_NNZ_S(S)) return SUN_SUCCESS;
  if (count != (sunindextype)count) {
    return SMC_FAIL(S->sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "%lld entries are too large for sunindextype", (long long)count);
  }
  sunindextype* indices = realloc(SM_INDEXVALS_S(S), (size_t)count * sizeof *indices);
  if (!indices) return SMC_OUT_OF_MEMORY(S->sunctx);
  SM_INDEXVALS_S(S) = indices;
  sunrealtype* data = realloc(SM_DATA_S(S), (size_t)count * sizeof *data);
  if (!data) return SMC_OUT_OF_MEMORY(S->sunctx);
  SM_DATA_S(S) = data;
  SM_NNZ_S(S) = (sunindextype)count;
  return SUN_SUCCESS;
}

static void write_compressed(const snapshot* copy, SUNMatrix S) {
  const smc_entries* entries = &copy->entries;
  for (sunindextype block = 0; block < copy->nblocks; block++) {
    const sunindextype first = block * entries->nnz;
    for (int line = 0; line <= entries->rows; line++) {
      SM_INDEXPTRS_S(S)[block * entries->rows + line] = first + entries->rowptrs[line];
    }
    for (int k = 0; k < entries->count; k++) {
      SM_INDEXVALS_S(S)[first + entries->position[k]] = block * entries->cols + entries->column[k];
      SM_DATA_S(S)[first + entries->position[k]] = value_of(copy, block, k);
    }
  }
}

SUNErrCode SUNMatrix_cuSparse_ToSparse(SUNMatrix A, SUNMatrix S) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get_formed(A, &matrix));
  SMC_TRY(smc_check_host_matrix(A->sunctx, S, SUNMATRIX_SPARSE));
  SMC_TRY(check_shape(matrix, SM_ROWS_S(S), SM_COLUMNS_S(S)));
  /* CSC is the CSR of the transpose. */
  snapshot copy;
  SUNErrCode status = take_snapshot(matrix, SM_SPARSETYPE_S(S) == CSC_MAT, &copy);
  if (!status) status = smc_entries_sort(&copy.entries);
  if (!status) status = make_room(S, (int64_t)copy.nblocks * copy.entries.nnz);
  if (!status) write_compressed(&copy, S);
  free_snapshot(&copy);
  return status;
}

SUNErrCode SUNMatrix_cuSparse_ToDense(SUNMatrix A, SUNMatrix D) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get_formed(A, &matrix));
  SMC_TRY(smc_check_host_matrix(A->sunctx, D, SUNMATRIX_DENSE));
  SMC_TRY(check_shape(matrix, SM_ROWS_D(D), SM_COLUMNS_D(D)));
  snapshot copy;
  const smc_entries* entries = &copy.entries;
  SUNErrCode status = take_snapshot(matrix, SUNFALSE, &copy);
  if (!status) status = SUNMatZero(D);
  for (int64_t block = 0; !status && block < copy.nblocks; block++) {
    for (int k = 0; k < entries->count; k++) {
      SM_ELEMENT_D(D, block * entries->rows + entries->row[k],
                   block * entries->cols + entries->column[k]) = value_of(&copy, block, k);
    }
  }
  free_snapshot(&copy);
  return status;
}

static SUNErrCode write_triplets(const snapshot* copy, int* count, int* rows, int* columns,
                                 sunrealtype* values) {
  const smc_entries* entries = &copy->entries;
  const int64_t nblocks = copy->nblocks;
  const int64_t needed = nblocks * entries->count;
  SMC_TRY(smc_check_csr_size(entries->sunctx, nblocks * entries->rows, nblocks * entries->cols,
                             needed));
  if (*count < needed) {
    return SMC_FAIL(entries->sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "the matrix has %lld entries, but there is room for %d", (long long)needed,
                    *count);
  }
  if (needed > 0 && !(rows && columns && values)) {
    return SMC_FAIL(entries->sunctx, SUN_ERR_ARG_CORRUPT, "rows, columns or values is NULL");
  }
  for (int triplet = 0; triplet < needed; triplet++) {
    const int block = triplet / entries->count;
    const int k = triplet % entries->count;
    rows[triplet] = block * entries->rows + entries->row[k];
    columns[triplet] = block * entries->cols + entries->column[k];
    values[triplet] = value_of(copy, block, k);
  }
  *count = (int)needed;
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_ToTriplets(SUNMatrix A, int* count, int* rows, int* columns,
                                         sunrealtype* values) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get_formed(A, &matrix));
  if (!count) return SMC_FAIL(A->sunctx, SUN_ERR_ARG_CORRUPT, "count is NULL");
  snapshot copy;
  SUNErrCode status = take_snapshot(matrix, SUNFALSE, &copy);
  if (!status) status = write_triplets(&copy, count, rows, columns, values);
  free_snapshot(&copy);
  return status;
}
