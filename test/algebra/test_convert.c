/* Conversions from and to SUNDIALS' matrices, triplets and BSR. */
#include <limits.h>

#include <sunmatrix/sunmatrix_sparse.h>

#include "sample.h"

static const int sparse_types[] = {CSR_MAT, CSC_MAT};

static void check_same_sparse(SUNMatrix actual, SUNMatrix expected) {
  for (int line = 0; line <= SM_NP_S(expected); line++) {
    CHECK_EQ(SM_INDEXPTRS_S(actual)[line], SM_INDEXPTRS_S(expected)[line]);
  }
  for (int k = 0; k < SM_INDEXPTRS_S(expected)[SM_NP_S(expected)]; k++) {
    CHECK_EQ(SM_INDEXVALS_S(actual)[k], SM_INDEXVALS_S(expected)[k]);
    CHECK(SM_DATA_S(actual)[k] == SM_DATA_S(expected)[k]);
  }
}

TEST(converts_from_and_to_sparse) {
  for (int r = 0; r < recipe_count * 2; r++) {
    sample a = sample_new(recipes[r / 2]);
    SUNMatrix expected = SUNSparseFromDenseMatrix(a.dense, 0, sparse_types[r % 2]);
    SUNMatrix S = SUNSparseMatrix(a.rows, a.cols, 2, sparse_types[r % 2], test_context());
    CHECK(S && expected);
    CHECK_OK(SUNMatrix_cuSparse_ToSparse(a.matrix, S));
    check_same_sparse(S, expected);

    SUNMatrix ours = NULL;
    CHECK_OK(SUNMatrix_cuSparse_FromSparse(expected, test_memtype(), NULL, NULL, &ours));
    check_result(ours, a.dense, a.nnz);
    check_same_sparse(expected, S);
    SUNMatDestroy(ours);
    SUNMatDestroy(S);
    SUNMatDestroy(expected);
    sample_free(&a);
  }
}

TEST(converts_from_and_to_dense) {
  for (int r = 0; r < recipe_count; r++) {
    sample a = sample_new(recipes[r]);
    SUNMatrix D = dense_random(a.rows, a.cols);
    CHECK_OK(SUNMatrix_cuSparse_ToDense(a.matrix, D));
    check_same_dense(D, a.dense);

    int nnz = a.nnz;
    for (int i = 0; i < a.rows && i < a.cols; i++) nnz += SM_ELEMENT_D(D, i, i) == 0;
    SUNMatrix ours = NULL;
    CHECK_OK(SUNMatrix_cuSparse_FromDense(D, test_memtype(), NULL, NULL, &ours));
    check_result(ours, a.dense, nnz);
    SUNMatDestroy(ours);
    SUNMatDestroy(D);
    sample_free(&a);
  }
}

static SUNErrCode from_triplets(int M, int N, int count, const int* rows, const int* columns,
                                const sunrealtype* values, SUNMatrix* result) {
  return SUNMatrix_cuSparse_FromTriplets(M, N, count, rows, columns, values, test_memtype(), NULL,
                                         NULL, test_context(), result);
}

TEST(converts_from_and_to_triplets) {
  enum { ROOM = 5000 };
  static int rows[ROOM];
  static int columns[ROOM];
  static sunrealtype values[ROOM];
  for (int r = 0; r < recipe_count; r++) {
    sample a = sample_new(recipes[r]);
    int count = ROOM;
    CHECK_OK(SUNMatrix_cuSparse_ToTriplets(a.matrix, &count, rows, columns, values));
    CHECK_EQ(count, a.nnz);
    for (int k = 0; k < count; k++) CHECK(SM_ELEMENT_D(a.dense, rows[k], columns[k]) == values[k]);

    SUNMatrix ours = NULL;
    CHECK_OK(from_triplets(a.rows, a.cols, count, rows, columns, values, &ours));
    check_result(ours, a.dense, a.nnz);
    SUNMatDestroy(ours);
    sample_free(&a);
  }
}

TEST(sums_duplicate_triplets_in_any_order) {
  enum { M = 7, N = 11, COUNT = 200 };
  int rows[COUNT];
  int columns[COUNT];
  sunrealtype values[COUNT];
  SUNMatrix expected = dense_new(M, N);
  int nnz = 0;
  for (int k = 0; k < COUNT; k++) {
    rows[k] = test_random_int(1, M - 1);
    columns[k] = test_random_int(0, N - 1);
    values[k] = (sunrealtype)test_random_int(1, 9);
    nnz += SM_ELEMENT_D(expected, rows[k], columns[k]) == 0;
    SM_ELEMENT_D(expected, rows[k], columns[k]) += values[k];
  }
  SUNMatrix ours = NULL;
  CHECK_OK(from_triplets(M, N, COUNT, rows, columns, values, &ours));
  check_result(ours, expected, nnz);
  SUNMatDestroy(ours);
  SUNMatDestroy(expected);
}

static SUNErrCode from_bsr(int mb, int nb, int tile_rows, int tile_columns,
                           cusparseDirection_t direction, const int* rowptrs, const int* colind,
                           SUNMatrix* result) {
  static const sunrealtype values[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,
                                       10, 11, 12, 13, 14, 15, 16, 17, 0};
  return SUNMatrix_cuSparse_FromBSR(mb, nb, tile_rows, tile_columns, direction, rowptrs, colind,
                                    values, test_memtype(), NULL, NULL, test_context(), result);
}

