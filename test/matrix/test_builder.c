/* The pattern builder, against a table of which entries exist. */
#include <string.h>

#include <sunlinsol/sunlinsol_batchlu.h>

#include "matrix/sample.h"

enum { MOST_ROWS = 30, MOST_ENTRIES = 400 };

typedef struct built {
  int rowptrs[MOST_ROWS + 1];
  int colind[MOST_ENTRIES + MOST_ROWS];
  int positions[MOST_ENTRIES];
} built;

static void check_built(const built* result, int n, int count, const int* rows,
                        const int* columns) {
  char exists[MOST_ROWS][MOST_ROWS] = {{0}};
  for (int k = 0; k < count; k++) exists[rows[k]][columns[k]] = 1;
  int e = 0;
  for (int row = 0; row < n; row++) {
    CHECK_EQ(result->rowptrs[row], e);
    for (int column = 0; column < n; column++) {
      if (exists[row][column] || row == column) CHECK_EQ(result->colind[e++], column);
    }
  }
  CHECK_EQ(result->rowptrs[n], e);
  for (int k = 0; k < count; k++) {
    const int position = result->positions[k];
    CHECK(position >= result->rowptrs[rows[k]] && position < result->rowptrs[rows[k] + 1]);
    CHECK_EQ(result->colind[position], columns[k]);
  }
}

TEST_HOST(triplets_in_any_order_with_duplicates) {
  for (int round = 0; round < 200; round++) {
    const int n = test_random_int(1, MOST_ROWS);
    const int count = round ? test_random_int(0, MOST_ENTRIES) : 0;
    int rows[MOST_ENTRIES] = {0}, columns[MOST_ENTRIES] = {0};
    for (int k = 0; k < count; k++) {
      rows[k] = test_random_int(0, n - 1);
      columns[k] = test_random_int(0, n - 1);
    }
    built result;
    CHECK_OK(SUNMatrix_cuSparse_PatternFromTriplets(
        n, count, rows, columns, result.rowptrs, result.colind, result.positions, test_context()));
    check_built(&result, n, count, rows, columns);
  }
}

TEST_HOST(unsorted_csr_with_duplicates_and_empty_rows) {
  static const int rowptrs[] = {0, 3, 3, 5, 6}, columns[] = {3, 1, 3, 2, 0, 1};
  static const int rows[] = {0, 0, 0, 2, 2, 3};
  built result, without_positions;
  CHECK_OK(SUNMatrix_cuSparse_PatternFromCSR(4, rowptrs, columns, result.rowptrs, result.colind,
                                             result.positions, test_context()));
  check_built(&result, 4, 6, rows, columns);
  CHECK_OK(SUNMatrix_cuSparse_PatternFromCSR(4, rowptrs, columns, without_positions.rowptrs,
                                             without_positions.colind, NULL, test_context()));
  CHECK_OK(memcmp(result.colind, without_positions.colind, result.rowptrs[4] * sizeof(int)));
}

TEST_HOST(refuses_bad_input_and_writes_nothing) {
  static const int rows[] = {0, 1}, one_based[] = {1, 2}, overlapping[] = {0, 2, 1};
  built result = {{0}, {0}, {0}};
  const built before = result;
  SUNContext context = test_context();
  CHECK(SUNMatrix_cuSparse_PatternFromTriplets(2, 2, rows, one_based, result.rowptrs, result.colind,
                                               result.positions, context) != 0);
  CHECK_ERROR("entry 1 is in row 1, column 2");
  CHECK(SUNMatrix_cuSparse_PatternFromCSR(2, overlapping, rows, result.rowptrs, result.colind, NULL,
                                          context) != 0);
  CHECK_ERROR("row 1 ends");
  CHECK(SUNMatrix_cuSparse_PatternFromTriplets(2, -1, rows, rows, result.rowptrs, result.colind,
                                               NULL, context) != 0);
  CHECK_ERROR("-1 entries");
  CHECK(SUNMatrix_cuSparse_PatternFromTriplets(2, 2, rows, NULL, result.rowptrs, result.colind,
                                               NULL, context) != 0);
  CHECK_ERROR("NULL");
  CHECK_OK(memcmp(&result, &before, sizeof result));
}

/* A -> B at unit rate. Nothing consumes B, so the Jacobian lacks its diagonal entry. */
TEST(a_product_species_gets_its_diagonal) {
  static const int rows[] = {1, 0}, columns[] = {0, 0};
  static const sunrealtype derivatives[] = {1, -1};
  int rowptrs[3], colind[4], positions[2];
  CHECK_OK(SUNMatrix_cuSparse_PatternFromTriplets(2, 2, rows, columns, rowptrs, colind, positions,
                                                  test_context()));
  const sample j = sample_with_pattern(1, 2, rowptrs[2], rowptrs, colind);
  for (int e = 0; e < j.room; e++) j.values[e] = 0;
  for (int k = 0; k < 2; k++) j.values[positions[k]] += derivatives[k];
  SUNMatrix A = sample_matrix(j);
  N_Vector x = constant_vector(1, 2, 0);
  SUNLinearSolver S = SUNLinSol_BatchLU(x, A, test_context());
  sunrealtype entries[] = {1, 0};
  CHECK_OK(N_VCopyFromHost_Batch(x, entries));
  CHECK_OK(SUNMatScaleAddI(SUN_RCONST(-0.1), A));
  CHECK_OK(SUNLinSolSetup(S, A));
  CHECK_OK(SUNLinSolSolve(S, A, x, x, 0));
  CHECK_OK(N_VCopyToHost_Batch(x, entries));
  CHECK_RELATIVE(entries[0], 1 / 1.1, 4 * SUN_UNIT_ROUNDOFF);
  CHECK_RELATIVE(entries[1], 0.1 / 1.1, 4 * SUN_UNIT_ROUNDOFF);
  SUNLinSolFree(S), SUNMatDestroy(A), N_VDestroy(x), sample_free(j);
}
