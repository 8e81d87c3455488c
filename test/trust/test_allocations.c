/* Every kind of object under failed allocations: a clear error, no leak, no crash, and the right
 * answer on the second try.
 *
 * The matrices are made of tridiagonal blocks, mostly with rows (1, 4, 1), so that the answers are
 * known in closed form. */
#include <math.h>
#include <stdlib.h>

#include <sunlinsol/sunlinsol_batchlu.h>
#include <sunlinsol/sunlinsol_cusolversp_batchqr.h>
#include <sunlinsol/sunlinsol_sparsekrylov.h>
#include <sunmatrix/sunmatrix_cusparse_algebra.h>
#include <sunmatrix/sunmatrix_cusparse_dq.h>
#include <sunmatrix/sunmatrix_dense.h>
#include <sunmatrix/sunmatrix_sparse.h>

#include "trust/faults/faults.h"

enum { MOST_ROWS = 600 };

#define TOLERANCE sqrt(SUN_UNIT_ROUNDOFF)

/* Making a handle takes milliseconds, so all scenarios share one. */
static cusparseHandle_t shared_handle(void) {
  static cusparseHandle_t handle;
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (!handle && test_on_gpu()) CHECK_OK(cusparseCreate(&handle));
#endif
  return handle;
}

typedef struct problem {
  SUNMatrix A;
  N_Vector ones;
  N_Vector b; /* A times ones */
  N_Vector x;
} problem;

typedef struct problem_shape {
  int nblocks; /* 0 makes plain CSR */
  int n;
  int need_pivoting; /* that many last blocks have a tiny diagonal; n must be even */
} problem_shape;

static void fill(problem_shape shape, const problem* p) {
  static int rows[2 * MOST_ROWS], columns[2 * MOST_ROWS], rowptrs[MOST_ROWS + 1];
  static int colind[3 * MOST_ROWS];
  static sunrealtype values[3 * MOST_ROWS], sums[MOST_ROWS];
  const int n = shape.n;
  int count = 0;
  for (int i = 1; i < n; i++, count += 2) {
    rows[count] = columns[count + 1] = i;
    columns[count] = rows[count + 1] = i - 1;
  }
  STEP_OK(SUNMatrix_cuSparse_PatternFromTriplets(n, count, rows, columns, rowptrs, colind, NULL,
                                                 test_context()));
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(p->A, NULL, rowptrs, colind));
  const int nblocks = SUNMatrix_cuSparse_NumBlocks(p->A);
  for (int block = 0; block < nblocks; block++) {
    const bool tiny = block >= nblocks - shape.need_pivoting;
    const sunrealtype diagonal = tiny ? SUN_RCONST(1e-20) : 4;
    for (int row = 0; row < n; row++) {
      sums[row] = diagonal + (sunrealtype)(rowptrs[row + 1] - rowptrs[row] - 1);
      for (int e = rowptrs[row]; e < rowptrs[row + 1]; e++) {
        values[e] = colind[e] == row ? diagonal : 1;
      }
    }
    test_upload(SUNMatrix_cuSparse_BlockData(p->A, block), values, rowptrs[n] * sizeof *values);
    test_upload(N_VGetData_Batch(p->b) + (size_t)block * n, sums, n * sizeof *sums);
  }
}

static SUNMatrix new_matrix(problem_shape shape, SUNMemoryHelper helper) {
  const int n = shape.n;
  return shape.nblocks
             ? SUNMatrix_cuSparse_NewBlockCSRWithMemory(shape.nblocks, n, n, 3 * n - 2,
                                                        test_memtype(), helper, shared_handle(),
                                                        test_context())
             : SUNMatrix_cuSparse_NewCSRWithMemory(n, n, 3 * n - 2, test_memtype(), helper,
                                                   shared_handle(), test_context());
}

static problem problem_new(problem_shape shape, SUNMemoryHelper helper) {
  problem p;
  const int nblocks = shape.nblocks ? shape.nblocks : 1;
  STEP((p.A = new_matrix(shape, helper)));
  STEP((p.ones = N_VNew_Batch(nblocks, shape.n, test_memtype(), helper, test_context())));
  STEP((p.b = N_VClone(p.ones)));
  STEP((p.x = N_VClone(p.ones)));
  N_VConst(1, p.ones);
  N_VConst(0, p.x);
  CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(p.A, SUNTRUE));
  fill(shape, &p);
  return p;
}

static void problem_free(const problem* p) {
  SUNMatDestroy(p->A), N_VDestroy(p->ones), N_VDestroy(p->b), N_VDestroy(p->x);
}

