/* MAGMA: dense batched LU with partial pivoting, by the two calls that SUNDIALS' module makes. */
#include "dense.h"
#include "load.h"
#include "solver.h"

enum { MAGMA_NO_TRANSPOSE = 111 };

typedef struct {
  dense_batch dense;
  void* queue;
  int (*magma_init)(void);
  int (*magma_finalize)(void);
  void (*magma_version)(int* major, int* minor, int* micro);
  void (*magma_queue_create_internal)(int device, void** queue, const char* function,
                                      const char* file, int line);
  void (*magma_queue_destroy_internal)(void* queue, const char* function, const char* file,
                                       int line);
  int (*magma_dgetrf_batched)(int m, int n, double** a, int lda, int** pivots, int* info, int count,
                              void* queue);
  int (*magma_dgetrs_batched)(int transpose, int n, int nrhs, double** a, int lda, int** pivots,
                              double** b, int ldb, int count, void* queue);
} magma_state;

static bool load(magma_state* self, const char* path) {
  void* library = load_library(path);
  return library && LOAD_FUNCTION(library, self, magma_init) &&
         LOAD_FUNCTION(library, self, magma_finalize) &&
         LOAD_FUNCTION(library, self, magma_version) &&
         LOAD_FUNCTION(library, self, magma_queue_create_internal) &&
         LOAD_FUNCTION(library, self, magma_queue_destroy_internal) &&
         LOAD_FUNCTION(library, self, magma_dgetrf_batched) &&
         LOAD_FUNCTION(library, self, magma_dgetrs_batched);
}

static bool create(void* state, const problem* batch) {
  magma_state* self = state;
  if (!load(self, batch->options.magma) || !BENCH_OK(self->magma_init())) return false;
  int major = 0, minor = 0, micro = 0;
  self->magma_version(&major, &minor, &micro);
  fprintf(stderr, "magma: version %d.%d.%d\n", major, minor, micro);
  self->magma_queue_create_internal(0, &self->queue, __func__, __FILE__, __LINE__);
  return self->queue && dense_create(&self->dense, batch);
}

static bool setup(void* state) {
  magma_state* self = state;
  const dense_batch* d = &self->dense;
  return BENCH_OK(self->magma_dgetrf_batched(d->n, d->n, d->matrix_pointers, d->n,
                                             d->pivot_pointers, d->info, d->blocks, self->queue));
}

static bool solve(void* state) {
  magma_state* self = state;
  const dense_batch* d = &self->dense;
  return BENCH_OK(self->magma_dgetrs_batched(MAGMA_NO_TRANSPOSE, d->n, 1, d->matrix_pointers, d->n,
                                             d->pivot_pointers, d->x_pointers, d->n, d->blocks,
                                             self->queue));
}

static void destroy(void* state) {
  magma_state* self = state;
  dense_destroy(&self->dense);
  if (!self->queue) return;
  self->magma_queue_destroy_internal(self->queue, __func__, __FILE__, __LINE__);
  self->magma_finalize();
}

const solver magma_solver = {.state_size = sizeof(magma_state),
                             .create = create,
                             .before_setup = dense_restore_matrices,
                             .setup = setup,
                             .before_solve = dense_restore_right_side,
                             .solve = solve,
                             .solution = dense_solution,
                             .destroy = destroy};
