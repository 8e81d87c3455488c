/* cuSOLVER: batched sparse QR. It is analysed once, and factors inside every solve. A batch whose
 * factors do not fit on the device is solved in chunks, as the manual shows. */
#include <cuda_runtime_api.h>
#include <cusolverSp.h>

#include "solver.h"

typedef struct {
  const problem* batch;
  cusolverSpHandle_t handle;
  cusparseMatDescr_t description;
  csrqrInfo_t info;
  int chunk;
  void* workspace;
  double* x;
} qr_state;

static bool choose_chunk(qr_state* self) {
  const problem* batch = self->batch;
  int n = batch->samples.rows;
  size_t available = 0, total = 0, internal = 0, workspace = 0;
  BENCH_REQUIRE(cudaMemGetInfo(&available, &total));
  for (self->chunk = batch->blocks;; self->chunk = (self->chunk + 1) / 2) {
    if (!BENCH_OK(cusolverSpDcsrqrBufferInfoBatched(
            self->handle, n, n, batch->samples.entries, self->description, batch->values,
            batch->row_pointers, batch->columns, self->chunk, self->info, &internal, &workspace)))
      return false;
    if (internal + workspace < available / 10 * 9 || self->chunk == 1) break;
  }
  self->workspace = bench_alloc(SUNMEMTYPE_DEVICE, workspace);
  return self->workspace != NULL;
}

static bool create(void* state, const problem* batch) {
  qr_state* self = state;
  int n = batch->samples.rows;
  self->batch = batch;
  self->x = allocate(SUNMEMTYPE_DEVICE, batch->length, sizeof(double));
  return BENCH_OK(cusolverSpCreate(&self->handle)) &&
         BENCH_OK(cusparseCreateMatDescr(&self->description)) &&
         BENCH_OK(cusolverSpCreateCsrqrInfo(&self->info)) &&
         BENCH_OK(cusolverSpXcsrqrAnalysisBatched(self->handle, n, n, batch->samples.entries,
                                                  self->description, batch->row_pointers,
                                                  batch->columns, self->info)) &&
         choose_chunk(self);
}

static bool solve(void* state) {
  qr_state* self = state;
  const problem* batch = self->batch;
  int n = batch->samples.rows, entries = batch->samples.entries;
  for (size_t first = 0; first < (size_t)batch->blocks; first += self->chunk) {
    int left = batch->blocks - (int)first;
    if (!BENCH_OK(cusolverSpDcsrqrsvBatched(
            self->handle, n, n, entries, self->description, batch->values + first * entries,
            batch->row_pointers, batch->columns, batch->b + first * n, self->x + first * n,
            left < self->chunk ? left : self->chunk, self->info, self->workspace)))
      return false;
  }
  return true;
}

static void solution(void* state, double* x) {
  qr_state* self = state;
  bench_copy(SUNMEMTYPE_DEVICE, x, self->x, self->batch->length * sizeof(double));
}

static void destroy(void* state) {
  qr_state* self = state;
  if (self->info) cusolverSpDestroyCsrqrInfo(self->info);
  if (self->description) cusparseDestroyMatDescr(self->description);
  if (self->handle) cusolverSpDestroy(self->handle);
  bench_free(SUNMEMTYPE_DEVICE, self->workspace);
  bench_free(SUNMEMTYPE_DEVICE, self->x);
}

const solver qr_solver = {.state_size = sizeof(qr_state),
                          .create = create,
                          .solve = solve,
                          .solution = solution,
                          .destroy = destroy};