/* x is factor times v. Overwrites x. */
static void check_x(const problem* p, sunrealtype factor, N_Vector v) {
  N_VLinearSum(1, p->x, -factor, v, p->x);
  CHECK_CLOSE(N_VMaxNorm(p->x), 0, 100 * TOLERANCE);
}

/* M times ones is factor times b. */
static void check_row_sums(const problem* p, SUNMatrix M, sunrealtype factor) {
  STEP_OK(SUNMatMatvec(M, p->ones, p->x));
  check_x(p, factor, p->b);
}

/* A failed clone is a placeholder, which fails what it is asked and can be destroyed. */
static bool clone_into(SUNMatrix A, SUNMatrix* clone) {
  *clone = SUNMatClone(A);
  CHECK(*clone);
  if ((*clone)->content) return true;
  static bool tried; /* once, since it reports on stderr */
  if (!tried) CHECK(SUNMatCopy(A, *clone) != SUN_SUCCESS && SUNMatZero(*clone) != SUN_SUCCESS);
  tried = true;
  SUNMatDestroy(*clone);
  return false;
}

static problem_shape shape_now;

static void matrix_scenario(SUNMemoryHelper helper) {
  const problem p = problem_new(shape_now, helper);
  SUNMatrix B = NULL, plain = NULL;
  STEP(clone_into(p.A, &B));
  STEP_OK(SUNMatrix_cuSparse_ToCSR(p.A, &plain));
  for (int call = 0; call < 2; call++) {
    STEP_OK(SUNMatCopy(p.A, B));
    STEP_OK(SUNMatScaleAddI(-1, B));
    STEP_OK(SUNMatScaleAddI(-1, B));
    STEP_OK(SUNMatScaleAdd(1, B, p.A));
    STEP_OK(SUNMatScaleAdd(2, B, plain));
    check_row_sums(&p, B, 5);
  }
#if SUNDIALS_VERSION_MAJOR > 7 || SUNDIALS_VERSION_MINOR >= 3
  STEP_OK(SUNMatHermitianTransposeVec(B, p.ones, p.x));
  check_x(&p, 5, p.b);
#endif
  SUNMatDestroy(B), SUNMatDestroy(plain), problem_free(&p);
}

static void run_with_shape(void (*scenario)(SUNMemoryHelper), problem_shape shape) {
  shape_now = shape;
  fail_each_allocation(scenario);
}

TEST(matrices_and_vectors) {
  run_with_shape(matrix_scenario, (problem_shape){.nblocks = 3, .n = 6});
  run_with_shape(matrix_scenario, (problem_shape){.n = 6});
}

static void wrapping_scenario(SUNMemoryHelper helper) {
  const problem p = problem_new(shape_now, helper);
  N_Vector alias = NULL;
  STEP((alias = N_VMake_Batch(1, shape_now.n, N_VGetData_Batch(p.ones), test_memtype(), helper,
                              test_context())));
  CHECK(N_VL1Norm(alias) == shape_now.n);
  if (test_on_gpu()) {
    SUNMatrix M = NULL;
    STEP((M = SUNMatrix_cuSparse_MakeCSR(
              NULL, shape_now.n, shape_now.n, SUNMatrix_cuSparse_NNZ(p.A),
              SUNMatrix_cuSparse_IndexPointers(p.A), SUNMatrix_cuSparse_IndexValues(p.A),
              SUNMatrix_cuSparse_Data(p.A), shared_handle(), test_context())));
    STEP(SUNMatrix_cuSparse_SpMatDescr(M));
    check_row_sums(&p, M, 1);
    SUNMatDestroy(M);
  }
  N_VDestroy(alias), problem_free(&p);
}

TEST(wrapped_arrays) {
  run_with_shape(wrapping_scenario, (problem_shape){.n = 6});
}

/* An integrator would answer a positive code with ever smaller steps. */
static bool set_up(SUNLinearSolver S, const problem* p) {
  const int status = SUNLinSolSetup(S, p->A);
  CHECK_MSG(status <= 0, "a fault was called recoverable: %d", status);
  return status == SUN_SUCCESS;
}

static void check_solver(SUNLinearSolver S, const problem* p) {
  CHECK_OK(SUNLinSolInitialize(S));
  for (int call = 0; call < 2; call++) {
    STEP(set_up(S, p));
    WITHOUT_ALLOCATING(SUNLinSolSolve(S, p->A, p->x, p->b, TOLERANCE));
    check_x(p, 1, p->ones);
  }
}

static bool checks_all;

