/* Products of two sparse matrices. */
#include <string.h>

#include "sample.h"

/* The entries that have a term, whether or not the terms cancel. */
static int count_product_entries(const sample* a, const sample* b) {
  SUNMatrix sizes[2];
  for (int side = 0; side < 2; side++) {
    sizes[side] = dense_of(side ? b->matrix : a->matrix);
    sunrealtype* data = SM_DATA_D(sizes[side]);
    for (int k = 0; k < SM_LDATA_D(sizes[side]); k++) data[k] = data[k] != 0 ? 1 : 0;
  }
  SUNMatrix terms = dense_product(sizes[0], sizes[1]);
  int count = 0;
  for (int k = 0; k < SM_LDATA_D(terms); k++) count += SM_DATA_D(terms)[k] != 0;
  SUNMatDestroy(terms);
  SUNMatDestroy(sizes[0]);
  SUNMatDestroy(sizes[1]);
  return count;
}

static void check_product(const sample* a, const sample* b, SUNMatrix* C, SUNProductPlan* plan) {
  const int is_new = !*C;
  SUNMatrix expected = dense_product(a->dense, b->dense);
  CHECK_OK(SUNMatrix_cuSparse_Multiply(a->matrix, b->matrix, C, plan));
  if (is_new) {
    check_result(*C, expected, count_product_entries(a, b));
  } else {
    check_values(*C, expected);
  }
  SUNMatDestroy(expected);
}

static void check_with_new_values(recipe left, recipe right) {
  sample a = sample_new(left);
  sample b = sample_new(right);
  SUNMatrix C = NULL;
  SUNProductPlan plan = NULL;
  for (int round = 0; round < 2; round++) {
    sample_redraw(&a);
    sample_redraw(&b);
    check_product(&a, &b, &C, &plan);
  }
  CHECK_EQ(SUNMatrix_cuSparse_SparseType(C), SUNMatrix_cuSparse_SparseType(a.matrix));
  SUNMatDestroy(C);
  sample_free(&a);
  sample_free(&b);
  SUNMatrix_cuSparse_DestroyProductPlan(&plan);
  CHECK(!plan);
}

TEST(multiplies_and_reuses_its_plan) {
  for (int r = 0; r < recipe_count; r++) {
    recipe left = recipes[r];
    recipe right = left;
    right.rows = left.cols;
    right.cols = left.blocks ? left.cols : left.rows + 1;
    check_with_new_values(left, right);
    right.density = 0.2;
    check_with_new_values(left, right);
    left.unsorted = right.unsorted = 0;
    check_with_new_values(left, right);
  }
}

/* The GPU gives a row 2 to 32 threads, by the mean length of B's rows. */
TEST(multiplies_rows_of_every_length) {
  for (int length = 1; length < 80; length = length * 3 / 2 + 1) {
    check_with_new_values((recipe){.rows = 37, .cols = 21, .density = 0.3},
                          (recipe){.rows = 21, .cols = 80, .density = length / 80.0});
  }
}

TEST(finds_no_entries_where_the_operands_miss_each_other) {
  SUNMatrix A = csr_new(2, 2, (int[]){0, 1, 1}, (int[]){1}, (sunrealtype[]){3});
  SUNMatrix zero = dense_new(2, 2);
  SUNMatrix C = NULL;
  CHECK_OK(SUNMatrix_cuSparse_Multiply(A, A, &C, NULL));
  check_result(C, zero, 0);
  SUNMatDestroy(C);
  SUNMatDestroy(zero);
  SUNMatDestroy(A);
}

TEST(writes_into_a_larger_unsorted_pattern) {
  for (int blocks = 0; blocks <= 5; blocks += 5) {
    const recipe thin = {.blocks = blocks, .rows = 20, .cols = 20, .density = 0.1};
    sample a = sample_new(thin);
    sample c = sample_new((recipe){
        .blocks = blocks, .rows = 20, .cols = 20, .density = 1, .unsorted = 1, .spare = 3});
    check_product(&a, &a, &c.matrix, NULL);
    arrays after = arrays_of(c.matrix);
    CHECK(!memcmp(after.colind, c.stored.colind, after.stride * sizeof(int)));
    arrays_free(&after);
    sample_upload(&c);
    sample_free(&c);
    sample_free(&a);
  }
}

