/* The pattern builder: two counting sorts, so its time is linear in the entries. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "matrix/matrix.h"

/* The given entries, followed by the diagonal. */
typedef struct entry_list {
  int n;
  int given;
  const int* rows;
  const int* columns;
} entry_list;

static int index_of(const entry_list* entries, const int* indices, int k) {
  return k < entries->given ? indices[k] : k - entries->given;
}

/* Sorts entry numbers by one of their indices, stably. A NULL input is 0, 1, 2 and so on. */
static void sort_by(const entry_list* entries, const int* indices, const int* input, int* output,
                    int* starts) {
  const int total = entries->given + entries->n;
  memset(starts, 0, ((size_t)entries->n + 1) * sizeof *starts);
  for (int k = 0; k < total; k++) starts[index_of(entries, indices, k) + 1]++;
  for (int i = 0; i < entries->n; i++) starts[i + 1] += starts[i];
  for (int place = 0; place < total; place++) {
    const int k = input ? input[place] : place;
    output[starts[index_of(entries, indices, k)]++] = k;
  }
}

static SUNErrCode check_entries(const entry_list* entries, SUNContext sunctx) {
  for (int k = 0; k < entries->given; k++) {
    const int row = entries->rows[k];
    const int column = entries->columns[k];
    if (row < 0 || row >= entries->n || column < 0 || column >= entries->n) {
      return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                      "entry %d is in row %d, column %d, outside 0 to %d: indices are zero-based",
                      k, row, column, entries->n - 1);
    }
  }
  return SUN_SUCCESS;
}

static SUNErrCode check_sizes(int n, int count, SUNContext sunctx) {
  if (n >= 1 && count >= 0 && count <= INT_MAX - n) return SUN_SUCCESS;
  return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                  "n (%d) must be positive, the count (%d) not negative, and their sum an int", n,
                  count);
}

SUNErrCode SUNMatrix_cuSparse_PatternFromTriplets(int n, int count, const int* rows,
                                                  const int* columns, int* rowptrs, int* colind,
                                                  int* positions, SUNContext sunctx) {
  SMC_TRY(smc_check_context(sunctx));
  SMC_TRY(check_sizes(n, count, sunctx));
  if (!rowptrs || !colind || (count > 0 && (!rows || !columns))) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT, "an index array is NULL");
  }
  const entry_list entries = {n, count, rows, columns};
  SMC_TRY(check_entries(&entries, sunctx));
  int* order = calloc((size_t)count + n, sizeof *order);
  if (!order) return SMC_OUT_OF_MEMORY(sunctx);
  /* The outputs serve as work space until they are filled. */
  sort_by(&entries, columns, NULL, colind, rowptrs);
  sort_by(&entries, rows, colind, order, rowptrs);

  int used = 0;
  int previous_row = -1;
  for (int place = 0; place < count + n; place++) {
    const int k = order[place];
    const int row = index_of(&entries, rows, k);
    const int column = index_of(&entries, columns, k);
    if (row != previous_row) rowptrs[row] = used; /* the diagonal leaves no row out */
    if (row != previous_row || column != colind[used - 1]) colind[used++] = column;
    if (positions && k < count) positions[k] = used - 1;
    previous_row = row;
  }
  rowptrs[n] = used;
  free(order);
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_PatternFromCSR(int n, const int* in_rowptrs, const int* in_colind,
                                             int* rowptrs, int* colind, int* positions,
                                             SUNContext sunctx) {
  SMC_TRY(smc_check_context(sunctx));
  SMC_TRY(check_sizes(n, 0, sunctx));
  if (!in_rowptrs) return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT, "an index array is NULL");
  SMC_TRY(smc_check_rowptrs(in_rowptrs, n, INT_MAX - n, sunctx));
  int* rows = calloc((size_t)in_rowptrs[n] + 1, sizeof *rows);
  if (!rows) return SMC_OUT_OF_MEMORY(sunctx);
  for (int row = 0; row < n; row++) {
    for (int k = in_rowptrs[row]; k < in_rowptrs[row + 1]; k++) rows[k] = row;
  }
  const SUNErrCode status = SUNMatrix_cuSparse_PatternFromTriplets(
      n, in_rowptrs[n], rows, in_colind, rowptrs, colind, positions, sunctx);
  free(rows);
  return status;
}
