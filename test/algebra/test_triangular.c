/* Triangular solves. Right-hand sides are dense products with a known solution. */
#include <math.h>

#include "sample.h"

enum { OPTION_SETS = 8 };

static SUNMatrix dense_triangle(const sample* a, int options) {
  const int transposed = options & SUNMAT_CUSPARSE_TRANSPOSED;
  SUNMatrix T = dense_new(a->rows, a->rows);
  for (int i = 0; i < a->rows; i++) {
    for (int j = 0; j < a->rows; j++) {
      if (options & SUNMAT_CUSPARSE_UPPER ? j < i : j > i) continue;
      const int unit = i == j && options & SUNMAT_CUSPARSE_UNIT_DIAGONAL;
      SM_ELEMENT_D(T, transposed ? j : i, transposed ? i : j) =
          unit ? 1 : SM_ELEMENT_D(a->dense, i, j);
    }
  }
  return T;
}

/* A unit triangle of whole numbers is solved exactly; any other here is diagonally dominant. */
static void check_solve(SUNTriangularPlan plan, SUNMatrix T, int count, int in_place) {
  const int rows = (int)SM_ROWS_D(T);
  SUNMatrix expected = dense_random(rows, count);
  SUNMatrix B = dense_product(T, expected);
  SUNMatrix X = dense_new(rows, count);
  for (int k = 0; k < rows * count; k++) SM_DATA_D(X)[k] = NAN;
  sunrealtype* b = dense_upload(B, 1);
  sunrealtype* x = in_place ? b : dense_upload(X, 1);
  CHECK_OK(SUNMatrix_cuSparse_TriangularSolve(plan, b, x));
  test_download(SM_DATA_D(X), x, sizeof *x * rows * count);
  for (int k = 0; k < rows * count; k++) {
    CHECK_CLOSE(SM_DATA_D(X)[k], SM_DATA_D(expected)[k], 100 * SUN_UNIT_ROUNDOFF);
  }
  if (!in_place) {
    test_download(SM_DATA_D(X), b, sizeof *b * rows * count);
    check_same_dense(X, B);
    test_free(x - 1);
  }
  test_free(b - 1);
  SUNMatDestroy(X);
  SUNMatDestroy(B);
  SUNMatDestroy(expected);
}

static void check_setup(const sample* a, int options, int count, SUNTriangularPlan* plan) {
  SUNMatrix T = dense_triangle(a, options);
  CHECK_OK(SUNMatrix_cuSparse_TriangularSetup(a->matrix, options, count, plan));
  check_solve(*plan, T, count, 0);
  check_solve(*plan, T, count, 1);
  SUNMatDestroy(T);
}

static void check_every_option(int count) {
  const recipe shapes[] = {
      {.rows = 1, .cols = 1, .diagonal = 1},
      {.rows = 150, .cols = 150, .density = 0.2, .unsorted = 1, .spare = 4, .diagonal = 1},
      {.blocks = 19,
       .rows = 6,
       .cols = 6,
       .density = 0.5,
       .unsorted = 1,
       .spare = 1,
       .diagonal = 1},
  };
  SUNTriangularPlan plan = NULL;
  for (int r = 0; r < COUNT_OF(shapes); r++) {
    sample a = sample_new(shapes[r]);
    for (int options = 0; options < OPTION_SETS; options++) {
      check_setup(&a, options, count, &plan);
      sample_redraw(&a);
      check_setup(&a, options, count, &plan);
    }
    sample_free(&a);
  }
  SUNMatrix_cuSparse_DestroyTriangularPlan(&plan);
  CHECK(!plan);
}

TEST(solves_one_right_hand_side) {
  check_every_option(1);
}

TEST(solves_several_right_hand_sides) {
  check_every_option(5);
}

TEST(takes_right_hand_sides_up_to_its_limit) {
  sample a = sample_new((recipe){.rows = 3, .cols = 3, .density = 1, .diagonal = 1});
  SUNTriangularPlan plan = NULL;
  check_setup(&a, SUNMAT_CUSPARSE_UPPER, 65535, &plan);
  CHECK(SUNMatrix_cuSparse_TriangularSetup(a.matrix, SUNMAT_CUSPARSE_UPPER, 65536, &plan));
  CHECK_ERROR("1 to 65535 right-hand sides");
  SUNMatrix_cuSparse_DestroyTriangularPlan(&plan);
  sample_free(&a);
}

