/* Bad pivots, bad arguments and failed allocations. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <nvector/nvector_serial.h>
#include <sundials/sundials_logger.h>
#include <sunlinsol/sunlinsol_spgmr.h>
#include <sunmatrix/sunmatrix_dense.h>
#include <sunmemory/sunmemory_batch.h>

#include "systems.h"

/* With these checks, SUNDIALS' constructors stop at any error in the context, and then abandon the
 * vectors that they have already cloned. */
#ifdef SUNDIALS_ENABLE_ERROR_CHECKS
static const bool sundials_checks_errors = true;
#else
static const bool sundials_checks_errors = false;
#endif

#define CHECK_REFUSED(condition, text)                                                             \
  do {                                                                                             \
    CHECK(condition);                                                                              \
    CHECK_ERROR(text);                                                                             \
    test_clear_error();                                                                            \
  } while (0)

/* Recoverable: no error is raised, and x stays as it was. */
static void check_fails_at(const fixture* f, long row) {
  fixture_upload(f);
  CHECK_EQ(SUNLinSolSetup(f->solver, f->A), SUNLS_LUFACT_FAIL);
  CHECK_EQ(fixture_failed_row(f), row);
  N_VConst(7, f->x);
  CHECK_EQ(fixture_solve(f, TIGHT), SUNLS_LUFACT_FAIL);
  CHECK(N_VMin(f->x) == 7 && N_VMaxNorm(f->x) == 7);
  CHECK_EQ(SUNContext_PeekLastError(test_context()), SUN_SUCCESS);
}

static void set_row(const sparse* s, int block, int row, double value) {
  for (int entry = s->rowptrs[row]; entry < s->rowptrs[row + 1]; entry++) {
    s->values[block * s->nnz + entry] = value;
  }
}

TEST(a_zero_or_non_finite_row_is_named_and_the_next_setup_succeeds) {
  const double bad_values[] = {0, NAN, INFINITY};
  for (int choice = 2; choice < 2 * KINDS; choice++) {
    const int kind = choice / 2;
    const bool colored = choice % 2;
    if (colored && kind != SUNKRYLOV_PREC_ILU0 && kind != SUNKRYLOV_PREC_IC0) continue;
    fixture f = fixture_open(sparse_grid(40, 3, true), SUNKRYLOV_GMRES, kind);
    if (colored) CHECK_OK(SUNLinSol_SparseKrylov_SetColoring(f.solver, SUNTRUE));
    for (int k = 0; k < 3; k++) {
      set_row(&f.s, 33, 5, bad_values[k]);
      set_row(&f.s, 37, 2, 0);
      check_fails_at(&f, 33 * 9 + (kind == SUNKRYLOV_PREC_BATCHLU ? 0 : 5));
      sparse_randomize(&f.s, true);
      fixture_upload(&f);
      fixture_check_solves(&f);
      CHECK_EQ(fixture_failed_row(&f), -1);
    }
    CHECK_EQ(fixture_analyses(&f), 1);
    fixture_close(&f);
  }
}

TEST(pivots_that_elimination_spoils) {
  const double cancelling[] = {1, 2, 0, 2, 4, 1, 0, 1, 1};
  const double indefinite[] = {1, 2, 0, 2, 1, 1, 0, 1, 1};
  const double no_diagonal[] = {1, 0, 0, 0, 0, 1, 0, 1, 1};
  const double empty_row[] = {1, 0, 1, 0, 0, 0, 0, 1, 1};
  const struct {
    const double* matrix;
    SUNKrylovPreconditioner kind;
  } cases[] = {{cancelling, SUNKRYLOV_PREC_ILU0},    {cancelling, SUNKRYLOV_PREC_IC0},
               {indefinite, SUNKRYLOV_PREC_IC0},     {no_diagonal, SUNKRYLOV_PREC_ILU0},
               {no_diagonal, SUNKRYLOV_PREC_JACOBI}, {empty_row, SUNKRYLOV_PREC_ILU0}};
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
    fixture f =
        fixture_open(sparse_from_dense(1, 3, cases[k].matrix), SUNKRYLOV_GMRES, cases[k].kind);
    check_fails_at(&f, 1);
    fixture_close(&f);
  }
}

