/* The operations against SUNDIALS' dense matrix. Each runs twice or more, since the first call
 * checks the pattern on the host and later ones go through the gate. */
#include <stdlib.h>

#include "matrix/sample.h"

static const sample_options shapes[] = {
    {.rows = 1},
    {.rows = 101, .cols = 100, .density = 0.05},
    {.rows = 3, .cols = 5, .density = 0.6},
    {.rows = 5, .cols = 3, .density = 0.6, .shuffled = 1},
    {.rows = 90, .density = 0.4, .spare = 577, .shuffled = 1},
    {.nblocks = 1, .rows = 7, .density = 0.3},
    {.nblocks = 300, .rows = 1},
    {.nblocks = 33, .rows = 3, .density = 1},
    {.nblocks = 31, .rows = 11, .density = 0.5, .spare = 5, .shuffled = 1},
    {.nblocks = 6, .rows = 54, .density = 0.4},
};
enum { SHAPES = sizeof shapes / sizeof *shapes };

TEST(scale_add_identity) {
  for (int k = 0; k < SHAPES; k++) {
    const sample a = sample_random(shapes[k]);
    SUNMatrix A = sample_matrix(a), dense = sample_dense(a);
    for (int call = 0; call < 2; call++) {
      CHECK_OK(SUNMatScaleAddI(-0.75, A));
      CHECK_OK(SUNMatScaleAddI(-0.75, dense));
      check_against_dense(A, dense);
    }
    SUNMatDestroy(A), SUNMatDestroy(dense), sample_free(a);
  }
}

/* Frees b. */
static void check_sum(SUNMatrix A, sample b) {
  const sample a = sample_download(A);
  SUNMatrix B = sample_matrix(b), dense_a = sample_dense(a), dense_b = sample_dense(b);
  for (int call = 0; call < 2; call++) {
    CHECK_OK(SUNMatScaleAdd(0.5, A, B));
    CHECK_OK(SUNMatScaleAdd(0.5, dense_a, dense_b));
    check_against_dense(A, dense_a);
  }
  check_unchanged(B, b);
  SUNMatDestroy(B), SUNMatDestroy(dense_a), SUNMatDestroy(dense_b), sample_free(a), sample_free(b);
}

/* Keeps each of a's entries with some probability, in reverse order. */
static sample part_of(sample a, double probability, int spare) {
  const sample b = sample_with_pattern(a.nblocks, a.rows, a.room, a.rowptrs, a.colind);
  int used = 0;
  for (int row = 0; row < a.rows; row++) {
    for (int e = a.rowptrs[row + 1] - 1; e >= a.rowptrs[row]; e--) {
      if (test_random_real(0, 1) < probability) b.colind[used++] = a.colind[e];
    }
    b.rowptrs[row + 1] = used;
  }
  sample part = sample_with_pattern(a.nblocks, a.rows, used + spare, b.rowptrs, b.colind);
  part.format = a.format;
  part.cols = a.cols;
  sample_free(b);
  return part;
}

TEST(scale_add_with_the_same_pattern_or_a_part_of_it) {
  for (int k = 0; k < SHAPES; k++) {
    const sample a = sample_random(shapes[k]);
    SUNMatrix A = sample_matrix(a);
    check_sum(A, sample_download(A));
    check_sum(A, part_of(a, 1, 0));
    check_sum(A, part_of(a, 0.4, 3));
    check_sum(A, part_of(a, 0, 0));
    sample same = sample_with_pattern(a.nblocks, a.rows, a.room + 2, a.rowptrs, a.colind);
    same.cols = a.cols;
    same.format = a.format;
    check_sum(A, sample_download(A));
    check_sum(A, same);
    SUNMatDestroy(A), sample_free(a);
  }
}

TEST(scale_add_across_formats_and_block_sizes) {
  const sample full = sample_random((sample_options){.rows = 24, .density = 1, .shuffled = 1});
  const sample sixes = sample_random((sample_options){.nblocks = 4, .rows = 6, .density = 1});
  SUNMatrix csr = sample_matrix(full), blocks = sample_matrix(sixes);
  check_sum(csr, sample_random((sample_options){.nblocks = 6, .rows = 4, .density = 0.5}));
  check_sum(blocks, sample_random((sample_options){.rows = 24}));
  check_sum(blocks, sample_random((sample_options){.nblocks = 8, .rows = 3, .density = 0.7}));
  check_sum(blocks, sample_random((sample_options){.nblocks = 6, .rows = 4, .spare = 1}));
  check_sum(blocks, sample_random((sample_options){.nblocks = 2, .rows = 12}));
  SUNMatDestroy(csr), SUNMatDestroy(blocks), sample_free(full), sample_free(sixes);
}

