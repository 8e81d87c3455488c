/* KINSOL on a batch of steady states.
 *
 * Each cell is a stirred tank, fed with pure A, in which A reacts with itself to B:
 *   1 - a - k a^2 = 0,   k a^2 - b = 0,   so a = 2 / (1 + sqrt(1 + 4 k)). */
#include <kinsol/kinsol.h>

#include "example.h"

enum { TANKS = 1000, N = 2 };
static sunrealtype state[TANKS][N], balance[TANKS][N];

static sunrealtype rate_constant(int tank) {
  return (sunrealtype)(1 + tank) / 10;
}

static int balances(N_Vector u, N_Vector f, void* user_data) {
  (void)user_data;
  N_VCopyToHost_Batch(u, (sunrealtype*)state);
  for (int c = 0; c < TANKS; c++) {
    const sunrealtype rate = rate_constant(c) * state[c][0] * state[c][0];
    balance[c][0] = 1 - state[c][0] - rate;
    balance[c][1] = rate - state[c][1];
  }
  return N_VCopyFromHost_Batch(f, (sunrealtype*)balance);
}

int main(int argc, char** argv) {
  const SUNMemoryType memory = choose_memory(argc, argv);
  SUNContext ctx = strict_context();

  N_Vector u = N_VNew_Batch(TANKS, N, memory, NULL, ctx), scale = N_VClone(u);
  N_VConst(1, u);
  N_VConst(1, scale);

  const int rowptrs[] = {0, 1, 3}, columns[] = {0, 0, 1};
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(TANKS, N, N, 3, memory, NULL, NULL, ctx);
  SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, columns);
  SUNLinearSolver solver = SUNLinSol_BatchLU(u, A, ctx);

  void* kinsol = KINCreate(ctx);
  KINInit(kinsol, balances, u);
  KINSetFuncNormTol(kinsol, TOLERANCE);
  KINSetMaxSetupCalls(kinsol, 1); /* a new Jacobian for each Newton step */
  KINSetLinearSolver(kinsol, solver, A);
  SUNMatrix_cuSparse_SetDQSysFn(A, balances, scale);
  KINSetJacFn(kinsol, SUNMatrix_cuSparse_DQJacSys);

  KINSol(kinsol, u, KIN_LINESEARCH, scale, scale);
  N_VCopyToHost_Batch(u, (sunrealtype*)state);
  double error = 0;
  for (int c = 0; c < TANKS; c++) {
    const double a = 2 / (1 + sqrt(1 + 4 * rate_constant(c)));
    error = worse(worse(error, state[c][0], a), state[c][1], 1 - a);
  }

  KINFree(&kinsol);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroy(scale);
  N_VDestroy(u);
  SUNContext_Free(&ctx);
  return verdict(error);
}
