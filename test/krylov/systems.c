#include "systems.h"

#include <math.h>
#include <stdlib.h>

#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>

static sparse allocate(int nblocks, int rows, size_t room) {
  return (sparse){.nblocks = nblocks,
                  .rows = rows,
                  .rowptrs = test_zeroed((size_t)rows + 1, sizeof(int)),
                  .columns = test_zeroed(room, sizeof(int)),
                  .values = test_zeroed(room * nblocks, sizeof(sunrealtype))};
}

/* Adds a column at a random place in the last row, unless it is there. */
static void insert(sparse* s, int row, int column) {
  for (int entry = s->rowptrs[row]; entry < s->nnz; entry++) {
    if (s->columns[entry] == column) return;
  }
  const int place = test_random_int(s->rowptrs[row], s->nnz);
  s->columns[s->nnz++] = s->columns[place];
  s->columns[place] = column;
}

sparse sparse_from_dense(int nblocks, int rows, const double* dense) {
  sparse s = allocate(nblocks, rows, (size_t)rows * rows);
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < rows; column++) {
      if (dense[row * rows + column] != 0) insert(&s, row, column);
    }
    s.rowptrs[row + 1] = s.nnz;
  }
  for (int row = 0; row < rows; row++) {
    for (int entry = s.rowptrs[row]; entry < s.rowptrs[row + 1]; entry++) {
      for (int block = 0; block < nblocks; block++) {
        s.values[block * s.nnz + entry] = dense[row * rows + s.columns[entry]];
      }
    }
  }
  return s;
}

sparse sparse_grid(int nblocks, int side, bool symmetric) {
  sparse s = allocate(nblocks, side * side, 5 * (size_t)side * side);
  for (int row = 0; row < s.rows; row++) {
    insert(&s, row, row);
    if (row % side > 0) insert(&s, row, row - 1);
    if (row % side < side - 1) insert(&s, row, row + 1);
    if (row >= side) insert(&s, row, row - side);
    if (row < s.rows - side) insert(&s, row, row + side);
    s.rowptrs[row + 1] = s.nnz;
  }
  sparse_randomize(&s, symmetric);
  return s;
}

sparse sparse_random(int nblocks, int rows, int per_row) {
  sparse s = allocate(nblocks, rows, (size_t)rows * (per_row + 1));
  for (int row = 0; row < rows; row++) {
    insert(&s, row, row);
    for (int k = 0; k < per_row; k++) insert(&s, row, test_random_int(0, rows - 1));
    s.rowptrs[row + 1] = s.nnz;
  }
  sparse_randomize(&s, false);
  return s;
}

void sparse_randomize(sparse* s, bool symmetric) {
  for (int block = 0; block < s->nblocks; block++) {
    for (int row = 0; row < s->rows; row++) {
      double diagonal = test_random_real(0.2, 1);
      for (int entry = s->rowptrs[row]; entry < s->rowptrs[row + 1]; entry++) {
        const int column = s->columns[entry];
        if (column == row) continue;
        const double value = symmetric && column < row ? sparse_value(s, block, column, row)
                                                       : -test_random_real(0.2, 1);
        s->values[block * s->nnz + entry] = value;
        diagonal -= value;
      }
      *sparse_entry(s, block, row, row) = diagonal;
    }
  }
}

sunrealtype* sparse_entry(const sparse* s, int block, int row, int column) {
  for (int entry = s->rowptrs[row]; entry < s->rowptrs[row + 1]; entry++) {
    if (s->columns[entry] == column) return &s->values[block * s->nnz + entry];
  }
  return NULL;
}

double sparse_value(const sparse* s, int block, int row, int column) {
  const sunrealtype* entry = sparse_entry(s, block, row, column);
  return entry ? *entry : 0;
}

void sparse_multiply(const sparse* s, const sunrealtype* x, sunrealtype* y) {
  for (int block = 0; block < s->nblocks; block++, x += s->rows, y += s->rows) {
    for (int row = 0; row < s->rows; row++) {
      y[row] = 0;
      for (int entry = s->rowptrs[row]; entry < s->rowptrs[row + 1]; entry++) {
        y[row] += s->values[block * s->nnz + entry] * x[s->columns[entry]];
      }
    }
  }
}

void sparse_free(sparse* s) {
  free(s->rowptrs);
  free(s->columns);
  free(s->values);
}

