/* SUNDIALS' KLU module on the whole block-diagonal matrix, with AMD ordering. Every Setup but the
 * first is KLU's refactorization. */
#include <limits.h>
#include <nvector/nvector_serial.h>
#include <string.h>
#include <sunlinsol/sunlinsol_klu.h>
#include <sunmatrix/sunmatrix_sparse.h>

#include "solver.h"

enum { ORDERING_AMD = 0 };

typedef struct {
  SUNMatrix matrix;
  N_Vector x, b;
  SUNLinearSolver solver;
} klu_state;

static void fill_matrix(SUNMatrix matrix, const problem* batch) {
  const block_samples* samples = &batch->samples;
  sunindextype* row_pointers = SUNSparseMatrix_IndexPointers(matrix);
  sunindextype* columns = SUNSparseMatrix_IndexValues(matrix);
  *row_pointers++ = 0;
  for (sunindextype block = 0; block < batch->blocks; block++) {
    for (int row = 1; row <= samples->rows; row++)
      *row_pointers++ = block * samples->entries + samples->row_pointers[row];
    for (int k = 0; k < samples->entries; k++)
      *columns++ = block * samples->rows + samples->columns[k];
  }
  memcpy(SUNSparseMatrix_Data(matrix), batch->values,
         sizeof(double) * batch->blocks * samples->entries);
}

static bool create(void* state, const problem* batch) {
  klu_state* self = state;
  long long entries = (long long)batch->blocks * batch->samples.entries;
  if (entries > INT_MAX) {
    fprintf(stderr, "klu: %lld entries are more than 32-bit indices hold\n", entries);
    return false;
  }
  sunindextype length = (sunindextype)batch->length;
  self->matrix = SUNSparseMatrix(length, length, (sunindextype)entries, CSR_MAT, batch->context);
  self->x = N_VNew_Serial(length, batch->context);
  self->b = N_VMake_Serial(length, batch->b, batch->context);
  if (!self->matrix || !self->x || !self->b) return false;
  fill_matrix(self->matrix, batch);
  self->solver = SUNLinSol_KLU(self->x, self->matrix, batch->context);
  return self->solver && BENCH_OK(SUNLinSol_KLUSetOrdering(self->solver, ORDERING_AMD)) &&
         BENCH_OK(SUNLinSolInitialize(self->solver));
}

static bool setup(void* state) {
  klu_state* self = state;
  return BENCH_OK(SUNLinSolSetup(self->solver, self->matrix));
}

static bool solve(void* state) {
  klu_state* self = state;
  return BENCH_OK(SUNLinSolSolve(self->solver, self->matrix, self->x, self->b, 0));
}

static void solution(void* state, double* x) {
  klu_state* self = state;
  memcpy(x, N_VGetArrayPointer(self->x), N_VGetLength(self->x) * sizeof(double));
}

static void destroy(void* state) {
  klu_state* self = state;
  SUNLinSolFree(self->solver);
  SUNMatDestroy(self->matrix);
  N_VDestroy(self->x);
  N_VDestroy(self->b);
}

const solver klu_solver = {.state_size = sizeof(klu_state),
                           .create = create,
                           .setup = setup,
                           .solve = solve,
                           .solution = solution,
                           .destroy = destroy};
