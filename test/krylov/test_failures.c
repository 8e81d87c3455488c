/* Bad pivots, NaN and failed products. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sundials/sundials_logger.h>

#include "systems.h"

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