TEST(a_matrix_without_entries) {
  const double zeros[4] = {0};
  for (int kind = 0; kind < KINDS; kind++) {
    fixture f = fixture_open(sparse_from_dense(1, 2, zeros), SUNKRYLOV_GMRES, kind);
    if (kind == SUNKRYLOV_PREC_NONE) {
      CHECK_OK(SUNLinSolSetup(f.solver, f.A));
      CHECK_EQ(fixture_solve(&f, TIGHT), SUNLS_QRFACT_FAIL);
    } else {
      check_fails_at(&f, 0);
    }
    fixture_close(&f);
  }
}

TEST(the_log_names_the_row) {
  if (SUNDIALS_LOGGING_LEVEL < 2) test_skip("this SUNDIALS logs no warnings");
  char path[] = "/tmp/krylov_log_XXXXXX";
  const int descriptor = mkstemp(path);
  CHECK(descriptor >= 0);
  FILE* log = fdopen(descriptor, "r");
  CHECK(log);
  SUNLogger logger = NULL;
  CHECK_OK(SUNContext_GetLogger(test_context(), &logger));
  CHECK_OK(SUNLogger_SetWarningFilename(logger, path));
  unlink(path);
  fixture f = fixture_open(sparse_grid(3, 3, false), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0);
  set_row(&f.s, 2, 4, 0);
  check_fails_at(&f, 22);
  CHECK_OK(SUNLogger_Flush(logger, SUN_LOGLEVEL_WARNING));
  char line[400] = "";
  const bool read = fgets(line, sizeof line, log);
  fclose(log);
  CHECK_MSG(read && strstr(line, "ILU(0): row 22 (row 4 of block 2)"), "the log has: %s", line);
  fixture_close(&f);
}

TEST(nan_never_passes_for_convergence) {
  for (int method = 0; method < METHODS; method++) {
    fixture f = fixture_open(sparse_grid(1, 3, true), method, SUNKRYLOV_PREC_JACOBI);
    *sparse_entry(&f.s, 0, 4, 5) = NAN;
    fixture_upload(&f);
    N_VConst(7, f.x);
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    CHECK_EQ(fixture_solve(&f, TIGHT), SUNLS_CONV_FAIL);
    sparse_randomize(&f.s, true);
    fixture_upload(&f);
    N_VConst(NAN, f.b);
    CHECK_EQ(fixture_solve(&f, TIGHT), SUNLS_CONV_FAIL);
    CHECK(N_VMin(f.x) == 7 && N_VMaxNorm(f.x) == 7);
    CHECK_OK(N_VCopyFromHost_Batch(f.b, f.rhs));
    fixture_check_solves(&f);
    fixture_close(&f);
  }
}

static int failing_product(void* status, N_Vector v, N_Vector z) {
  (void)v, (void)z;
  return *(const int*)status;
}

/* IDA would take SUNLS_ATIMES_FAIL_REC, SUNLS_ATIMES_FAIL_UNREC, 1 and -1 for success. */
TEST(a_failed_product_gives_a_code_that_every_package_lists) {
  for (int method = 0; method < METHODS; method++) {
    fixture f = fixture_open(sparse_grid(1, 3, true), method, SUNKRYLOV_PREC_JACOBI);
    CHECK_OK(SUNLinSol_SparseKrylov_SetUseATimes(f.solver, SUNTRUE));
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    CHECK_REFUSED(fixture_solve(&f, TIGHT) == SUN_ERR_ARG_INCOMPATIBLE, "SUNLinSolSetATimes");
    for (int status = -1; status <= 1; status += 2) {
      const int expected = status > 0 ? SUNLS_PACKAGE_FAIL_REC : SUN_ERR_EXT_FAIL;
      CHECK_OK(SUNLinSolSetATimes(f.solver, &status, failing_product));
      CHECK_EQ(fixture_solve(&f, TIGHT), expected);
      CHECK_EQ(SUNLinSolSolve(f.solver, f.A, f.x, f.b, TIGHT), expected);
    }
    fixture_close(&f);
  }
}

