/* cuDSS: a uniform batch with default settings. It is analysed and factored once; Setup is then its
 * refactorization. Its constants and signatures change between releases; these are those of 0.7. */
#include <library_types.h>
#include <stdint.h>

#include "load.h"
#include "solver.h"

enum { CONFIG_UNIFORM_BATCH_SIZE = 19 };
enum {
  PHASE_ANALYSIS = 0x3,
  PHASE_FACTORIZATION = 0x4,
  PHASE_REFACTORIZATION = 0x8,
  PHASE_SOLVE = 0x3f0
};
enum { TYPE_GENERAL = 0, VIEW_FULL = 0, BASE_ZERO = 0, COLUMN_MAJOR = 0 };

typedef struct {
  const problem* batch;
  double* x;
  void *handle, *config, *data, *matrix, *solution, *right_side;
  int (*cudssGetProperty)(libraryPropertyType property, int* value);
  int (*cudssCreate)(void** handle);
  int (*cudssDestroy)(void* handle);
  int (*cudssConfigCreate)(void** config);
  int (*cudssConfigSet)(void* config, int parameter, void* value, size_t bytes);
  int (*cudssConfigDestroy)(void* config);
  int (*cudssDataCreate)(void* handle, void** data);
  int (*cudssDataDestroy)(void* handle, void* data);
  int (*cudssMatrixCreateCsr)(void** matrix, int64_t rows, int64_t columns, int64_t entries,
                              void* row_starts, void* row_ends, void* column_indices, void* values,
                              cudaDataType index_type, cudaDataType value_type, int type, int view,
                              int base);
  int (*cudssMatrixCreateDn)(void** matrix, int64_t rows, int64_t columns, int64_t leading,
                             void* values, cudaDataType value_type, int layout);
  int (*cudssMatrixDestroy)(void* matrix);
  int (*cudssExecute)(void* handle, int phase, void* config, void* data, void* matrix,
                      void* solution, void* right_side);
} cudss_state;

static bool load(cudss_state* self, const char* path) {
  void* library = load_library(path);
  int major = 0, minor = 0;
  bool answered = library && LOAD_FUNCTION(library, self, cudssGetProperty) &&
                  BENCH_OK(self->cudssGetProperty(MAJOR_VERSION, &major)) &&
                  BENCH_OK(self->cudssGetProperty(MINOR_VERSION, &minor));
  if (!answered) return false;
  if (major != 0 || minor != 7) {
    fprintf(stderr, "%s is cuDSS %d.%d; the benchmark calls the interface of 0.7\n", path, major,
            minor);
    return false;
  }
  return LOAD_FUNCTION(library, self, cudssCreate) && LOAD_FUNCTION(library, self, cudssDestroy) &&
         LOAD_FUNCTION(library, self, cudssConfigCreate) &&
         LOAD_FUNCTION(library, self, cudssConfigSet) &&
         LOAD_FUNCTION(library, self, cudssConfigDestroy) &&
         LOAD_FUNCTION(library, self, cudssDataCreate) &&
         LOAD_FUNCTION(library, self, cudssDataDestroy) &&
         LOAD_FUNCTION(library, self, cudssMatrixCreateCsr) &&
         LOAD_FUNCTION(library, self, cudssMatrixCreateDn) &&
         LOAD_FUNCTION(library, self, cudssMatrixDestroy) &&
         LOAD_FUNCTION(library, self, cudssExecute);
}

static bool execute(cudss_state* self, int phase) {
  if (BENCH_OK(self->cudssExecute(self->handle, phase, self->config, self->data, self->matrix,
                                  self->solution, self->right_side)))
    return true;
  fprintf(stderr, "cudss: the phase was %#x\n", phase);
  return false;
}

/* The descriptors have the sizes of one block; the arrays hold block after block. */
static bool create(void* state, const problem* batch) {
  cudss_state* self = state;
  int n = batch->samples.rows, blocks = batch->blocks;
  self->batch = batch;
  self->x = allocate(SUNMEMTYPE_DEVICE, batch->length, sizeof(double));
  return load(self, batch->options.cudss) && BENCH_OK(self->cudssCreate(&self->handle)) &&
         BENCH_OK(self->cudssConfigCreate(&self->config)) &&
         BENCH_OK(self->cudssDataCreate(self->handle, &self->data)) &&
         BENCH_OK(self->cudssConfigSet(self->config, CONFIG_UNIFORM_BATCH_SIZE, &blocks,
                                       sizeof blocks)) &&
         BENCH_OK(self->cudssMatrixCreateCsr(
             &self->matrix, n, n, batch->samples.entries, batch->row_pointers, NULL, batch->columns,
             batch->values, CUDA_R_32I, CUDA_R_64F, TYPE_GENERAL, VIEW_FULL, BASE_ZERO)) &&
         BENCH_OK(self->cudssMatrixCreateDn(&self->solution, n, 1, n, self->x, CUDA_R_64F,
                                            COLUMN_MAJOR)) &&
         BENCH_OK(self->cudssMatrixCreateDn(&self->right_side, n, 1, n, batch->b, CUDA_R_64F,
                                            COLUMN_MAJOR)) &&
         execute(self, PHASE_ANALYSIS) && execute(self, PHASE_FACTORIZATION);
}

static bool setup(void* state) {
  return execute(state, PHASE_REFACTORIZATION);
}

static bool solve(void* state) {
  return execute(state, PHASE_SOLVE);
}

static void solution(void* state, double* x) {
  cudss_state* self = state;
  bench_copy(SUNMEMTYPE_DEVICE, x, self->x, self->batch->length * sizeof(double));
}

static void destroy(void* state) {
  cudss_state* self = state;
  if (self->matrix) self->cudssMatrixDestroy(self->matrix);
  if (self->solution) self->cudssMatrixDestroy(self->solution);
  if (self->right_side) self->cudssMatrixDestroy(self->right_side);
  if (self->data) self->cudssDataDestroy(self->handle, self->data);
  if (self->config) self->cudssConfigDestroy(self->config);
  if (self->handle) self->cudssDestroy(self->handle);
  bench_free(SUNMEMTYPE_DEVICE, self->x);
}

const solver cudss_solver = {.state_size = sizeof(cudss_state),
                             .create = create,
                             .setup = setup,
                             .solve = solve,
                             .solution = solution,
                             .destroy = destroy};
