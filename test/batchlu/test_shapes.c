/* Every kernel, on sizes around the points where the solver switches between them. */
#include "batch.h"

enum { DECADES = sizeof(sunrealtype) == sizeof(double) ? 20 : 6 };

/* Plain, then badly scaled and species-major, then with single-precision factors. A diagonally
 * dominant block never needs pivoting, however it is scaled. */
static void check_shape(batch problem) {
  batch_check_solves(&problem, ROUNDING);
  if (problem.n <= 300) batch_check_against_dense_lu(&problem, problem.blocks - 1, ROUNDING);
  batch_rescale(&problem, DECADES);
  problem.layout = SUNBATCH_SPECIES_MAJOR;
  batch_check_solves(&problem, ROUNDING);
  CHECK_OK(SUNLinSol_BatchLU_SetSinglePrecisionFactors(problem.solver, SUNTRUE));
  batch_check_solves(&problem, 1e-6 + ROUNDING);
  CHECK_MSG(batch_count(&problem, SUNLinSol_BatchLU_GetNumFallbacks) == 0,
            "%d blocks of %d rows fell back", problem.blocks, problem.n);
  CHECK_EQ(batch_count(&problem, SUNLinSol_BatchLU_GetNumAnalyses), 1);
  batch_free(&problem);
}

TEST(dense_blocks) {
  const int sizes[] = {1,  2,  3,  4,  5,  7,  8,  9,  11, 12, 13, 15, 16,  17,  23,  24,  25,
                       31, 32, 33, 39, 40, 41, 47, 48, 49, 56, 57, 70, 128, 129, 169, 170, 200};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    check_shape(batch_new(sizes[i] < 100 ? 37 : 5, sizes[i], dense_rule));
  }
}

TEST(reaction_networks) {
  const int sizes[] = {5, 14, 22, 35, 54, 77, 101, 140, 200, 330, 700};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    check_shape(batch_new(sizes[i] < 150 ? 70 : 6, sizes[i], network_rule));
  }
}

/* The lanes that share a block depend on the batch size. */
TEST(batch_sizes) {
  const int batches[] = {1, 2, 3, 4, 5, 31, 33, 255, 1025, 4099};
  for (size_t i = 0; i < sizeof batches / sizeof *batches; i++) {
    check_shape(batch_new(batches[i], 3, dense_rule));
    check_shape(batch_new(batches[i], 10, network_rule));
    check_shape(batch_new(batches[i], 40, network_rule));
  }
}

/* Solve has another kernel for these, and from 4,096 warps on several share a thread block. */
TEST(batches_that_fill_the_device) {
  check_shape(batch_new(140001, 3, dense_rule));
  check_shape(batch_new(40001, 10, network_rule));
}

TEST(long_bands) {
  const int sizes[] = {100, 1700, 2048, 2049, 4096, 4097, 30000};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    check_shape(batch_banded(sizes[i] < 1000 ? 300 : 2, sizes[i], 1, tridiagonal_rule));
  }
  check_shape(batch_banded(5, 900, 12, dense_rule));
  check_shape(batch_banded(3, 400, 20, dense_rule));
  check_shape(batch_banded(3, 1500, 20, dense_rule));
}

static double density;

static bool random_rule(int row, int column, int n) {
  return row == column || test_random_real(0, n) < density;
}

TEST(random_patterns) {
  for (int trial = 0; trial < 60; trial++) {
    const int n = test_random_int(1, 90);
    density = test_random_real(0, trial % 2 ? 4 : n);
    check_shape(batch_new(test_random_int(1, 70), n, random_rule));
  }
}
