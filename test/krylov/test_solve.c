/* Direct calls of Setup and Solve, against dense LU and KLU. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <klu.h>
#include <nvector/nvector_serial.h>

#include "systems.h"

/* The 2-norm of b - A x, by the host's arithmetic. */
static double true_residual(const fixture* f) {
  sunrealtype* x = vector_to_host(f->x);
  sunrealtype* product = vector_to_host(f->x);
  sparse_multiply(&f->s, x, product);
  double sum = 0;
  for (int k = 0; k < f->length; k++) sum += pow(f->rhs[k] - product[k], 2);
  free(x);
  free(product);
  return sqrt(sum);
}

TEST(every_method_and_preconditioner_matches_dense_lu) {
  for (int choice = 0; choice < 2 * METHODS * KINDS; choice++) {
    const int method = choice % METHODS;
    const int kind = choice / METHODS % KINDS;
    const int nblocks = choice < METHODS * KINDS ? 1 : 3;
    const bool symmetric = method == SUNKRYLOV_CG || kind == SUNKRYLOV_PREC_IC0;
    fixture f = fixture_open(sparse_grid(nblocks, 5, symmetric), method, kind);
    CHECK_EQ(SUNLinSolGetType(f.solver), SUNLINEARSOLVER_MATRIX_ITERATIVE);
    fixture_check_solves(&f);
    CHECK(SUNLinSolNumIters(f.solver) >= 1 && SUNLinSolResNorm(f.solver) <= TIGHT);
    sunrealtype* b = vector_to_host(f.b);
    for (int k = 0; k < f.length; k++) CHECK(b[k] == f.rhs[k]);
    free(b);
    fixture_close(&f);
  }
}

TEST(the_smallest_systems) {
  for (int choice = 0; choice < METHODS * KINDS; choice++) {
    fixture f = fixture_open(sparse_grid(1, 1, true), choice % METHODS, choice / METHODS);
    fixture_check_solves(&f);
    fixture_close(&f);
  }
}

/* KLU reads rows as columns, hence the transposed solve. The caller frees the solution. */
static double* solve_by_klu(const sparse* s, const sunrealtype* b) {
  double* x = malloc(((size_t)s->rows + s->nnz) * sizeof *x);
  CHECK(x);
  double* values = x + s->rows;
  for (int row = 0; row < s->rows; row++) x[row] = b[row];
  for (int entry = 0; entry < s->nnz; entry++) values[entry] = s->values[entry];
  klu_common common;
  klu_defaults(&common);
  /* On unsorted rows, BTF's matching moves the pivots off the diagonal and costs seven digits. */
  common.btf = 0;
  klu_symbolic* symbolic = klu_analyze(s->rows, s->rowptrs, s->columns, &common);
  klu_numeric* numeric = klu_factor(s->rowptrs, s->columns, values, symbolic, &common);
  CHECK(klu_tsolve(symbolic, numeric, s->rows, 1, x, &common));
  klu_free_numeric(&numeric, &common);
  klu_free_symbolic(&symbolic, &common);
  return x;
}

/* The diagonal dominates by 0.2, so no error exceeds five times the residual. */
TEST(a_large_grid_matches_klu_and_stronger_preconditioners_iterate_less) {
  const SUNKrylovPreconditioner kinds[] = {SUNKRYLOV_PREC_NONE, SUNKRYLOV_PREC_ILU0,
                                           SUNKRYLOV_PREC_ILU0};
  int iterations[3];
  for (int k = 0; k < 3; k++) {
    test_seed(1);
    fixture f = fixture_open(sparse_grid(1, 70, false), SUNKRYLOV_GMRES, kinds[k]);
    if (k == 1) CHECK_OK(SUNLinSol_SparseKrylov_SetColoring(f.solver, SUNTRUE));
    CHECK_OK(SUNLinSol_SparseKrylov_SetPrecType(f.solver, SUN_PREC_RIGHT));
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    CHECK_OK(fixture_solve(&f, 10 * TIGHT));
    iterations[k] = SUNLinSolNumIters(f.solver);
    double* expected = solve_by_klu(&f.s, f.rhs);
    sunrealtype* x = vector_to_host(f.x);
    for (int row = 0; row < f.s.rows; row++) CHECK_CLOSE(x[row], expected[row], 50 * TIGHT);
    free(expected);
    free(x);
    fixture_close(&f);
  }
  CHECK(iterations[0] > iterations[1] && iterations[1] > iterations[2]);
}