/* Renames column j to cols - 1 - j, which keeps every size and row pointer. */
static void mirror_columns(sample* s) {
  for (int k = 0; k < s->nnz; k++) s->stored.colind[k] = s->cols - 1 - s->stored.colind[k];
  sample_upload(s);
}

TEST(notices_a_changed_pattern) {
  const recipe thin = {.rows = 30, .cols = 30, .density = 0.1};
  sample operands[] = {sample_new(thin), sample_new(thin),
                       sample_new((recipe){.rows = 30, .cols = 30, .density = 1})};
  SUNProductPlan plan = NULL;
  for (int changed = 0; changed < 3; changed++) {
    check_product(&operands[0], &operands[1], &operands[2].matrix, &plan);
    mirror_columns(&operands[changed]);
    check_product(&operands[0], &operands[1], &operands[2].matrix, &plan);
  }
  SUNMatrix_cuSparse_DestroyProductPlan(&plan);
  sample_upload(&operands[2]);
  for (int k = 0; k < 3; k++) sample_free(&operands[k]);
}

TEST(names_the_entry_that_a_changed_pattern_adds) {
  for (int changed = 0; changed < 2; changed++) {
    const recipe diagonal = {.rows = 4, .cols = 4, .diagonal = 1};
    sample operands[] = {sample_new(diagonal), sample_new(diagonal)};
    SUNMatrix expected = dense_product(operands[0].dense, operands[1].dense);
    SUNMatrix C = NULL;
    SUNProductPlan plan = NULL;
    CHECK_OK(SUNMatrix_cuSparse_Multiply(operands[0].matrix, operands[1].matrix, &C, &plan));
    mirror_columns(&operands[changed]);
    for (int attempt = 0; attempt < 2; attempt++) {
      CHECK(SUNMatrix_cuSparse_Multiply(operands[0].matrix, operands[1].matrix, &C, &plan));
      CHECK_ERROR("row 0, column 3, which C's pattern lacks");
      check_values(C, expected);
    }
    SUNMatDestroy(C);
    C = NULL;
    check_product(&operands[0], &operands[1], &C, &plan);
    SUNMatrix_cuSparse_DestroyProductPlan(&plan);
    SUNMatDestroy(C);
    SUNMatDestroy(expected);
    sample_free(&operands[0]);
    sample_free(&operands[1]);
  }
}

TEST(gives_the_same_bits_with_a_plan) {
  sample a = sample_new((recipe){.rows = 90, .cols = 90, .density = 0.4});
  for (int k = 0; k < a.nnz; k++) a.stored.values[k] = (sunrealtype)test_random_real(-1, 1);
  sample_upload(&a);
  SUNMatrix C = NULL;
  SUNProductPlan plan = NULL;
  CHECK_OK(SUNMatrix_cuSparse_Multiply(a.matrix, a.matrix, &C, &plan));
  SUNMatrix first = dense_of(C);
  CHECK_OK(SUNMatZero(C));
  CHECK_OK(SUNMatrix_cuSparse_Multiply(a.matrix, a.matrix, &C, &plan));
  check_values(C, first);
  SUNMatrix_cuSparse_DestroyProductPlan(&plan);
  SUNMatDestroy(first);
  SUNMatDestroy(C);
  sample_free(&a);
}

