#include "dq/coloring.h"

#include <stdlib.h>

typedef struct workspace {
  int* column_start; /* the transposed pattern */
  int* rows;
  int* lowest_free; /* per row: every colour below this one occurs in it */
  int* barred_for;  /* per colour: one more than the last column that could not take it */
} workspace;

static int pick_color(const smc_pattern* pattern, const workspace* work,
                      const smc_coloring* coloring, int column) {
  const int* first = work->rows + work->column_start[column];
  const int* end = work->rows + work->column_start[column + 1];
  int color = 0;
  for (const int* row = first; row < end; row++) {
    if (work->lowest_free[*row] > color) color = work->lowest_free[*row];
  }
  /* A full row settles it, and the search below would be quadratic in that row's length. */
  if (color == coloring->count) return color;

  for (const int* row = first; row < end; row++) {
    for (int k = pattern->rowptrs[*row]; k < pattern->rowptrs[*row + 1]; k++) {
      const int other = pattern->colind[k];
      /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a checked column is not negative */
      if (other < column) work->barred_for[coloring->color[other]] = column + 1;
    }
  }
  while (work->barred_for[color] == column + 1) color++;
  return color;
}

static void color_greedily(const smc_pattern* pattern, const workspace* work,
                           smc_coloring* coloring) {
  for (int column = 0; column < pattern->cols; column++) {
    const int color = pick_color(pattern, work, coloring, column);
    coloring->color[column] = color;
    if (color == coloring->count) coloring->count++;
    for (int k = work->column_start[column]; k < work->column_start[column + 1]; k++) {
      if (work->lowest_free[work->rows[k]] == color) work->lowest_free[work->rows[k]]++;
    }
  }
}

static void group_by_color(int cols, smc_coloring* coloring) {
  for (int column = 0; column < cols; column++) coloring->start[coloring->color[column] + 2]++;
  /* start[k + 1] becomes group k's offset, and placing its members moves it on to the next's. */
  for (int k = 2; k <= coloring->count; k++) coloring->start[k] += coloring->start[k - 1];
  for (int column = 0; column < cols; column++) {
    coloring->columns[coloring->start[coloring->color[column] + 1]++] = column;
  }
}

SUNErrCode smc_color_columns(const smc_pattern* pattern, SUNContext sunctx,
                             smc_coloring* coloring) {
  const size_t cols = pattern->cols;
  const workspace work = {.column_start = calloc(cols + 1, sizeof(int)),
                          .rows = calloc((size_t)pattern->nnz + 1, sizeof(int)),
                          .lowest_free = calloc(pattern->rows, sizeof(int)),
                          .barred_for = calloc(cols, sizeof(int))};
  *coloring = (smc_coloring){.color = calloc(cols, sizeof(int)),
                             .start = calloc(cols + 2, sizeof(int)),
                             .columns = calloc(cols, sizeof(int))};
  SUNErrCode status = SUN_SUCCESS;
  if (work.column_start && work.rows && work.lowest_free && work.barred_for && coloring->color &&
      coloring->start && coloring->columns) {
    smc_pattern_transpose(pattern, work.column_start, work.rows, NULL);
    color_greedily(pattern, &work, coloring);
    group_by_color(pattern->cols, coloring);
  } else {
    smc_coloring_free(coloring);
    status = SMC_OUT_OF_MEMORY(sunctx);
  }
  free(work.column_start);
  free(work.rows);
  free(work.lowest_free);
  free(work.barred_for);
  return status;
}

void smc_coloring_free(smc_coloring* coloring) {
  free(coloring->color);
  free(coloring->start);
  free(coloring->columns);
  *coloring = (smc_coloring){0};
}
