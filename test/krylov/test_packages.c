/* M y' = g(y), with g(y) = s - K y - y^3, under each SUNDIALS package. The reference is the same
 * run with SUNDIALS' serial vector, dense solver and difference-quotient Jacobian. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <arkode/arkode_arkstep.h>
#include <cvode/cvode.h>
#include <ida/ida.h>
#include <kinsol/kinsol.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>

#include "systems.h"

#define RTOL (sizeof(sunrealtype) == sizeof(double) ? 1e-6 : 1e-4)
#define END 0.3

enum { SIDE = 4, ROWS = SIDE * SIDE, BLOCKS = 2, LENGTH = BLOCKS * ROWS, DENSE = -1 };

typedef struct problem {
  sparse K;
  sparse mass;  /* ARKODE's; it has K's pattern */
  double units; /* multiplies g */
  double jacobian_error;
} problem;

typedef struct setting {
  int method; /* or DENSE */
  int kind;
  bool use_atimes;
  bool on_the_right;
} setting;

typedef struct objects {
  N_Vector y;
  SUNMatrix A;
  SUNLinearSolver solver;
} objects;

typedef void package_run(problem* p, const objects* o, const setting* how);

static bool is_serial(N_Vector v) {
  return N_VGetVectorID(v) == SUNDIALS_NVEC_SERIAL;
}

static void get(N_Vector v, sunrealtype* array) {
  if (is_serial(v)) {
    memcpy(array, NV_DATA_S(v), LENGTH * sizeof *array);
  } else {
    CHECK_OK(N_VCopyToHost_Batch(v, array));
  }
}

static void put(N_Vector v, const sunrealtype* array) {
  if (is_serial(v)) {
    memcpy(NV_DATA_S(v), array, LENGTH * sizeof *array);
  } else {
    CHECK_OK(N_VCopyFromHost_Batch(v, array));
  }
}

/* In IDA, these rows are algebraic. Their source is zero, so y = 0 is consistent. */
static bool is_algebraic(int k) {
  return k % 3 == 0;
}
static double source(int k) {
  return is_algebraic(k) ? 0 : 20 + k;
}

static int steady_residual(N_Vector y, N_Vector g, void* data) {
  const problem* p = data;
  sunrealtype state[LENGTH];
  sunrealtype out[LENGTH];
  get(y, state);
  sparse_multiply(&p->K, state, out);
  for (int k = 0; k < LENGTH; k++) out[k] = p->units * (source(k) - out[k] - pow(state[k], 3));
  put(g, out);
  return 0;
}

/* dg/dy - cj on the differential rows. Every entry is written. */
static int write_jacobian(const problem* p, N_Vector y, double cj, SUNMatrix J) {
  sunrealtype state[LENGTH];
  sunrealtype values[5 * LENGTH];
  sparse jacobian = p->K;
  jacobian.values = values;
  get(y, state);
  for (int entry = 0; entry < p->K.nblocks * p->K.nnz; entry++) {
    values[entry] = -p->units * p->K.values[entry] * (1 + p->jacobian_error);
  }
  for (int k = 0; k < LENGTH; k++) {
    *sparse_entry(&jacobian, k / ROWS, k % ROWS, k % ROWS) -=
        3 * p->units * state[k] * state[k] + (is_algebraic(k) ? 0 : cj);
  }
  return SUNMatrix_cuSparse_CopyToDevice(J, values, NULL, NULL);
}

static int rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* data) {
  (void)t;
  return steady_residual(y, ydot, data);
}

static int jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* data, N_Vector tmp1,
                    N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  return write_jacobian(data, y, 0, J);
}

static void run_cvode(problem* p, const objects* o, const setting* how) {
  sunrealtype t = 0;
  void* cvode = CVodeCreate(CV_BDF, test_context());
  CHECK_OK(CVodeInit(cvode, rhs, 0, o->y) || CVodeSetUserData(cvode, p));
  CHECK_OK(CVodeSStolerances(cvode, RTOL, RTOL));
  CHECK_OK(CVodeSetLinearSolver(cvode, o->solver, o->A));
  if (how->method != DENSE) CHECK_OK(CVodeSetJacFn(cvode, jacobian));
  if (how->use_atimes) CHECK_OK(CVodeSetLinearSolutionScaling(cvode, SUNFALSE));
  CHECK_OK(CVode(cvode, END, o->y, &t, CV_NORMAL));
  long failures = -1;
  CHECK_OK(CVodeGetNumLinConvFails(cvode, &failures));
  CHECK_EQ(failures, 0);
  CVodeFree(&cvode);
}

