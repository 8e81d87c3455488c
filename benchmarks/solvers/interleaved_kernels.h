/* The kernels of the interleaved solver. Value p of block b is at [b / 32][p][b % 32], so that a
 * warp's threads, with a block each, read adjacent memory. Rows and columns are in pivot order. */
#ifndef BENCH_INTERLEAVED_KERNELS_H
#define BENCH_INTERLEAVED_KERNELS_H

#ifdef __cplusplus
extern "C" {
#endif

enum { INTERLEAVED_GROUP = 32 };

/* All arrays are on the device. */
typedef struct interleaved_batch {
  int groups, n, fill;
  int *start, *column, *diagonal; /* of L+U by rows */
  int* product_start;             /* by position, and one more */
  int* products;                  /* pairs of positions, whose products an entry loses */
  double* values;
  double* x;
} interleaved_batch;

/* Both work in place, and return CUDA's error code. */
int interleaved_factor(const interleaved_batch* batch);
int interleaved_solve(const interleaved_batch* batch);

#ifdef __cplusplus
}
#endif

#endif
