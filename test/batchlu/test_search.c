/* A search that climbs towards a large error in an answer that the solver accepts. Each round
 * mutates the worst block so far. SEARCH_STARTS makes it longer, and it prints what breaks the
 * promise. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "batch.h"

enum { MUTANTS = 32, ROUNDS = 60, MOST_ROWS = 9, DECADES = sizeof(sunrealtype) == 8 ? 17 : 7 };

/* Round numbers cancel exactly, which is what hides growth. */
static sunrealtype mutated(const sunrealtype* values, int count, int index) {
  const double sign = test_random_int(0, 1) ? 1 : -1;
  switch (test_random_int(0, 5)) {
  case 0:
    return 0;
  case 1:
    return (sunrealtype)(sign * test_random_int(1, 2));
  case 2:
    return (sunrealtype)(sign * pow(10, -test_random_int(0, DECADES)));
  case 3:
    return (sunrealtype)sign * values[test_random_int(0, count - 1)];
  case 4:
    return fabs(values[index]) > 1e-15 ? values[index] / 10 : 1;
  default:
    return values[index] * (sunrealtype)test_random_real(0.5, 1.5);
  }
}

static void mutate(sunrealtype* values, int count) {
  for (int changes = test_random_int(1, 3); changes > 0; changes--) {
    const int index = test_random_int(0, count - 1);
    values[index] = mutated(values, count, index);
  }
}

/* Block 0 becomes the worst one. Gives its excess. */
static double take_round(batch* problem, double promised, bool with_right_side) {
  const size_t n = (size_t)problem->n;
  for (size_t block = 1; block < MUTANTS; block++) {
    memcpy(problem->values + block * n * n, problem->values, n * n * sizeof(sunrealtype));
    memcpy(problem->rhs + block * n, problem->rhs, n * sizeof(sunrealtype));
    mutate(problem->values + block * n * n, problem->nnz);
    sunrealtype* b = problem->rhs + block * n + test_random_int(0, problem->n - 1);
    if (with_right_side && fabs(*b) > 1e-20) *b *= (sunrealtype)pow(10, test_random_int(-4, 2));
  }
  CHECK(batch_setup(problem) >= 0);
  CHECK(batch_solve(problem) >= 0);
  size_t worst = 0;
  double largest = 0;
  for (int block = 0; block < MUTANTS; block++) {
    const double excess = batch_excess(problem, block, promised);
    if (excess >= largest) largest = excess, worst = (size_t)block;
  }
  memmove(problem->values, problem->values + worst * n * n, n * n * sizeof(sunrealtype));
  memmove(problem->rhs, problem->rhs + worst * n, n * sizeof(sunrealtype));
  return largest;
}

static void print_first_block(const batch* problem, double excess) {
  printf("%g times the promised error; rows of A, with b:\n", excess);
  for (int i = 0; i < problem->n; i++) {
    for (int j = 0; j < problem->n; j++) printf("%.17g, ", (double)*batch_entry(problem, 0, i, j));
    printf(" %.17g\n", (double)problem->rhs[i]);
  }
}

static void search(bool single, bool checks_all) {
  const char* wanted = getenv("SEARCH_STARTS");
  const long starts = wanted ? strtol(wanted, NULL, 10) : test_on_gpu() ? 4 : 60;
  const double promised = single ? PROMISED_IN_SINGLE : PROMISED;
  int finds = 0;
  batch_silence_warnings();
  for (long start = 0; start < starts; start++) {
    batch problem = batch_new(MUTANTS, test_random_int(3, MOST_ROWS), dense_rule);
    CHECK_OK(SUNLinSol_BatchLU_SetSinglePrecisionFactors(problem.solver, single));
    CHECK_OK(SUNLinSol_BatchLU_SetCheckAllBlocks(problem.solver, checks_all));
    for (int i = 0; i < problem.nnz; i++) mutate(problem.values, problem.nnz);
    double excess = 0;
    for (int round = 0; round < ROUNDS && excess <= 1; round++) {
      excess = take_round(&problem, promised, checks_all);
    }
    if (excess > 1) print_first_block(&problem, excess);
    finds += excess > 1;
    batch_free(&problem);
  }
  CHECK_EQ(finds, 0);
}

TEST(no_matrix_is_found_that_breaks_the_promise) {
  search(false, false);
}

TEST(nor_with_single_precision_factors) {
  search(true, false);
}

TEST(with_all_blocks_checked_no_right_hand_side_is_found_either) {
  search(false, true);
  search(true, true);
}