static void batchlu_scenario(SUNMemoryHelper helper) {
  const problem p = problem_new(shape_now, helper);
  SUNLinearSolver S = NULL;
  STEP((S = SUNLinSol_BatchLU(p.x, p.A, test_context())));
  CHECK_OK(SUNLinSol_BatchLU_SetCheckAllBlocks(S, checks_all));
  check_solver(S, &p);
  long fallbacks = 0;
  long analyses = 0;
  CHECK_OK(SUNLinSol_BatchLU_GetNumFallbacks(S, &fallbacks));
  CHECK_OK(SUNLinSol_BatchLU_GetNumAnalyses(S, &analyses));
  CHECK_EQ(fallbacks > 0, shape_now.need_pivoting == 1);
  CHECK(analyses > 1 || shape_now.need_pivoting <= 1);
  SUNLinSolFree(S), problem_free(&p);
}

TEST(batchlu) {
  run_with_shape(batchlu_scenario, (problem_shape){.nblocks = 9, .n = 4});
  run_with_shape(batchlu_scenario, (problem_shape){.nblocks = 9, .n = 40});
  run_with_shape(batchlu_scenario, (problem_shape){.n = MOST_ROWS});
}

TEST(batchlu_with_fallback) {
  run_with_shape(batchlu_scenario, (problem_shape){5, 16, 1});
  run_with_shape(batchlu_scenario, (problem_shape){3, MOST_ROWS, 1});
}

TEST(batchlu_with_new_pivots) {
  run_with_shape(batchlu_scenario, (problem_shape){20, 16, 20});
}

TEST(batchlu_with_checks) {
  checks_all = true;
  run_with_shape(batchlu_scenario, (problem_shape){5, 16, 1});
  checks_all = false;
}

#ifdef SMC_HAVE_CUSOLVERSP
static cusolverSpHandle_t solver_handle;

static void qr_scenario(SUNMemoryHelper helper) {
  const problem p = problem_new(shape_now, helper);
  SUNLinearSolver S = NULL;
  STEP((S = SUNLinSol_cuSolverSp_batchQR(p.x, p.A, solver_handle, test_context())));
  check_solver(S, &p);
  SUNLinSolFree(S), problem_free(&p);
}

TEST_GPU(batch_qr) {
  CHECK_OK(cusolverSpCreate(&solver_handle));
  run_with_shape(qr_scenario, (problem_shape){.nblocks = 3, .n = 6});
  CHECK_OK(cusolverSpDestroy(solver_handle));
}
#endif

static struct {
  SUNKrylovMethod method;
  SUNKrylovPreconditioner preconditioner;
  bool coloured;
} krylov_now;

static void krylov_scenario(SUNMemoryHelper helper) {
  const problem p = problem_new(shape_now, helper);
  SUNLinearSolver S = NULL;
  STEP((S = SUNLinSol_SparseKrylov(p.x, p.A, krylov_now.method, krylov_now.preconditioner, 12,
                                   test_context())));
  if (krylov_now.coloured) CHECK_OK(SUNLinSol_SparseKrylov_SetColoring(S, SUNTRUE));
  if (krylov_now.preconditioner == SUNKRYLOV_PREC_BATCHLU) {
    CHECK_OK(SUNLinSol_SparseKrylov_SetBlockSize(S, 3));
    CHECK_OK(SUNLinSol_SparseKrylov_SetDropTolerance(S, 0.5));
  }
  check_solver(S, &p);
  SUNLinSolFree(S), problem_free(&p);
}

static void run_krylov(SUNKrylovMethod method, SUNKrylovPreconditioner preconditioner,
                       bool coloured, int nblocks) {
  krylov_now.method = method;
  krylov_now.preconditioner = preconditioner;
  krylov_now.coloured = coloured;
  run_with_shape(krylov_scenario, (problem_shape){.nblocks = nblocks, .n = 6});
}

TEST(krylov_solvers) {
  run_krylov(SUNKRYLOV_GMRES, SUNKRYLOV_PREC_JACOBI, false, 2);
  run_krylov(SUNKRYLOV_BICGSTAB, SUNKRYLOV_PREC_ILU0, false, 0);
  run_krylov(SUNKRYLOV_CG, SUNKRYLOV_PREC_IC0, true, 2);
  run_krylov(SUNKRYLOV_CG, SUNKRYLOV_PREC_BATCHLU, false, 0);
}

/* f(u) = A u, whose Jacobian is A. */
static int linear_system(N_Vector u, N_Vector fu, void* A) {
  return SUNMatMatvec(A, u, fu);
}

