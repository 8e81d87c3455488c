/* The pattern of L+U, a row at a time. Row i holds every column that its own columns reach through
 * the finished rows of U. Once both (i, j) and (j, i) exist, row j's columns beyond i are in row i
 * too, so later searches stop short of them (Eisenstat and Liu's symmetric pruning). */
#include <stdlib.h>

#include "core/arrays.h"
#include "symbolic/symbolic.h"

/* Lists row i's columns, unsorted, at the row's place in symbolic->column, and counts them. */
static int reach(const smc_graph* pattern, const smc_symbolic* symbolic, int i,
                 const int* search_end, int* last_seen) {
  int* found = symbolic->column + symbolic->start[i];
  int count = 0;
  for (int e = pattern->start[i]; e < pattern->start[i + 1]; e++) {
    found[count++] = pattern->column[e];
    last_seen[pattern->column[e]] = i;
  }
  for (int next = 0; next < count; next++) {
    const int j = found[next];
    if (j >= i) continue;
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): columns are in range */
    for (int p = symbolic->diagonal[j] + 1; p < search_end[j]; p++) {
      const int column = symbolic->column[p];
      if (last_seen[column] != i) found[count++] = column;
      last_seen[column] = i;
    }
  }
  return count;
}

smc_symbolic_status smc_find_fill(const smc_graph* pattern, smc_symbolic* symbolic) {
  const size_t n = (size_t)pattern->n;
  symbolic->start = calloc(n + 1, sizeof(int));
  symbolic->diagonal = malloc(n * sizeof(int));
  symbolic->column = malloc((size_t)symbolic->estimated_fill * sizeof(int));
  int* search_end = malloc(2 * n * sizeof(int));
  if (!symbolic->start || !symbolic->diagonal || !symbolic->column || !search_end) {
    free(search_end);
    return SMC_SYMBOLIC_NO_MEMORY;
  }
  int* last_seen = search_end + n;
  for (size_t j = 0; j < n; j++) last_seen[j] = -1;

  for (int i = 0; i < pattern->n; i++) {
    const int count = reach(pattern, symbolic, i, search_end, last_seen);
    smc_sort_indices(symbolic->column + symbolic->start[i], count);
    search_end[i] = symbolic->start[i + 1] = symbolic->start[i] + count;
    symbolic->diagonal[i] = smc_symbolic_find(symbolic, i, i);
    for (int p = symbolic->start[i]; p < symbolic->diagonal[i]; p++) {
      const int j = symbolic->column[p];
      const int mirror = smc_symbolic_find(symbolic, j, i);
      if (mirror >= 0 && mirror < search_end[j]) search_end[j] = mirror + 1;
    }
  }
  symbolic->fill = symbolic->start[n];
  free(search_end);
  return SMC_SYMBOLIC_OK;
}
