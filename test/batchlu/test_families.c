/* The solver's promise, on families of blocks that are not diagonally dominant. Residuals are taken
 * in extended precision. */
#include <math.h>
#include <stdlib.h>

#include "batch.h"

enum { DECADES = IN_DOUBLE ? 20 : 6 };

/* On both sides of the sizes at which the ordering or a kernel changes. */
static const int small_sizes[] = {4, 5, 12, 13, 24, 25, 48, 49, 56, 57, 169, 170};
static const int large_sizes[] = {256, 257, 2048, 2049, 4096, 4097};
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* As it is, then badly scaled, then with single-precision factors. No more than `most_reported`
 * blocks may be reported in place of an answer. */
static void check_family(batch problem, int most_reported) {
  batch_silence_warnings();
  for (int pass = 0; pass < 3; pass++) {
    if (pass == 1) batch_rescale(&problem, DECADES);
    problem.layout = pass == 1 ? SUNBATCH_SPECIES_MAJOR : SUNBATCH_CELL_MAJOR;
    CHECK_OK(SUNLinSol_BatchLU_SetSinglePrecisionFactors(problem.solver, pass == 2));
    const int reported = batch_check_promise(&problem, pass == 2 ? PROMISED_IN_SINGLE : PROMISED);
    CHECK_MSG(reported <= most_reported, "%d blocks of %d rows were reported in pass %d", reported,
              problem.n, pass);
  }
  batch_free(&problem);
}

/* A periodic stencil's eigenvalues are its Fourier sums. */
static double condition_of_stencil(int n, int width, const double* stencil) {
  double least = INFINITY;
  double most = 0;
  for (int wave = 0; wave <= n / 2; wave++) {
    double real = 0;
    double imaginary = 0;
    for (int k = 0; k < width; k++) {
      real += stencil[k] * cos(2 * M_PI * wave * k / n);
      imaginary += stencil[k] * sin(2 * M_PI * wave * k / n);
    }
    least = fmin(least, hypot(real, imaginary));
    most = fmax(most, hypot(real, imaginary));
  }
  return most / least;
}

static batch periodic_stencils(int blocks, int n, int width) {
  const double choices[] = {-4, -2, -1, -0.5, 0, 0.5, 1, 2, 4};
  batch problem = batch_periodic(blocks, n, width);
  for (int block = 0; block < blocks; block++) {
    double stencil[5];
    do {
      for (int k = 0; k < width; k++) stencil[k] = choices[test_random_int(0, COUNT(choices) - 1)];
    } while (!(condition_of_stencil(n, width, stencil) < 100));
    batch_set_stencil(&problem, block, width, stencil);
  }
  return problem;
}

TEST(well_conditioned_periodic_stencils_are_all_solved) {
  for (int width = 3; width <= 5; width += 2) {
    for (int s = 1; s < COUNT(small_sizes); s++) {
      check_family(periodic_stencils(14, small_sizes[s], width), 0);
    }
    for (int s = 0; s < COUNT(large_sizes); s++) {
      check_family(periodic_stencils(s < 2 ? 30 : 5, large_sizes[s], width), 0);
    }
  }
}

/* Each entry has a size of its own, which no scaling of rows and columns takes away. */
static batch graded(batch problem) {
  for (int e = 0; e < problem.blocks * problem.nnz; e++) {
    problem.values[e] =
        (sunrealtype)(test_random_real(-1, 1) * pow(10, -test_random_real(0, DECADES * 0.4)));
  }
  return problem;
}

TEST(graded_blocks) {
  for (int s = 0; s < COUNT(small_sizes); s++) {
    check_family(graded(batch_new(small_sizes[s] < 50 ? 20 : 3, small_sizes[s], dense_rule)), 0);
    check_family(graded(batch_new(10, small_sizes[s], network_rule)), 0);
  }
  for (int s = 0; s < COUNT(large_sizes); s++) {
    check_family(graded(batch_banded(3, large_sizes[s], 2, dense_rule)), 0);
  }
}

/* Every third unknown is a multiplier, whose row constrains the two unknowns before it. */
static bool is_multiplier(int i) {
  return i % 3 == 2;
}

static bool saddle_rule(int row, int column, int n) {
  (void)n;
  if (is_multiplier(row)) return column < row && column >= row - 2;
  return is_multiplier(column) ? column > row && column <= row + 2 : abs(row - column) <= 3;
}

static bool stored_corner_rule(int row, int column, int n) {
  return row == column || saddle_rule(row, column, n);
}

/* [H B'; B -d I] with a dominant H and a B of full rank. d is zero or tiny, or is not stored. */
static batch saddle_points(int blocks, int n, bool stores_corner) {
  batch problem = batch_banded(blocks, n, 3, stores_corner ? stored_corner_rule : saddle_rule);
  for (int block = 0; block < blocks; block++) {
    const double corner = block % 2 ? -pow(10, -test_random_real(0, DECADES)) : 0;
    for (int i = 2; i < n; i += 3) {
      if (stores_corner) *batch_entry(&problem, block, i, i) = (sunrealtype)corner;
      for (int j = i - 2; j < i; j++) {
        *batch_entry(&problem, block, j, i) = *batch_entry(&problem, block, i, j);
      }
    }
  }
  return problem;
}

TEST(saddle_point_blocks) {
  for (int stored = 0; stored < 2; stored++) {
    for (int s = 0; s < COUNT(small_sizes); s++) {
      check_family(saddle_points(20, small_sizes[s], stored), 0);
    }
    for (int s = 0; s < COUNT(large_sizes); s++) {
      check_family(saddle_points(3, large_sizes[s], stored), 0);
    }
  }
}

/* IDA's matrix, dF/dy + c dF/dy', at steps from very short to very long. Every fourth row is
 * algebraic, and half of those do not depend on their own unknown. */
static batch dae_blocks(batch problem) {
  for (int block = 0; block < problem.blocks; block++) {
    const double c = pow(10, test_random_real(-0.2, 0.4) * DECADES);
    for (int i = 0; i < problem.n; i++) {
      const double diagonal = test_random_real(-1, 1) + (i % 4 == 1 ? 0 : c);
      *batch_entry(&problem, block, i, i) = i % 8 == 1 ? 0 : (sunrealtype)diagonal;
    }
  }
  return problem;
}

TEST(dae_blocks) {
  for (int s = 0; s < COUNT(small_sizes); s++) {
    check_family(dae_blocks(batch_new(small_sizes[s] < 50 ? 20 : 3, small_sizes[s], dense_rule)),
                 0);
    check_family(dae_blocks(batch_banded(20, small_sizes[s], 2, dense_rule)), 0);
  }
  for (int s = 0; s < COUNT(large_sizes); s++) {
    check_family(dae_blocks(batch_banded(3, large_sizes[s], 2, dense_rule)), 0);
  }
}
