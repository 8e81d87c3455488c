/* The explicit transpose, block CSR to plain CSR, and pruning. */
#include <math.h>

#include "sample.h"

TEST(transposes) {
  for (int r = 0; r < recipe_count; r++) {
    sample a = sample_new(recipes[r]);
    SUNMatrix expected = dense_transpose(a.dense);
    SUNMatrix T = NULL;
    CHECK_OK(SUNMatrix_cuSparse_Transpose(a.matrix, &T));
    CHECK_EQ(SUNMatrix_cuSparse_SparseType(T), SUNMatrix_cuSparse_SparseType(a.matrix));
    check_result(T, expected, a.nnz);
    SUNMatDestroy(T);
    SUNMatDestroy(expected);
    sample_free(&a);
  }
}

TEST(makes_plain_csr) {
  for (int r = 0; r < recipe_count; r++) {
    sample a = sample_new(recipes[r]);
    SUNMatrix plain = NULL;
    CHECK_OK(SUNMatrix_cuSparse_ToCSR(a.matrix, &plain));
    CHECK_EQ(SUNMatrix_cuSparse_SparseType(plain), SUNMAT_CUSPARSE_CSR);
    check_result(plain, a.dense, a.nnz);
    SUNMatDestroy(plain);
    sample_free(&a);
  }
}

TEST(takes_only_the_active_blocks) {
  sample a = sample_new((recipe){.blocks = 5, .rows = 3, .cols = 3, .density = 1});
  SUNMatrix expected = dense_new(6, 6);
  for (int k = 0; k < 36; k++) {
    SM_ELEMENT_D(expected, k / 6, k % 6) = SM_ELEMENT_D(a.dense, k / 6, k % 6);
  }
  SUNMatrix plain = NULL;
  CHECK_OK(SUNMatrix_cuSparse_SetActiveBlocks(a.matrix, 2));
  CHECK_OK(SUNMatrix_cuSparse_ToCSR(a.matrix, &plain));
  check_result(plain, expected, 18);
  SUNMatDestroy(plain);
  SUNMatDestroy(expected);
  sample_free(&a);
}

/* Zeroes in D what pruning drops, and counts what stays. */
static int prune_dense(SUNMatrix D, const arrays* shape, sunrealtype tolerance) {
  int kept = 0;
  for (int row = 0; row < shape->rows; row++) {
    for (int column = 0; column < shape->cols; column++) {
      double largest = 0;
      for (int b = 0; b < shape->blocks; b++) {
        largest =
            fmax(largest, fabs(SM_ELEMENT_D(D, b * shape->rows + row, b * shape->cols + column)));
      }
      if (largest > (row == column ? 0 : tolerance)) {
        kept += shape->blocks;
        continue;
      }
      for (int b = 0; b < shape->blocks; b++) {
        SM_ELEMENT_D(D, b * shape->rows + row, b * shape->cols + column) = 0;
      }
    }
  }
  return kept;
}

static void check_pruning(recipe shape) {
  const sunrealtype tolerances[] = {0, 5, 8, INFINITY};
  sample a = sample_new(shape);
  for (int t = 0; t < COUNT_OF(tolerances); t++) {
    const int kept = prune_dense(a.dense, &a.stored, tolerances[t]);
    SUNMatrix pruned = NULL;
    CHECK_OK(SUNMatrix_cuSparse_Prune(a.matrix, tolerances[t], &pruned));
    CHECK_EQ(SUNMatrix_cuSparse_SparseType(pruned), SUNMatrix_cuSparse_SparseType(a.matrix));
    check_result(pruned, a.dense, kept);
    SUNMatDestroy(pruned);
  }
  sample_free(&a);
}

TEST(prunes) {
  for (int r = 0; r < recipe_count; r++) check_pruning(recipes[r]);
  check_pruning((recipe){.blocks = 3, .rows = 20, .cols = 20, .density = 0.5, .unsorted = 1});
}

TEST(pruning_keeps_a_zero_diagonal_and_nan) {
  SUNMatrix A = csr_new(2, 3, (int[]){0, 3, 5}, (int[]){0, 1, 2, 0, 1},
                        (sunrealtype[]){0, 0.5, NAN, -0.5, 0.25});
  SUNMatrix pruned = NULL;
  CHECK_OK(SUNMatrix_cuSparse_Prune(A, 0.5, &pruned));
  arrays kept = arrays_of(pruned);
  CHECK_EQ(kept.stride, 3);
  CHECK(kept.rowptrs[1] == 2 && kept.colind[0] == 0 && kept.colind[1] == 2 && kept.colind[2] == 1);
  CHECK(kept.values[0] == 0 && isnan(kept.values[1]) && kept.values[2] == 0.25);
  arrays_free(&kept);
  SUNMatDestroy(pruned);
  SUNMatDestroy(A);
}

TEST(refuses_bad_arguments) {
  sample a = sample_new(recipes[1]);
  SUNMatrix result = a.dense;
  CHECK_EQ(SUNMatrix_cuSparse_Prune(a.matrix, -1, &result), SUN_ERR_ARG_OUTOFRANGE);
  CHECK_ERROR("drop tolerance is -1");
  CHECK(!result);
  CHECK_EQ(SUNMatrix_cuSparse_Prune(a.matrix, NAN, &result), SUN_ERR_ARG_OUTOFRANGE);
  CHECK_EQ(SUNMatrix_cuSparse_Transpose(a.dense, &result), SUN_ERR_ARG_WRONGTYPE);
  CHECK(SUNMatrix_cuSparse_ToCSR(a.matrix, NULL));
  CHECK_ERROR("result is NULL");
  sample_free(&a);
}

TEST(refuses_a_malformed_pattern) {
  SUNMatrix A = csr_new(2, 2, (int[]){0, 1, 2}, (int[]){0, 1}, (sunrealtype[]){1, 2});
  test_upload(SUNMatrix_cuSparse_IndexValues(A), (int[]){0, 2}, 2 * sizeof(int));
  SUNMatrix result = NULL;
  CHECK(SUNMatrix_cuSparse_Transpose(A, &result));
  CHECK_ERROR("row 1");
  CHECK(SUNMatrix_cuSparse_ToCSR(A, &result));
  CHECK(SUNMatrix_cuSparse_Prune(A, 0, &result));
  CHECK(!result);
  SUNMatDestroy(A);
}

/* 2^20 blocks of 4,096 rows, with one entry each. */
TEST(refuses_a_plain_matrix_too_large_for_int) {
  enum { ROWS = 4096 };
  static int rowptrs[ROWS + 1] = {[ROWS] = 1};
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(1 << 20, ROWS, ROWS, 1, test_memtype(),
                                                         NULL, NULL, test_context());
  CHECK(A);
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, (int[]){0}));
  SUNMatrix plain = NULL;
  CHECK_EQ(SUNMatrix_cuSparse_ToCSR(A, &plain), SUN_ERR_ARG_OUTOFRANGE);
  CHECK_ERROR("4294967296 by 4294967296 with 1048576 entries, is too large for int");
  CHECK(!plain);
  SUNMatDestroy(A);
}
