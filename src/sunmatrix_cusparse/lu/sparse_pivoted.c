/* KLU reads our rows as columns, so it factors the transpose and solves with klu_tsolve. */
#include "lu/sparse_pivoted.h"

#include <stdlib.h>
#include <string.h>

#include <klu.h>

#include "lu/safety.h"

typedef struct {
  klu_numeric* numeric; /* NULL if the block is singular */
  double* values;       /* equilibrated; followed by the row weights and the column weights */
} sparse_block;

struct smc_sparse_pivoted {
  const smc_pattern* pattern;
  const int* list;
  int count;
  sparse_block* blocks;
  klu_common common;
  klu_symbolic* symbolic;
  sunrealtype* transfer; /* a block's entries, or its part of a vector */
  double* work;          /* 2 n */
};

/* A power of two, so that scaling by it is exact. */
static double rounded_weight(double weight) {
  return ldexp(1, ilogb(weight));
}

static void equilibrate(const smc_pattern* pattern, double* values) {
  const int n = pattern->rows;
  double* row_weight = values + pattern->nnz;
  double* column_weight = row_weight + n;
  for (int j = 0; j < n; j++) column_weight[j] = 1;
  for (int sweep = 0; sweep < SMC_EQUILIBRATION_SWEEPS; sweep++) {
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int e = pattern->rowptrs[i]; e < pattern->rowptrs[i + 1]; e++) {
        sum += fabs(values[e]) * column_weight[pattern->colind[e]];
      }
      row_weight[i] = smc_weight_for_sum((sunrealtype)sum);
    }
    memset(column_weight, 0, (size_t)n * sizeof(double));
    for (int i = 0; i < n; i++) {
      for (int e = pattern->rowptrs[i]; e < pattern->rowptrs[i + 1]; e++) {
        column_weight[pattern->colind[e]] += fabs(values[e]) * row_weight[i];
      }
    }
    for (int j = 0; j < n; j++)
      column_weight[j] = smc_weight_for_sum((sunrealtype)column_weight[j]);
  }
  for (int i = 0; i < 2 * n; i++) row_weight[i] = rounded_weight(row_weight[i]);
  for (int i = 0; i < n; i++) {
    for (int e = pattern->rowptrs[i]; e < pattern->rowptrs[i + 1]; e++) {
      values[e] = values[e] * row_weight[i] * column_weight[pattern->colind[e]];
    }
  }
}

/* Sums each pivot's growth from KLU's sorted factors. Walking L by columns meets each column of U
 * in ascending rows, so one cursor for each column finds the mirror entries. */
static SUNErrCode find_noise_pivot(smc_sparse_pivoted* s, klu_numeric* numeric, bool* found) {
  const size_t n = (size_t)s->pattern->rows;
  const size_t lower = (size_t)numeric->lnz;
  const size_t upper = (size_t)numeric->unz;
  int* l_start = malloc((2 * (n + 1) + lower + upper) * sizeof(int));
  double* l_value = calloc(lower + upper + n, sizeof(double));
  bool done = l_start && l_value && klu_sort(s->symbolic, numeric, &s->common);
  if (done) {
    int* u_next = l_start + n + 1;
    int* l_row = u_next + n + 1;
    int* u_row = l_row + lower;
    double* u_value = l_value + lower;
    double* growth = u_value + upper;
    done = klu_extract(numeric, s->symbolic, l_start, l_row, l_value, u_next, u_row, u_value, NULL,
                       NULL, NULL, NULL, NULL, NULL, NULL, &s->common);
    for (int j = 0; done && j < (int)n; j++) {
      *found |=
          smc_pivot_is_noise((sunrealtype)growth[j], (sunrealtype)((double*)numeric->Udiag)[j]);
      for (int p = l_start[j]; p < l_start[j + 1]; p++) {
        const int k = l_row[p];
        while (u_row[u_next[k]] < j) u_next[k]++;
        if (k > j && u_row[u_next[k]] == j) growth[k] += fabs(l_value[p] * u_value[u_next[k]]);
      }
    }
  }
  free(l_start);
  free(l_value);
  return done ? SUN_SUCCESS : SUN_ERR_MALLOC_FAIL;
}

/* Whether all are finite. */
static bool form_values(const smc_sparse_pivoted* s, const smc_lu_input* input, double* values) {
  const smc_pattern* pattern = s->pattern;
  bool finite = true;
  for (int i = 0; i < pattern->rows; i++) {
    for (int e = pattern->rowptrs[i]; e < pattern->rowptrs[i + 1]; e++) {
      values[e] = input->scale * s->transfer[e] + (pattern->colind[e] == i ? input->shift : 0);
      finite = finite && isfinite(values[e]);
    }
  }
  return finite;
}

