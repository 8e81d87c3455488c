/* New matrices from SUNDIALS' sparse and dense ones, from triplets and from BSR. The data starts on
 * the host, so it is sorted there and uploaded once. */
#include <stdlib.h>

#include <sunmatrix/sunmatrix_dense.h>
#include <sunmatrix/sunmatrix_sparse.h>

#include "algebra/arguments.h"
#include "algebra/entries.h"

typedef struct destination {
  SUNMemoryType memtype;
  SUNMemoryHelper helper;
  cusparseHandle_t cusp;
} destination;

/* Makes the matrix of a list whose sources lie in `values`. */
static SUNErrCode assemble(smc_entries* entries, const sunrealtype* values, destination where,
                           SUNMatrix* result) {
  SMC_TRY(smc_entries_sort(entries));
  sunrealtype* sums = calloc((size_t)entries->nnz + 1, sizeof *sums);
  if (!sums) return SMC_OUT_OF_MEMORY(entries->sunctx);
  for (int k = 0; k < entries->count; k++) sums[entries->position[k]] += values[entries->source[k]];
  *result =
      SUNMatrix_cuSparse_NewCSRWithMemory(entries->rows, entries->cols, entries->nnz, where.memtype,
                                          where.helper, where.cusp, entries->sunctx);
  const SUNErrCode status =
      *result ? SUNMatrix_cuSparse_CopyToDevice(*result, sums, entries->rowptrs, entries->colind)
              : SUN_ERR_MEM_FAIL;
  free(sums);
  return smc_finish_result(result, status);
}

/* Checks the pointer that ends line (row or column) number `line`. */
static SUNErrCode check_line(SUNContext sunctx, const char* kind, int64_t line, int64_t begin,
                             int64_t end, int64_t room) {
  if ((line > 0 || begin == 0) && begin <= end && end <= room) return SUN_SUCCESS;
  return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT,
                  "%s %lld runs from entry %lld to %lld; pointers must start at 0, never fall, "
                  "and stay within the %lld entries",
                  kind, (long long)line, (long long)begin, (long long)end, (long long)room);
}

static SUNErrCode check_index(SUNContext sunctx, const char* kind, int64_t line, int64_t index,
                              int64_t limit) {
  if (index >= 0 && index < limit) return SUN_SUCCESS;
  return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE, "%s %lld has the index %lld, outside 0 to %lld",
                  kind, (long long)line, (long long)index, (long long)limit - 1);
}

static SUNErrCode list_sparse(SUNMatrix S, smc_entries* entries) {
  const sunbooleantype by_rows = SM_SPARSETYPE_S(S) == CSR_MAT;
  const char* kind = by_rows ? "row" : "column";
  const sunindextype* pointers = SM_INDEXPTRS_S(S);
  for (sunindextype line = 0; line < SM_NP_S(S); line++) {
    SMC_TRY(check_line(S->sunctx, kind, line, pointers[line], pointers[line + 1], SM_NNZ_S(S)));
  }
  SMC_TRY(
      smc_entries_init(entries, SM_ROWS_S(S), SM_COLUMNS_S(S), pointers[SM_NP_S(S)], S->sunctx));
  for (int line = 0; line < SM_NP_S(S); line++) {
    for (int entry = (int)pointers[line]; entry < pointers[line + 1]; entry++) {
      const sunindextype index = SM_INDEXVALS_S(S)[entry];
      SMC_TRY(check_index(S->sunctx, kind, line, index, by_rows ? entries->cols : entries->rows));
      smc_entries_add(entries, by_rows ? line : (int)index, by_rows ? (int)index : line, entry);
    }
  }
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_FromSparse(SUNMatrix S, SUNMemoryType memtype, SUNMemoryHelper helper,
                                         cusparseHandle_t cusp, SUNMatrix* result) {
  SMC_TRY(smc_clear_result(S ? S->sunctx : NULL, result));
  SMC_TRY(smc_check_host_matrix(NULL, S, SUNMATRIX_SPARSE));
  smc_entries entries = {0};
  SUNErrCode status = list_sparse(S, &entries);
  if (!status)
    status = assemble(&entries, SM_DATA_S(S), (destination){memtype, helper, cusp}, result);
  smc_entries_free(&entries);
  return status;
}

static sunbooleantype is_stored(SUNMatrix D, sunindextype row, sunindextype column) {
  return row == column || SM_ELEMENT_D(D, row, column) != 0;
}

/* The values are packed, since int may not reach all of the dense array. */
static SUNErrCode list_dense(SUNMatrix D, smc_entries* entries, sunrealtype** values) {
  int64_t count = 0;
  for (sunindextype column = 0; column < SM_COLUMNS_D(D); column++) {
    for (sunindextype row = 0; row < SM_ROWS_D(D); row++) count += is_stored(D, row, column);
  }
  SMC_TRY(smc_entries_init(entries, SM_ROWS_D(D), SM_COLUMNS_D(D), count, D->sunctx));
  *values = calloc((size_t)count + 1, sizeof **values);
  if (!*values) return SMC_OUT_OF_MEMORY(D->sunctx);
  for (int column = 0; column < entries->cols; column++) {
    for (int row = 0; row < entries->rows; row++) {
      if (!is_stored(D, row, column)) continue;
      /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the first pass counted these */
      (*values)[entries->count] = SM_ELEMENT_D(D, row, column);
      smc_entries_add(entries, row, column, entries->count);
    }
  }
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_FromDense(SUNMatrix D, SUNMemoryType memtype, SUNMemoryHelper helper,
                                        cusparseHandle_t cusp, SUNMatrix* result) {
  SMC_TRY(smc_clear_result(D ? D->sunctx : NULL, result));
  SMC_TRY(smc_check_host_matrix(NULL, D, SUNMATRIX_DENSE));
  smc_entries entries = {0};
  sunrealtype* values = NULL;
  SUNErrCode status = list_dense(D, &entries, &values);
  if (!status) status = assemble(&entries, values, (destination){memtype, helper, cusp}, result);
  free(values);
  smc_entries_free(&entries);
  return status;
}

SUNErrCode SUNMatrix_cuSparse_FromTriplets(int M, int N, int count, const int* rows,
                                           const int* columns, const sunrealtype* values,
                                           SUNMemoryType memtype, SUNMemoryHelper helper,
                                           cusparseHandle_t cusp, SUNContext sunctx,
                                           SUNMatrix* result) {
  SMC_TRY(smc_clear_result(sunctx, result));
  if (M < 1 || N < 1 || count < 0) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE, "cannot make a %d by %d matrix of %d triplets",
                    M, N, count);
  }
  if (count > 0 && !(rows && columns && values)) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT, "rows, columns or values is NULL");
  }
  smc_entries entries;
  SMC_TRY(smc_entries_init(&entries, M, N, count, sunctx));
  for (int k = 0; k < count; k++) smc_entries_add(&entries, rows[k], columns[k], k);
  const SUNErrCode status =
      assemble(&entries, values, (destination){memtype, helper, cusp}, result);
  smc_entries_free(&entries);
  return status;
}