void dense_solve(int rows, const double* dense, sunrealtype* b) {
  SUNMatrix A = SUNDenseMatrix(rows, rows, test_context());
  N_Vector x = N_VMake_Serial(rows, b, test_context());
  SUNLinearSolver solver = SUNLinSol_Dense(x, A, test_context());
  for (int k = 0; k < rows * rows; k++) SM_ELEMENT_D(A, k / rows, k % rows) = dense[k];
  CHECK_OK(SUNLinSolSetup(solver, A));
  CHECK_OK(SUNLinSolSolve(solver, A, x, x, 0));
  SUNLinSolFree(solver);
  N_VDestroy(x);
  SUNMatDestroy(A);
}

void sparse_solve_densely(const sparse* s, sunrealtype* b) {
  const int rows = s->rows;
  double* dense = test_zeroed((size_t)rows * rows, sizeof *dense);
  for (int block = 0; block < s->nblocks; block++, b += rows) {
    for (int k = 0; k < rows * rows; k++) dense[k] = sparse_value(s, block, k / rows, k % rows);
    dense_solve(rows, dense, b);
  }
  free(dense);
}

SUNMatrix make_matrix(const sparse* s, SUNMemoryHelper helper) {
  SUNMatrix A =
      s->nblocks == 1
          ? SUNMatrix_cuSparse_NewCSRWithMemory(s->rows, s->rows, s->nnz, test_memtype(), helper,
                                                NULL, test_context())
          : SUNMatrix_cuSparse_NewBlockCSRWithMemory(s->nblocks, s->rows, s->rows, s->nnz,
                                                     test_memtype(), helper, NULL, test_context());
  CHECK(A);
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, s->values, s->rowptrs, s->columns));
  return A;
}

fixture fixture_open(sparse s, SUNKrylovMethod method, SUNKrylovPreconditioner preconditioner) {
  fixture f = {.s = s, .length = s.nblocks * s.rows, .A = make_matrix(&s, NULL)};
  f.x = N_VNew_Batch(s.nblocks, s.rows, test_memtype(), NULL, test_context());
  CHECK_OK(N_VSetNorm_Batch(f.x, SUNBATCH_NORM_GLOBAL));
  N_VConst(NAN, f.x);
  f.b = N_VClone(f.x);
  f.rhs = test_zeroed(f.length, sizeof *f.rhs);
  for (int k = 0; k < f.length; k++) f.rhs[k] = test_random_real(-1, 1);
  CHECK_OK(N_VCopyFromHost_Batch(f.b, f.rhs));
  f.solver = SUNLinSol_SparseKrylov(f.x, f.A, method, preconditioner, 100, test_context());
  CHECK_MSG(f.solver, "%s", test_last_error());
  CHECK_OK(SUNLinSolInitialize(f.solver));
  return f;
}

void fixture_upload(const fixture* f) {
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(f->A, f->s.values, f->s.rowptrs, f->s.columns));
}

int fixture_solve(const fixture* f, double tolerance) {
  CHECK_OK(SUNLinSolSetZeroGuess(f->solver, SUNTRUE));
  return SUNLinSolSolve(f->solver, f->A, f->x, f->b, tolerance);
}

void fixture_check_solution(const fixture* f, double tolerance) {
  sunrealtype* expected = test_zeroed(f->length, sizeof *expected);
  for (int k = 0; k < f->length; k++) expected[k] = f->rhs[k];
  sparse_solve_densely(&f->s, expected);
  sunrealtype* actual = vector_to_host(f->x);
  for (int k = 0; k < f->length; k++) CHECK_CLOSE(actual[k], expected[k], tolerance);
  free(actual);
  free(expected);
}

/* The diagonal dominates by at least 0.2, so errors are a small multiple of the residual. */
void fixture_check_solves(const fixture* f) {
  CHECK_OK(SUNLinSolSetup(f->solver, f->A));
  CHECK_OK(fixture_solve(f, TIGHT));
  fixture_check_solution(f, 50 * TIGHT);
}

long fixture_analyses(const fixture* f) {
  long count = -1;
  CHECK_OK(SUNLinSol_SparseKrylov_GetNumAnalyses(f->solver, &count));
  return count;
}

long fixture_failed_row(const fixture* f) {
  long row = -2;
  CHECK_OK(SUNLinSol_SparseKrylov_GetFailedRow(f->solver, &row));
  return row;
}

/* The matrix goes first, as some programs have it. */
void fixture_close(fixture* f) {
  SUNMatDestroy(f->A);
  N_VDestroy(f->x);
  N_VDestroy(f->b);
  CHECK_OK(SUNLinSolFree(f->solver));
  free(f->rhs);
  sparse_free(&f->s);
}

sunrealtype* vector_to_host(N_Vector v) {
  sunrealtype* copy = test_zeroed(N_VGetLength(v), sizeof *copy);
  CHECK_OK(N_VCopyToHost_Batch(v, copy));
  return copy;
}
