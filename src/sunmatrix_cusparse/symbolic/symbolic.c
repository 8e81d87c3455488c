#include "symbolic/symbolic.h"

#include <stdlib.h>

int smc_symbolic_find(const smc_symbolic* symbolic, int row, int column) {
  int low = symbolic->start[row];
  int high = symbolic->start[row + 1] - 1;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (symbolic->column[middle] < column) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return symbolic->column[low] == column ? low : -1;
}

/* Row k of the result is row rows[k]; column j becomes new_column[j], or stays if that is NULL. */
static smc_graph permute(const smc_graph* pattern, const int* rows, const int* new_column,
                         int* start, int* column) {
  int count = 0;
  for (int k = 0; k < pattern->n; k++) {
    start[k] = count;
    for (int e = pattern->start[rows[k]]; e < pattern->start[rows[k] + 1]; e++) {
      column[count++] = new_column ? new_column[pattern->column[e]] : pattern->column[e];
    }
  }
  start[pattern->n] = count;
  return (smc_graph){.n = pattern->n, .start = start, .column = column};
}

static smc_symbolic_status link_positions(const smc_graph* pattern, const int* pivot_of_column,
                                          smc_symbolic* result) {
  result->mirror = malloc((size_t)result->fill * sizeof(int));
  result->position_of_entry = malloc((size_t)result->entries * sizeof(int));
  result->pivot_entry = malloc((size_t)result->n * sizeof(int));
  if (!result->mirror || !result->position_of_entry || !result->pivot_entry) {
    return SMC_SYMBOLIC_NO_MEMORY;
  }
  for (int k = 0; k < result->n; k++) {
    const int row = result->row_of[k];
    for (int e = pattern->start[row]; e < pattern->start[row + 1]; e++) {
      const int j = pivot_of_column[pattern->column[e]];
      result->position_of_entry[e] = smc_symbolic_find(result, k, j);
      if (j == k) result->pivot_entry[k] = e;
    }
    for (int p = result->start[k]; p < result->start[k + 1]; p++) {
      const int j = result->column[p];
      result->mirror[p] = j < k ? smc_symbolic_find(result, j, k) : -1;
    }
  }
  return SMC_SYMBOLIC_OK;
}

/* `work` has room for 3 n + 1 + entries. */
static smc_symbolic_status analyse(const smc_graph* pattern, const int* given, int* work,
                                   smc_symbolic* result) {
  const int n = pattern->n;
  const int* row_of_column = given ? given : work;
  int* pivot_of_column = work + n;
  int* start = pivot_of_column + n;
  int* column = start + n + 1;

  smc_symbolic_status status =
      given ? SMC_SYMBOLIC_OK : smc_match(pattern, work, &result->unmatched_row);
  if (status != SMC_SYMBOLIC_OK) return status;

  const smc_graph matched = permute(pattern, row_of_column, NULL, start, column);
  status = smc_order_pivots(&matched, result->column_of, &result->estimated_fill,
                            &result->multiply_adds);
  if (status != SMC_SYMBOLIC_OK) return status;
  if (result->estimated_fill > SMC_MAX_FILL || result->multiply_adds > SMC_MAX_MULTIPLY_ADDS) {
    return SMC_SYMBOLIC_TOO_LARGE;
  }

  for (int k = 0; k < n; k++) {
    result->row_of[k] = row_of_column[result->column_of[k]];
    pivot_of_column[result->column_of[k]] = k;
  }
  const smc_graph ordered = permute(pattern, result->row_of, pivot_of_column, start, column);
  status = smc_find_fill(&ordered, result);
  return status == SMC_SYMBOLIC_OK ? link_positions(pattern, pivot_of_column, result) : status;
}

smc_symbolic_status smc_symbolic_analyse(const smc_graph* pattern, const int* row_of_column,
                                         smc_symbolic* result) {
  const size_t n = (size_t)pattern->n;
  *result = (smc_symbolic){.pattern = *pattern, .n = pattern->n, .entries = pattern->start[n]};
  result->estimated_fill = result->entries;
  if (result->n > SMC_MAX_ROWS || result->entries > SMC_MAX_FILL) return SMC_SYMBOLIC_TOO_LARGE;

  int* work = malloc((3 * n + 1 + (size_t)result->entries) * sizeof(int));
  result->row_of = malloc(n * sizeof(int));
  result->column_of = malloc(n * sizeof(int));
  const smc_symbolic_status status = work && result->row_of && result->column_of
                                         ? analyse(pattern, row_of_column, work, result)
                                         : SMC_SYMBOLIC_NO_MEMORY;
  free(work);
  return status;
}

void smc_symbolic_free(smc_symbolic* symbolic) {
  free(symbolic->row_of);
  free(symbolic->column_of);
  free(symbolic->start);
  free(symbolic->column);
  free(symbolic->diagonal);
  free(symbolic->mirror);
  free(symbolic->position_of_entry);
  free(symbolic->pivot_entry);
  *symbolic = (smc_symbolic){0};
}
