/* The GPU's tables, followed on the CPU. Every kernel promises each entry its updates in pivot
 * order, so the answer must be that of plain elimination, to the bit. */
#include <math.h>
#include <stdlib.h>

#include "interpreter.h"
#include "sample.h"
#include "support/test.h"

static const double scale = -0.25;

static double* new_random(unsigned count) {
  double* array = calloc(count, sizeof *array);
  CHECK(array != NULL);
  for (size_t i = 0; i < count; i++) array[i] = test_random_real(-1, 1);
  return array;
}

/* Row k of I + scale * A in pivot order, as a dense row. */
static void spread_row(const smc_symbolic* s, const double* values, const int* pivot_of_column,
                       int k, double* row) {
  for (int p = s->start[k]; p < s->start[k + 1]; p++) row[s->column[p]] = 0;
  const int i = s->row_of[k];
  for (int e = s->pattern.start[i]; e < s->pattern.start[i + 1]; e++) {
    row[pivot_of_column[s->pattern.column[e]]] = fma(scale, values[e], s->pattern.column[e] == i);
  }
}

/* Crout's method, row by row. Gives the largest ratio of a pivot's growth to its first value. */
static double factor_plainly(const smc_symbolic* s, const double* values, double* factors) {
  int* pivot_of_column = calloc((size_t)s->n, sizeof(int));
  double* row = new_random(s->n);
  CHECK(pivot_of_column != NULL);
  for (int k = 0; k < s->n; k++) pivot_of_column[s->column_of[k]] = k;
  double worst = 0;
  for (int i = 0; i < s->n; i++) {
    spread_row(s, values, pivot_of_column, i, row);
    const double first = row[i];
    double growth = 0;
    for (int p = s->start[i]; p < s->diagonal[i]; p++) {
      const int k = s->column[p];
      for (int q = s->diagonal[k] + 1; q < s->start[k + 1]; q++) {
        row[s->column[q]] = fma(-row[k], factors[q], row[s->column[q]]);
        if (s->column[q] == i) growth += fabs(row[k] * factors[q]);
      }
    }
    worst = fmax(worst, growth / fabs(first));
    const double inverse = 1 / row[i];
    for (int p = s->start[i]; p < s->start[i + 1]; p++) {
      factors[p] =
          p == s->diagonal[i] ? inverse : row[s->column[p]] * (p > s->diagonal[i] ? inverse : 1);
    }
  }
  free(pivot_of_column);
  free(row);
  return worst;
}

static void solve_plainly(const smc_symbolic* s, const double* factors, const double* b,
                          double* x) {
  for (int i = 0; i < s->n; i++) {
    double sum = b[s->row_of[i]];
    for (int p = s->start[i]; p < s->diagonal[i]; p++) {
      sum = fma(-factors[p], x[s->column_of[s->column[p]]], sum);
    }
    x[s->column_of[i]] = sum * factors[s->diagonal[i]];
  }
  for (int i = s->n - 1; i >= 0; i--) {
    double* sum = &x[s->column_of[i]];
    for (int p = s->start[i + 1] - 1; p > s->diagonal[i]; p--) {
      *sum = fma(-factors[p], x[s->column_of[s->column[p]]], *sum);
    }
  }
}

/* Frees the sample, and gives the plan without its tables. */
static smc_plan check_tables(sample* s, smc_machine machine, int blocks, bool single) {
  const smc_symbolic* symbolic = &s->symbolic;
  smc_owned_plan owned = plan_sample(s, machine, blocks, single);
  const smc_plan plan = owned.plan;
  double* values = new_random(plan.entries);
  for (int k = 0; k < plan.n; k++) values[symbolic->pivot_entry[k]] -= 8 * sqrt(plan.n);
  double* b = new_random(plan.n);
  double* factors = new_random(plan.fill);
  double* tape = new_random(plan.tape);
  double* expected = new_random(plan.n);
  double* x = new_random(plan.n);

  const double growth = factor_plainly(symbolic, values, factors);
  const double interpreted = interpret_factor(&plan, values, scale, tape);
  CHECK_MSG(fabs(interpreted - growth) <= 1e-13 * growth, "%d rows: growth %g, not %g", plan.n,
            interpreted, growth);
  solve_plainly(symbolic, factors, b, expected);
  interpret_solve(&plan, tape, b, x);
  for (int j = 0; j < plan.n; j++) {
    CHECK_MSG(x[j] == expected[j], "%d rows, kind %d: x[%d] is %.17g, not %.17g", plan.n, plan.kind,
              j, x[j], expected[j]);
  }
  double* arrays[] = {values, b, factors, tape, expected, x};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
  smc_plan_free(&owned);
  free_sample(s);
  return plan;
}

