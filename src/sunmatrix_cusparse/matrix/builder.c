/* The pattern builder: two counting sorts, so its time is linear in the entries. */
#include "matrix/builder.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <sundials/sundials_math.h>

#include "matrix/matrix.h"

/* The rows or the columns of the given entries, which the diagonal's follow up to `total`. */
typedef struct index_list {
  const int* indices;
  int given;
  int total;
  int range;
} index_list;

static int index_of(const index_list* list, int k) {
  /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): entry numbers are never negative */
  return k < list->given ? list->indices[k] : k - list->given;
}

/* Sorts entry numbers by their index, stably. A NULL input is 0, 1, 2 and so on. */
static void sort_by(const index_list* list, const int* input, int* output, int* starts) {
  memset(starts, 0, ((size_t)list->range + 1) * sizeof *starts);
  for (int k = 0; k < list->total; k++) starts[index_of(list, k) + 1]++;
  for (int i = 0; i < list->range; i++) starts[i + 1] += starts[i];
  for (int place = 0; place < list->total; place++) {
    const int k = input ? input[place] : place;
    output[starts[index_of(list, k)]++] = k;
  }
}

static SUNErrCode check_entries(const index_list* rows, const index_list* columns,
                                SUNContext sunctx) {
  for (int k = 0; k < rows->given; k++) {
    const int row = rows->indices[k];
    const int column = columns->indices[k];
    if (row < 0 || row >= rows->range || column < 0 || column >= columns->range) {
      return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                      "entry %d is in row %d, column %d, outside the %d by %d matrix: indices are "
                      "zero-based",
                      k, row, column, rows->range, columns->range);
    }
  }
  return SUN_SUCCESS;
}

static SUNErrCode check_sizes(int nrows, int ncols, int count, int diagonal, SUNContext sunctx) {
  if (nrows >= 1 && ncols >= 1 && count >= 0 && count <= INT_MAX - diagonal) return SUN_SUCCESS;
  return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                  "cannot build a %d by %d pattern from %d entries: sizes must be positive, and "
                  "the entries and the diagonal must fit in an int",
                  nrows, ncols, count);
}

static void merge_sorted(const index_list* rows, const index_list* columns, const int* order,
                         int* rowptrs, int* colind, int* positions) {
  int used = 0;
  int place = 0;
  for (int row = 0; row < rows->range; row++) {
    rowptrs[row] = used;
    for (; place < rows->total && index_of(rows, order[place]) == row; place++) {
      const int k = order[place];
      const int column = index_of(columns, k);
      if (used == rowptrs[row] || column != colind[used - 1]) colind[used++] = column;
      if (positions && k < rows->given) positions[k] = used - 1;
    }
  }
  rowptrs[rows->range] = used;
}

SUNErrCode smc_build_pattern(int nrows, int ncols, int count, const int* rows, const int* columns,
                             sunbooleantype add_diagonal, int* rowptrs, int* colind, int* positions,
                             SUNContext sunctx) {
  const int diagonal = add_diagonal ? SUNMIN(nrows, ncols) : 0;
  SMC_TRY(check_sizes(nrows, ncols, count, diagonal, sunctx));
  const int total = count + diagonal;
  if (!rowptrs || (total > 0 && !colind) || (count > 0 && (!rows || !columns))) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT, "an index array is NULL");
  }
  const index_list row_list = {rows, count, total, nrows};
  const index_list column_list = {columns, count, total, ncols};
  SMC_TRY(check_entries(&row_list, &column_list, sunctx));
  int* order = calloc((size_t)total + SUNMAX(nrows, ncols) + 1, sizeof *order);
  if (!order) return SMC_OUT_OF_MEMORY(sunctx);
  int* starts = order + total;
  sort_by(&column_list, NULL, colind, starts); /* colind is work space until it is filled */
  sort_by(&row_list, colind, order, starts);
  merge_sorted(&row_list, &column_list, order, rowptrs, colind, positions);
  free(order);
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_PatternFromTriplets(int n, int count, const int* rows,
                                                  const int* columns, int* rowptrs, int* colind,
                                                  int* positions, SUNContext sunctx) {
  SMC_TRY(smc_check_context(sunctx));
  return smc_build_pattern(n, n, count, rows, columns, SUNTRUE, rowptrs, colind, positions, sunctx);
}

SUNErrCode SUNMatrix_cuSparse_PatternFromCSR(int n, const int* in_rowptrs, const int* in_colind,
                                             int* rowptrs, int* colind, int* positions,
                                             SUNContext sunctx) {
  SMC_TRY(smc_check_context(sunctx));
  SMC_TRY(check_sizes(n, n, 0, 0, sunctx));
  if (!in_rowptrs) return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT, "an index array is NULL");
  SMC_TRY(smc_check_rowptrs(in_rowptrs, n, INT_MAX - n, sunctx));
  int* rows = calloc((size_t)in_rowptrs[n] + 1, sizeof *rows);
  if (!rows) return SMC_OUT_OF_MEMORY(sunctx);
  for (int row = 0; row < n; row++) {
    for (int k = in_rowptrs[row]; k < in_rowptrs[row + 1]; k++) rows[k] = row;
  }
  const SUNErrCode status = smc_build_pattern(n, n, in_rowptrs[n], rows, in_colind, SUNTRUE,
                                              rowptrs, colind, positions, sunctx);
  free(rows);
  return status;
}