static void quotient_scenario(SUNMemoryHelper helper) {
  const problem p = problem_new(shape_now, helper);
  SUNMatrix J = NULL;
  N_Vector work = NULL;
  STEP(clone_into(p.A, &J));
  STEP((work = N_VClone(p.x)));
  for (int call = 0; call < 2; call++) check_row_sums(&p, p.A, 1); /* f then allocates no more */
  CHECK_OK(SUNMatCopy(p.A, J));
  CHECK_OK(SUNMatZero(J));
  STEP_OK(SUNMatrix_cuSparse_SetDQSysFn(J, linear_system, NULL));
  STEP_OK(SUNMatrix_cuSparse_DQJacSys(p.ones, p.b, J, p.A, p.x, work));
  check_row_sums(&p, J, 1);
  SUNJacCheck check = {0};
  STEP_OK(SUNMatrix_cuSparse_CheckJacSys(J, linear_system, p.ones, p.A, &check));
  CHECK_EQ(check.count, 0);
  SUNMatDestroy(J), N_VDestroy(work), problem_free(&p);
}

TEST(difference_quotients) {
  run_with_shape(quotient_scenario, (problem_shape){.nblocks = 3, .n = 6});
}

static void algebra_scenario(SUNMemoryHelper helper) {
  const problem p = problem_new(shape_now, helper);
  SUNMatrix diagonal = NULL, product = NULL, transpose = NULL;
  SUNProductPlan plan = NULL;
  SUNTriangularPlan triangle = NULL;
  STEP_OK(SUNMatrix_cuSparse_Prune(p.A, 2, &diagonal));
  for (int call = 0; call < 2; call++) {
    STEP_OK(SUNMatrix_cuSparse_Multiply(diagonal, p.A, &product, &plan));
  }
  STEP_OK(SUNMatrix_cuSparse_Transpose(product, &transpose));
  sunrealtype* x = N_VGetData_Batch(p.x);
  STEP_OK(SUNMatrix_cuSparse_MultiplyVectors(transpose, 1, N_VGetData_Batch(p.ones), x));
  STEP_OK(SUNMatrix_cuSparse_TriangularSetup(diagonal, SUNMAT_CUSPARSE_UPPER, 1, &triangle));
  WITHOUT_ALLOCATING(SUNMatrix_cuSparse_TriangularSolve(triangle, x, x));
  check_x(&p, 1, p.b);
  SUNMatrix_cuSparse_DestroyProductPlan(&plan);
  SUNMatrix_cuSparse_DestroyTriangularPlan(&triangle);
  SUNMatDestroy(diagonal), SUNMatDestroy(product), SUNMatDestroy(transpose), problem_free(&p);
}

TEST(algebra) {
  run_with_shape(algebra_scenario, (problem_shape){.n = 6});
  run_with_shape(algebra_scenario, (problem_shape){.nblocks = 3, .n = 6});
}

static void conversion_scenario(SUNMemoryHelper helper) {
  enum { N = 6, ROOM = 3 * N };
  const problem p = problem_new((problem_shape){.n = N}, helper);
  SUNMatrix dense = SUNDenseMatrix(N, N, test_context());
  SUNMatrix sparse = SUNSparseMatrix(N, N, 1, CSC_MAT, test_context());
  SUNMatrix from_dense = NULL, from_sparse = NULL, from_triplets = NULL;
  int count = ROOM, rows[ROOM], columns[ROOM];
  sunrealtype values[ROOM];
  const SUNMemoryType type = test_memtype();
  STEP_OK(SUNMatrix_cuSparse_ToDense(p.A, dense));
  STEP_OK(SUNMatrix_cuSparse_FromDense(dense, type, helper, shared_handle(), &from_dense));
  STEP_OK(SUNMatrix_cuSparse_ToSparse(from_dense, sparse));
  STEP_OK(SUNMatrix_cuSparse_FromSparse(sparse, type, helper, shared_handle(), &from_sparse));
  STEP_OK(SUNMatrix_cuSparse_ToTriplets(from_sparse, &count, rows, columns, values));
  STEP_OK(SUNMatrix_cuSparse_FromTriplets(N, N, count, rows, columns, values, type, helper,
                                          shared_handle(), test_context(), &from_triplets));
  check_row_sums(&p, from_triplets, 1);
  SUNMatDestroy(dense), SUNMatDestroy(sparse), SUNMatDestroy(from_dense);
  SUNMatDestroy(from_sparse), SUNMatDestroy(from_triplets), problem_free(&p);
}

TEST(conversions) {
  fail_each_allocation(conversion_scenario);
}
