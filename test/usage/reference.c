#include "reference.h"

#include <stdlib.h>

#include <cvodes/cvodes.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>

sunrealtype* require_entries(N_Vector v) {
  sunrealtype* entries = calloc(N_VGetLength(v), sizeof *entries);
  CHECK(entries);
  CHECK_OK(N_VCopyToHost_Batch(v, entries));
  return entries;
}

sunrealtype* require_values(SUNMatrix A) {
  sunrealtype* values = calloc(SUNMatrix_cuSparse_NNZ(A), sizeof *values);
  CHECK(values);
  CHECK_OK(SUNMatrix_cuSparse_CopyFromDevice(A, values, NULL, NULL));
  return values;
}

N_Vector require_serial_state(const model* cell) {
  N_Vector y = N_VNew_Serial(cell->host.n, test_context());
  CHECK(y);
  for (int row = 0; row < cell->host.n; row++) NV_Ith_S(y, row) = model_initial_value(cell, 0, row);
  return y;
}

static void check_cell(const model* m, const sunrealtype* entries, int cell, sunrealtype t) {
  const int n = m->host.n;
  model single = model_of_cell(m, cell);
  N_Vector y = require_serial_state(&single);
  SUNMatrix A = SUNDenseMatrix(n, n, test_context());
  SUNLinearSolver solver = SUNLinSol_Dense(y, A, test_context());
  void* cvode = CVodeCreate(CV_BDF, test_context());
  CHECK_OK(CVodeInit(cvode, model_rhs, 0, y));
  CHECK_OK(CVodeSetUserData(cvode, &single));
  CHECK_OK(CVodeSStolerances(cvode, STEP_TOLERANCE / 10, STEP_TOLERANCE / 10));
  CHECK_OK(CVodeSetMaxNumSteps(cvode, 5000));
  CHECK_OK(CVodeSetLinearSolver(cvode, solver, A));
  CHECK_OK(CVode(cvode, t, y, &t, CV_NORMAL));
  for (int row = 0; row < n; row++) {
    CHECK_CLOSE(entries[model_index(m, cell, row)], NV_Ith_S(y, row), AGREEMENT);
  }
  CVodeFree(&cvode);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroy(y);
}

void check_against_dense_cvode(const model* m, N_Vector y, sunrealtype t) {
  sunrealtype* entries = require_entries(y);
  check_cell(m, entries, 0, t);
  check_cell(m, entries, m->cells / 2, t);
  check_cell(m, entries, m->cells - 1, t);
  free(entries);
}

void check_against_dense_solve(const model* m, SUNMatrix A, N_Vector x, N_Vector b) {
  const int n = m->host.n;
  const size_t stride = SUNMatrix_cuSparse_BlockNNZ(A);
  sunrealtype* values = require_values(A);
  sunrealtype* solution = require_entries(x);
  sunrealtype* rhs = require_entries(b);
  N_Vector expected = N_VNew_Serial(n, test_context());
  SUNMatrix dense = SUNDenseMatrix(n, n, test_context());
  SUNLinearSolver solver = SUNLinSol_Dense(expected, dense, test_context());
  for (int cell = 0; cell < m->cells; cell++) {
    CHECK_OK(SUNMatZero(dense));
    for (int row = 0; row < n; row++) {
      NV_Ith_S(expected, row) = rhs[model_index(m, cell, row)];
      for (int k = m->host.rowptrs[row]; k < m->host.rowptrs[row + 1]; k++) {
        SM_ELEMENT_D(dense, row, m->host.colind[k]) = values[cell * stride + k];
      }
    }
    CHECK_OK(SUNLinSolSetup(solver, dense));
    CHECK_OK(SUNLinSolSolve(solver, dense, expected, expected, 0));
    for (int row = 0; row < n; row++) {
      CHECK_CLOSE(solution[model_index(m, cell, row)], NV_Ith_S(expected, row),
                  1000 * SUN_UNIT_ROUNDOFF);
    }
  }
  SUNLinSolFree(solver);
  SUNMatDestroy(dense);
  N_VDestroy(expected);
  free(rhs);
  free(solution);
  free(values);
}