static int dae_residual(sunrealtype t, N_Vector y, N_Vector yp, N_Vector r, void* data) {
  sunrealtype slope[LENGTH];
  sunrealtype out[LENGTH];
  rhs(t, y, r, data);
  get(r, out);
  get(yp, slope);
  for (int k = 0; k < LENGTH; k++) out[k] -= is_algebraic(k) ? 0 : slope[k];
  put(r, out);
  return 0;
}

static int dae_jacobian(sunrealtype t, sunrealtype cj, N_Vector y, N_Vector yp, N_Vector r,
                        SUNMatrix J, void* data, N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)yp, (void)r, (void)tmp1, (void)tmp2, (void)tmp3;
  return write_jacobian(data, y, cj, J);
}

static void run_ida(problem* p, const objects* o, const setting* how) {
  sunrealtype t = 0;
  N_Vector yp = N_VClone(o->y);
  rhs(0, o->y, yp, p);
  void* ida = IDACreate(test_context());
  CHECK_OK(IDAInit(ida, dae_residual, 0, o->y, yp) || IDASetUserData(ida, p));
  CHECK_OK(IDASStolerances(ida, RTOL, RTOL));
  CHECK_OK(IDASetLinearSolver(ida, o->solver, o->A));
  if (how->method != DENSE) CHECK_OK(IDASetJacFn(ida, dae_jacobian));
  if (how->use_atimes) CHECK_OK(IDASetLinearSolutionScaling(ida, SUNFALSE));
  CHECK_OK(IDASolve(ida, END, &t, o->y, yp, IDA_NORMAL));
  IDAFree(&ida);
  N_VDestroy(yp);
}

static int mass_matrix(sunrealtype t, SUNMatrix M, void* data, N_Vector tmp1, N_Vector tmp2,
                       N_Vector tmp3) {
  (void)t, (void)tmp1, (void)tmp2, (void)tmp3;
  const sparse* mass = &((const problem*)data)->mass;
  if (SUNMatGetID(M) != SUNMATRIX_DENSE) {
    return SUNMatrix_cuSparse_CopyToDevice(M, mass->values, mass->rowptrs, mass->columns);
  }
  for (int k = 0; k < LENGTH; k++) {
    for (int column = 0; column < ROWS; column++) {
      SM_ELEMENT_D(M, k, k - k % ROWS + column) = sparse_value(mass, k / ROWS, k % ROWS, column);
    }
  }
  return 0;
}

static void run_arkode(problem* p, const objects* o, const setting* how) {
  sunrealtype t = 0;
  SUNContext ctx = test_context();
  SUNMatrix M = SUNMatClone(o->A);
  SUNLinearSolver mass_solver =
      how->method == DENSE
          ? SUNLinSol_Dense(o->y, M, ctx)
          : SUNLinSol_SparseKrylov(o->y, M, SUNKRYLOV_CG, SUNKRYLOV_PREC_IC0, 0, ctx);
  void* arkode = ARKStepCreate(NULL, rhs, 0, o->y, ctx);
  CHECK_OK(ARKodeSetUserData(arkode, p) || ARKodeSStolerances(arkode, RTOL, RTOL));
  CHECK_OK(ARKodeSetLinearSolver(arkode, o->solver, o->A));
  if (how->method != DENSE) CHECK_OK(ARKodeSetJacFn(arkode, jacobian));
  CHECK_OK(ARKodeSetMassLinearSolver(arkode, mass_solver, M, SUNFALSE));
  CHECK_OK(ARKodeSetMassFn(arkode, mass_matrix) || ARKodeSetStopTime(arkode, END));
  CHECK_EQ(ARKodeEvolve(arkode, END, o->y, &t, ARK_NORMAL), ARK_TSTOP_RETURN);
  ARKodeFree(&arkode);
  SUNLinSolFree(mass_solver);
  SUNMatDestroy(M);
}

static int steady_jacobian(N_Vector y, N_Vector g, SUNMatrix J, void* data, N_Vector tmp1,
                           N_Vector tmp2) {
  (void)g, (void)tmp1, (void)tmp2;
  return write_jacobian(data, y, 0, J);
}

static void run_kinsol(problem* p, const objects* o, const setting* how) {
  N_Vector ones = N_VClone(o->y);
  N_VConst(1, ones);
  N_VConst(1, o->y);
  void* kinsol = KINCreate(test_context());
  CHECK_OK(KINInit(kinsol, steady_residual, o->y) || KINSetUserData(kinsol, p));
  CHECK_OK(KINSetFuncNormTol(kinsol, 10 * RTOL * p->units) || KINSetMaxSetupCalls(kinsol, 1));
  CHECK_OK(KINSetLinearSolver(kinsol, o->solver, o->A));
  if (how->method != DENSE) CHECK_OK(KINSetJacFn(kinsol, steady_jacobian));
  CHECK_OK(KINSol(kinsol, o->y, KIN_LINESEARCH, ones, ones));
  KINFree(&kinsol);
  N_VDestroy(ones);
}

