/* When many blocks are rejected, the shared pivots are chosen anew from the values. */
#include "batch.h"

enum { BLOCKS = 32 };

static long analyses(const batch* problem) {
  return batch_count(problem, SUNLinSol_BatchLU_GetNumAnalyses);
}

static long fallbacks(const batch* problem) {
  return batch_count(problem, SUNLinSol_BatchLU_GetNumFallbacks);
}

/* Unknowns come in pairs. A crossed block is dominant across each pair, and a straight one on the
 * diagonal, so that the pivots of either are tiny in the other. Blocks below `crossed` are so. */
static void set_values(batch* problem, int crossed) {
  for (int block = 0; block < problem->blocks; block++) {
    for (int i = 0; i < problem->n; i++) {
      *batch_entry(problem, block, i, i ^ (block < crossed)) = (sunrealtype)test_random_real(8, 9);
      *batch_entry(problem, block, i, i ^ (block >= crossed)) = SUN_RCONST(1e-12);
    }
  }
}

static batch paired(int n) {
  return batch_banded(BLOCKS, n, 2, dense_rule);
}

TEST(new_pivots_end_the_fallbacks_and_the_first_ones_come_back) {
  const int sizes[] = {2, 30, 300, 2050};
  for (int s = 0; s < 4; s++) {
    batch problem = paired(sizes[s]);
    for (int call = 0; call < 6; call++) {
      set_values(&problem, call < 3 ? BLOCKS : 0);
      batch_check_solves(&problem, ROUNDING);
      CHECK_EQ(analyses(&problem), call < 3 ? 2 : 3);
    }
    CHECK_EQ(fallbacks(&problem), 0);
    batch_free(&problem);
  }
}

TEST(the_choice_does_not_depend_on_scaling) {
  batch problem = paired(40);
  set_values(&problem, BLOCKS);
  batch_rescale(&problem, IN_DOUBLE ? 40 : 8);
  batch_check_solves(&problem, ROUNDING);
  CHECK_EQ(analyses(&problem), 2);
  CHECK_EQ(fallbacks(&problem), 0);
  batch_free(&problem);
}

TEST(a_few_rejected_blocks_change_nothing) {
  batch problem = paired(10);
  set_values(&problem, 2);
  for (int call = 0; call < 30; call++) batch_check_solves(&problem, ROUNDING);
  CHECK_EQ(analyses(&problem), 1);
  CHECK_EQ(fallbacks(&problem), 60);
  batch_free(&problem);
}

TEST(a_batch_that_no_pivots_suit_keeps_the_ones_it_has) {
  batch problem = paired(10);
  set_values(&problem, BLOCKS / 2);
  for (int call = 0; call < 30; call++) batch_check_solves(&problem, ROUNDING);
  CHECK_EQ(analyses(&problem), 1);
  CHECK_EQ(fallbacks(&problem), 30 * BLOCKS / 2);
  batch_free(&problem);
}

TEST(values_that_swing_back_and_forth_do_not_thrash) {
  batch problem = paired(10);
  for (int call = 0; call < 200; call++) {
    set_values(&problem, call % 2 ? 0 : BLOCKS);
    batch_check_solves(&problem, ROUNDING);
  }
  CHECK_MSG(analyses(&problem) <= 20, "%ld analyses in 200 Setups", analyses(&problem));
  batch_free(&problem);
}
