/* IDA on a system the size of a battery model, beside IDA with KLU. */
#include <stdlib.h>

#include <idas/idas.h>
#include <nvector/nvector_serial.h>

#include "reference.h"

#ifdef SUNDIALS_SUNLINSOL_KLU
#include <sunlinsol/sunlinsol_klu.h>

enum { WIDTH = 70, N = WIDTH * 40 };
#define END SUN_RCONST(0.00390625)
#define TOLERANCE (SUN_RCONST(1e-6) + STEP_TOLERANCE)

/* A grid whose rows are coupled in 52 of its 70 columns: 12,376 entries. */
static bool grid(int row, int column) {
  const int distance = abs(row - column);
  if (distance == WIDTH) return row % WIDTH < 52;
  return distance <= 1 && row / WIDTH == column / WIDTH;
}

static int klu_jacobian(sunrealtype t, sunrealtype cj, N_Vector y, N_Vector yp, N_Vector residual,
                        SUNMatrix J, void* user_data, N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)yp, (void)residual, (void)tmp1, (void)tmp2, (void)tmp3;
  const model* m = user_data;
  for (int row = 0; row <= N; row++) SM_INDEXPTRS_S(J)[row] = m->host.rowptrs[row];
  for (int row = 0; row < N; row++) {
    for (int k = m->host.rowptrs[row]; k < m->host.rowptrs[row + 1]; k++) {
      const int column = m->host.colind[k];
      SM_INDEXVALS_S(J)[k] = column;
      SM_DATA_S(J)
      [k] = (row == column && model_is_differential(row) ? cj : 0) -
            model_derivative(m, 0, row, column, NV_Ith_S(y, column));
    }
  }
  return 0;
}

/* Destroys the matrix, the solver and the marks of the differential rows. */
static void integrate(model* m, N_Vector y, N_Vector differential, SUNMatrix A,
                      SUNLinearSolver solver, IDALsJacFn jacobian) {
  N_Vector yp = N_VClone(y);
  N_VConst(0, yp);
  void* ida = IDACreate(test_context());
  sunrealtype t = 0;
  CHECK_OK(IDAInit(ida, model_residual, 0, y, yp));
  CHECK_OK(IDASetUserData(ida, m));
  CHECK_OK(IDASStolerances(ida, TOLERANCE, TOLERANCE));
  CHECK_OK(IDASetId(ida, differential));
  CHECK_OK(IDASetLinearSolver(ida, solver, A));
  CHECK_OK(IDASetJacFn(ida, jacobian));
  if (jacobian == SUNMatrix_cuSparse_DQJacDAE) {
    CHECK_OK(
        SUNMatrix_cuSparse_SetDQResFn(A, model_residual, ida, IDAGetErrWeights, IDAGetCurrentStep));
  }
  CHECK_OK(IDACalcIC(ida, IDA_YA_YDP_INIT, END));
  CHECK_OK(IDASolve(ida, END, &t, y, yp, IDA_NORMAL));
  IDAFree(&ida);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroy(differential);
  N_VDestroy(yp);
}

static void check_cell_against_klu(const model* m, const sunrealtype* entries, int cell) {
  model single = model_of_cell(m, cell);
  N_Vector y = require_serial_state(&single);
  N_Vector differential = N_VClone(y);
  for (int row = 0; row < N; row++) NV_Ith_S(differential, row) = model_is_differential(row);
  SUNMatrix A = SUNSparseMatrix(N, N, m->host.nnz, CSR_MAT, test_context());
  integrate(&single, y, differential, A, SUNLinSol_KLU(y, A, test_context()), klu_jacobian);
  for (int row = 0; row < N; row++) {
    CHECK_CLOSE(entries[model_index(m, cell, row)], NV_Ith_S(y, row), 20 * TOLERANCE);
  }
  N_VDestroy(y);
}

static void check_batch(int cells, IDALsJacFn jacobian) {
  pattern p = require_pattern(N, grid);
  CHECK_EQ(p.nnz, 12376);
  model m = require_model(&p, cells);
  m.first_cell = 5;
  N_Vector y = model_new_state(&m, NULL, test_context());
  N_Vector differential = N_VClone(y);
  sunrealtype* entries = require_entries(y);
  for (int i = 0; i < cells * N; i++) entries[i] = model_is_differential(i % N);
  CHECK_OK(N_VCopyFromHost_Batch(differential, entries));
  SUNMatrix A = cells > 1 ? model_new_matrix(&m, NULL, test_context())
                          : SUNMatrix_cuSparse_NewCSRWithMemory(N, N, p.nnz, test_memtype(), NULL,
                                                                NULL, test_context());
  CHECK_OK(model_fix_pattern(&m, A));
  integrate(&m, y, differential, A, SUNLinSol_BatchLU(y, A, test_context()), jacobian);
  CHECK_OK(N_VCopyToHost_Batch(y, entries));
  for (int cell = 0; cell < cells; cell += 85) check_cell_against_klu(&m, entries, cell);
  free(entries);
  N_VDestroy(y);
  model_free(&m);
  pattern_free(&p);
}

TEST(plain_csr_matches_klu) {
  check_batch(1, model_dae_jacobian);
}

TEST(plain_csr_with_quotients_matches_klu) {
  check_batch(1, SUNMatrix_cuSparse_DQJacDAE);
}

TEST(a_batch_of_256_matches_klu) {
  check_batch(256, model_dae_jacobian);
}

#else

TEST(matches_klu) {
  test_skip("this SUNDIALS has no KLU");
}

#endif
