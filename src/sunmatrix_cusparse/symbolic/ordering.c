/* The order of the pivots. Solve streams every entry of L+U, so fill is its whole cost.
 *
 * AMD sees only the pattern of A + A^T. Markowitz's rule sees A itself and leaves less fill on
 * reaction networks (docs/design.md), but its bit matrix is quadratic, so AMD takes large blocks.
 */
#include <stdlib.h>

#include "symbolic/symbolic.h"

enum { MARKOWITZ_MAX_ROWS = 2048, WORD_BITS = 64 };

/* The part of the pattern that is still to be eliminated. A finished row has count 0. */
typedef struct {
  int n;
  int words; /* in a row */
  uint64_t* bits;
  int* row_count;
  int* column_count;
} remainder_graph;

static uint64_t* row_bits(const remainder_graph* graph, int row) {
  return graph->bits + (size_t)row * graph->words;
}

static uint64_t bit(int column) {
  return UINT64_C(1) << (column % WORD_BITS);
}

static int multiply_adds_of(const remainder_graph* graph, int pivot) {
  return (graph->row_count[pivot] - 1) * (graph->column_count[pivot] - 1);
}

static int cheapest_pivot(const remainder_graph* graph) {
  int best = 0;
  for (int k = 1; k < graph->n; k++) {
    if (graph->row_count[k] == 0) continue;
    if (graph->row_count[best] == 0 || multiply_adds_of(graph, k) < multiply_adds_of(graph, best))
      best = k;
  }
  return best;
}

/* Adds `change` to the count of each column in a word, and returns how many there are. */
static int count_columns(remainder_graph* graph, int word, uint64_t columns, int change) {
  int count = 0;
  for (; columns; columns &= columns - 1, count++) {
    graph->column_count[word * WORD_BITS + __builtin_ctzll(columns)] += change;
  }
  return count;
}

static void eliminate(remainder_graph* graph, int pivot) {
  const uint64_t* source = row_bits(graph, pivot);
  graph->row_count[pivot] = 0;
  for (int row = 0; row < graph->n; row++) {
    uint64_t* target = row_bits(graph, row);
    if (graph->row_count[row] == 0 || !(target[pivot / WORD_BITS] & bit(pivot))) continue;
    for (int w = 0; w < graph->words; w++) {
      graph->row_count[row] += count_columns(graph, w, source[w] & ~target[w], 1);
      target[w] |= source[w];
    }
    target[pivot / WORD_BITS] &= ~bit(pivot);
    graph->row_count[row]--;
  }
  /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the pivot is a row */
  for (int w = 0; w < graph->words; w++) count_columns(graph, w, source[w], -1);
}

static smc_symbolic_status order_by_markowitz(const smc_graph* pattern, int* order, double* fill,
                                              double* multiply_adds) {
  const int n = pattern->n;
  remainder_graph graph = {.n = n, .words = (n + WORD_BITS - 1) / WORD_BITS};
  graph.bits = calloc((size_t)n * graph.words, sizeof(uint64_t));
  graph.row_count = calloc(2 * (size_t)n, sizeof(int));
  const bool allocated = graph.bits && graph.row_count;
  if (allocated) {
    graph.column_count = graph.row_count + n;
    for (int row = 0; row < n; row++) {
      for (int e = pattern->start[row]; e < pattern->start[row + 1]; e++) {
        const int column = pattern->column[e];
        row_bits(&graph, row)[column / WORD_BITS] |= bit(column);
        graph.row_count[row]++;
        graph.column_count[column]++;
      }
    }
    *fill = *multiply_adds = 0;
    for (int k = 0; k < n; k++) {
      const int pivot = order[k] = cheapest_pivot(&graph);
      *fill += graph.row_count[pivot] + graph.column_count[pivot] - 1;
      *multiply_adds += multiply_adds_of(&graph, pivot);
      eliminate(&graph, pivot);
    }
  }
  free(graph.bits);
  free(graph.row_count);
  return allocated ? SMC_SYMBOLIC_OK : SMC_SYMBOLIC_NO_MEMORY;
}

smc_symbolic_status smc_order_pivots(const smc_graph* pattern, int* order, double* fill,
                                     double* multiply_adds) {
  return (pattern->n <= MARKOWITZ_MAX_ROWS ? order_by_markowitz
                                           : smc_order_large)(pattern, order, fill, multiply_adds);
}