TEST(right_preconditioning_bounds_the_true_residual) {
  for (int choice = 0; choice < 2 * KINDS; choice++) {
    sparse s = sparse_grid(1, 6, true);
    for (int entry = 0; entry < s.nnz; entry++) s.values[entry] *= 1e6;
    fixture f = fixture_open(s, choice % 2 ? SUNKRYLOV_BICGSTAB : SUNKRYLOV_GMRES, choice / 2);
    CHECK_OK(SUNLinSol_SparseKrylov_SetPrecType(f.solver, SUN_PREC_RIGHT));
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    CHECK_OK(fixture_solve(&f, 1e-3));
    CHECK(true_residual(&f) <= 1e-3);
    fixture_close(&f);
  }
}

TEST(the_tolerance_applies_to_the_scaled_residual) {
  for (int method = 0; method < METHODS; method++) {
    fixture f = fixture_open(sparse_grid(1, 6, true), method, SUNKRYLOV_PREC_NONE);
    N_Vector scale = N_VClone(f.x);
    N_VConst(1e3, scale);
    CHECK_OK(SUNLinSolSetScalingVectors(f.solver, scale, scale));
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    CHECK_OK(fixture_solve(&f, 1));
    CHECK(true_residual(&f) <= 1e-3);
    CHECK_RELATIVE(SUNLinSolResNorm(f.solver), 1e3 * true_residual(&f), 0.01);
    N_VDestroy(scale);
    fixture_close(&f);
  }
}

TEST(one_block_cannot_keep_the_whole_tolerance) {
  enum { BLOCKS = 400 };
  fixture f = fixture_open(sparse_grid(BLOCKS, 5, false), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_NONE);
  for (int k = f.s.rows; k < f.length; k++) f.rhs[k] = 0;
  CHECK_OK(N_VCopyFromHost_Batch(f.b, f.rhs));
  CHECK_OK(SUNLinSolSetup(f.solver, f.A));
  CHECK_OK(fixture_solve(&f, 1e-2));
  CHECK(true_residual(&f) <= 1e-2 && true_residual(&f) > 1e-2 / sqrt(BLOCKS));
  CHECK_OK(N_VSetNorm_Batch(f.x, SUNBATCH_NORM_PER_BLOCK));
  CHECK_OK(fixture_solve(&f, 1e-2));
  CHECK(true_residual(&f) <= 1e-2 / sqrt(BLOCKS));
  fixture_close(&f);
}

TEST(zero_iterations_are_reported_only_for_a_zero_solution) {
  for (int method = 0; method < METHODS; method++) {
    fixture f = fixture_open(sparse_grid(1, 5, true), method, SUNKRYLOV_PREC_ILU0);
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    const double norm_of_b = sqrt(N_VDotProd(f.b, f.b));
    CHECK_OK(fixture_solve(&f, 1e9));
    CHECK(SUNLinSolNumIters(f.solver) >= 1);
    CHECK(true_residual(&f) < 0.2 * norm_of_b);

    N_VConst(0, f.b);
    CHECK_OK(fixture_solve(&f, 0));
    CHECK_EQ(SUNLinSolNumIters(f.solver), 0);
    CHECK(N_VMaxNorm(f.x) == 0 && N_VMaxNorm(SUNLinSolResid(f.solver)) == 0);
    fixture_close(&f);
  }
}

