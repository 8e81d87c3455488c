/* CVODE with a hand-written Jacobian, checked first and then used on the fused path.
 *
 * In each cell A reacts with itself to B:  a' = -k a^2,  b' = k a^2,  so a = 1 / (1 + k t). */
#include <cvode/cvode.h>

#include "example.h"

enum { CELLS = 500, N = 2, NNZ = 3 };
static sunrealtype state[CELLS][N], rate[CELLS][N], entries[CELLS][NNZ];

static sunrealtype rate_constant(int cell) {
  return (sunrealtype)(1 + cell);
}

static int rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data) {
  (void)t, (void)user_data;
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  for (int c = 0; c < CELLS; c++) {
    rate[c][1] = rate_constant(c) * state[c][0] * state[c][0];
    rate[c][0] = -rate[c][1];
  }
  return N_VCopyFromHost_Batch(ydot, (sunrealtype*)rate);
}

static int jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* user_data,
                    N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)fy, (void)user_data, (void)tmp1, (void)tmp2, (void)tmp3;
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  for (int c = 0; c < CELLS; c++) {
    entries[c][0] = -2 * rate_constant(c) * state[c][0];
    entries[c][1] = -entries[c][0];
  }
  return SUNMatrix_cuSparse_CopyToDevice(J, (sunrealtype*)entries, NULL, NULL);
}

int main(int argc, char** argv) {
  const SUNMemoryType memory = choose_memory(argc, argv);
  SUNContext ctx = strict_context();

  N_Vector y = N_VNew_Batch(CELLS, N, memory, NULL, ctx);
  for (int c = 0; c < CELLS; c++) state[c][0] = 1;
  N_VCopyFromHost_Batch(y, (sunrealtype*)state);

  /* Nothing depends on b, but I - gamma J needs the entry (1, 1). The builder adds it. */
  const int rows[] = {0, 1}, columns[] = {0, 0};
  int rowptrs[N + 1], colind[2 + N];
  SUNMatrix_cuSparse_PatternFromTriplets(N, 2, rows, columns, rowptrs, colind, NULL, ctx);
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(CELLS, N, N, NNZ, memory, NULL, NULL, ctx);
  SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, colind);
  SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE);

  SUNJacCheck check = {.log = stderr};
  jacobian(0, y, NULL, A, NULL, NULL, NULL, NULL);
  SUNMatrix_cuSparse_CheckJacODE(A, rhs, 0, y, NULL, &check);
  printf("The checker found %ld faults in the Jacobian.\n", check.count);

  SUNLinearSolver solver = SUNLinSol_BatchLU(y, A, ctx);
  void* cvode = CVodeCreate(CV_BDF, ctx);
  CVodeInit(cvode, rhs, 0, y);
  CVodeSStolerances(cvode, TOLERANCE, TOLERANCE);
  CVodeSetLinearSolver(cvode, solver, A);
  SUNLinSol_BatchLU_SetJacFn(A, jacobian);
  CVodeSetLinSysFn(cvode, SUNLinSol_BatchLU_CVodeLinSys);

  sunrealtype t;
  CVode(cvode, 1, y, &t, CV_NORMAL);
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  double error = 0;
  for (int c = 0; c < CELLS; c++) {
    const double a = 1 / (1 + rate_constant(c) * t);
    error = worse(worse(error, state[c][0], a), state[c][1], 1 - a);
  }

  CVodeFree(&cvode);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroy(y);
  SUNContext_Free(&ctx);
  return check.count == 0 ? verdict(error) : EXIT_FAILURE;
}