TEST(the_constructor_refuses_bad_arguments) {
  SUNContext ctx = test_context();
  fixture f = fixture_open(sparse_grid(1, 2, true), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_NONE);
  SUNMatrix wide = SUNMatrix_cuSparse_NewCSRWithMemory(4, 5, 4, test_memtype(), NULL, NULL, ctx);
  SUNMatrix foreign = SUNDenseMatrix(4, 4, ctx);
  N_Vector longer = N_VNew_Batch(1, 5, test_memtype(), NULL, ctx);
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, f.A, (int)METHODS, 0, 0, ctx), "SUNKrylovMethod");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, f.A, 0, (int)KINDS, 0, ctx),
                "SUNKrylovPreconditioner");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, f.A, 0, -1, 0, ctx), "SUNKrylovPreconditioner");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, wide, 0, 0, 0, ctx), "square");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, foreign, 0, 0, 0, ctx), "matrix");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(longer, f.A, 0, 0, 0, ctx), "5");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(NULL, f.A, 0, 0, 0, ctx), "NULL");
  CHECK(!SUNLinSol_SparseKrylov(f.x, NULL, 0, 0, 0, ctx));
  CHECK(!SUNLinSol_SparseKrylov(f.x, f.A, 0, 0, 0, NULL));
  CHECK(!SUNLinSol_SparseKrylov(f.x, wide, 0, 0, 0, ctx));
  SUNLinearSolver after_an_error = SUNLinSol_SparseKrylov(f.x, f.A, 0, 0, 0, ctx);
  CHECK_EQ(!after_an_error, sundials_checks_errors);
  if (!after_an_error) CHECK_ERROR("earlier error");
  SUNLinSolFree(after_an_error);
  N_VDestroy(longer);
  SUNMatDestroy(foreign);
  SUNMatDestroy(wide);
  fixture_close(&f);
}

TEST(settings_that_make_no_sense_are_refused) {
  fixture cg = fixture_open(sparse_grid(1, 3, true), SUNKRYLOV_CG, SUNKRYLOV_PREC_JACOBI);
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetMaxRestarts(cg.solver, 1), "GMRES");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetPrecType(cg.solver, SUN_PREC_RIGHT), "CG");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetColoring(cg.solver, SUNTRUE), "ILU(0)");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetBlockSize(cg.solver, 3), "BATCHLU");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetDropTolerance(cg.solver, 1), "BATCHLU");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_GetFailedRow(cg.solver, NULL), "NULL");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_GetNumAnalyses(cg.solver, NULL), "NULL");
  fixture_check_solves(&cg);
  fixture_close(&cg);

  fixture f = fixture_open(sparse_grid(1, 3, true), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_BATCHLU);
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetMaxRestarts(f.solver, -1), "-1");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetPrecType(f.solver, SUN_PREC_BOTH), "SUN_PREC_LEFT");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetBlockSize(f.solver, -3), "negative");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetDropTolerance(f.solver, NAN), "nan");
  CHECK_OK(SUNLinSol_SparseKrylov_SetBlockSize(f.solver, 2));
  CHECK_REFUSED(SUNLinSolSetup(f.solver, f.A) < 0, "does not divide");
  SUNLinearSolver stock = SUNLinSol_SPGMR(f.x, SUN_PREC_NONE, 0, test_context());
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetMaxRestarts(stock, 1), "SUNLinSol_SparseKrylov");
  SUNLinSolFree(stock);
  fixture_close(&f);
}