/* Tiles of 2 by 3, with an unsorted tile row and an empty one. */
TEST(converts_from_bsr) {
  const sunrealtype tables[2][6][6] = {
      [CUSPARSE_DIRECTION_ROW] =
          {{7, 8, 9, 1, 2, 3}, {10, 11, 12, 4, 5, 6}, {0}, {0}, {13, 14, 15}, {16, 17, 0}},
      [CUSPARSE_DIRECTION_COLUMN] =
          {{7, 9, 11, 1, 3, 5}, {8, 10, 12, 2, 4, 6}, {0}, {0}, {13, 15, 17}, {14, 16, 0}},
  };
  for (int direction = 0; direction < 2; direction++) {
    SUNMatrix expected = dense_new(6, 6);
    for (int k = 0; k < 36; k++)
      SM_ELEMENT_D(expected, k / 6, k % 6) = tables[direction][k / 6][k % 6];
    SUNMatrix ours = NULL;
    CHECK_OK(from_bsr(3, 2, 2, 3, direction, (int[]){0, 2, 2, 3}, (int[]){1, 0, 0}, &ours));
    check_result(ours, expected, 18);
    SUNMatDestroy(ours);
    CHECK_OK(SUNMatZero(expected));
    CHECK_OK(from_bsr(3, 2, 2, 3, direction, (int[]){0, 0, 0, 0}, NULL, &ours));
    check_result(ours, expected, 0);
    SUNMatDestroy(ours);
    SUNMatDestroy(expected);
  }
}

TEST(refuses_bad_bsr) {
  const cusparseDirection_t by_rows = CUSPARSE_DIRECTION_ROW;
  SUNMatrix ours = NULL;
  CHECK(from_bsr(2, 2, 2, 2, by_rows, (int[]){0, 1, 2}, (int[]){0, 2}, &ours));
  CHECK_ERROR("tile row 1 has the index 2");
  CHECK(from_bsr(2, 2, 2, 2, by_rows, (int[]){1, 2, 3}, (int[]){1, 2, 2}, &ours));
  CHECK_ERROR("tile row 0 runs from entry 1");
  CHECK(from_bsr(2, 2, 0, 2, by_rows, (int[]){0, 1, 2}, (int[]){0, 1}, &ours));
  CHECK_ERROR("tiles of 0 by 2");
  CHECK(from_bsr(1, 1, 50000, 50000, by_rows, (int[]){0, 1}, (int[]){0}, &ours));
  CHECK_ERROR("2500000000 entries, is too large for int");
  CHECK(from_bsr(1, 5, INT_MAX, INT_MAX, by_rows, (int[]){0, 5}, (int[]){0, 1, 2, 3, 4}, &ours));
  CHECK_ERROR("too large for int");
  CHECK(!ours);
}

TEST(refuses_bad_triplets) {
  const sunrealtype values[] = {1, 2};
  SUNMatrix ours = NULL;
  CHECK(from_triplets(2, 3, 2, (int[]){0, 2}, (int[]){0, 0}, values, &ours));
  CHECK_ERROR("entry 1");
  CHECK(from_triplets(2, 3, 2, (int[]){0, 1}, (int[]){-1, 0}, values, &ours));
  CHECK_ERROR("entry 0");
  CHECK(from_triplets(0, 3, 0, NULL, NULL, NULL, &ours));
  CHECK_ERROR("0 by 3");
  CHECK(from_triplets(2, 3, 2, NULL, (int[]){0, 0}, values, &ours));
  CHECK_ERROR("NULL");
  CHECK(!ours);
}

TEST(refuses_a_malformed_sparse_matrix) {
  SUNMatrix S = SUNSparseMatrix(3, 2, 2, CSC_MAT, test_context());
  SUNMatrix ours = NULL;
  SM_INDEXPTRS_S(S)[1] = 1;
  SM_INDEXPTRS_S(S)[2] = 3;
  CHECK(SUNMatrix_cuSparse_FromSparse(S, test_memtype(), NULL, NULL, &ours));
  CHECK_ERROR("column 1 runs from entry 1 to 3");
  SM_INDEXPTRS_S(S)[2] = 2;
  SM_INDEXVALS_S(S)[1] = 3;
  CHECK(SUNMatrix_cuSparse_FromSparse(S, test_memtype(), NULL, NULL, &ours));
  CHECK_ERROR("column 1 has the index 3, outside 0 to 2");
  CHECK(SUNMatrix_cuSparse_FromDense(S, test_memtype(), NULL, NULL, &ours));
  CHECK_ERROR("not a SUNDenseMatrix");
  CHECK(!ours);
  SUNMatDestroy(S);
}

TEST(refuses_a_target_that_does_not_fit) {
  sample a = sample_new((recipe){.rows = 3, .cols = 5, .density = 1});
  SUNMatrix D = dense_transpose(a.dense);
  SUNMatrix S = SUNSparseMatrix(3, 4, 20, CSR_MAT, test_context());
  CHECK_EQ(SUNMatrix_cuSparse_ToDense(a.matrix, D), SUN_ERR_ARG_DIMSMISMATCH);
  CHECK_ERROR("3 by 5 matrix cannot be copied into one of 5 by 3");
  CHECK(SM_ELEMENT_D(D, 4, 2) == SM_ELEMENT_D(a.dense, 2, 4));
  CHECK_EQ(SUNMatrix_cuSparse_ToSparse(a.matrix, S), SUN_ERR_ARG_DIMSMISMATCH);
  CHECK_EQ(SUNMatrix_cuSparse_ToSparse(a.matrix, D), SUN_ERR_ARG_WRONGTYPE);

  int count = 1;
  int index = -1;
  sunrealtype value = 0;
  CHECK(SUNMatrix_cuSparse_ToTriplets(a.matrix, &count, &index, &index, &value));
  CHECK_ERROR("has 15 entries, but there is room for 1");
  CHECK(count == 1 && index == -1);
  SUNMatDestroy(S);
  SUNMatDestroy(D);
  sample_free(&a);
}
