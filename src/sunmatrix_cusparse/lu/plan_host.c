/* The host's layout: each value is a SIMD vector over a tile of blocks, and Solve reads a tile from
 * front to back. */
#include "lu/planners.h"

bool smc_plan_host(const smc_symbolic* symbolic, const smc_plan_request* request,
                   smc_owned_plan* owned) {
  const smc_symbolic* s = symbolic;
  const int width = SMC_HOST_TILE_BYTES / request->real_bytes;
  owned->plan.kind = SMC_PLAN_HOST;
  owned->plan.tile = request->blocks > 1 ? width : 1;
  owned->plan.single = request->single;
  owned->plan.tape = s->fill;

  int* column = SMC_NEW_TABLE(owned, host.column, s->fill);
  int* upper = SMC_NEW_TABLE(owned, host.upper_start, s->n);
  int* mirror = SMC_NEW_TABLE(owned, host.mirror, s->fill);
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
