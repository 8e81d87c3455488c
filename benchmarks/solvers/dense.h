/* The batch as the dense peers take it: column-major blocks behind arrays of device pointers. */
#ifndef BENCH_DENSE_H
#define BENCH_DENSE_H

#include "problem.h"

/* The first member of a dense peer's state, so that the functions below serve as its operations. */
typedef struct dense_batch {
  const problem* batch;
  int n, blocks;
  double* host_samples;
  double *matrices, *x;
  int *pivots, *info;
  double **matrix_pointers, **x_pointers;
  int** pivot_pointers;
} dense_batch;

bool dense_create(dense_batch* dense, const problem* batch);
bool dense_restore_matrices(void* state);
bool dense_restore_right_side(void* state);
void dense_solution(void* state, double* x);
void dense_destroy(dense_batch* dense);

#endif