static void run_once(package_run* run, problem* p, const setting* how, sunrealtype* result) {
  SUNContext ctx = test_context();
  objects o;
  if (how->method == DENSE) {
    o.y = N_VNew_Serial(LENGTH, ctx);
    o.A = SUNDenseMatrix(LENGTH, LENGTH, ctx);
    o.solver = SUNLinSol_Dense(o.y, o.A, ctx);
  } else {
    o.y = N_VNew_Batch(BLOCKS, ROWS, test_memtype(), NULL, ctx);
    o.A = make_matrix(&p->K, NULL);
    o.solver = SUNLinSol_SparseKrylov(o.y, o.A, how->method, how->kind, LENGTH, ctx);
    CHECK_OK(SUNLinSol_SparseKrylov_SetUseATimes(o.solver, how->use_atimes));
    if (how->on_the_right) CHECK_OK(SUNLinSol_SparseKrylov_SetPrecType(o.solver, SUN_PREC_RIGHT));
  }
  N_VConst(0, o.y);
  run(p, &o, how);
  get(o.y, result);
  if (how->method != DENSE) {
    long analyses = -1;
    CHECK_OK(SUNLinSol_SparseKrylov_GetNumAnalyses(o.solver, &analyses));
    CHECK_EQ(analyses, how->kind != SUNKRYLOV_PREC_NONE);
  }
  SUNLinSolFree(o.solver);
  SUNMatDestroy(o.A);
  N_VDestroy(o.y);
}

/* A setting that multiplies by the package's J v gets a Jacobian that is half as large again. */
static void compare(package_run* run, double units, const setting* settings, size_t count) {
  problem p = {.K = sparse_grid(BLOCKS, SIDE, true), .units = units};
  sunrealtype mass_values[5 * LENGTH];
  p.mass = p.K;
  p.mass.values = mass_values;
  sparse_randomize(&p.mass, true);
  for (int entry = 0; entry < BLOCKS * p.K.nnz; entry++) p.K.values[entry] *= 50;

  sunrealtype expected[LENGTH];
  sunrealtype actual[LENGTH];
  run_once(run, &p, &(setting){.method = DENSE}, expected);
  CHECK(expected[1] > 0.1);
  for (size_t choice = 0; choice < count; choice++) {
    p.jacobian_error = settings[choice].use_atimes ? 0.5 : 0;
    run_once(run, &p, &settings[choice], actual);
    for (int k = 0; k < LENGTH; k++) CHECK_CLOSE(actual[k], expected[k], 20 * RTOL);
  }
  sparse_free(&p.K);
}

#define COMPARE(run, units, ...)                                                                   \
  compare(run, units, (setting[]){__VA_ARGS__}, sizeof((setting[]){__VA_ARGS__}) / sizeof(setting))
#define WITH(name, preconditioner)                                                                 \
  .method = SUNKRYLOV_##name, .kind = SUNKRYLOV_PREC_##preconditioner

TEST(cvode) {
  COMPARE(run_cvode, 1, {WITH(GMRES, NONE)}, {WITH(GMRES, ILU0)}, {WITH(BICGSTAB, JACOBI)},
          {WITH(CG, IC0)}, {WITH(GMRES, BATCHLU), .use_atimes = true});
}

/* Late Newton iterations have right-hand sides within the tolerance: the zero-iteration path. */
TEST(ida) {
  COMPARE(run_ida, 1, {WITH(GMRES, ILU0)}, {WITH(BICGSTAB, BATCHLU)}, {WITH(CG, JACOBI)},
          {WITH(GMRES, ILU0), .use_atimes = true});
}

TEST(arkode_with_a_mass_matrix) {
  COMPARE(run_arkode, 1, {WITH(GMRES, ILU0)}, {WITH(CG, BATCHLU)});
}

/* In large units, the preconditioned residual is below KINSOL's tolerance from the start. */
TEST(kinsol_in_any_units) {
  const double units[] = {1, 1e8};
  for (int k = 0; k < 2; k++) {
    COMPARE(run_kinsol, units[k], {WITH(GMRES, ILU0)}, {WITH(GMRES, JACOBI), .on_the_right = true},
            {WITH(BICGSTAB, BATCHLU)}, {WITH(GMRES, ILU0), .use_atimes = true});
  }
}
