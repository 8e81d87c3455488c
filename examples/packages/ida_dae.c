/* IDA on a batch of DAEs whose two algebraic rows have no diagonal entry.
 *
 * The unknowns of a cell are a reactant a, a product b and a reaction rate r:
 *   a' + r = 0,   r - k a^2 = 0,   a + b - 1 = 0,   so a = 1 / (1 + k t). */
#include <ida/ida.h>

#include "example.h"

enum { CELLS = 300, N = 3 };
static sunrealtype state[CELLS][N], slope[CELLS][N], defect[CELLS][N];

static sunrealtype rate_constant(int cell) {
  return 1 + (sunrealtype)cell / 10;
}

static int residual(sunrealtype t, N_Vector y, N_Vector yp, N_Vector result, void* user_data) {
  (void)t, (void)user_data;
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  N_VCopyToHost_Batch(yp, (sunrealtype*)slope);
  for (int c = 0; c < CELLS; c++) {
    const sunrealtype a = state[c][0], b = state[c][1], r = state[c][2];
    defect[c][0] = slope[c][0] + r;
    defect[c][1] = r - rate_constant(c) * a * a;
    defect[c][2] = a + b - 1;
  }
  return N_VCopyFromHost_Batch(result, (sunrealtype*)defect);
}

int main(int argc, char** argv) {
  const SUNMemoryType memory = choose_memory(argc, argv);
  SUNContext ctx = strict_context();

  /* Only a is given at first, and only a is differential. IDACalcIC finds b, r and a'. */
  N_Vector y = N_VNew_Batch(CELLS, N, memory, NULL, ctx);
  N_Vector yp = N_VClone(y), differential = N_VClone(y);
  for (int c = 0; c < CELLS; c++) state[c][0] = 1;
  N_VCopyFromHost_Batch(y, (sunrealtype*)state);
  N_VCopyFromHost_Batch(differential, (sunrealtype*)state);
  N_VConst(0, yp);

  const int rowptrs[] = {0, 2, 4, 6}, columns[] = {0, 2, 0, 2, 0, 1};
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(CELLS, N, N, 6, memory, NULL, NULL, ctx);
  SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, columns);
  SUNLinearSolver solver = SUNLinSol_BatchLU(y, A, ctx);

  void* ida = IDACreate(ctx);
  IDAInit(ida, residual, 0, y, yp);
  IDASStolerances(ida, TOLERANCE, TOLERANCE);
  IDASetId(ida, differential);
  IDASetLinearSolver(ida, solver, A);
  SUNMatrix_cuSparse_SetDQResFn(A, residual, ida, IDAGetErrWeights, IDAGetCurrentStep);
  IDASetJacFn(ida, SUNMatrix_cuSparse_DQJacDAE);
  IDACalcIC(ida, IDA_YA_YDP_INIT, 1);

  sunrealtype t;
  IDASolve(ida, 1, &t, y, yp, IDA_NORMAL);
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  double error = 0;
  for (int c = 0; c < CELLS; c++) {
    const double a = 1 / (1 + rate_constant(c) * t);
    error = worse(error, state[c][0], a);
    error = worse(error, state[c][1], 1 - a);
    error = worse(error, state[c][2], rate_constant(c) * a * a);
  }

  IDAFree(&ida);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroy(differential);
  N_VDestroy(yp);
  N_VDestroy(y);
  SUNContext_Free(&ctx);
  return verdict(error);
}