TEST(x_is_the_guess_unless_told_otherwise_or_it_is_b) {
  for (int method = 0; method < METHODS; method++) {
    fixture f = fixture_open(sparse_grid(2, 4, true), method, SUNKRYLOV_PREC_JACOBI);
    if (method == SUNKRYLOV_BICGSTAB) {
      CHECK_OK(SUNLinSol_SparseKrylov_SetPrecType(f.solver, SUN_PREC_RIGHT));
    }
    fixture_check_solves(&f);
    CHECK_OK(SUNLinSolSolve(f.solver, f.A, f.x, f.b, 10 * TIGHT));
    CHECK_EQ(SUNLinSolNumIters(f.solver), 0);
    N_VAddConst(f.x, 1, f.x);
    CHECK_OK(SUNLinSolSolve(f.solver, f.A, f.x, f.b, TIGHT));
    fixture_check_solution(&f, 50 * TIGHT);
    N_VScale(1, f.b, f.x);
    CHECK_OK(SUNLinSolSolve(f.solver, f.A, f.x, f.x, TIGHT));
    fixture_check_solution(&f, 50 * TIGHT);
    fixture_close(&f);
  }
}

TEST(restarts_finish_what_one_cycle_cannot) {
  fixture f = fixture_open(sparse_grid(1, 6, false), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_JACOBI);
  SUNLinSolFree(f.solver);
  f.solver =
      SUNLinSol_SparseKrylov(f.x, f.A, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_JACOBI, 3, test_context());
  CHECK_OK(SUNLinSolSetup(f.solver, f.A));
  CHECK_EQ(fixture_solve(&f, TIGHT), SUNLS_RES_REDUCED);
  CHECK_EQ(SUNLinSolLastFlag(f.solver), SUNLS_RES_REDUCED);
  CHECK_EQ(SUNLinSolNumIters(f.solver), 3);
  CHECK(true_residual(&f) < sqrt(N_VDotProd(f.b, f.b)));
  CHECK_OK(SUNLinSol_SparseKrylov_SetMaxRestarts(f.solver, 100));
  fixture_check_solves(&f);
  fixture_close(&f);
}

/* The new pattern has the old one's sizes, and is written behind the matrix's back. */
TEST(a_pattern_is_analysed_again_only_when_its_content_changes) {
  const double before[] = {4, 1, 0, 0, 4, 1, 1, 0, 4};
  const double after[] = {5, 0, 2, 1, 3, 0, 0, -1, 6};
  for (int kind = SUNKRYLOV_PREC_JACOBI; kind <= SUNKRYLOV_PREC_BATCHLU; kind++) {
    fixture f = fixture_open(sparse_from_dense(1, 3, before), SUNKRYLOV_GMRES, kind);
    CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(f.A, SUNTRUE));
    int* columns = SUNMatrix_cuSparse_IndexValues(f.A);
    fixture_check_solves(&f);
    fixture_upload(&f);
    CHECK_OK(SUNLinSolInitialize(f.solver));
    fixture_check_solves(&f);
    CHECK_EQ(fixture_analyses(&f), 1);

    sparse_free(&f.s);
    f.s = sparse_from_dense(1, 3, after);
    test_upload(columns, f.s.columns, f.s.nnz * sizeof(int));
    test_upload(SUNMatrix_cuSparse_Data(f.A), f.s.values, f.s.nnz * sizeof(sunrealtype));
    fixture_check_solves(&f);
    CHECK_EQ(fixture_analyses(&f), 2);
    fixture_close(&f);
  }
}

