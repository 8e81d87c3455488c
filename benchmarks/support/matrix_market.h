/* Reads a block-diagonal Matrix Market file into blocks that share one CSR pattern. */
#ifndef BENCH_MATRIX_MARKET_H
#define BENCH_MATRIX_MARKET_H

#include <stdbool.h>
#include <stdio.h>

/* The pattern is the union of the blocks' patterns and the diagonal, with sorted columns. */
typedef struct block_samples {
  int count, rows, entries; /* blocks in the file, and the size of each */
  int* row_pointers;
  int* columns;
  double* values; /* block after block */
} block_samples;

typedef struct market_options {
  int block_size;       /* 0 takes it from a comment such as "% blocks 16 rows 54" */
  long long max_values; /* a file that needs more is refused before they are allocated */
} market_options;

enum { MARKET_ERROR_SIZE = 256 };

/* Takes real or integer values, as coordinates or as an array; general, symmetric or skew.
 * Repeated entries are summed. On failure, `error` names the line and the cause. */
bool market_read(FILE* file, market_options options, block_samples* samples,
                 char error[MARKET_ERROR_SIZE]);

void block_samples_free(block_samples* samples);

#endif