TEST(setup_and_solve_refuse_bad_operands) {
  const int refusal = SUN_ERR_ARG_INCOMPATIBLE;
  fixture f = fixture_open(sparse_grid(2, 3, true), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0);
  CHECK_REFUSED(fixture_solve(&f, TIGHT) == refusal, "SUNLinSolSetup");
  fixture_check_solves(&f);

  N_Vector other = N_VNew_Batch(2, 9, test_memtype(), NULL, test_context());
  N_Vector shorter = N_VNew_Batch(1, 9, test_memtype(), NULL, test_context());
  N_Vector serial = N_VNew_Serial(18, test_context());
  CHECK_OK(N_VSetLayout_Batch(other, SUNBATCH_SPECIES_MAJOR));
  CHECK_REFUSED(SUNLinSolSolve(f.solver, f.A, f.x, other, 1) == refusal, "layout");
  CHECK_REFUSED(SUNLinSolSolve(f.solver, f.A, shorter, f.b, 1) == refusal, "the solution");
  CHECK_REFUSED(SUNLinSolSolve(f.solver, f.A, f.x, serial, 1) == refusal, "the right-hand side");
  CHECK_REFUSED(fixture_solve(&f, -1) == refusal, "tolerance");
  CHECK_REFUSED(fixture_solve(&f, NAN) == refusal, "tolerance");
  CHECK_EQ(SUNLinSolSolve(f.solver, NULL, f.x, f.b, 1), refusal);
  fixture_check_solution(&f, 50 * TIGHT);

  int* column = &f.s.columns[f.s.rowptrs[4]];
  const int good_column = *column;
  *column = 9;
  test_upload(SUNMatrix_cuSparse_IndexValues(f.A), f.s.columns, f.s.nnz * sizeof(int));
  CHECK_REFUSED(SUNLinSolSetup(f.solver, f.A) < 0, "row 4");
  CHECK_REFUSED(fixture_solve(&f, TIGHT) == refusal, "SUNLinSolSetup");
  *column = good_column;
  fixture_upload(&f);
  fixture_check_solves(&f);
  N_VDestroy(serial);
  N_VDestroy(shorter);
  N_VDestroy(other);
  fixture_close(&f);
}

/* A helper that refuses one allocation, and counts those outstanding. */
static struct {
  struct SUNMemoryHelper_Ops_ real;
  long until_failure;
  long made;
  long outstanding;
} heap;

static SUNErrCode counted_alloc(SUNMemoryHelper helper, SUNMemory* memory, size_t bytes,
                                SUNMemoryType type, void* queue) {
  if (heap.until_failure-- == 0) return SUN_ERR_MALLOC_FAIL;
  heap.made++;
  heap.outstanding++;
  return heap.real.alloc(helper, memory, bytes, type, queue);
}

static SUNErrCode counted_dealloc(SUNMemoryHelper helper, SUNMemory memory, void* queue) {
  heap.outstanding--;
  return heap.real.dealloc(helper, memory, queue);
}

/* Returns whether the failure was reached. Either way the solver then has to work. */
static bool survive_failure(const fixture* plain, int method, int kind, SUNMemoryHelper helper,
                            long failing) {
  fixture f = *plain;
  heap.outstanding = 0;
  heap.until_failure = -1;
  f.A = make_matrix(&f.s, helper);
  N_Vector y = N_VNew_Batch(1, f.length, test_memtype(), helper, test_context());
  heap.until_failure = failing;
  f.solver = SUNLinSol_SparseKrylov(y, f.A, method, kind, 4, test_context());
  if (!f.solver || SUNLinSolSetup(f.solver, f.A) != SUN_SUCCESS) CHECK_ERROR("memory");
  const bool reached = heap.until_failure < 0;
  heap.until_failure = -1;
  test_clear_error();
  if (f.solver) {
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    const long made = heap.made;
    CHECK_OK(fixture_solve(&f, TIGHT));
    CHECK_EQ(heap.made, made);
    fixture_check_solution(&f, 50 * TIGHT);
  }
  SUNLinSolFree(f.solver);
  N_VDestroy(y);
  SUNMatDestroy(f.A);
  if (f.solver || !sundials_checks_errors) CHECK_EQ(heap.outstanding, 0);
  return reached;
}

TEST(each_allocation_may_fail_and_solve_makes_none) {
  SUNMemoryHelper helper = SUNMemoryHelper_Batch(test_context());
  heap.real = *helper->ops;
  helper->ops->alloc = counted_alloc;
  helper->ops->dealloc = counted_dealloc;
  fixture plain = fixture_open(sparse_grid(1, 2, true), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_NONE);
  for (int kind = 0; kind < KINDS; kind++) {
    long failing = 0;
    while (survive_failure(&plain, kind % METHODS, kind, helper, failing)) failing++;
    CHECK(failing >= 7);
  }
  fixture_close(&plain);
  SUNMemoryHelper_Destroy(helper);
}