TEST(refuses_operands_that_do_not_match) {
  sample wide = sample_new((recipe){.rows = 3, .cols = 6, .density = 0.5});
  sample square = sample_new((recipe){.rows = 6, .cols = 6, .density = 1});
  sample blocks = sample_new((recipe){.blocks = 2, .rows = 3, .cols = 3, .density = 1});
  SUNMatrix C = NULL;
  SUNProductPlan plan = NULL;
  CHECK_EQ(SUNMatrix_cuSparse_Multiply(square.matrix, wide.matrix, &C, &plan),
           SUN_ERR_ARG_DIMSMISMATCH);
  CHECK_ERROR("6 by 6 with 3 by 6");
  CHECK(SUNMatrix_cuSparse_Multiply(square.matrix, blocks.matrix, &C, &plan));
  CHECK_ERROR("block counts of A and B are 1 and 2");
  CHECK(SUNMatrix_cuSparse_Multiply(square.matrix, square.matrix, &wide.matrix, &plan));
  CHECK_ERROR("C has 1 of 3 by 6");
  CHECK(SUNMatrix_cuSparse_Multiply(wide.matrix, square.matrix, &wide.matrix, &plan));
  CHECK_ERROR("neither A nor B");
  CHECK_EQ(SUNMatrix_cuSparse_Multiply(square.matrix, square.dense, &C, &plan),
           SUN_ERR_ARG_WRONGTYPE);
  CHECK(!C && !plan);
  sample_free(&wide);
  sample_free(&square);
  sample_free(&blocks);
}

TEST(names_the_row_of_a_malformed_operand) {
  static const struct {
    int rowptrs[4];
    int colind[4];
    const char* message;
  } faults[] = {
      {{1, 2, 3, 4}, {0, 0, 1, 2}, "row 0"},  {{0, 2, 1, 4}, {0, 1, 1, 2}, "row 1"},
      {{0, -9, 2, 4}, {0, 1, 1, 2}, "row 0"}, {{0, 1, 2, 1 << 30}, {0, 1, 1, 2}, "row 2"},
      {{0, 1, 2, 4}, {0, 1, 1, 3}, "row 2"},  {{0, 1, 2, 4}, {0, -1, 1, 2}, "row 1"},
      {{0, 1, 2, 4}, {0, 1, 2, 2}, "row 2"},
  };
  SUNMatrix good = csr_new(3, 3, (int[]){0, 1, 2, 4}, (int[]){0, 1, 1, 2}, NULL);
  SUNMatrix bad = SUNMatClone(good);
  SUNMatrix C = NULL;
  for (int k = 0; k < 2 * COUNT_OF(faults); k++) {
    test_upload(SUNMatrix_cuSparse_IndexPointers(bad), faults[k / 2].rowptrs, 4 * sizeof(int));
    test_upload(SUNMatrix_cuSparse_IndexValues(bad), faults[k / 2].colind, 4 * sizeof(int));
    test_clear_error();
    CHECK(SUNMatrix_cuSparse_Multiply(k % 2 ? good : bad, k % 2 ? bad : good, &C, NULL));
    CHECK_ERROR(faults[k / 2].message);
    CHECK(!C);
  }
  SUNMatDestroy(bad);
  SUNMatDestroy(good);
}

TEST_GPU(refuses_an_operand_on_the_host) {
  sample a = sample_new((recipe){.rows = 3, .cols = 3, .density = 1});
  SUNMatrix B = NULL;
  SUNMatrix C = NULL;
  CHECK_OK(SUNMatrix_cuSparse_FromDense(a.dense, SUNMEMTYPE_HOST, NULL, NULL, &B));
  CHECK(SUNMatrix_cuSparse_Multiply(a.matrix, B, &C, NULL));
  CHECK_ERROR("host");
  CHECK(!C);
  SUNMatDestroy(B);
  sample_free(&a);
}

static SUNMatrix ones(int rows, int cols) {
  SUNMatrix D = dense_new(rows, cols);
  SUNMatrix A = NULL;
  for (int k = 0; k < rows * cols; k++) SM_DATA_D(D)[k] = 1;
  CHECK_OK(SUNMatrix_cuSparse_FromDense(D, test_memtype(), NULL, NULL, &A));
  SUNMatDestroy(D);
  return A;
}

