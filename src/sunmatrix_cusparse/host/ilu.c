/* ILU(0) on the host: Gaussian elimination row by row, ignoring updates outside the pattern. */
#include <stdlib.h>

#include "precond/kernels.h"

struct smc_ilu_plan {
  int* diagonal; /* each row's diagonal entry */
  int* entry_of; /* by column: its entry in the row being eliminated, or -1 */
  int storage[];
};

static SUNErrCode analyse(const smc_exec* exec, const smc_factors* factors, smc_ilu_plan** result) {
  smc_ilu_plan* plan = malloc(sizeof *plan + 2 * (size_t)factors->rows * sizeof(int));
  if (!plan) return SMC_OUT_OF_MEMORY(exec->sunctx);
  plan->diagonal = plan->storage;
  plan->entry_of = plan->storage + factors->rows;
  for (int row = 0; row < factors->rows; row++) {
    int entry = factors->rowptrs[row];
    while (factors->columns[entry] < row) entry++;
    plan->diagonal[row] = entry;
    plan->entry_of[row] = -1;
  }
  *result = plan;
  return SUN_SUCCESS;
}

/* For each k < i in the row, ascending: l_ik = a_ik / u_kk, then a_ij -= l_ik u_kj for j > k. */
static void eliminate(const smc_factors* factors, const smc_ilu_plan* plan, int row) {
  const int* columns = factors->columns;
  sunrealtype* values = factors->values;
  for (int entry = factors->rowptrs[row]; entry < plan->diagonal[row]; entry++) {
    const int pivot_row = columns[entry];
    const int pivot = plan->diagonal[pivot_row];
    values[entry] /= values[pivot];
    for (int upper = pivot + 1; upper < factors->rowptrs[pivot_row + 1]; upper++) {
      const int target = plan->entry_of[columns[upper]];
      if (target >= 0) values[target] -= values[entry] * values[upper];
    }
  }
}

static SUNErrCode factor(const smc_exec* exec, const smc_factors* factors, smc_ilu_plan* plan) {
  (void)exec;
  for (int row = 0; row < factors->rows; row++) {
    const int begin = factors->rowptrs[row];
    const int end = factors->rowptrs[row + 1];
    for (int entry = begin; entry < end; entry++) plan->entry_of[factors->columns[entry]] = entry;
    eliminate(factors, plan, row);
    for (int entry = begin; entry < end; entry++) plan->entry_of[factors->columns[entry]] = -1;
    if (factors->values[plan->diagonal[row]] == 0) break;
  }
  return SUN_SUCCESS;
}

static void destroy(const smc_exec* exec, smc_ilu_plan* plan) {
  (void)exec;
  free(plan);
}

const smc_ilu_ops smc_host_ilu = {.analyse = analyse, .factor = factor, .destroy = destroy};
