/* The tables of the kernel that gives a block a whole thread block. They are as large as the
 * factors, not as the arithmetic, so they serve patterns of any size. */
#include "symbolic/plan.h"

static bool add_sources(const smc_symbolic* s, smc_plan* plan) {
  int* source = smc_plan_new_table(plan, SMC_POSITION_SOURCE, (size_t)s->fill, sizeof(int));
  if (!source) return false;
  for (int p = 0; p < s->fill; p++) source[p] = SMC_NONE;
  for (int e = 0; e < s->entries; e++) source[s->position_of_entry[e]] = 2 * e;
  for (int i = 0; i < s->n; i++) {
    for (int p = s->start[i]; p < s->start[i + 1]; p++) {
      if (source[p] != SMC_NONE && s->row_of[i] == s->column_of[s->column[p]]) source[p]++;
    }
  }
  return true;
}

static bool add_columns_of_l(const smc_symbolic* s, smc_plan* plan) {
  int* start = smc_plan_new_table(plan, SMC_BELOW_START, (size_t)s->n + 1, sizeof(int));
  if (!start) return false;
  for (int i = 0; i < s->n; i++) {
    for (int p = s->start[i]; p < s->diagonal[i]; p++) start[s->column[p]]++;
  }
  for (int k = 0; k < s->n; k++) start[k + 1] += start[k];
  int* below = smc_plan_new_table(plan, SMC_BELOW, (size_t)start[s->n], 2 * sizeof(int));
  /* Each column is filled from its end, which leaves `start` at the beginnings. */
  for (int i = s->n - 1; below && i >= 0; i--) {
    for (int p = s->start[i]; p < s->diagonal[i]; p++) {
      int* pair = below + 2 * (size_t)--start[s->column[p]];
      pair[0] = p;
      pair[1] = s->start[i + 1];
    }
  }
  return below != NULL;
}

/* About a thread for every few updates of an average pivot; more would only wait at barriers. */
static int threads_for(const smc_symbolic* symbolic) {
  const int most_threads = SMC_WIDE_TAIL_THREADS;
  const int updates_per_thread = 2;
  int threads = 2 * SMC_WARP;
  while (threads < most_threads &&
         threads * updates_per_thread < symbolic->multiply_adds / symbolic->n) {
    threads *= 2;
  }
  return threads;
}

bool smc_plan_wide_factor(const smc_symbolic* symbolic, smc_plan* plan) {
  const int n = symbolic->n;
  plan->shape.factor_lanes = threads_for(symbolic);
  if (plan->shape.factor_lanes >= SMC_WIDE_TAIL_THREADS / 2) {
    plan->shape.factor_lanes = SMC_WIDE_TAIL_THREADS;
    plan->shape.tail = n < SMC_WIDE_TAIL ? n : SMC_WIDE_TAIL;
  }
  return smc_plan_copy_table(plan, SMC_START, symbolic->start, n + 1) &&
         smc_plan_copy_table(plan, SMC_COLUMN, symbolic->column, symbolic->fill) &&
         smc_plan_copy_table(plan, SMC_DIAGONAL, symbolic->diagonal, n) &&
         smc_plan_copy_table(plan, SMC_MIRROR, symbolic->mirror, symbolic->fill) &&
         add_sources(symbolic, plan) && add_columns_of_l(symbolic, plan);
}