TEST(refuses_a_product_too_large_for_int) {
  SUNMatrix column = ones(50000, 1);
  SUNMatrix row = ones(1, 50000);
  SUNMatrix C = NULL;
  CHECK_EQ(SUNMatrix_cuSparse_Multiply(column, row, &C, NULL), SUN_ERR_ARG_OUTOFRANGE);
  CHECK_ERROR("at least 2500000000 entries, which is too large for int");
  CHECK(!C);
  CHECK_OK(SUNMatrix_cuSparse_Multiply(row, column, &C, NULL));
  SUNMatrix length = dense_of(C);
  CHECK(SM_ELEMENT_D(length, 0, 0) == 50000);
  SUNMatDestroy(length);
  SUNMatDestroy(C);
  SUNMatDestroy(row);
  SUNMatDestroy(column);
}

/* Each row of B alone would fit, so only counting their union shows the size. */
TEST_HOST(refuses_a_union_too_large_for_int) {
  enum { LENGTH = 50000 };
  static int columns[LENGTH];
  for (int k = 0; k < LENGTH; k++) columns[k] = k;
  SUNMatrix A = ones(LENGTH, 2);
  SUNMatrix B = csr_new(2, LENGTH, (int[]){0, LENGTH / 2, LENGTH}, columns, NULL);
  SUNMatrix C = NULL;
  CHECK_EQ(SUNMatrix_cuSparse_Multiply(A, B, &C, NULL), SUN_ERR_ARG_OUTOFRANGE);
  CHECK_ERROR("too large for int");
  CHECK(!C);
  SUNMatDestroy(A);
  SUNMatDestroy(B);
}

/* Robertson's reactions A -> B, 2B -> B + C and B + C -> A + C have the rates k1 a, k2 b^2 and
 * k3 b c. The Jacobian is the stoichiometry times the rates' derivatives. It goes straight into a
 * matrix that also has the diagonal which I - gamma J needs. */
TEST(assembles_a_jacobian_from_stoichiometry_and_rate_derivatives) {
  const double k1 = 0.04;
  const double k2 = 3e7;
  const double k3 = 1e4;
  SUNMatrix stoichiometry = csr_new(3, 3, (int[]){0, 2, 5, 6}, (int[]){0, 2, 0, 1, 2, 1},
                                    (sunrealtype[]){-1, 1, 1, -1, -1, 1});
  SUNMatrix derivatives = csr_new(3, 3, (int[]){0, 1, 2, 4}, (int[]){0, 1, 1, 2}, NULL);
  SUNMatrix J = csr_new(3, 3, (int[]){0, 3, 6, 8}, (int[]){0, 1, 2, 0, 1, 2, 1, 2}, NULL);
  SUNProductPlan plan = NULL;
  for (int state = 0; state < 3; state++) {
    const double b = 1e-5 * state;
    const double c = 0.25 * state;
    const sunrealtype rates[] = {(sunrealtype)k1, (sunrealtype)(2 * k2 * b), (sunrealtype)(k3 * c),
                                 (sunrealtype)(k3 * b)};
    const double expected[3][3] = {
        {-k1, k3 * c, k3 * b}, {k1, -k3 * c - 2 * k2 * b, -k3 * b}, {0, 2 * k2 * b, 0}};
    CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(derivatives, rates, NULL, NULL));
    CHECK_OK(SUNMatrix_cuSparse_Multiply(stoichiometry, derivatives, &J, &plan));
    SUNMatrix actual = dense_of(J);
    for (int k = 0; k < 9; k++) {
      CHECK_RELATIVE(SM_ELEMENT_D(actual, k / 3, k % 3), expected[k / 3][k % 3],
                     4 * SUN_UNIT_ROUNDOFF);
    }
    SUNMatDestroy(actual);
    CHECK_OK(SUNMatScaleAddI(-1, J));
  }
  SUNMatrix_cuSparse_DestroyProductPlan(&plan);
  SUNMatDestroy(J);
  SUNMatDestroy(derivatives);
  SUNMatDestroy(stoichiometry);
}