TEST(species_major_vectors_give_the_cell_major_solution) {
  for (int kind = 0; kind < KINDS; kind++) {
    fixture f = fixture_open(sparse_grid(5, 3, true), SUNKRYLOV_GMRES, kind);
    if (kind == SUNKRYLOV_PREC_IC0) CHECK_OK(SUNLinSol_SparseKrylov_SetColoring(f.solver, SUNTRUE));
    fixture_check_solves(&f);
    const int cell_major_iterations = SUNLinSolNumIters(f.solver);
    sunrealtype* expected = vector_to_host(f.x);
    sunrealtype transposed[5 * 9];
    for (int k = 0; k < f.length; k++) transposed[k % 9 * 5 + k / 9] = f.rhs[k];
    CHECK_OK(N_VSetLayout_Batch(f.x, SUNBATCH_SPECIES_MAJOR));
    CHECK_OK(N_VCopyFromHost_Batch(f.b, transposed));
    CHECK_OK(fixture_solve(&f, TIGHT));
    CHECK(abs(SUNLinSolNumIters(f.solver) - cell_major_iterations) <= 1);
    CHECK_OK(N_VCopyToHost_Batch(f.x, transposed));
    for (int k = 0; k < f.length; k++) {
      CHECK_CLOSE(transposed[k % 9 * 5 + k / 9], expected[k], 100 * TIGHT);
    }
    free(expected);
    fixture_close(&f);
  }
}

TEST(inactive_blocks_are_ignored) {
  for (int kind = 0; kind < KINDS; kind++) {
    fixture f = fixture_open(sparse_grid(6, 3, true), SUNKRYLOV_BICGSTAB, kind);
    fixture_check_solves(&f);
    *sparse_entry(&f.s, 5, 0, 0) = NAN;
    fixture_upload(&f);
    f.s.nblocks = 4;
    f.length = 4 * f.s.rows;
    CHECK_OK(SUNMatrix_cuSparse_SetActiveBlocks(f.A, 4));
    CHECK_OK(N_VSetActiveBlocks_Batch(f.x, 4));
    CHECK_EQ(fixture_solve(&f, TIGHT), SUN_ERR_ARG_INCOMPATIBLE);
    CHECK_ERROR("last Setup");
    test_clear_error();
    fixture_check_solves(&f);
    fixture_close(&f);
  }
}

TEST(spare_room_after_the_pattern_is_ignored) {
  for (int kind = 0; kind < KINDS; kind++) {
    fixture f = fixture_open(sparse_grid(2, 3, true), SUNKRYLOV_GMRES, kind);
    enum { ROOM = 50 };
    sunrealtype values[2 * ROOM];
    int columns[ROOM] = {0};
    memcpy(columns, f.s.columns, f.s.nnz * sizeof(int));
    for (int k = 0; k < 2 * ROOM; k++) {
      values[k] = k % ROOM < f.s.nnz ? f.s.values[k / ROOM * f.s.nnz + k % ROOM] : NAN;
    }
    SUNMatDestroy(f.A);
    f.A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(2, 9, 9, ROOM, test_memtype(), NULL, NULL,
                                                   test_context());
    CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(f.A, values, f.s.rowptrs, columns));
    fixture_check_solves(&f);
    fixture_close(&f);
  }
}

static int multiply_by_other(void* other, N_Vector v, N_Vector z) {
  return SUNMatMatvec(other, v, z);
}

TEST(atimes_replaces_the_product_only_on_request) {
  fixture f = fixture_open(sparse_grid(1, 5, false), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0);
  sparse other = sparse_random(1, 25, 3);
  SUNMatrix B = make_matrix(&other, NULL);
  CHECK_OK(SUNLinSolSetATimes(f.solver, B, multiply_by_other));
  fixture_check_solves(&f);
  CHECK_OK(SUNLinSol_SparseKrylov_SetUseATimes(f.solver, SUNTRUE));
  sparse_free(&f.s);
  f.s = other;
  fixture_check_solves(&f);
  SUNMatDestroy(B);
  fixture_close(&f);
}

