/* Robertson's problem to t = 40 under SUNBatchBDF and under one CVODE with BatchLU. Its right-hand
 * side costs almost nothing, so this shows what the integrators themselves cost.
 *
 * usage: bench_robertson host|cuda CELLS... */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <cvode/cvode.h>
#include <sunbatch/sunbatch_bdf.h>
#include <sunlinsol/sunlinsol_batchlu.h>
#include <sunmatrix/sunmatrix_cusparse.h>

#include "robertson.h"
#include "support/bench.h"

static const sunrealtype end_time = 40, rtol = SUN_RCONST(1e-6), atol_value = SUN_RCONST(1e-10);

typedef struct problem {
  SUNMemoryType memory;
  int cells;
  sunrealtype* speeds;
  N_Vector y;
  SUNBatchBDF bdf;
  void* cvode;
} problem;

static int evaluate(const problem* p, bool jacobian, evaluation e) {
  e.speeds = p->speeds;
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (p->memory == SUNMEMTYPE_DEVICE) return jacobian ? launch_jacobian(e) : launch_rates(e);
#endif
  for (int row = 0; jacobian && row < e.count; row++) jacobian_of(&e, row);
  for (int row = 0; !jacobian && row < e.count; row++) rates_of(&e, row);
  return 0;
}

static int rows_rhs(const SUNBatchRows* rows, const sunrealtype* y, sunrealtype* ydot, void* p) {
  return evaluate(p, false, (evaluation){rows->count, rows->cells, NULL, y, ydot});
}

static int rows_jacobian(const SUNBatchRows* rows, const sunrealtype* y, const sunrealtype* fy,
                         sunrealtype* values, void* p) {
  (void)fy;
  return evaluate(p, true, (evaluation){rows->count, rows->cells, NULL, y, values});
}

static int batch_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* data) {
  (void)t;
  const problem* p = data;
  return evaluate(p, false,
                  (evaluation){p->cells, NULL, NULL, N_VGetData_Batch(y), N_VGetData_Batch(ydot)});
}

static int batch_jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* data,
                          N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  const problem* p = data;
  return evaluate(
      p, true, (evaluation){p->cells, NULL, NULL, N_VGetData_Batch(y), SUNMatrix_cuSparse_Data(J)});
}

static bool reset(void* data) {
  const problem* p = data;
  const sunrealtype start[SPECIES] = {1, 0, 0};
  bench_tile(p->memory, N_VGetData_Batch(p->y), p->cells * sizeof start, start, sizeof start);
  return true;
}

static bool run_bdf(void* data) {
  const problem* p = data;
  return BENCH_OK(SUNBatchBDF_Advance(p->bdf, p->y, 0, end_time));
}

static bool run_cvode(void* data) {
  const problem* p = data;
  sunrealtype t = 0;
  return BENCH_OK(CVodeReInit(p->cvode, 0, p->y)) &&
         BENCH_OK(CVode(p->cvode, end_time, p->y, &t, CV_NORMAL));
}

/* The cells' speeds are spread over that many powers of ten. */
static void compare(problem* p, int decades) {
  sunrealtype speeds[1009];
  for (int k = 0; k < 1009; k++)
    speeds[k] = (sunrealtype)pow(10, decades * (k * 389 % 1009) / 1009.0);
  bench_tile(p->memory, p->speeds, p->cells * sizeof *speeds, speeds, sizeof speeds);
  const double cvode = bench_median_us(p->memory, (bench_task){reset, run_cvode, p}, 0.1);
  N_Vector difference = N_VClone(p->y);
  N_VScale(1, p->y, difference);
  const double bdf = bench_median_us(p->memory, (bench_task){reset, run_bdf, p}, 0.1);
  N_VLinearSum(1, p->y, -1, difference, difference);
  printf("%9d  %-9s  %11.0f  %11.0f  %6.2f  %10.1e ", p->cells, decades ? "differ" : "identical",
         1e6 * p->cells / bdf, 1e6 * p->cells / cvode, cvode / bdf, (double)N_VMaxNorm(difference));
  N_VDestroy(difference);

  BENCH_REQUIRE(SUNBatchBDF_SetTiming(p->bdf, SUNTRUE));
  const double timed = bench_once_us(p->memory, (bench_task){reset, run_bdf, p});
  for (int phase = SUNBATCH_PHASE_RHS; phase <= SUNBATCH_PHASE_CONTROL; phase++) {
    double seconds = 0;
    BENCH_REQUIRE(SUNBatchBDF_GetSeconds(p->bdf, (SUNBatchPhase)phase, &seconds));
    printf(" %3.0f", 1e8 * seconds / timed);
  }
  BENCH_REQUIRE(SUNBatchBDF_SetTiming(p->bdf, SUNFALSE));
  putchar('\n');
}

static void measure(SUNMemoryType memory, int cells, SUNContext ctx) {
  const int rowptrs[] = {0, 3, 6, 8}, columns[] = {0, 1, 2, 0, 1, 2, 1, 2};
  problem p = {.memory = memory,
               .cells = cells,
               .speeds = bench_alloc(memory, cells * sizeof(sunrealtype)),
               .y = N_VNew_Batch(cells, SPECIES, memory, NULL, ctx),
               .cvode = CVodeCreate(CV_BDF, ctx)};
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(cells, SPECIES, SPECIES, ENTRIES, memory,
                                                         NULL, NULL, ctx);
  BENCH_REQUIRE(!p.speeds || !p.y || !reset(&p));
  BENCH_REQUIRE(SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, columns));
  BENCH_REQUIRE(SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE));

  p.bdf = SUNBatchBDF_Create(rows_rhs, A, ctx);
  BENCH_REQUIRE(SUNBatchBDF_SStolerances(p.bdf, rtol, atol_value));
  BENCH_REQUIRE(SUNBatchBDF_SetJacFn(p.bdf, rows_jacobian));
  BENCH_REQUIRE(SUNBatchBDF_SetUserData(p.bdf, &p));

  SUNLinearSolver solver = SUNLinSol_BatchLU(p.y, A, ctx);
  BENCH_REQUIRE(CVodeInit(p.cvode, batch_rhs, 0, p.y));
  BENCH_REQUIRE(CVodeSStolerances(p.cvode, rtol, atol_value));
  BENCH_REQUIRE(CVodeSetUserData(p.cvode, &p));
  BENCH_REQUIRE(CVodeSetMaxNumSteps(p.cvode, 100000));
  BENCH_REQUIRE(CVodeSetLinearSolver(p.cvode, solver, A));
  BENCH_REQUIRE(SUNLinSol_BatchLU_SetJacFn(A, batch_jacobian));
  BENCH_REQUIRE(CVodeSetLinSysFn(p.cvode, SUNLinSol_BatchLU_CVodeLinSys));

  compare(&p, 0);
  compare(&p, 4);

  CVodeFree(&p.cvode);
  SUNBatchBDF_Free(&p.bdf);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroy(p.y);
  bench_free(memory, p.speeds);
}

int main(int argc, char** argv) {
  if (argc < 3) bench_die("usage: %s host|cuda CELLS...", argv[0]);
  const SUNMemoryType memory = bench_backend(argv[1]);
  SUNContext ctx = NULL;
  BENCH_REQUIRE(SUNContext_Create(SUN_COMM_NULL, &ctx));
  puts("                       cells a second                        % of the time in\n"
       "    cells             SUNBatchBDF        CVODE   ratio  difference    f   J  LU  sol ctl");
  for (int k = 2; k < argc; k++) measure(memory, bench_count("CELLS", argv[k]), ctx);
  return SUNContext_Free(&ctx);
}
