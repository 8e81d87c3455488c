/* Robertson's stiff kinetics in 1,000 cells, each at its own speed, in one CVODE. */
#include <cvode/cvode.h>
#include <sunlinsol/sunlinsol_batchlu.h>
#include <sunmatrix/sunmatrix_cusparse_dq.h>
#include <sunmemory/sunmemory_batch.h>

enum { CELLS = 1000 };
static sunrealtype state[CELLS][3], rate[CELLS][3];

/* For speed, launch a kernel on N_VGetData_Batch(y) instead of copying. */
static int rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data) {
  (void)t, (void)user_data;
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  for (int c = 0; c < CELLS; c++) {
    const sunrealtype* u = state[c];
    const sunrealtype speed = 1 + (sunrealtype)c / CELLS;
    rate[c][0] = speed * (10000 * u[1] * u[2] - u[0] / 25);
    rate[c][2] = speed * 30000000 * u[1] * u[1];
    rate[c][1] = -rate[c][0] - rate[c][2];
  }
  return N_VCopyFromHost_Batch(ydot, (sunrealtype*)rate);
}

int main(void) {
  SUNContext ctx;
  SUNContext_Create(SUN_COMM_NULL, &ctx);
  SUNContext_PushErrHandler(ctx, SUNAbortErrHandlerFn, NULL);
  const SUNMemoryType memory = SUNBatch_DeviceAvailable() ? SUNMEMTYPE_DEVICE : SUNMEMTYPE_HOST;

  N_Vector y = N_VNew_Batch(CELLS, 3, memory, NULL, ctx);
  for (int c = 0; c < CELLS; c++) state[c][0] = 1;
  N_VCopyFromHost_Batch(y, (sunrealtype*)state);

  const int rowptrs[] = {0, 3, 6, 8}, columns[] = {0, 1, 2, 0, 1, 2, 1, 2}; /* of one cell */
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(CELLS, 3, 3, 8, memory, NULL, NULL, ctx);
  SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, columns);
  SUNLinearSolver solver = SUNLinSol_BatchLU(y, A, ctx);

  void* cvode = CVodeCreate(CV_BDF, ctx);
  CVodeInit(cvode, rhs, 0, y);
  CVodeSStolerances(cvode, 1e-6, 1e-10);
  CVodeSetLinearSolver(cvode, solver, A);
  SUNMatrix_cuSparse_SetDQRhsFn(A, rhs, cvode, CVodeGetErrWeights, CVodeGetCurrentStep);
  CVodeSetJacFn(cvode, SUNMatrix_cuSparse_DQJacODE); /* or a Jacobian of your own */

  sunrealtype t;
  CVode(cvode, 40, y, &t, CV_NORMAL);
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  printf("On the %s, cell 0 at t = %g: %.4f %.3e %.4f\n", memory == SUNMEMTYPE_HOST ? "CPU" : "GPU",
         t, state[0][0], state[0][1], state[0][2]);

  CVodeFree(&cvode);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroy(y);
  return SUNContext_Free(&ctx);
}