TEST_HOST(serial_vectors_serve_too) {
  for (int kind = 0; kind < KINDS; kind++) {
    sparse s = sparse_grid(2, 4, true);
    SUNMatrix A = make_matrix(&s, NULL);
    sunrealtype expected[32];
    N_Vector x = N_VNew_Serial(32, test_context());
    for (int k = 0; k < 32; k++) expected[k] = NV_Ith_S(x, k) = test_random_real(-1, 1);
    sparse_solve_densely(&s, expected);
    SUNLinearSolver solver = SUNLinSol_SparseKrylov(x, A, SUNKRYLOV_CG, kind, 99, test_context());
    CHECK_OK(SUNLinSolSetup(solver, A));
    CHECK_OK(SUNLinSolSolve(solver, A, x, x, TIGHT));
    for (int k = 0; k < 32; k++) CHECK_CLOSE(NV_Ith_S(x, k), expected[k], 50 * TIGHT);
    SUNLinSolFree(solver);
    N_VDestroy(x);
    SUNMatDestroy(A);
    sparse_free(&s);
  }
}

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
/* The matrix and the vectors run in different streams, and the matrix moves after a Setup. */
TEST_GPU(streams_may_differ_change_and_die) {
  for (int kind = 0; kind < KINDS; kind++) {
    cudaStream_t streams[3];
    for (int k = 0; k < 3; k++) {
      CHECK_OK(cudaStreamCreateWithFlags(&streams[k], cudaStreamNonBlocking));
    }
    fixture f = fixture_open(sparse_grid(1, 10, true), SUNKRYLOV_GMRES, kind);
    CHECK_OK(N_VSetStream_Batch(f.x, streams[0]));
    CHECK_OK(SUNMatrix_cuSparse_SetStream(f.A, streams[1]));
    fixture_check_solves(&f);
    CHECK_OK(SUNMatrix_cuSparse_SetStream(f.A, streams[2]));
    CHECK_OK(cudaStreamDestroy(streams[1]));
    sparse_randomize(&f.s, true);
    fixture_upload(&f);
    fixture_check_solves(&f);
    CHECK_OK(cudaStreamDestroy(streams[0]));
    CHECK_OK(cudaStreamDestroy(streams[2]));
    fixture_close(&f);
  }
}
#endif

/* b has a part along the null space, so no x has a residual below 1 / sqrt(3). */
TEST(a_singular_system_is_never_called_solved) {
  const double laplacian[] = {1, -1, 0, -1, 2, -1, 0, -1, 1};
  const int cases = test_on_gpu() ? 20 : 1000; /* for each method */
  for (int choice = 0; choice < cases * METHODS; choice++) {
    fixture f = fixture_open(sparse_from_dense(1, 3, laplacian), choice / cases, choice % 2);
    const int scale = 1 + choice % cases / 2; /* what the method claims depends on rounding */
    for (int entry = 0; entry < f.s.nnz; entry++) f.s.values[entry] *= scale;
    fixture_upload(&f);
    for (int k = 0; k < 3; k++) f.rhs[k] = k == 0;
    CHECK_OK(N_VCopyFromHost_Batch(f.b, f.rhs) || SUNLinSolSetup(f.solver, f.A));
    const int status = fixture_solve(&f, 1e-8);
    CHECK_MSG(status == SUNLS_RES_REDUCED || status == SUNLS_CONV_FAIL ||
                  status == SUNLS_QRFACT_FAIL,
              "choice %d gives %d", choice, status);
    fixture_close(&f);
  }
}

/* The host's residual rounds differently, which the factor allows for. */
TEST(success_on_a_badly_scaled_system_is_true) {
  const double decades = sizeof(sunrealtype) == sizeof(double) ? 12 : 4;
  const double tolerance = sizeof(sunrealtype) == sizeof(double) ? 1e-8 : 1e-3;
  int successes = 0;
  for (int system = 0; system < 40; system++) {
    sparse s = sparse_random(1, 8, 3);
    double scale[8];
    for (int k = 0; k < 8; k++) scale[k] = pow(10, test_random_real(0, decades));
    for (int entry = 0; entry < s.nnz; entry++) s.values[entry] *= scale[s.columns[entry]];
    fixture f = fixture_open(s, system % 2, SUNKRYLOV_PREC_NONE);
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    if (fixture_solve(&f, tolerance) == SUN_SUCCESS) {
      CHECK(true_residual(&f) <= 1.01 * tolerance);
      successes++;
    }
    fixture_close(&f);
  }
  CHECK(successes >= 20);
}
