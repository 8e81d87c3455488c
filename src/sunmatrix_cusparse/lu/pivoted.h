/* Dense LU with partial pivoting for one rejected block, written once for a team of threads: a
 * thread block on the device, a single thread on the host.
 *
 * The block's space holds its n x n factors by columns, then its entries, for refinement. */
#ifndef SMC_LU_PIVOTED_H
#define SMC_LU_PIVOTED_H

#include "lu/kernels.h"
#include "lu/safety.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `i` is declared */
#ifdef __CUDACC__
#define TEAM_FOR(i, begin, end) for (int i = (begin) + threadIdx.x; (i) < (end); (i) += blockDim.x)
#define TEAM_SYNC() __syncthreads()
#else
#define TEAM_FOR(i, begin, end) for (int i = (begin); (i) < (end); (i)++)
#define TEAM_SYNC() (void)0
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* Reals of work space that a team shares. Its arrays start SMC_PIVOTED_MAX_ROWS apart, so that a
 * load which the compiler widens past the end of one does not touch the next. */
enum { SMC_PIVOTED_WORK = 3 * SMC_PIVOTED_MAX_ROWS };

SMC_PORTABLE sunrealtype* smc_pivoted_space(const smc_pivoted* p, int index) {
  return p->dense + (int64_t)index * (p->n * p->n + p->entries);
}

SMC_PORTABLE void smc_pivoted_load(const smc_pivoted* p, const smc_lu_input* input, int index) {
  const int n = p->n;
  sunrealtype* a = smc_pivoted_space(p, index);
  const sunrealtype* values = input->values + (int64_t)p->blocks[index] * input->stride;
  TEAM_FOR(i, 0, n) {
    for (int j = 0; j < n; j++) a[i + j * n] = 0;
    for (int e = p->pattern[i]; e < p->pattern[i + 1]; e++) {
      const int j = p->pattern[n + 1 + e];
      a[n * n + e] = a[i + j * n] = input->scale * values[e] + (i == j ? input->shift : 0);
    }
    p->row_order[(int64_t)index * n + i] = i;
  }
  TEAM_FOR(once, 0, 1) p->singular[index] = 0;
}

/* Pivots are compared after equilibration, so that the choice does not depend on units. */
SMC_PORTABLE void smc_pivoted_weigh_rows(const sunrealtype* a, int n, sunrealtype* row_weight,
                                         sunrealtype* column_weight) {
  TEAM_FOR(j, 0, n) column_weight[j] = 1;
  for (int sweep = 0; sweep < SMC_EQUILIBRATION_SWEEPS; sweep++) {
    TEAM_SYNC();
    TEAM_FOR(i, 0, n) {
      sunrealtype sum = 0;
      for (int j = 0; j < n; j++) sum += smc_abs(a[i + j * n]) * column_weight[j];
      row_weight[i] = smc_weight_for_sum(sum);
    }
    TEAM_SYNC();
    TEAM_FOR(j, 0, n) {
      sunrealtype sum = 0;
      for (int i = 0; i < n; i++) sum += smc_abs(a[i + j * n]) * row_weight[i];
      column_weight[j] = smc_weight_for_sum(sum);
    }
  }
}

SMC_PORTABLE void smc_pivoted_update_row(sunrealtype* __restrict__ row,
                                         const sunrealtype* __restrict__ pivot_row, ptrdiff_t n,
                                         int k) {
  const sunrealtype left = row[k * n] /= pivot_row[k * n];
  for (int j = k + 1; j < n; j++) row[j * n] -= left * pivot_row[j * n];
}

