/* What the solver makes of the pattern, and of being used wrongly. */
#include <math.h>

#include "batch.h"

static long analyses(const batch* problem) {
  return batch_count(problem, SUNLinSol_BatchLU_GetNumAnalyses);
}

static bool arrow_rule(int row, int column, int n) {
  (void)n;
  return row == column || row == 0 || column == 0;
}

/* In its own order an arrow fills completely; with its point last, not at all. */
TEST(the_ordering_avoids_fill) {
  const int sizes[] = {30, 2500};
  for (int i = 0; i < 2; i++) {
    batch problem = batch_new(2, sizes[i], arrow_rule);
    CHECK_EQ(batch_count(&problem, SUNLinSol_BatchLU_GetFill), 0);
    batch_check_solves(&problem, ROUNDING);
    CHECK_EQ(batch_count(&problem, SUNLinSol_BatchLU_GetFill), 3 * sizes[i] - 2);
    batch_free(&problem);
  }
}

static void reverse_rows(batch* problem) {
  for (int i = 0; i < problem->n; i++) {
    for (int e = problem->rowptrs[i], f = problem->rowptrs[i + 1] - 1; e < f; e++, f--) {
      const int column = problem->colind[e];
      problem->colind[e] = problem->colind[f];
      problem->colind[f] = column;
      for (size_t block = 0; block < (size_t)problem->blocks; block++) {
        sunrealtype* values = problem->values + block * problem->nnz;
        const sunrealtype value = values[e];
        values[e] = values[f];
        values[f] = value;
      }
    }
  }
}

TEST(a_changed_pattern_is_noticed_and_unsorted_columns_give_the_same_answer) {
  const int sizes[] = {4, 54, 400};
  for (int i = 0; i < 3; i++) {
    batch problem = batch_new(9, sizes[i], network_rule);
    batch_check_solves(&problem, ROUNDING);
    batch_check_solves(&problem, ROUNDING);
    CHECK_EQ(analyses(&problem), 1);
    const sunrealtype sorted = problem.solution[problem.n];
    reverse_rows(&problem);
    batch_check_solves(&problem, ROUNDING);
    CHECK_EQ(analyses(&problem), 2);
    CHECK(problem.solution[problem.n] == sorted);
    batch_free(&problem);
  }
}

TEST(a_second_solver_reuses_the_analysis) {
  for (int round = 0; round < 2; round++) {
    batch problem = batch_new(10 + 90 * round, 19, tridiagonal_rule);
    batch_check_solves(&problem, ROUNDING);
    CHECK_EQ(analyses(&problem), 1);
    CHECK_EQ(batch_count(&problem, SUNLinSol_BatchLU_GetNumReusedAnalyses), round);
    batch_free(&problem);
  }
}

/* The last row constrains the first unknown, and the last unknown appears in the first row only. */
static bool algebraic_rule(int row, int column, int n) {
  if (row == n - 1) return column == 0;
  return column == n - 1 ? row == 0 : tridiagonal_rule(row, column, n);
}

static bool stored_zero_rule(int row, int column, int n) {
  return row == column || algebraic_rule(row, column, n);
}

TEST(an_algebraic_row_needs_no_fallback) {
  const int sizes[] = {2, 30, 5000};
  for (int i = 0; i < 6; i++) {
    const int n = sizes[i / 2];
    const int stored = i % 2;
    batch problem = batch_new(5, n, stored ? stored_zero_rule : algebraic_rule);
    for (int block = 0; stored && block < problem.blocks; block++) {
      *batch_entry(&problem, block, n - 1, n - 1) = 0;
    }
    batch_check_solves(&problem, ROUNDING);
    CHECK_OK(SUNLinSol_BatchLU_SetSinglePrecisionFactors(problem.solver, SUNTRUE));
    batch_check_solves(&problem, 1e-6 + ROUNDING);
    CHECK_EQ(batch_count(&problem, SUNLinSol_BatchLU_GetNumFallbacks), 0);
    CHECK_EQ(analyses(&problem), 1 + stored);
    batch_free(&problem);
  }
}

static bool twin_rows_rule(int row, int column, int n) {
  return row < 2 ? column == 0 : column < n;
}

TEST(a_singular_pattern_fails_every_block) {
  batch problem = batch_new(3, 4, twin_rows_rule);
  CHECK_EQ(batch_setup(&problem), SUNLS_LUFACT_FAIL);
  int count = 0;
  int blocks[2];
  CHECK_OK(SUNLinSol_BatchLU_GetFailedBlocks(problem.solver, &count, blocks, 2));
  CHECK(count == 3 && blocks[0] == 0 && blocks[1] == 1);
  CHECK_EQ(batch_solve(&problem), SUNLS_LUFACT_FAIL);
  CHECK(isnan(problem.solution[0]));
  batch_free(&problem);
}

TEST(spare_room_is_skipped) {
  const int sizes[] = {3, 30, 200};
  for (int i = 0; i < 3; i++) {
    batch problem = batch_new(40, sizes[i], dense_rule);
    problem.rowptrs[problem.n]--; /* the last row keeps its diagonal and loses another entry */
    problem.colind[problem.nnz - 2] = problem.n - 1;
    for (size_t block = 1; block <= (size_t)problem.blocks; block++) {
      problem.values[block * problem.nnz - 2] = problem.values[block * problem.nnz - 1];
      problem.values[block * problem.nnz - 1] = NAN;
    }
    batch_check_solves(&problem, ROUNDING);
    batch_free(&problem);
  }
}

