/* cuBLAS: dense batched LU with partial pivoting. */
#include <cublas_v2.h>

#include "dense.h"
#include "solver.h"

typedef struct {
  dense_batch dense;
  cublasHandle_t handle;
} cublas_state;

static bool create(void* state, const problem* batch) {
  cublas_state* self = state;
  return dense_create(&self->dense, batch) && BENCH_OK(cublasCreate(&self->handle));
}

static bool setup(void* state) {
  cublas_state* self = state;
  const dense_batch* d = &self->dense;
  return BENCH_OK(cublasDgetrfBatched(self->handle, d->n, d->matrix_pointers, d->n, d->pivots,
                                      d->info, d->blocks));
}

static bool solve(void* state) {
  cublas_state* self = state;
  const dense_batch* d = &self->dense;
  int bad_argument = 0;
  return BENCH_OK(cublasDgetrsBatched(self->handle, CUBLAS_OP_N, d->n, 1,
                                      (const double* const*)d->matrix_pointers, d->n, d->pivots,
                                      d->x_pointers, d->n, &bad_argument, d->blocks)) &&
         BENCH_OK(bad_argument);
}

static void destroy(void* state) {
  cublas_state* self = state;
  if (self->handle) cublasDestroy(self->handle);
  dense_destroy(&self->dense);
}

const solver cublas_solver = {.state_size = sizeof(cublas_state),
                              .create = create,
                              .before_setup = dense_restore_matrices,
                              .setup = setup,
                              .before_solve = dense_restore_right_side,
                              .solve = solve,
                              .solution = dense_solution,
                              .destroy = destroy};