TEST(needs_no_stored_diagonal_for_a_unit_triangle) {
  SUNTriangularPlan plan = NULL;
  for (int r = 0; r < recipe_count; r++) {
    if (recipes[r].rows != recipes[r].cols) continue;
    sample a = sample_new(recipes[r]);
    check_setup(&a, SUNMAT_CUSPARSE_UNIT_DIAGONAL, 1, &plan);
    check_setup(&a, SUNMAT_CUSPARSE_UNIT_DIAGONAL, 40, &plan);
    sample_free(&a);
  }
  SUNMatrix_cuSparse_DestroyTriangularPlan(&plan);
}

TEST(notices_a_changed_pattern) {
  sample a = sample_new((recipe){.rows = 5, .cols = 5, .density = 1, .diagonal = 1});
  SUNTriangularPlan plan = NULL;
  check_setup(&a, SUNMAT_CUSPARSE_LOWER, 1, &plan);
  a.stored.colind[10] = 4;
  a.stored.colind[14] = 0;
  sample_redraw(&a);
  check_setup(&a, SUNMAT_CUSPARSE_LOWER, 1, &plan);
  SUNMatrix_cuSparse_DestroyTriangularPlan(&plan);
  sample_free(&a);
}

TEST(outlives_its_matrix) {
  sample a = sample_new((recipe){.rows = 12, .cols = 12, .density = 0.5, .diagonal = 1});
  SUNMatrix T = dense_triangle(&a, SUNMAT_CUSPARSE_UPPER);
  SUNTriangularPlan plan = NULL;
  CHECK_OK(SUNMatrix_cuSparse_TriangularSetup(a.matrix, SUNMAT_CUSPARSE_UPPER, 1, &plan));
  sample_redraw(&a);
  sample_free(&a);
  check_solve(plan, T, 1, 0);
  SUNMatrix_cuSparse_DestroyTriangularPlan(&plan);
  SUNMatDestroy(T);
}

TEST(names_the_row_of_a_bad_diagonal) {
  const sunrealtype faults[] = {0, NAN, INFINITY};
  sample a = sample_new((recipe){.blocks = 3, .rows = 4, .cols = 4, .diagonal = 1});
  sunrealtype* x = dense_upload(a.dense, 0);
  SUNTriangularPlan plan = NULL;
  for (int k = 0; k < COUNT_OF(faults); k++) {
    a.stored.values[9] = faults[k];
    sample_upload(&a);
    CHECK(SUNMatrix_cuSparse_TriangularSetup(a.matrix, SUNMAT_CUSPARSE_LOWER, 1, &plan));
    CHECK_ERROR("diagonal entry of row 9");
    CHECK_EQ(plan != NULL, k > 0);
    if (plan) {
      CHECK(SUNMatrix_cuSparse_TriangularSolve(plan, x, x));
      CHECK_ERROR("needs a successful");
    }
    sample_redraw(&a);
    check_setup(&a, SUNMAT_CUSPARSE_LOWER, 1, &plan);
  }
  a.stored.colind[2] = 1;
  sample_upload(&a);
  CHECK(SUNMatrix_cuSparse_TriangularSetup(a.matrix, SUNMAT_CUSPARSE_LOWER, 1, &plan));
  CHECK_ERROR("row 2 has no diagonal entry");
  SUNMatrix_cuSparse_DestroyTriangularPlan(&plan);
  test_free(x);
  sample_free(&a);
}

TEST(refuses_bad_arguments) {
  sample wide = sample_new((recipe){.rows = 3, .cols = 5, .density = 1});
  sample a = sample_new((recipe){.rows = 3, .cols = 3, .diagonal = 1});
  sunrealtype* x = dense_upload(a.dense, 0);
  SUNTriangularPlan plan = NULL;
  CHECK(SUNMatrix_cuSparse_TriangularSetup(wide.matrix, SUNMAT_CUSPARSE_LOWER, 1, &plan));
  CHECK_ERROR("square matrix, not 3 by 5");
  CHECK(SUNMatrix_cuSparse_TriangularSetup(a.matrix, OPTION_SETS, 1, &plan));
  CHECK_ERROR("options");
  CHECK(SUNMatrix_cuSparse_TriangularSetup(a.matrix, SUNMAT_CUSPARSE_LOWER, 0, &plan));
  CHECK_ERROR("count is 0");
  CHECK(!plan);
  CHECK_OK(SUNMatrix_cuSparse_TriangularSetup(a.matrix, SUNMAT_CUSPARSE_LOWER, 2, &plan));
  CHECK(SUNMatrix_cuSparse_TriangularSolve(plan, x, x + 3));
  CHECK_ERROR("overlap");
  SUNMatrix_cuSparse_DestroyTriangularPlan(&plan);
  test_free(x);
  sample_free(&a);
  sample_free(&wide);
}
