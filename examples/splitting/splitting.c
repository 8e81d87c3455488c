/* Reaction and diffusion on a ring, split by ARKODE's SplittingStep. SUNBatchBDF advances the
 * reactions, with a step size for each cell, and an explicit method advances the diffusion.
 *
 * The reaction is the Brusselator:  u' = 1 - 4 u + u^2 v,  v' = 3 u - u^2 v.
 * Strang's splitting has second order, so half the step must give a quarter of the error. */
#include <arkode/arkode_erkstep.h>
#include <arkode/arkode_splittingstep.h>
#include <sunbatch/sunbatch_bdf.h>

#include "../packages/example.h"

enum { CELLS = 32, N = 2 };
static const sunrealtype end_time = 1, diffusion_rate = 2, tolerance = 1e-10;
static sunrealtype state[CELLS][N], rate[CELLS][N];
static SUNMemoryType memory;
static SUNContext ctx;

static void add_reactions(int cells) {
  for (int c = 0; c < cells; c++) {
    const sunrealtype u = state[c][0], v = state[c][1];
    rate[c][0] += 1 - 4 * u + u * u * v;
    rate[c][1] += 3 * u - u * u * v;
  }
}

/* The rows are some of the cells, in any order. A vector around each array copies it. */
static int react(const SUNBatchRows* rows, const sunrealtype* y, sunrealtype* ydot, void* data) {
  (void)data;
  N_Vector from = N_VMake_Batch(rows->count, N, (sunrealtype*)y, memory, NULL, ctx);
  N_Vector to = N_VMake_Batch(rows->count, N, ydot, memory, NULL, ctx);
  N_VCopyToHost_Batch(from, (sunrealtype*)state);
  memset(rate, 0, sizeof rate);
  add_reactions(rows->count);
  N_VCopyFromHost_Batch(to, (sunrealtype*)rate);
  N_VDestroy(from);
  N_VDestroy(to);
  return 0;
}

static int diffuse(sunrealtype t, N_Vector y, N_Vector ydot, void* also_react) {
  (void)t;
  N_VCopyToHost_Batch(y, (sunrealtype*)state);
  for (int c = 0; c < CELLS; c++) {
    const sunrealtype *left = state[(c + CELLS - 1) % CELLS], *right = state[(c + 1) % CELLS];
    for (int i = 0; i < N; i++)
      rate[c][i] = diffusion_rate * (left[i] - 2 * state[c][i] + right[i]);
  }
  if (also_react) add_reactions(CELLS);
  return N_VCopyFromHost_Batch(ydot, (sunrealtype*)rate);
}

/* Sets y to the initial state, and makes an explicit integrator that starts there. */
static void* start(N_Vector y) {
  for (int c = 0; c < CELLS; c++) {
    state[c][0] = 1 + sin(4 * M_PI * c / CELLS);
    state[c][1] = 3;
  }
  N_VCopyFromHost_Batch(y, (sunrealtype*)state);
  void* arkode = ERKStepCreate(diffuse, 0, y, ctx);
  ARKodeSStolerances(arkode, tolerance, tolerance);
  ARKodeSetMaxNumSteps(arkode, 10000);
  return arkode;
}

static void solve_unsplit(N_Vector y) {
  void* arkode = start(y);
  ARKodeSetUserData(arkode, &arkode);
  ARKodeSetStopTime(arkode, end_time);
  sunrealtype t;
  ARKodeEvolve(arkode, end_time, y, &t, ARK_NORMAL);
  ARKodeFree(&arkode);
}

static void solve_split(SUNBatchBDF bdf, int steps, N_Vector y) {
  void* diffusion = start(y);
  SUNStepper parts[2];
  ARKodeCreateSUNStepper(diffusion, &parts[0]);
  SUNBatchBDF_CreateSUNStepper(bdf, &parts[1]);

  void* splitting = SplittingStepCreate(parts, 2, 0, y, ctx);
  SplittingStepCoefficients strang = SplittingStepCoefficients_Strang(2);
  SplittingStepSetCoefficients(splitting, strang);
  ARKodeSetFixedStep(splitting, end_time / steps);
  ARKodeSetStopTime(splitting, end_time);
  sunrealtype t;
  ARKodeEvolve(splitting, end_time, y, &t, ARK_NORMAL);

  SplittingStepCoefficients_Destroy(&strang);
  ARKodeFree(&splitting);
  SUNStepper_Destroy(&parts[0]);
  SUNStepper_Destroy(&parts[1]);
  ARKodeFree(&diffusion);
}

int main(int argc, char** argv) {
  memory = choose_memory(argc, argv);
  ctx = strict_context();
  N_Vector y = N_VNew_Batch(CELLS, N, memory, NULL, ctx);
  N_Vector unsplit = N_VClone(y);
  solve_unsplit(unsplit);

  const int rowptrs[] = {0, 2, 4}, columns[] = {0, 1, 0, 1};
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(1, N, N, 4, memory, NULL, NULL, ctx);
  SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, columns);
  SUNBatchBDF bdf = SUNBatchBDF_Create(react, A, ctx);
  SUNBatchBDF_SStolerances(bdf, tolerance, tolerance);
  SUNBatchBDF_SetWorkingCells(bdf, CELLS);

  double previous = NAN, order = NAN;
  puts("steps    error  order");
  for (int steps = 4; steps <= 32; steps *= 2) {
    solve_split(bdf, steps, y);
    N_VLinearSum(1, y, -1, unsplit, y);
    const double error = N_VMaxNorm(y);
    order = log2(previous / error);
    previous = error;
    printf(steps == 4 ? "%5d  %.1e\n" : "%5d  %.1e  %5.2f\n", steps, error, order);
  }

  SUNBatchBDF_Free(&bdf);
  SUNMatDestroy(A);
  N_VDestroy(unsplit);
  N_VDestroy(y);
  SUNContext_Free(&ctx);
  return fabs(order - 2) < 0.1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
