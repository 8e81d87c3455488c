/* How a warp should split a factorisation between listed steps, border and tail.
 *
 * Shared memory's bandwidth is the limit, so costs are its cycles for one block, fitted to an H100.
 * A listed operation is dear but skips zeros; the border and the tail are cheap but dense. */
#include <math.h>

#include "lu/planners.h"

enum {
  MAX_WARP_BYTES = 56 * 1024,   /* beyond this, too few warps are resident to hide latency */
  SHARED_WARP_BYTES = 8 * 1024, /* blocks share a warp up to this */
  MAX_LISTED_OPERATIONS = 60000,
  BUSY_WARPS = 8 /* for each multiprocessor */
};

/* Listed steps wait for each other, so they cost more where large blocks leave few warps resident.
 */
static double operation_cost(const smc_symbolic* symbolic) {
  return 0.5 * fmax(1, symbolic->fill / 1400.0);
}

static double border_cost(int tail) {
  const double rows = (double)tail / SMC_GRID_ROWS;
  const double columns = (double)tail / SMC_GRID_COLUMNS;
  return 12 + 2.2 * (rows + columns) + 0.25 * rows * columns;
}

static double tail_cost(int tail, int n) {
  const double rows = (double)tail / SMC_GRID_ROWS;
  const double columns = (double)tail / SMC_GRID_COLUMNS;
  return fmin(tail, n) * (8 + rows + columns + rows * columns / 12) + 14 * rows * columns;
}

/* The updates that pivot k makes to rows and columns from `from` on. */
static double updates_from(const smc_symbolic* symbolic, int k, int from) {
  int rows = 0;
  int columns = 0;
  for (int i = from; i < symbolic->n; i++) rows += smc_symbolic_find(symbolic, i, k) >= 0;
  for (int p = symbolic->diagonal[k] + 1; p < symbolic->start[k + 1]; p++) {
    columns += symbolic->column[p] >= from;
  }
  return (double)rows * columns;
}

/* Updates by the pivots before `head`, and their rows' scalings and inversions. */
static double head_operations(const smc_symbolic* symbolic, int head) {
  double count = 0;
  for (int i = 0; i < symbolic->n; i++) {
    for (int p = symbolic->start[i]; p <= symbolic->diagonal[i]; p++) {
      const int k = symbolic->column[p];
      if (k < head) count += symbolic->start[k + 1] - symbolic->diagonal[k] - (k < i);
    }
  }
  return count;
}

typedef struct {
  int tail, border;
  double operations, cost;
} split;

static split best_split_with_tail(const smc_symbolic* symbolic, int tail) {
  const int head = symbolic->n > tail ? symbolic->n - tail : 0;
  split now = {.tail = tail, .operations = head_operations(symbolic, head)};
  now.cost = now.operations * operation_cost(symbolic) + (tail ? tail_cost(tail, symbolic->n) : 0);
  split best = now;
  for (int k = head - 1; tail && k >= 0; k--) {
    const double moved = updates_from(symbolic, k, head);
    now.border++;
    now.operations -= moved;
    now.cost += border_cost(tail) - moved * operation_cost(symbolic);
    if (now.cost < best.cost) best = now;
  }
  return best;
}

static int lanes_without_tail(const smc_plan_request* request, int block_bytes) {
  int lanes = 1;
  while (lanes < SMC_WARP &&
         (SMC_WARP / lanes * block_bytes > SHARED_WARP_BYTES ||
          (int64_t)request->blocks * lanes <
              (int64_t)request->machine.multiprocessors * BUSY_WARPS * SMC_WARP)) {
    lanes *= 2;
  }
  return lanes;
}

bool smc_plan_choose_warp(const smc_symbolic* symbolic, const smc_plan_request* request,
                          smc_plan* plan) {
  /* The tape, a slot that stays zero, and each pivot's first value. */
  const int reals = plan->tape + 1 + symbolic->n;
  const int bytes = reals * request->real_bytes;
  if (bytes > MAX_WARP_BYTES || bytes > request->machine.shared_per_block) return false;

  split best = best_split_with_tail(symbolic, 0);
  for (int tail = SMC_MIN_TAIL; tail <= SMC_MAX_TAIL; tail += SMC_GRID_COLUMNS) {
    split candidate = best_split_with_tail(symbolic, tail);
    if (tail == SMC_MAX_TAIL) candidate.cost *= 1.2; /* its registers leave fewer warps resident */
    if (candidate.cost < best.cost) best = candidate;
  }
  if (best.operations > MAX_LISTED_OPERATIONS) return false;
  plan->warp.tail = best.tail;
  plan->warp.border = best.border;
  plan->warp.lanes = best.tail ? SMC_WARP : lanes_without_tail(request, bytes);
  plan->warp.work_stride = smc_plan_skewed_stride(reals, plan->warp.lanes);
  return true;
}
