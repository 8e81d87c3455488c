#include "integrate.h"

#include <string.h>
#include <time.h>

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_klu.h>
#include <sunlinsol/sunlinsol_spgmr.h>

/* Every Krylov solver gets the same limit on iterations. */
enum { MAXL = 30, KLU_AMD_ORDERING = 0, UNLIMITED_STEPS = -1 };

static const double relative_tolerance = 1e-4;
static const double absolute_tolerance = 1e-6;

typedef struct run {
  SUNContext sunctx;
  N_Vector y;
  SUNMatrix A;
  SUNLinearSolver solver;
  void* cvode;
} run;

/* Throughout, SUNDIALS' handlers have already printed why a call failed. */
static bool make_klu(run* r, const model* m, double* result) {
  const int rows = m->e.rows;
  memcpy(result, m->initial, rows * sizeof *result);
  r->y = N_VMake_Serial(rows, result, r->sunctx);
  r->A = SUNSparseMatrix(rows, rows, m->rowptrs[rows], CSR_MAT, r->sunctx);
  if (r->y && r->A) r->solver = SUNLinSol_KLU(r->y, r->A, r->sunctx);
  return r->solver && !SUNLinSol_KLUSetOrdering(r->solver, KLU_AMD_ORDERING);
}

static bool make_krylov(run* r, const model* m, const solver_choice* choice, SUNMemoryType memory) {
  /* The vector's blocks are the cells, and BatchLU takes its diagonal blocks from them. The cells
   * are coupled, so the usual norm applies. */
  r->y = N_VNew_Batch(m->e.size * m->e.size, m->e.species, memory, NULL, r->sunctx);
  if (!r->y || N_VSetNorm_Batch(r->y, SUNBATCH_NORM_GLOBAL) ||
      N_VCopyFromHost_Batch(r->y, m->initial)) {
    return false;
  }
  if (choice->family == STOCK_GMRES) {
    r->solver = SUNLinSol_SPGMR(r->y, SUN_PREC_NONE, MAXL, r->sunctx);
    return r->solver != NULL;
  }
  const int rows = m->e.rows;
  r->A = SUNMatrix_cuSparse_NewCSRWithMemory(rows, rows, m->rowptrs[rows], memory, NULL, NULL,
                                             r->sunctx);
  if (!r->A || SUNMatrix_cuSparse_CopyToDevice(r->A, NULL, m->rowptrs, m->columns)) return false;
  r->solver =
      SUNLinSol_SparseKrylov(r->y, r->A, choice->method, choice->preconditioner, MAXL, r->sunctx);
  return r->solver && !(choice->colored && SUNLinSol_SparseKrylov_SetColoring(r->solver, SUNTRUE));
}

static bool make_cvode(run* r, model* m) {
  r->cvode = CVodeCreate(CV_BDF, r->sunctx);
  return r->cvode && !CVodeInit(r->cvode, model_rhs, 0, r->y) && !CVodeSetUserData(r->cvode, m) &&
         !CVodeSStolerances(r->cvode, relative_tolerance, absolute_tolerance) &&
         !CVodeSetMaxNumSteps(r->cvode, UNLIMITED_STEPS) &&
         !CVodeSetLinearSolver(r->cvode, r->solver, r->A) &&
         !(r->A && CVodeSetJacFn(r->cvode, model_jacobian));
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Each step ends in a norm, which waits for the GPU. */
static bool advance(const run* r, double end, statistics* stats) {
  sunrealtype reached = 0;
  const double start = now();
  if (CVode(r->cvode, end, r->y, &reached, CV_NORMAL) != CV_SUCCESS) return false;
  stats->seconds = now() - start;
  return !CVodeGetNumSteps(r->cvode, &stats->steps) &&
         !CVodeGetNumLinSolvSetups(r->cvode, &stats->setups) &&
         !CVodeGetNumNonlinSolvIters(r->cvode, &stats->newton_iterations) &&
         !CVodeGetNumLinIters(r->cvode, &stats->linear_iterations);
}

bool integrate(model* m, const solver_choice* choice, SUNMemoryType memory, double end,
               double* result, statistics* stats) {
  run r = {0};
  const bool klu = choice->family == STOCK_KLU;
  const bool ok = !SUNContext_Create(SUN_COMM_NULL, &r.sunctx) &&
                  (klu ? make_klu(&r, m, result) : make_krylov(&r, m, choice, memory)) &&
                  make_cvode(&r, m) && advance(&r, end, stats) &&
                  (klu || !N_VCopyToHost_Batch(r.y, result));
  CVodeFree(&r.cvode);
  SUNLinSolFree(r.solver);
  SUNMatDestroy(r.A);
  N_VDestroy(r.y);
  SUNContext_Free(&r.sunctx);
  return ok;
}
