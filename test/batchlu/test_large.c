/* Sizes at which 16-bit and 32-bit counts, and grid dimensions, run out. */
#include "batch.h"

static void check_and_free(batch problem) {
  batch_check_solves(&problem, ROUNDING);
  CHECK_EQ(batch_count(&problem, SUNLinSol_BatchLU_GetNumFallbacks), 0);
  batch_free(&problem);
}

TEST(many_blocks) {
  check_and_free(batch_new(65535, 5, network_rule));
  check_and_free(batch_new(65536, 14, network_rule));
  check_and_free(batch_new(1000001, 3, dense_rule));
}

TEST(many_rows) {
  check_and_free(batch_banded(1, 46341, 3, dense_rule));
  check_and_free(batch_banded(1, 1000000, 1, tridiagonal_rule));
}

TEST(the_reported_memory_covers_the_factors) {
  const int sizes[] = {3, 11, 54};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    batch problem = batch_new(32768, sizes[i], network_rule);
    batch_check_solves(&problem, ROUNDING);
    size_t bytes = 0;
    CHECK_OK(SUNLinSol_BatchLU_GetMemory(problem.solver, &bytes));
    const double factors = (double)batch_count(&problem, SUNLinSol_BatchLU_GetFill) *
                           problem.blocks * sizeof(sunrealtype);
    CHECK_MSG(bytes >= factors, "%zu bytes cannot hold %g", bytes, factors);
    batch_free(&problem);
  }
}

static bool scattered_rule(int row, int column, int n) {
  (void)n;
  return row == column || test_random_bits() % 2048 == 0;
}

TEST_HOST(a_pattern_whose_fill_explodes_is_refused) {
  batch problem = batch_new(1, 12000, scattered_rule);
  CHECK(batch_setup(&problem) < 0);
  CHECK_ERROR("Krylov");
  size_t bytes = 0;
  CHECK_OK(SUNLinSol_BatchLU_GetMemory(problem.solver, &bytes));
  CHECK(bytes < 1 << 20);
  batch_free(&problem);
}
