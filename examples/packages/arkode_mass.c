/* ARKODE with a sparse mass matrix whose pattern lies within the Jacobian's.
 *
 * Each block is a film on N finite-element nodes that levels by diffusion and by surface tension:
 *   M y' = -d T y - T T y,   with T = tridiag(-1, 2, -1) and M = tridiag(1, 4, 1) / 6.
 * A sine is an eigenvector of T, with eigenvalue mu, and decays at (d mu + mu^2) / (1 - mu / 6). */
#include <arkode/arkode_arkstep.h>

#include "example.h"

enum { FILMS = 100, N = 20, MASS_NNZ = 3 * N - 2 };
static sunrealtype state[FILMS][N], force[FILMS][N];

static sunrealtype diffusivity(int film) {
  return (sunrealtype)film / 10;
}

static sunrealtype times_t(const sunrealtype* u, int i) {
  return 2 * u[i] - (i > 0 ? u[i - 1] : 0) - (i < N - 1 ? u[i + 1] : 0);
}

static int rhs(sunrealtype t, N_Vector y, N_Vector f, void* user_data) {
  (void)t, (void)user_data;
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  for (int c = 0; c < FILMS; c++) {
    sunrealtype curvature[N];
    for (int i = 0; i < N; i++) curvature[i] = times_t(state[c], i);
    for (int i = 0; i < N; i++)
      force[c][i] = -diffusivity(c) * curvature[i] - times_t(curvature, i);
  }
  return N_VCopyFromHost_Batch(f, (sunrealtype*)force);
}

/* In a tridiagonal pattern, every third entry is on the diagonal. */
static int mass(sunrealtype t, SUNMatrix M, void* user_data, N_Vector tmp1, N_Vector tmp2,
                N_Vector tmp3) {
  (void)t, (void)user_data, (void)tmp1, (void)tmp2, (void)tmp3;
  static sunrealtype entries[FILMS][MASS_NNZ];
  for (int c = 0; c < FILMS; c++) {
    for (int k = 0; k < MASS_NNZ; k++) entries[c][k] = (sunrealtype)(k % 3 == 0 ? 4 : 1) / 6;
  }
  return SUNMatrix_cuSparse_CopyToDevice(M, (sunrealtype*)entries, NULL, NULL);
}

static SUNMatrix new_banded(int half_width, SUNMemoryType memory, SUNContext ctx) {
  int rowptrs[N + 1] = {0}, columns[N * N], nnz = 0;
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < N; j++) {
      if (abs(i - j) <= half_width) columns[nnz++] = j;
    }
    rowptrs[i + 1] = nnz;
  }
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(FILMS, N, N, nnz, memory, NULL, NULL, ctx);
  SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, columns);
  SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE);
  return A;
}

int main(int argc, char** argv) {
  const SUNMemoryType memory = choose_memory(argc, argv);
  SUNContext ctx = strict_context();

  const double angle = 4 * acos(-1) / (N + 1), mu = 2 - 2 * cos(angle);
  N_Vector y = N_VNew_Batch(FILMS, N, memory, NULL, ctx);
  for (int c = 0; c < FILMS; c++) {
    for (int i = 0; i < N; i++) state[c][i] = (sunrealtype)sin((i + 1) * angle);
  }
  N_VCopyFromHost_Batch(y, (sunrealtype*)state);

  SUNMatrix A = new_banded(2, memory, ctx), M = new_banded(1, memory, ctx);
  SUNLinearSolver solver = SUNLinSol_BatchLU(y, A, ctx), mass_solver = SUNLinSol_BatchLU(y, M, ctx);

  void* arkode = ARKStepCreate(NULL, rhs, 0, y, ctx);
  ARKodeSStolerances(arkode, TOLERANCE, TOLERANCE);
  ARKodeSetLinearSolver(arkode, solver, A);
  SUNMatrix_cuSparse_SetDQRhsFn(A, rhs, arkode, ARKodeGetErrWeights, ARKodeGetCurrentStep);
  ARKodeSetJacFn(arkode, SUNMatrix_cuSparse_DQJacODE);
  ARKodeSetMassLinearSolver(arkode, mass_solver, M, SUNFALSE);
  ARKodeSetMassFn(arkode, mass);

  sunrealtype t;
  ARKodeSetStopTime(arkode, 1);
  ARKodeEvolve(arkode, 1, y, &t, ARK_NORMAL);
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  double error = 0;
  for (int c = 0; c < FILMS; c++) {
    const double amplitude = exp(-t * (diffusivity(c) * mu + mu * mu) / (1 - mu / 6));
    for (int i = 0; i < N; i++) error = worse(error, state[c][i], amplitude * sin((i + 1) * angle));
  }

  ARKodeFree(&arkode);
  SUNLinSolFree(mass_solver);
  SUNLinSolFree(solver);
  SUNMatDestroy(M);
  SUNMatDestroy(A);
  N_VDestroy(y);
  SUNContext_Free(&ctx);
  return verdict(error);
}