typedef struct bsr {
  int mb, nb, tile_rows, tile_columns;
  sunbooleantype by_rows;
  const int* rowptrs;
  const int* colind;
} bsr;

static void list_tile(const bsr* a, int tile_row, int tile, smc_entries* entries) {
  const int size = a->tile_rows * a->tile_columns;
  for (int k = 0; k < size; k++) {
    const int row = a->by_rows ? k / a->tile_columns : k % a->tile_rows;
    const int column = a->by_rows ? k % a->tile_columns : k / a->tile_rows;
    smc_entries_add(entries, tile_row * a->tile_rows + row,
                    a->colind[tile] * a->tile_columns + column, tile * size + k);
  }
}

static SUNErrCode list_bsr(const bsr* a, smc_entries* entries, SUNContext sunctx) {
  const int tiles = a->rowptrs[a->mb];
  for (int row = 0; row < a->mb; row++) {
    SMC_TRY(check_line(sunctx, "tile row", row, a->rowptrs[row], a->rowptrs[row + 1], tiles));
  }
  int64_t count = 0;
  if (__builtin_mul_overflow((int64_t)a->tile_rows * a->tile_columns, tiles, &count)) {
    count = INT64_MAX;
  }
  SMC_TRY(smc_entries_init(entries, (int64_t)a->mb * a->tile_rows, (int64_t)a->nb * a->tile_columns,
                           count, sunctx));
  for (int row = 0; row < a->mb; row++) {
    for (int tile = a->rowptrs[row]; tile < a->rowptrs[row + 1]; tile++) {
      SMC_TRY(check_index(sunctx, "tile row", row, a->colind[tile], a->nb));
      list_tile(a, row, tile, entries);
    }
  }
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_FromBSR(int mb, int nb, int tile_rows, int tile_columns,
                                      cusparseDirection_t direction, const int* rowptrs,
                                      const int* colind, const sunrealtype* values,
                                      SUNMemoryType memtype, SUNMemoryHelper helper,
                                      cusparseHandle_t cusp, SUNContext sunctx, SUNMatrix* result) {
  SMC_TRY(smc_clear_result(sunctx, result));
  if (mb < 1 || nb < 1 || tile_rows < 1 || tile_columns < 1) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "cannot make a matrix of %d by %d tiles of %d by %d", mb, nb, tile_rows,
                    tile_columns);
  }
  if (direction != CUSPARSE_DIRECTION_ROW && direction != CUSPARSE_DIRECTION_COLUMN) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE, "%d is not a cusparseDirection_t",
                    (int)direction);
  }
  if (!rowptrs || (rowptrs[mb] > 0 && !(colind && values))) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT, "rowptrs, colind or values is NULL");
  }
  const bsr a = {mb,      nb,    tile_rows, tile_columns, direction == CUSPARSE_DIRECTION_ROW,
                 rowptrs, colind};
  smc_entries entries = {0};
  SUNErrCode status = list_bsr(&a, &entries, sunctx);
  if (!status) status = assemble(&entries, values, (destination){memtype, helper, cusp}, result);
  smc_entries_free(&entries);
  return status;
}
