/* Blocks that the shared pivots do not suit: pivoted again, or reported. */
#include <math.h>

#include "batch.h"

enum { DECADES = sizeof(sunrealtype) == sizeof(double) ? 20 : 6 };

static const sunrealtype tiny = SUN_RCONST(1e-20);

/* Sizes for each factor kernel. */
static const int sizes[] = {2, 9, 22, 54, 100, 180, 260};
#define SIZES ((int)(sizeof sizes / sizeof *sizes))

static long fallbacks(const batch* problem) {
  return batch_count(problem, SUNLinSol_BatchLU_GetNumFallbacks);
}

static void check_failed_blocks(batch* problem, int count, const int* expected) {
  CHECK_MSG(batch_setup(problem) == SUNLS_LUFACT_FAIL, "no failure with %d rows", problem->n);
  CHECK_EQ(SUNLinSolLastFlag(problem->solver), SUNLS_LUFACT_FAIL);
  CHECK_MSG(!*test_last_error(), "a recoverable failure was raised: %s", test_last_error());
  int found = 0;
  int blocks[4];
  CHECK_OK(SUNLinSol_BatchLU_GetFailedBlocks(problem->solver, &found, blocks, 4));
  CHECK_EQ(found, count);
  for (int i = 0; i < count; i++) CHECK_EQ(blocks[i], expected[i]);

  CHECK_EQ(batch_solve(problem), SUNLS_LUFACT_FAIL);
  for (int block = 0, next = 0; block < problem->blocks; block++) {
    if (next < count && block == expected[next]) {
      CHECK(isnan(problem->solution[(size_t)block * problem->n]));
      next++;
    } else {
      CHECK(batch_block_error(problem, block) <= ROUNDING);
    }
  }
}

TEST(one_pattern_serves_blocks_that_need_opposite_pivots) {
  batch problem = batch_new(2, 2, dense_rule);
  const sunrealtype values[] = {1, tiny, tiny, 1, tiny, 1, 1, tiny};
  for (int i = 0; i < 8; i++) problem.values[i] = values[i];
  for (int i = 0; i < 4; i++) problem.rhs[i] = (sunrealtype)(1 + i);
  batch_check_solves(&problem, ROUNDING);
  const double expected[] = {1, 2, 4, 3};
  for (int i = 0; i < 4; i++) CHECK_CLOSE(problem.solution[i], expected[i], SUN_UNIT_ROUNDOFF);
  CHECK_EQ(fallbacks(&problem), 1);
  batch_free(&problem);
}

/* Makes rows i and j dominant in each other's column, with nothing useful on their diagonal. */
static void spoil_pivots(batch* problem, int block, int i, int j) {
  for (int k = 0; k < problem->n; k++) {
    *batch_entry(problem, block, i, k) = k == j ? (sunrealtype)problem->n : k == i ? tiny : 0;
  }
  *batch_entry(problem, block, j, i) = (sunrealtype)problem->n;
  *batch_entry(problem, block, j, j) = 1;
}

TEST(only_unsafe_blocks_are_pivoted_whatever_their_scaling) {
  for (int s = 0; s < SIZES; s++) {
    const int n = sizes[s];
    batch problem = batch_new(7, n, dense_rule);
    spoil_pivots(&problem, 1, 0, 1);
    spoil_pivots(&problem, 4, n - 2, n - 1);
    spoil_pivots(&problem, 6, 0, n - 1);
    batch_check_solves(&problem, ROUNDING);
    batch_check_against_dense_lu(&problem, 4, ROUNDING);
    CHECK_EQ(fallbacks(&problem), 3);
    batch_rescale(&problem, DECADES);
    problem.layout = SUNBATCH_SPECIES_MAJOR;
    batch_check_solves(&problem, ROUNDING);
    CHECK_EQ(fallbacks(&problem), 6);
    batch_free(&problem);
  }
}

/* Without dominance some blocks pass the test and others fail it; all must be accurate. */
TEST(random_blocks_with_small_pivots_are_solved_accurately) {
  for (int trial = 0; trial < 24; trial++) {
    const int n = test_random_int(2, 70);
    batch problem = batch_new(40, n, trial % 2 ? dense_rule : network_rule);
    for (int block = 0; block < problem.blocks; block++) {
      for (int i = 0; i < n; i++) {
        const double size =
            test_random_int(0, n) ? 1 : pow(SUN_UNIT_ROUNDOFF, test_random_real(0, 0.6));
        *batch_entry(&problem, block, i, i) = (sunrealtype)(size * test_random_real(1, 2));
      }
    }
    batch_rescale(&problem, DECADES);
    batch_check_solves(&problem, 65536 * SUN_UNIT_ROUNDOFF);
    batch_free(&problem);
  }
}

