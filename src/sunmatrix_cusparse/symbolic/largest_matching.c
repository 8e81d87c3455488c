/* The pivots with the largest product: an assignment problem with the costs -log |a_ij|.
 *
 * Rows and columns have prices, such that no entry's cost is below the sum of its two prices, and a
 * pivot's equals it. Each row without a pivot takes the cheapest path to a free column, found by
 * Dijkstra's method on the costs above those prices, and the prices are then adjusted. */
#include <math.h>
#include <stdlib.h>

#include "symbolic/symbolic.h"

enum { FREE = -1 };

typedef struct {
  double distance;
  int column;
} candidate;

typedef struct {
  const smc_graph* pattern;
  int* row_of_column;
  int* column_of_row;
  double* cost; /* by entry; infinite for a zero */
  double* row_price;
  double* column_price;
  double visits_left;

  /* One search. Between searches all distances are infinite. */
  double* distance; /* by column */
  int* reached_from;
  int* reached; /* the columns with a finite distance */
  int reached_count;
  candidate* heap; /* the nearest first; a column may stand there more than once */
  int heap_count;
} assignment;

static void push(assignment* a, candidate added) {
  int place = a->heap_count++;
  for (; place > 0 && a->heap[(place - 1) / 2].distance > added.distance; place = (place - 1) / 2) {
    a->heap[place] = a->heap[(place - 1) / 2];
  }
  a->heap[place] = added;
}

static candidate pop(assignment* a) {
  const candidate top = a->heap[0];
  const candidate moved = a->heap[--a->heap_count];
  int place = 0;
  for (int child = 1; child < a->heap_count; place = child, child = 2 * child + 1) {
    if (child + 1 < a->heap_count && a->heap[child + 1].distance < a->heap[child].distance) child++;
    if (a->heap[child].distance >= moved.distance) break;
    a->heap[place] = a->heap[child];
  }
  a->heap[place] = moved;
  return top;
}

static void visit_row(assignment* a, int row, double distance) {
  const smc_graph* pattern = a->pattern;
  for (int e = pattern->start[row]; e < pattern->start[row + 1]; e++, a->visits_left--) {
    const int j = pattern->column[e];
    const double through = distance + fmax(0, a->cost[e] - a->row_price[row] - a->column_price[j]);
    if (!(through < a->distance[j])) continue;
    if (isinf(a->distance[j])) a->reached[a->reached_count++] = j;
    a->distance[j] = through;
    a->reached_from[j] = row;
    push(a, (candidate){through, j});
  }
}

/* The nearest free column, or FREE if there is none. */
static int search(assignment* a, int row) {
  a->reached_count = a->heap_count = 0;
  visit_row(a, row, 0);
  while (a->heap_count > 0) {
    const candidate next = pop(a);
    if (next.distance > a->distance[next.column]) continue;
    if (a->row_of_column[next.column] == FREE) return next.column;
    visit_row(a, a->row_of_column[next.column], next.distance);
  }
  return FREE;
}

static void take_path(assignment* a, int first_row, int column) {
  const double length = a->distance[column];
  a->row_price[first_row] += length;
  for (int k = 0; k < a->reached_count; k++) {
    const int j = a->reached[k];
    if (a->distance[j] < length) {
      a->column_price[j] -= length - a->distance[j];
      a->row_price[a->row_of_column[j]] += length - a->distance[j];
    }
    a->distance[j] = INFINITY;
  }
  while (column != FREE) {
    const int row = a->reached_from[column];
    const int given_up = a->column_of_row[row];
    a->row_of_column[column] = row;
    a->column_of_row[row] = column;
    column = given_up;
  }
}

static smc_symbolic_status assign(assignment* a, const double* sizes) {
  const smc_graph* pattern = a->pattern;
  const double for_the_diagonal = 1e-6; /* settles ties, and near ones from rounding */
  for (int i = 0; i < pattern->n; i++) {
    a->row_of_column[i] = a->column_of_row[i] = FREE;
    a->row_price[i] = a->distance[i] = INFINITY;
    for (int e = pattern->start[i]; e < pattern->start[i + 1]; e++) {
      a->cost[e] = -log(sizes[e]) - (pattern->column[e] == i ? for_the_diagonal : 0);
      a->row_price[i] = fmin(a->row_price[i], a->cost[e]);
    }
    if (!isfinite(a->row_price[i])) return SMC_SYMBOLIC_SINGULAR;
  }
  for (int row = 0; row < pattern->n; row++) {
    const int column = search(a, row);
    if (column == FREE) return SMC_SYMBOLIC_SINGULAR;
    if (a->visits_left < 0) return SMC_SYMBOLIC_TOO_HARD;
    take_path(a, row, column);
  }
  return SMC_SYMBOLIC_OK;
}

smc_symbolic_status smc_match_largest(const smc_graph* pattern, const double* sizes,
                                      int* row_of_column) {
  const size_t n = (size_t)pattern->n;
  const size_t entries = (size_t)pattern->start[n];
  assignment a = {.pattern = pattern,
                  .row_of_column = row_of_column,
                  .cost = calloc(entries + 3 * n, sizeof(double)),
                  .column_of_row = malloc(3 * n * sizeof(int)),
                  .heap = malloc(entries * sizeof(candidate)),
                  .visits_left = 3e7 + 10 * (double)entries};
  smc_symbolic_status status = SMC_SYMBOLIC_NO_MEMORY;
  if (a.cost && a.column_of_row && a.heap) {
    a.row_price = a.cost + entries;
    a.column_price = a.row_price + n;
    a.distance = a.column_price + n;
    a.reached_from = a.column_of_row + n;
    a.reached = a.reached_from + n;
    status = assign(&a, sizes);
  }
  free(a.cost);
  free(a.column_of_row);
  free(a.heap);
  return status;
}
