/* The tables of the kernel that gives a block a whole thread block. They are as large as the
 * factors, not as the arithmetic, so they serve patterns of any size. */
#include "lu/planners.h"

static bool add_sources(const smc_symbolic* s, smc_owned_plan* owned) {
  int* source = SMC_NEW_TABLE(owned, wide.source, s->fill);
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

static bool add_columns_of_l(const smc_symbolic* s, smc_owned_plan* owned) {
  int* start = SMC_NEW_TABLE(owned, wide.below_start, s->n + 1);
  if (!start) return false;
  for (int i = 0; i < s->n; i++) {
    for (int p = s->start[i]; p < s->diagonal[i]; p++) start[s->column[p]]++;
  }
  for (int k = 0; k < s->n; k++) start[k + 1] += start[k];
  int* below = SMC_NEW_TABLE(owned, wide.below, 2 * start[s->n]);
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

bool smc_plan_wide_factor(const smc_symbolic* symbolic, smc_owned_plan* owned) {
  const int n = symbolic->n;
  owned->plan.wide.threads = threads_for(symbolic);
  if (owned->plan.wide.threads >= SMC_WIDE_TAIL_THREADS / 2) {
    owned->plan.wide.threads = SMC_WIDE_TAIL_THREADS;
    owned->plan.wide.tail = n < SMC_WIDE_TAIL ? n : SMC_WIDE_TAIL;
  }
  return SMC_COPY_TABLE(owned, wide.start, symbolic->start, n + 1) &&
         SMC_COPY_TABLE(owned, wide.column, symbolic->column, symbolic->fill) &&
         SMC_COPY_TABLE(owned, wide.diagonal, symbolic->diagonal, n) &&
         SMC_COPY_TABLE(owned, wide.mirror, symbolic->mirror, symbolic->fill) &&
         add_sources(symbolic, owned) && add_columns_of_l(symbolic, owned);
}