TEST(fewer_active_blocks_need_a_new_setup_but_no_new_memory) {
  batch problem = batch_new(2048, 10, network_rule);
  batch_check_solves(&problem, ROUNDING);
  size_t before = 0;
  size_t after = 0;
  CHECK_OK(SUNLinSol_BatchLU_GetMemory(problem.solver, &before));
  *batch_entry(&problem, 1000, 0, 0) = NAN;
  CHECK_EQ(batch_setup(&problem), SUNLS_LUFACT_FAIL);
  problem.blocks = 1000;
  CHECK_OK(SUNMatrix_cuSparse_SetActiveBlocks(problem.A, problem.blocks));
  CHECK_OK(N_VSetActiveBlocks_Batch(problem.x, problem.blocks));
  CHECK_EQ(batch_solve(&problem), SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_ERROR("call Setup");
  batch_check_solves(&problem, ROUNDING);
  CHECK_OK(SUNLinSol_BatchLU_GetMemory(problem.solver, &after));
  CHECK_EQ(after, before);
  batch_free(&problem);
}

TEST(a_bad_pattern_is_an_error_and_leaves_nothing_to_solve_with) {
  batch problem = batch_new(4, 5, tridiagonal_rule);
  CHECK_EQ(batch_solve(&problem), SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_ERROR("Setup was not called");
  batch_check_solves(&problem, ROUNDING);
  problem.colind[problem.rowptrs[3]] = 5;
  test_upload(SUNMatrix_cuSparse_IndexValues(problem.A), problem.colind, problem.nnz * sizeof(int));
  CHECK(SUNLinSolSetup(problem.solver, problem.A) < 0);
  CHECK_ERROR("row 3");
  CHECK_EQ(batch_solve(&problem), SUN_ERR_ARG_INCOMPATIBLE);

  problem.colind[problem.rowptrs[3]] = 2;
  batch_check_solves(&problem, ROUNDING);
  CHECK_OK(SUNMatZero(problem.A));
  CHECK(SUNLinSolSetup(problem.solver, problem.A) < 0);
  CHECK_ERROR("SetFixedPattern");
  batch_free(&problem);
}

TEST(mismatched_objects_are_refused) {
  batch problem = batch_new(4, 5, tridiagonal_rule);
  batch other = batch_new(4, 6, tridiagonal_rule);
  CHECK(!SUNLinSol_BatchLU(other.x, problem.A, test_context()));
  CHECK(!SUNLinSol_BatchLU(problem.x, NULL, test_context()));
  CHECK_ERROR("NULL");
  SUNMatrix wide =
      SUNMatrix_cuSparse_NewCSRWithMemory(3, 5, 4, test_memtype(), NULL, NULL, test_context());
  CHECK(!SUNLinSol_BatchLU(problem.x, wide, test_context()));
  CHECK_ERROR("square matrix, not 3 by 5");
  batch_check_solves(&problem, ROUNDING);
  CHECK_EQ(SUNLinSolSolve(problem.solver, problem.A, other.x, problem.b, 0),
           SUN_ERR_ARG_INCOMPATIBLE);
  SUNMatDestroy(wide);
  batch_free(&other);
  batch_free(&problem);
}

static int jacobian_calls;

static int upload_jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* user_data,
                           N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)y, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  const batch* problem = user_data;
  jacobian_calls++;
  return SUNMatrix_cuSparse_CopyToDevice(J, problem->values, problem->rowptrs, problem->colind);
}

static int fused_setup(batch* problem, sunbooleantype jok, sunrealtype gamma) {
  sunbooleantype jcur = jok;
  CHECK_OK(SUNLinSol_BatchLU_CVodeLinSys(0, NULL, NULL, problem->A, jok, &jcur, gamma, problem,
                                         NULL, NULL, NULL));
  CHECK_EQ(jcur, !jok);
  return SUNLinSolSetup(problem->solver, problem->A);
}

TEST(the_fused_path_factors_identity_minus_gamma_j) {
  const int sizes[] = {3, 54, 100, 260};
  const sunrealtype gamma = -4;
  for (int s = 0; s < 4; s++) {
    batch problem = batch_new(6, sizes[s], dense_rule);
    *batch_entry(&problem, 3, 0, 0) = 1 / gamma; /* a zero pivot, so the fallback shifts too */
    CHECK_OK(SUNLinSol_BatchLU_SetJacFn(problem.A, upload_jacobian));
    jacobian_calls = 0;
    CHECK_OK(fused_setup(&problem, SUNFALSE, -1));
    CHECK_OK(fused_setup(&problem, SUNTRUE, gamma));
    CHECK_EQ(jacobian_calls, 1);
    CHECK_OK(batch_solve(&problem));
    for (int i = 0; i < problem.blocks * problem.nnz; i++) problem.values[i] *= -gamma;
    for (int i = 0; i < problem.blocks * problem.n; i++) {
      *batch_entry(&problem, i / problem.n, i % problem.n, i % problem.n) += 1;
    }
    batch_check_errors(&problem, ROUNDING);
    CHECK_EQ(batch_count(&problem, SUNLinSol_BatchLU_GetNumFallbacks), 1);
    batch_free(&problem);
  }
}

TEST(the_fused_path_names_a_row_without_a_diagonal) {
  batch problem = batch_new(2, 4, algebraic_rule);
  CHECK_OK(SUNLinSol_BatchLU_SetJacFn(problem.A, upload_jacobian));
  CHECK(fused_setup(&problem, SUNFALSE, 1) < 0);
  CHECK_ERROR("row 3");
  batch_free(&problem);
}
