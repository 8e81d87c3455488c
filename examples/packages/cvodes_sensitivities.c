/* CVODES forward sensitivities. One factorisation serves the state and every parameter.
 *
 * In each cell A decays to B, which decays faster:  a' = -p0 a,  b' = p0 a - p1 s b,  where s is
 * the cell's own factor. With k = p1 s,  b = p0 (exp(-p0 t) - exp(-k t)) / (k - p0). */
#include <cvodes/cvodes.h>

#include "example.h"

enum { CELLS = 200, N = 2, PARAMETERS = 2 };
static sunrealtype state[CELLS][N], rate[CELLS][N];

static sunrealtype factor(int cell) {
  return (sunrealtype)(1 + cell);
}

static int rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data) {
  (void)t;
  const sunrealtype* p = user_data;
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  for (int c = 0; c < CELLS; c++) {
    rate[c][0] = -p[0] * state[c][0];
    rate[c][1] = p[0] * state[c][0] - p[1] * factor(c) * state[c][1];
  }
  return N_VCopyFromHost_Batch(ydot, (sunrealtype*)rate);
}

static double sensitivity_error(N_Vector* dy_dp, const sunrealtype* p, double t) {
  static sunrealtype by_p0[CELLS][N], by_p1[CELLS][N];
  N_VCopyToHost_Batch(dy_dp[0], (sunrealtype*)by_p0);
  N_VCopyToHost_Batch(dy_dp[1], (sunrealtype*)by_p1);
  double error = 0;
  for (int c = 0; c < CELLS; c++) {
    const double k = p[1] * factor(c), gap = k - p[0];
    const double a = exp(-p[0] * t), b = p[0] * (a - exp(-k * t)) / gap;
    error = worse(error, by_p0[c][0], -t * a);
    error = worse(error, by_p0[c][1], b / p[0] + (b - p[0] * t * a) / gap);
    error = worse(error, by_p1[c][0], 0);
    error = worse(error, by_p1[c][1], factor(c) * (p[0] * t * exp(-k * t) - b) / gap);
  }
  return error;
}

int main(int argc, char** argv) {
  const SUNMemoryType memory = choose_memory(argc, argv);
  SUNContext ctx = strict_context();

  N_Vector y = N_VNew_Batch(CELLS, N, memory, NULL, ctx);
  for (int c = 0; c < CELLS; c++) state[c][0] = 1;
  N_VCopyFromHost_Batch(y, (sunrealtype*)state);
  N_Vector* dy_dp = N_VCloneVectorArray(PARAMETERS, y);
  for (int k = 0; k < PARAMETERS; k++) N_VConst(0, dy_dp[k]);

  const int rowptrs[] = {0, 1, 3}, columns[] = {0, 0, 1};
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(CELLS, N, N, 3, memory, NULL, NULL, ctx);
  SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, columns);
  SUNLinearSolver solver = SUNLinSol_BatchLU(y, A, ctx);

  sunrealtype p[PARAMETERS] = {1, 3};
  void* cvode = CVodeCreate(CV_BDF, ctx);
  CVodeInit(cvode, rhs, 0, y);
  CVodeSetUserData(cvode, p);
  CVodeSStolerances(cvode, TOLERANCE, TOLERANCE);
  CVodeSetLinearSolver(cvode, solver, A);
  SUNMatrix_cuSparse_SetDQRhsFn(A, rhs, cvode, CVodeGetErrWeights, CVodeGetCurrentStep);
  CVodeSetJacFn(cvode, SUNMatrix_cuSparse_DQJacODE);
  CVodeSensInit1(cvode, PARAMETERS, CV_STAGGERED, NULL, dy_dp);
  CVodeSetSensParams(cvode, p, NULL, NULL);
  CVodeSensEEtolerances(cvode);
  CVodeSetSensErrCon(cvode, SUNTRUE);

  sunrealtype t;
  CVode(cvode, 1, y, &t, CV_NORMAL);
  CVodeGetSens(cvode, &t, dy_dp);
  const double error = sensitivity_error(dy_dp, p, t);

  CVodeFree(&cvode);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroyVectorArray(dy_dp, PARAMETERS);
  N_VDestroy(y);
  SUNContext_Free(&ctx);
  return verdict(error);
}