TEST(a_matrix_minus_itself_is_zero) {
  const sample a = sample_random((sample_options){.nblocks = 9, .rows = 8, .density = 0.5});
  SUNMatrix A = sample_matrix(a), dense = sample_dense(a);
  CHECK_OK(SUNMatScaleAdd(2, A, A));
  CHECK_OK(SUNMatScaleAdd(-1, A, A));
  CHECK_OK(SUNMatZero(dense));
  check_against_dense(A, dense);
  SUNMatDestroy(A), SUNMatDestroy(dense), sample_free(a);
}

TEST(copy_carries_the_pattern_into_a_clone_or_a_larger_matrix) {
  for (int k = 0; k < SHAPES; k++) {
    const sample a = sample_random(shapes[k]);
    sample_options larger = shapes[k];
    larger.density = 1;
    larger.spare += 1;
    const sample b = sample_random(larger);
    SUNMatrix A = sample_matrix(a), B = sample_matrix(b), dense = sample_dense(a);
    SUNMatrix clone = SUNMatClone(A);
    CHECK_OK(SUNMatCopy(A, clone));
    check_unchanged(clone, a);
    CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(B, SUNTRUE));
    CHECK_OK(SUNMatCopy(A, B));
    check_against_dense(B, dense);
    const sample found = sample_download(B);
    CHECK(found.values[b.nblocks * b.room - 1] == 0);
    SUNMatDestroy(A), SUNMatDestroy(B), SUNMatDestroy(clone), SUNMatDestroy(dense);
    sample_free(a), sample_free(b), sample_free(found);
  }
}

TEST(zero_keeps_only_a_fixed_pattern) {
  const sample a = sample_random((sample_options){.nblocks = 5, .rows = 9, .density = 0.5});
  SUNMatrix A = sample_matrix(a);
  CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE));
  CHECK_OK(SUNMatZero(A));
  for (int i = 0; i < a.nblocks * a.room; i++) a.values[i] = 0;
  check_unchanged(A, a);

  CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(A, SUNFALSE));
  CHECK_OK(SUNMatZero(A));
  for (int row = 0; row <= a.rows; row++) a.rowptrs[row] = 0;
  for (int e = 0; e < a.room; e++) a.colind[e] = 0;
  check_unchanged(A, a);
  check_product(A, a, SUNBATCH_CELL_MAJOR, 0);
  SUNMatDestroy(A), sample_free(a);
}

static void check_products(sample_options options) {
  const sample a = sample_random(options);
  SUNMatrix A = sample_matrix(a);
  for (int transposed = 0; transposed <= HAVE_TRANSPOSED_PRODUCT; transposed++) {
    check_product(A, a, SUNBATCH_CELL_MAJOR, transposed);
    check_product(A, a, SUNBATCH_SPECIES_MAJOR, transposed);
  }
  check_product(A, a, SUNBATCH_CELL_MAJOR, 0);
  SUNMatDestroy(A), sample_free(a);
}

TEST(products) {
  for (int k = 0; k < SHAPES; k++) check_products(shapes[k]);
}

TEST(products_with_empty_rows_or_no_entries) {
  for (int nblocks = 0; nblocks <= 9; nblocks += 9) {
    sample_options options = {.nblocks = nblocks, .rows = 40, .optional_diagonal = 1};
    check_products(options);
    options.spare = 4;
    check_products(options);
    options.density = 0.02;
    check_products(options);
  }
}

/* These pass through every number of lanes, tile size and kernel. */
TEST(block_products_from_tiny_to_huge_blocks) {
  static const int sizes[] = {2, 4, 9, 17, 32, 65, 130, 257, 700, 1500, 3100};
  for (int k = 0; k < 11; k++) {
    const int rows = sizes[k];
    sample_options options = {.nblocks = 3 + 1500 / rows, .rows = rows, .density = 3.0 / rows};
    check_products(options);
    options.density = 0.9;
    options.spare = k % 2;
    if (rows < 300) check_products(options);
  }
}

