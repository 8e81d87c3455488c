/* Pivots for patterns whose diagonal has gaps, as a DAE's algebraic rows leave them. */
#include <stdlib.h>

#include <btf.h>

#include "symbolic/symbolic.h"

static bool has_diagonal(const smc_graph* pattern, int row) {
  for (int e = pattern->start[row]; e < pattern->start[row + 1]; e++) {
    if (pattern->column[e] == row) return true;
  }
  return false;
}

/* BTF gives each row in turn its first free column, and only then searches for augmenting paths.
 * So rows that have a diagonal go first and list it first: it is the safest pivot there is. */
static void list_candidates(const smc_graph* pattern, int* rows, int* start, int* candidates) {
  int listed = 0;
  int count = 0;
  for (int with_diagonal = 1; with_diagonal >= 0; with_diagonal--) {
    for (int row = 0; row < pattern->n; row++) {
      if (has_diagonal(pattern, row) != with_diagonal) continue;
      rows[listed] = row;
      start[listed++] = count;
      if (with_diagonal) candidates[count++] = row;
      for (int e = pattern->start[row]; e < pattern->start[row + 1]; e++) {
        const int column = pattern->column[e];
        if (column != row) candidates[count++] = column;
      }
    }
  }
  start[listed] = count;
}

smc_symbolic_status smc_match(const smc_graph* pattern, int* row_of_column, int* unmatched_row) {
  const int n = pattern->n;
  int* rows = calloc(7 * (size_t)n + 1 + (size_t)pattern->start[n], sizeof(int));
  if (!rows) return SMC_SYMBOLIC_NO_MEMORY;
  int* start = rows + n;
  int* work = start + n + 1;
  int* candidates = work + 5 * (size_t)n;
  list_candidates(pattern, rows, start, candidates);

  /* BTF counts its effort in passes over the entries, and sets it to -1 on giving up. */
  const double most_visits = 1e8;
  double effort = 0;
  const int matched = btf_maxtrans(n, n, start, candidates, 4 + most_visits / (start[n] + 1),
                                   &effort, row_of_column, work);
  for (int column = 0; column < n; column++) {
    const int listed = row_of_column[column];
    if (listed < 0) continue;
    row_of_column[column] = rows[listed];
    rows[listed] = -1;
  }
  for (int listed = n - 1; listed >= 0; listed--) {
    if (rows[listed] >= 0) *unmatched_row = rows[listed];
  }
  free(rows);
  if (matched == n) return SMC_SYMBOLIC_OK;
  return effort < 0 ? SMC_SYMBOLIC_TOO_HARD : SMC_SYMBOLIC_SINGULAR;
}