static SUNErrCode factor_block(const smc_exec* exec, smc_sparse_pivoted* s,
                               const smc_lu_input* input, int index) {
  const smc_pattern* pattern = s->pattern;
  sparse_block* block = &s->blocks[index];
  block->values = calloc((size_t)pattern->nnz + 2 * (size_t)pattern->rows, sizeof(double));
  if (!block->values) return SMC_OUT_OF_MEMORY(exec->sunctx);
  SMC_TRY(smc_download(exec, s->transfer, input->values + (int64_t)s->list[index] * input->stride,
                       (size_t)pattern->nnz * sizeof(sunrealtype)));
  if (!form_values(s, input, block->values)) return SUN_SUCCESS;
  equilibrate(pattern, block->values);
  block->numeric =
      klu_factor(pattern->rowptrs, pattern->colind, block->values, s->symbolic, &s->common);
  if (s->common.status == KLU_SINGULAR) return SUN_SUCCESS;
  bool noise = false;
  if (!block->numeric || find_noise_pivot(s, block->numeric, &noise) != SUN_SUCCESS) {
    return SMC_OUT_OF_MEMORY(exec->sunctx);
  }
  if (noise) klu_free_numeric(&block->numeric, &s->common);
  return SUN_SUCCESS;
}

SUNErrCode smc_sparse_pivoted_factor(const smc_exec* exec, const smc_pattern* pattern,
                                     const smc_lu_input* input, const int* blocks, int count,
                                     int* singular, smc_sparse_pivoted** result) {
  smc_sparse_pivoted* s = *result = calloc(1, sizeof *s);
  if (!s) return SMC_OUT_OF_MEMORY(exec->sunctx);
  *s = (smc_sparse_pivoted){.pattern = pattern, .list = blocks, .count = count};
  klu_defaults(&s->common);
  s->common.tol = 0.1; /* keeps the sparse order's pivot if it is within this of the largest */
  s->common.scale = 0;
  s->blocks = calloc((size_t)count, sizeof *s->blocks);
  s->transfer = malloc((size_t)pattern->nnz * sizeof(sunrealtype));
  s->work = malloc(2 * (size_t)pattern->rows * sizeof(double));
  s->symbolic = klu_analyze(pattern->rows, pattern->rowptrs, pattern->colind, &s->common);
  if (!s->blocks || !s->transfer || !s->work || !s->symbolic) {
    return SMC_OUT_OF_MEMORY(exec->sunctx);
  }
  for (int index = 0; index < count; index++) {
    SMC_TRY(factor_block(exec, s, input, index));
    singular[index] = !s->blocks[index].numeric;
  }
  return SUN_SUCCESS;
}

/* Replaces the right-hand side in s->transfer by the refined solution. */
static void solve_block(smc_sparse_pivoted* s, const sparse_block* block) {
  const smc_pattern* pattern = s->pattern;
  const int n = pattern->rows;
  const double* row_weight = block->values + pattern->nnz;
  const double* column_weight = row_weight + n;
  double* x = s->work;
  double* residual = x + n;
  memset(x, 0, (size_t)n * sizeof(double));
  for (int pass = 0; block->numeric && pass <= SMC_REFINEMENTS; pass++) {
    for (int i = 0; i < n; i++) {
      residual[i] = row_weight[i] * s->transfer[i];
      for (int e = pattern->rowptrs[i]; e < pattern->rowptrs[i + 1]; e++) {
        residual[i] -= block->values[e] * x[pattern->colind[e]];
      }
    }
    klu_tsolve(s->symbolic, block->numeric, n, 1, residual, &s->common);
    for (int j = 0; j < n; j++) x[j] += residual[j];
  }
  for (int j = 0; j < n; j++) {
    s->transfer[j] = (sunrealtype)(block->numeric ? column_weight[j] * x[j] : NAN);
  }
}

SUNErrCode smc_sparse_pivoted_solve(const smc_exec* exec, smc_sparse_pivoted* pivoted,
                                    const smc_lu_system* system) {
  const smc_lu_kernels* kernels = exec->backend->lu;
  const int n = pivoted->pattern->rows;
  for (int index = 0; index < pivoted->count; index++) {
    SMC_TRY(kernels->read_block(exec, &system->b, pivoted->list[index], n, pivoted->transfer));
    solve_block(pivoted, &pivoted->blocks[index]);
    SMC_TRY(kernels->write_block(exec, &system->x, pivoted->list[index], n, pivoted->transfer));
  }
  return SUN_SUCCESS;
}

void smc_sparse_pivoted_free(smc_sparse_pivoted* pivoted) {
  if (!pivoted) return;
  for (int index = 0; pivoted->blocks && index < pivoted->count; index++) {
    klu_free_numeric(&pivoted->blocks[index].numeric, &pivoted->common);
    free(pivoted->blocks[index].values);
  }
  klu_free_symbolic(&pivoted->symbolic, &pivoted->common);
  free(pivoted->blocks);
  free(pivoted->transfer);
  free(pivoted->work);
  free(pivoted);
}