TEST(x_may_be_b_even_with_pivoted_blocks) {
  for (int s = 0; s < SIZES; s++) {
    batch problem = batch_new(5, sizes[s], dense_rule);
    spoil_pivots(&problem, 2, 0, 1);
    N_Vector separate = problem.b;
    problem.b = problem.x;
    batch_check_solves(&problem, ROUNDING);
    problem.b = separate;
    batch_free(&problem);
  }
}

TEST(a_failed_block_is_named_and_the_next_setup_starts_afresh) {
  batch problem = batch_new(1000, 10, network_rule);
  const int failed = 777;
  size_t bytes[3];
  batch_check_solves(&problem, ROUNDING);
  CHECK_OK(SUNLinSol_BatchLU_GetMemory(problem.solver, &bytes[0]));
  sunrealtype* entry = batch_entry(&problem, failed, 3, 9);
  *entry = NAN;
  check_failed_blocks(&problem, 1, &failed);
  CHECK_OK(SUNLinSol_BatchLU_GetMemory(problem.solver, &bytes[1]));
  *entry = 1;
  batch_check_solves(&problem, ROUNDING);
  CHECK_OK(SUNLinSol_BatchLU_GetMemory(problem.solver, &bytes[2]));
  CHECK(bytes[1] == bytes[0] && bytes[2] == bytes[0]);
  CHECK_EQ(fallbacks(&problem), 0);
  int count = -1;
  CHECK_OK(SUNLinSol_BatchLU_GetFailedBlocks(problem.solver, &count, NULL, 0));
  CHECK_EQ(count, 0);
  batch_free(&problem);
}

TEST(singular_blocks_fail) {
  for (int s = 0; s < SIZES; s++) {
    const int n = sizes[s];
    batch problem = batch_new(6, n, dense_rule);
    for (int k = 0; k < n; k++) {
      *batch_entry(&problem, 0, n / 2, k) = 0;
      *batch_entry(&problem, 2, k, 0) = 0;
      *batch_entry(&problem, 5, n - 1, k) = *batch_entry(&problem, 5, 0, k);
    }
    check_failed_blocks(&problem, 3, (const int[]){0, 2, 5});
    batch_free(&problem);
  }
}

static bool upper_rule(int row, int column, int n) {
  return row <= column && column < n;
}

/* In a triangular block these never reach a pivot. */
TEST(any_value_that_is_not_finite_fails) {
  for (int s = 0; s < SIZES; s++) {
    for (int single = 0; single < 2; single++) {
      const int n = sizes[s];
      batch problem = batch_new(6, n, upper_rule);
      CHECK_OK(SUNLinSol_BatchLU_SetSinglePrecisionFactors(problem.solver, single));
      *batch_entry(&problem, 1, 0, n - 1) = NAN;
      *batch_entry(&problem, 3, n - 2, n - 1) = -INFINITY;
      *batch_entry(&problem, 4, n - 1, n - 1) = INFINITY;
      CHECK_EQ(batch_setup(&problem), SUNLS_LUFACT_FAIL);
      int count = 0;
      int blocks[3];
      CHECK_OK(SUNLinSol_BatchLU_GetFailedBlocks(problem.solver, &count, blocks, 3));
      CHECK(count == 3 && blocks[0] == 1 && blocks[1] == 3 && blocks[2] == 4);
      batch_free(&problem);
    }
  }
}

TEST(single_precision_factors_cope_with_values_beyond_float) {
  if (sizeof(sunrealtype) == sizeof(float)) test_skip("sunrealtype is float");
  for (int s = 0; s < SIZES; s++) {
    batch problem = batch_new(8, sizes[s], dense_rule);
    CHECK_OK(SUNLinSol_BatchLU_SetSinglePrecisionFactors(problem.solver, SUNTRUE));
    for (int i = 0; i < problem.blocks * problem.nnz; i++) problem.values[i] *= (sunrealtype)1e120;
    batch_rescale(&problem, 20);
    batch_check_solves(&problem, 1e-6);
    CHECK_EQ(fallbacks(&problem), 0);
    batch_free(&problem);
  }
}
