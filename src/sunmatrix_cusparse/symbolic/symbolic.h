/* The analysis of one block's pattern: pivots, their order, and the pattern of the factors.
 *
 * The factors are Crout's, P A Q = L U with a unit diagonal in U. L's diagonal is stored as its
 * reciprocal, so a solve has no division. */
#ifndef SMC_SYMBOLIC_SYMBOLIC_H
#define SMC_SYMBOLIC_SYMBOLIC_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Limits for one block, checked on the ordering's estimates before the factors are laid out. */
#define SMC_MAX_ROWS (1 << 23)
#define SMC_MAX_FILL (1 << 25)
#define SMC_MAX_MULTIPLY_ADDS 1e10

typedef enum smc_symbolic_status {
  SMC_SYMBOLIC_OK,
  SMC_SYMBOLIC_NO_MEMORY,
  SMC_SYMBOLIC_SINGULAR, /* no choice of pivots covers `unmatched_row` */
  SMC_SYMBOLIC_TOO_HARD, /* the search for pivots was given up */
  SMC_SYMBOLIC_TOO_LARGE /* `estimated_fill` or `multiply_adds` is past its limit */
} smc_symbolic_status;

/* A square pattern by rows, with distinct columns in any order. */
typedef struct smc_graph {
  int n;
  const int* start;
  const int* column;
} smc_graph;

/* Rows and columns of the factors are numbered by pivot. A "position" counts through L+U by rows,
 * and an "entry" through the user's values. */
typedef struct smc_symbolic {
  smc_graph pattern;
  int n;
  int entries;
  int fill;    /* positions */
  int* row_of; /* pivot k is the user's row row_of[k] and column column_of[k] */
  int* column_of;
  int* start;    /* n + 1 positions */
  int* column;   /* of each position; ascending within a row */
  int* diagonal; /* each pivot's position */
  int* mirror;   /* for the position of (i, j) in L, that of (j, i) in U, or -1 */
  int* position_of_entry;
  int* pivot_entry; /* each pivot's entry */

  double multiply_adds;
  double estimated_fill;
  int unmatched_row;
} smc_symbolic;

/* The pivots are the entries that row_of_column names, or smc_match's if that is NULL. The result
 * borrows the pattern's arrays, and needs smc_symbolic_free whatever the status. */
smc_symbolic_status smc_symbolic_analyse(const smc_graph* pattern, const int* row_of_column,
                                         smc_symbolic* result);

void smc_symbolic_free(smc_symbolic* symbolic);

/* The position of (row, column), or -1. */
int smc_symbolic_find(const smc_symbolic* symbolic, int row, int column);

/* The steps of the analysis, one file each. */

/* Gives each column a row of its own, the diagonal's where possible. */
smc_symbolic_status smc_match(const smc_graph* pattern, int* row_of_column, int* unmatched_row);

/* The same, such that the product of the entries' sizes is largest. */
smc_symbolic_status smc_match_largest(const smc_graph* pattern, const double* sizes,
                                      int* row_of_column);

/* A fill-reducing order of the diagonal pivots, and upper bounds on what it costs. */
smc_symbolic_status smc_order_pivots(const smc_graph* pattern, int* order, double* fill,
                                     double* multiply_adds);

/* The same for a large pattern. If it is far past the limits, the costs are those of a part. */
smc_symbolic_status smc_order_large(const smc_graph* pattern, int* order, double* fill,
                                    double* multiply_adds);

/* Sets fill, start, column and diagonal, for elimination in the pattern's own order. */
smc_symbolic_status smc_find_fill(const smc_graph* pattern, smc_symbolic* symbolic);

#ifdef __cplusplus
}
#endif

#endif
