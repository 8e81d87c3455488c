#include "dense.h"

#include <stdlib.h>
#include <string.h>

#include "support/bench.h"

static size_t block_bytes(const dense_batch* dense) {
  return sizeof(double) * dense->n * dense->n;
}

static int samples_used(const dense_batch* dense) {
  return dense->batch->samples.count < dense->blocks ? dense->batch->samples.count : dense->blocks;
}

static void* pointers_into(void* array, size_t stride, int count) {
  char** pointers = allocate(SUNMEMTYPE_HOST, count, sizeof *pointers);
  for (int i = 0; i < count; i++) pointers[i] = (char*)array + i * stride;
  void* on_device = upload(SUNMEMTYPE_DEVICE, pointers, count, sizeof *pointers);
  free(pointers);
  return on_device;
}

static void expand_samples(dense_batch* dense) {
  const block_samples* samples = &dense->batch->samples;
  size_t n = dense->n;
  dense->host_samples = allocate(SUNMEMTYPE_HOST, samples_used(dense), block_bytes(dense));
  memset(dense->host_samples, 0, samples_used(dense) * block_bytes(dense));
  for (int block = 0; block < samples_used(dense); block++)
    for (int row = 0; row < dense->n; row++)
      for (int k = samples->row_pointers[row]; k < samples->row_pointers[row + 1]; k++)
        dense->host_samples[(block * n + samples->columns[k]) * n + row] =
            samples->values[(size_t)block * samples->entries + k];
}

bool dense_create(dense_batch* dense, const problem* batch) {
  *dense = (dense_batch){.batch = batch, .n = batch->samples.rows, .blocks = batch->blocks};
  dense->matrices = bench_alloc(SUNMEMTYPE_DEVICE, dense->blocks * block_bytes(dense));
  if (!dense->matrices) return false;
  expand_samples(dense);
  dense->x = allocate(SUNMEMTYPE_DEVICE, batch->length, sizeof(double));
  dense->pivots = allocate(SUNMEMTYPE_DEVICE, batch->length, sizeof(int));
  dense->info = allocate(SUNMEMTYPE_DEVICE, dense->blocks, sizeof(int));
  dense->matrix_pointers = pointers_into(dense->matrices, block_bytes(dense), dense->blocks);
  dense->x_pointers = pointers_into(dense->x, dense->n * sizeof(double), dense->blocks);
  dense->pivot_pointers = pointers_into(dense->pivots, dense->n * sizeof(int), dense->blocks);
  return true;
}

bool dense_restore_matrices(void* state) {
  dense_batch* dense = state;
  bench_tile(SUNMEMTYPE_DEVICE, dense->matrices, dense->blocks * block_bytes(dense),
             dense->host_samples, samples_used(dense) * block_bytes(dense));
  return true;
}

bool dense_restore_right_side(void* state) {
  dense_batch* dense = state;
  bench_copy(SUNMEMTYPE_DEVICE, dense->x, dense->batch->b, dense->batch->length * sizeof(double));
  return true;
}

void dense_solution(void* state, double* x) {
  dense_batch* dense = state;
  bench_copy(SUNMEMTYPE_DEVICE, x, dense->x, dense->batch->length * sizeof(double));
}

void dense_destroy(dense_batch* dense) {
  void* arrays[] = {dense->matrices,        dense->x,          dense->pivots,        dense->info,
                    dense->matrix_pointers, dense->x_pointers, dense->pivot_pointers};
  for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
    bench_free(SUNMEMTYPE_DEVICE, arrays[i]);
  free(dense->host_samples);
}