TEST(random_patterns_in_any_batch_and_on_any_device) {
  for (int trial = 0; trial < 120; trial++) {
    const int n = test_random_int(1, trial % 4 ? 30 : 110);
    sample* s = analyse_random(n, test_random_real(0, trial % 2 ? 4 : n), trial % 3);
    check_tables(s, trial % 5 ? h100 : turing, 1 << test_random_int(0, 20), trial % 7 == 0);
  }
}

/* The sizes are those that docs/design.md names, and test/batchlu runs them on the GPU. */
TEST(dense_blocks_change_kernel_at_the_documented_sizes) {
  const struct {
    int n, lanes, tail;
  } in_warps[] = {{3, 1, 3},    {4, 1, 4},    {5, 4, 8},    {8, 4, 8},
                  {9, 4, 12},   {12, 4, 12},  {13, 16, 16}, {16, 16, 16},
                  {24, 16, 24}, {32, 32, 32}, {40, 32, 40}, {48, 32, 48}};
  for (size_t i = 0; i < sizeof in_warps / sizeof *in_warps; i++) {
    const int n = in_warps[i].n;
    const smc_plan plan = check_tables(analyse_band(n, n), h100, 4096, false);
    CHECK_MSG(plan.kind == SMC_PLAN_WARP && plan.warp.lanes == in_warps[i].lanes &&
                  plan.warp.tail == in_warps[i].tail,
              "%d rows: kind %d, %d lanes, a tail of %d", n, plan.kind, plan.warp.lanes,
              plan.warp.tail);
  }
  CHECK_EQ(check_tables(analyse_band(64, 64), h100, 4096, false).kind, SMC_PLAN_STAGED);
  CHECK_EQ(check_tables(analyse_band(168, 168), h100, 4096, true).kind, SMC_PLAN_STAGED);
  CHECK_EQ(check_tables(analyse_band(170, 170), h100, 4096, true).kind, SMC_PLAN_IN_PLACE);
}

TEST(networks_get_a_border_and_then_a_thread_block) {
  const smc_plan small = check_tables(analyse_network(54, 6), h100, 65536, false);
  CHECK(small.kind == SMC_PLAN_WARP && small.warp.border > 0 && small.warp.steps > 0);
  const smc_plan medium = check_tables(analyse_network(280, 10), h100, 4096, false);
  CHECK(medium.kind == SMC_PLAN_STAGED && medium.wide.tail > 0 && medium.wide.levels > 0);
  const smc_plan large = check_tables(analyse_network(450, 8), h100, 512, false);
  CHECK(large.kind == SMC_PLAN_IN_PLACE && large.wide.head_on_chip);
  CHECK(large.tape <= 1.25 * large.fill);
  const smc_plan huge = check_tables(analyse_network(650, 8), h100, 512, false);
  CHECK(huge.kind == SMC_PLAN_IN_PLACE && !huge.wide.head_on_chip);
}

TEST(long_bands_leave_the_chip_and_are_searched) {
  const smc_plan shared = check_tables(analyse_band(30, 1), h100, 1 << 20, false);
  CHECK(shared.kind == SMC_PLAN_WARP && shared.warp.tail == 0 && shared.warp.lanes < 32);
  CHECK_EQ(check_tables(analyse_band(4096, 1), h100, 2, false).kind, SMC_PLAN_STAGED);
  CHECK_EQ(check_tables(analyse_band(4097, 1), h100, 2, false).kind, SMC_PLAN_SEARCHED);
  const smc_plan long_chain = check_tables(analyse_band(30000, 1), h100, 2, false);
  CHECK(long_chain.kind == SMC_PLAN_SEARCHED && !long_chain.gathered.x_on_chip);
  CHECK_EQ(check_tables(analyse_band(3000, 40), h100, 2, false).kind, SMC_PLAN_SEARCHED);
}

/* Random slots would take about three cycles for each half of a warp. */
TEST(slots_are_spread_over_the_banks) {
  sample* s = analyse_network(54, 6);
  smc_owned_plan owned = plan_sample(s, h100, 65536, false);
  const smc_plan* plan = &owned.plan;
  CHECK(interpret_bank_conflicts(plan->warp.entry_slots, plan->entries / 32) < 2);
  CHECK(interpret_bank_conflicts(plan->tape_slots, plan->tape / 64 * 2) < 2);
  CHECK(interpret_bank_conflicts(plan->warp.tail_slots, plan->warp.tail * plan->warp.tail / 32) <
        1.5);
  smc_plan_free(&owned);
  free_sample(s);
}
