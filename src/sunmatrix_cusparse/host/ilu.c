/* ILU(0) on the host: Gaussian elimination row by row, ignoring updates outside the pattern. */
#include <stdlib.h>

#include "core/arrays.h"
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

/* a_ij -= l_ik u_kj for the columns j > k that rows i and k share, where `entry` is that of l_ik.
 * It walks along row k, unless that is much the longer, as the first row of an arrow is. */
static void subtract_row(const smc_factors* factors, const smc_ilu_plan* plan, int row, int entry) {
  enum { SEARCH_COST = 16 };
  const int* columns = factors->columns;
  sunrealtype* values = factors->values;
  const int row_end = factors->rowptrs[row + 1];
  const int begin = plan->diagonal[columns[entry]] + 1;
  const int end = factors->rowptrs[columns[entry] + 1];
  if ((end - begin) / SEARCH_COST < row_end - entry) {
    for (int upper = begin; upper < end; upper++) {
      const int target = plan->entry_of[columns[upper]];
      if (target >= 0) values[target] -= values[entry] * values[upper];
    }
    return;
  }
  for (int target = entry + 1; target < row_end; target++) {
    const int* upper = bsearch(columns + target, columns + begin, (size_t)(end - begin),
                               sizeof *columns, smc_compare_indices);
    if (upper) values[target] -= values[entry] * values[upper - columns];
  }
}

/* For each k < i in the row, ascending: l_ik = a_ik / u_kk, then the subtraction of row k. */
static void eliminate(const smc_factors* factors, const smc_ilu_plan* plan, int row) {
  for (int entry = factors->rowptrs[row]; entry < plan->diagonal[row]; entry++) {
    factors->values[entry] /= factors->values[plan->diagonal[factors->columns[entry]]];
    subtract_row(factors, plan, row, entry);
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
