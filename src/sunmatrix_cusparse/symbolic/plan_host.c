/* The host's layout: each value is a SIMD vector over a tile of blocks, and Solve reads a tile from
 * front to back. */
#include "symbolic/plan.h"

bool smc_plan_host(const smc_symbolic* symbolic, const smc_plan_request* request, smc_plan* plan) {
  const smc_symbolic* s = symbolic;
  const int width = SMC_HOST_TILE_BYTES / request->real_bytes;
  plan->shape.kind = SMC_PLAN_HOST;
  plan->shape.tile = request->blocks >= width ? width : 1;
  plan->shape.single = request->single && plan->shape.tile > 1;
  plan->shape.stream = s->fill;

  int* column = smc_plan_new_table(plan, SMC_STREAM_COLUMN, (size_t)s->fill, sizeof(int));
  int* upper = smc_plan_new_table(plan, SMC_UPPER_START, (size_t)s->n, sizeof(int));
  int* mirror = smc_plan_new_table(plan, SMC_STREAM_MIRROR, (size_t)s->fill, sizeof(int));
  if (!column || !upper || !mirror) return false;
  int front = 0;
  int back = s->fill;
  for (int i = 0; i < s->n; i++) {
    for (int p = s->start[i]; p <= s->diagonal[i]; p++, front++) {
      const int j = column[front] = s->column[p];
      mirror[front] =
          s->mirror[p] == SMC_NONE ? SMC_NONE : upper[j] + s->start[j + 1] - 1 - s->mirror[p];
    }
    for (int p = s->diagonal[i] + 1; p < s->start[i + 1]; p++) column[--back] = s->column[p];
    upper[i] = back;
  }
  return true;
}