/* `merit` has room for n. A zero pivot leaves NaN behind, which the final test finds. */
SMC_PORTABLE void smc_pivoted_eliminate(sunrealtype* a, int n, int k, int* order,
                                        const sunrealtype* row_weight, sunrealtype* merit) {
  TEAM_FOR(i, k, n) merit[i] = smc_abs(a[i + k * n]) * row_weight[order[i]];
  TEAM_SYNC();
  int best = k;
  for (int i = k + 1; i < n; i++) best = merit[i] > merit[best] ? i : best;
  TEAM_FOR(j, 0, n) {
    const sunrealtype displaced = a[k + j * n];
    a[k + j * n] = a[best + j * n];
    a[best + j * n] = displaced;
  }
  TEAM_FOR(once, 0, 1) {
    const int displaced = order[k];
    order[k] = order[best];
    order[best] = displaced;
  }
  TEAM_SYNC();
  TEAM_FOR(i, k + 1, n) smc_pivoted_update_row(a + i, a + k, n, k);
  TEAM_SYNC();
}

SMC_PORTABLE void smc_pivoted_factor(const smc_pivoted* p, const smc_lu_input* input, int index,
                                     sunrealtype* work) {
  const int n = p->n;
  sunrealtype* a = smc_pivoted_space(p, index);
  smc_pivoted_load(p, input, index);
  smc_pivoted_weigh_rows(a, n, work, work + SMC_PIVOTED_MAX_ROWS);
  TEAM_SYNC();
  for (int k = 0; k < n; k++) {
    smc_pivoted_eliminate(a, n, k, p->row_order + (int64_t)index * n, work,
                          work + SMC_PIVOTED_MAX_ROWS);
  }
  TEAM_FOR(k, 0, n) {
    sunrealtype growth = 0;
    bool finite = true;
    for (int j = 0; j < k; j++) growth += smc_abs(a[k + j * n] * a[j + k * n]);
    for (int j = 0; j < n; j++) finite = finite && isfinite(a[k + j * n]);
    if (!finite || smc_pivot_is_noise(growth, a[k + k * n])) p->singular[index] = 1;
  }
}

/* Adds the solution for the permuted right-hand side y to x. */
SMC_PORTABLE void smc_pivoted_substitute(const sunrealtype* a, int n, sunrealtype* y,
                                         sunrealtype* x) {
  for (int k = 0; k < n; k++) {
    TEAM_SYNC();
    TEAM_FOR(i, k + 1, n) y[i] -= a[i + k * n] * y[k];
  }
  /* NOLINTBEGIN(clang-analyzer-security.ArrayBound): n is from 1 to SMC_PIVOTED_MAX_ROWS */
  for (int k = n; k-- > 0;) {
    TEAM_SYNC();
    const sunrealtype correction = y[k] / a[k + k * n];
    TEAM_FOR(i, 0, k) y[i] -= a[i + k * n] * correction;
    TEAM_FOR(once, 0, 1) x[k] += correction;
  }
  /* NOLINTEND(clang-analyzer-security.ArrayBound) */
  TEAM_SYNC();
}

SMC_PORTABLE void smc_pivoted_solve(const smc_pivoted* p, const smc_lu_system* system, int index,
                                    sunrealtype* work) {
  const int n = p->n;
  const sunrealtype* a = smc_pivoted_space(p, index);
  const int* order = p->row_order + (int64_t)index * n;
  const int64_t block = p->blocks[index];
  sunrealtype* b = work;
  sunrealtype* x = b + SMC_PIVOTED_MAX_ROWS;
  sunrealtype* residual = x + SMC_PIVOTED_MAX_ROWS;
  TEAM_FOR(i, 0, n) {
    b[i] = system->b.data[block * system->b.block_stride + order[i] * system->b.entry_stride];
    x[i] = p->singular[index] ? NAN : 0;
  }
  TEAM_SYNC();
  for (int pass = 0; pass <= SMC_REFINEMENTS && !p->singular[index]; pass++) {
    TEAM_FOR(i, 0, n) {
      sunrealtype sum = b[i];
      for (int e = p->pattern[order[i]]; e < p->pattern[order[i] + 1]; e++) {
        sum -= a[n * n + e] * x[p->pattern[n + 1 + e]];
      }
      residual[i] = sum;
    }
    smc_pivoted_substitute(a, n, residual, x);
  }
  TEAM_FOR(i, 0, n) {
    system->x.data[block * system->x.block_stride + i * system->x.entry_stride] = x[i];
  }
}

#endif