/* Row i has i entries, so rows of every width meet in one warp, as they do in chemistry. */
TEST(block_products_with_uneven_rows) {
  enum { ROWS = 140 };
  static int rowptrs[ROWS + 1], colind[ROWS * ROWS / 2];
  for (int rows = 7; rows <= ROWS; rows += 19) {
    for (int row = 0; row < rows; row++) {
      for (int k = 0; k < row; k++) colind[rowptrs[row] + k] = rows - 1 - k;
      rowptrs[row + 1] = rowptrs[row] + row;
    }
    const sample a =
        sample_with_pattern(rows < 100 ? 37 : 267, rows, rowptrs[rows], rowptrs, colind);
    SUNMatrix A = sample_matrix(a);
    check_product(A, a, SUNBATCH_CELL_MAJOR, 0);
    check_product(A, a, SUNBATCH_SPECIES_MAJOR, HAVE_TRANSPOSED_PRODUCT);
    SUNMatDestroy(A), sample_free(a);
  }
}

TEST(csr_product_with_unaligned_vectors) {
  const sample a = sample_random((sample_options){.rows = 50, .cols = 31, .density = 0.2});
  SUNMatrix A = sample_matrix(a);
  N_Vector space = constant_vector(1, 100, 1);
  sunrealtype* data = N_VGetData_Batch(space);
  N_Vector x = N_VMake_Batch(1, 31, data + 1, test_memtype(), NULL, test_context());
  N_Vector y = N_VMake_Batch(1, 50, data + 33, test_memtype(), NULL, test_context());
  CHECK_OK(SUNMatMatvec(A, x, y));
  sunrealtype found[100];
  CHECK_OK(N_VCopyToHost_Batch(space, found));
  CHECK(found[32] == 1 && found[83] == 1);
  for (int row = 0; row < a.rows; row++) {
    double sum = 0;
    for (int e = a.rowptrs[row]; e < a.rowptrs[row + 1]; e++) sum += a.values[e];
    CHECK_CLOSE(found[33 + row], sum, 32 * SUN_UNIT_ROUNDOFF);
  }
  SUNMatDestroy(A), N_VDestroy(x), N_VDestroy(y), N_VDestroy(space), sample_free(a);
}

TEST_HOST(serial_vectors_in_either_layout) {
  static const int rowptrs[] = {0, 2, 3}, colind[] = {0, 1, 1};
  static const sunrealtype values[] = {1, 2, 3, 4, 5, 6};
  static const sunrealtype expected[2][4] = {{21, 30, 5400, 6000}, {201, 5040, 300, 6000}};
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(2, 2, 2, 3, SUNMEMTYPE_HOST, NULL, NULL,
                                                         test_context());
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, values, rowptrs, colind));
  sunrealtype entries[] = {1, 10, 100, 1000};
  N_Vector x = N_VMake_Serial(4, entries, test_context()), y = N_VClone(x);
  for (SUNBatchLayout layout = SUNBATCH_CELL_MAJOR; layout <= SUNBATCH_SPECIES_MAJOR; layout++) {
    CHECK_OK(SUNMatrix_cuSparse_SetVectorLayout(A, layout));
    CHECK_OK(SUNMatMatvec(A, x, y));
    for (int i = 0; i < 4; i++) CHECK(NV_Ith_S(y, i) == expected[layout][i]);
  }
  SUNMatDestroy(A), N_VDestroy(x), N_VDestroy(y);
}

TEST(a_last_chunk_uses_fewer_blocks_without_reallocating) {
  const sample a = sample_random((sample_options){.nblocks = 2048, .rows = 3, .density = 0.6});
  SUNMatrix A = sample_matrix(a), saved = SUNMatClone(A);
  const sunrealtype* data = SUNMatrix_cuSparse_Data(A);
  CHECK_OK(SUNMatrix_cuSparse_SetActiveBlocks(A, 1000));
  CHECK_EQ(SUNMatrix_cuSparse_Rows(saved), 3000);
  CHECK_EQ(SUNMatrix_cuSparse_NNZ(A), 1000 * a.room);
  CHECK_OK(SUNMatCopy(A, saved));
  CHECK_OK(SUNMatScaleAdd(1, A, saved));
  for (int i = 0; i < 1000 * a.room; i++) a.values[i] *= 2;
  sample active = a;
  active.nblocks = 1000;
  check_product(A, active, SUNBATCH_SPECIES_MAJOR, 0);

  SUNMatrix later = SUNMatClone(A);
  CHECK_OK(SUNMatrix_cuSparse_SetActiveBlocks(A, 2048));
  CHECK(SUNMatrix_cuSparse_Data(A) == data);
  CHECK_OK(SUNMatCopy(A, later));
  check_unchanged(later, a);
  CHECK(SUNMatrix_cuSparse_SetActiveBlocks(A, 2049) != 0);
  CHECK_ERROR("made with 2048");
  SUNMatDestroy(A), SUNMatDestroy(saved), SUNMatDestroy(later), sample_free(a);
}
