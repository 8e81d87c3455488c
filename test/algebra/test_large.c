/* A million rows, against closed forms. L has 2 on its diagonal and -1 a stride below it, so L L^T
 * has -2, 5 and -2 in a row, or 4 on the diagonal where the row of L has one entry. */
#include "sample.h"

enum { ROWS = 1000000, STRIDE = 20000, COUNT = 2 * ROWS - STRIDE };

static SUNMatrix difference_matrix(void) {
  static int rows[COUNT];
  static int columns[COUNT];
  static sunrealtype values[COUNT];
  for (int k = 0; k < COUNT; k++) {
    rows[k] = k < ROWS ? k : k - ROWS + STRIDE;
    columns[k] = k % ROWS;
    values[k] = k < ROWS ? 2 : -1;
  }
  SUNMatrix L = NULL;
  CHECK_OK(SUNMatrix_cuSparse_FromTriplets(ROWS, ROWS, COUNT, rows, columns, values, test_memtype(),
                                           NULL, NULL, test_context(), &L));
  return L;
}

static void check_normal_matrix(SUNMatrix C) {
  arrays c = arrays_of(C);
  CHECK_EQ(c.stride, 3 * ROWS - 2 * STRIDE);
  for (int row = 0; row < ROWS; row++) {
    int k = c.rowptrs[row];
    for (int column = row - STRIDE; column <= row + STRIDE; column += STRIDE) {
      if (column < 0 || column >= ROWS) continue;
      CHECK_EQ(c.colind[k], column);
      CHECK(c.values[k++] == (column != row ? -2 : 4 + (row >= STRIDE)));
    }
    CHECK_EQ(k, c.rowptrs[row + 1]);
  }
  arrays_free(&c);
}

/* Multiplies by L L^T, and undoes that by two triangular solves. All of it is exact. */
static void check_round_trip(SUNMatrix L, SUNMatrix C, int count) {
  SUNMatrix X = dense_random(ROWS, count);
  SUNMatrix result = dense_new(ROWS, count);
  sunrealtype* x = dense_upload(X, 0);
  sunrealtype* y = dense_upload(result, 0);
  SUNTriangularPlan plan = NULL;
  CHECK_OK(SUNMatrix_cuSparse_MultiplyVectors(C, count, x, y));
  CHECK_OK(SUNMatrix_cuSparse_TriangularSetup(L, SUNMAT_CUSPARSE_LOWER, count, &plan));
  CHECK_OK(SUNMatrix_cuSparse_TriangularSolve(plan, y, x));
  CHECK_OK(SUNMatrix_cuSparse_TriangularSetup(L, SUNMAT_CUSPARSE_TRANSPOSED, count, &plan));
  CHECK_OK(SUNMatrix_cuSparse_TriangularSolve(plan, x, y));
  test_download(SM_DATA_D(result), y, sizeof *y * ROWS * count);
  check_same_dense(result, X);
  SUNMatrix_cuSparse_DestroyTriangularPlan(&plan);
  test_free(x);
  test_free(y);
  SUNMatDestroy(X);
  SUNMatDestroy(result);
}

TEST(multiplies_and_solves_with_a_million_rows) {
  SUNMatrix L = difference_matrix();
  SUNMatrix U = NULL;
  SUNMatrix C = NULL;
  CHECK_OK(SUNMatrix_cuSparse_Transpose(L, &U));
  CHECK_OK(SUNMatrix_cuSparse_Multiply(L, U, &C, NULL));
  check_normal_matrix(C);
  check_round_trip(L, C, 1);
  check_round_trip(L, C, 3);
  SUNMatDestroy(C);
  SUNMatDestroy(U);
  SUNMatDestroy(L);
}
