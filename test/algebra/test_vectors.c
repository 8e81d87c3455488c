/* The product with several vectors. */
#include <math.h>

#include "sample.h"

/* An odd offset leaves the arrays without 16-byte alignment. */
static void check_product(const sample* a, int count, int offset) {
  SUNMatrix X = dense_random(a->cols, count);
  SUNMatrix Y = dense_new(a->rows, count);
  SUNMatrix expected = dense_product(a->dense, X);
  for (int k = 0; k < SM_LDATA_D(Y); k++) SM_DATA_D(Y)[k] = NAN;
  sunrealtype* x = dense_upload(X, offset);
  sunrealtype* y = dense_upload(Y, offset);
  CHECK_OK(SUNMatrix_cuSparse_MultiplyVectors(a->matrix, count, x, y));
  test_download(SM_DATA_D(Y), y, SM_LDATA_D(Y) * sizeof *y);
  check_same_dense(Y, expected);
  test_free(x - offset);
  test_free(y - offset);
  SUNMatDestroy(expected);
  SUNMatDestroy(Y);
  SUNMatDestroy(X);
}

TEST(multiplies_several_vectors) {
  const int counts[] = {1, 2, 5, 33};
  for (int r = 0; r < recipe_count; r++) {
    sample a = sample_new(recipes[r]);
    for (int k = 0; k < 2 * COUNT_OF(counts); k++) check_product(&a, counts[k / 2], k % 2);
    sample_free(&a);
  }
}

TEST(takes_a_million_vectors) {
  sample a = sample_new((recipe){.rows = 2, .cols = 3, .density = 1});
  check_product(&a, 1100000, 0);
  sample_free(&a);
}

TEST(follows_a_changed_pattern) {
  sample a = sample_new((recipe){.rows = 9, .cols = 9, .density = 0.5});
  CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(a.matrix, SUNTRUE));
  check_product(&a, 3, 0);
  a.stored.rowptrs[9] = a.stored.rowptrs[8] = a.stored.rowptrs[7];
  sample_upload(&a);
  check_product(&a, 3, 0);
  sample_free(&a);
}

TEST(refuses_bad_arrays) {
  sample a = sample_new((recipe){.rows = 3, .cols = 3, .density = 1});
  SUNMatrix X = dense_random(3, 4);
  sunrealtype* x = dense_upload(X, 0);
  CHECK(SUNMatrix_cuSparse_MultiplyVectors(a.matrix, 2, x, x));
  CHECK_ERROR("overlap");
  CHECK(SUNMatrix_cuSparse_MultiplyVectors(a.matrix, 2, x + 5, x));
  CHECK(SUNMatrix_cuSparse_MultiplyVectors(a.matrix, 0, x, x + 6));
  CHECK_ERROR("count is 0");
  CHECK(SUNMatrix_cuSparse_MultiplyVectors(a.matrix, 2, x, NULL));
  CHECK_ERROR("NULL");
  if (test_on_gpu()) {
    CHECK(SUNMatrix_cuSparse_MultiplyVectors(a.matrix, 2, SM_DATA_D(X), x));
    CHECK_ERROR("host memory");
  }
  SUNMatrix after = dense_new(3, 4);
  test_download(SM_DATA_D(after), x, 12 * sizeof *x);
  check_same_dense(after, X);
  SUNMatDestroy(after);
  SUNMatDestroy(X);
  test_free(x);
  sample_free(&a);
}
