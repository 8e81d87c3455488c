/* The solver as SUNDIALS sees it. */
#include "solver/batchlu/batchlu.h"

#include <math.h>
#include <stdlib.h>

#include <sunlinsol/sunlinsol_batchlu.h>

static SUNLinearSolver_Type get_type(SUNLinearSolver S) {
  (void)S;
  return SUNLINEARSOLVER_DIRECT;
}

static SUNLinearSolver_ID get_id(SUNLinearSolver S) {
  (void)S;
  return SUNLINEARSOLVER_CUSTOM;
}

SUNErrCode smc_batchlu_get(SUNLinearSolver S, smc_batchlu** solver) {
  if (!S || !S->ops || S->ops->gettype != get_type) {
    return SMC_FAIL(S ? S->sunctx : NULL, SUN_ERR_ARG_WRONGTYPE,
                    "the solver was not made by SUNLinSol_BatchLU");
  }
  *solver = S->content;
  return SUN_SUCCESS;
}

static SUNErrCode get_operand(const smc_batchlu* solver, SUNMatrix A, smc_matrix** matrix) {
  if (!A) return SMC_FAIL(solver->exec.sunctx, SUN_ERR_ARG_CORRUPT, "the matrix is NULL");
  SMC_TRY(smc_matrix_get_square(A, "batched LU", matrix));
  if ((*matrix)->exec.backend == solver->exec.backend) return SUN_SUCCESS;
  return SMC_FAIL(solver->exec.sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                  "the solver was made for a matrix on the %s, and this one is not",
                  smc_on_device(&solver->exec) ? "device" : "host");
}

static int setup(SUNLinearSolver S, SUNMatrix A) {
  smc_batchlu* solver = S->content;
  solver->factored_blocks = solver->failed_blocks = 0;
  solver->pattern_singular = false;
  smc_matrix* matrix = NULL;
  solver->last_flag = get_operand(solver, A, &matrix);
  if (solver->last_flag == SUN_SUCCESS) solver->last_flag = smc_batchlu_setup(solver, matrix);
  return solver->last_flag;
}

static SUNErrCode check_factors(const smc_batchlu* solver, const smc_matrix* matrix) {
  if (solver->factored_blocks == 0) {
    return SMC_FAIL(solver->exec.sunctx, SUN_ERR_ARG_CORRUPT,
                    "there are no factors to solve with: Setup was not called, or failed");
  }
  if (solver->factored_blocks != matrix->content.nblocks ||
      solver->pattern.rows != matrix->content.blockrows) {
    return SMC_FAIL(solver->exec.sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                    "Setup factored %d blocks of %d rows, but the matrix has %d of %d; call Setup",
                    solver->factored_blocks, solver->pattern.rows, matrix->content.nblocks,
                    matrix->content.blockrows);
  }
  return SUN_SUCCESS;
}

static SUNErrCode substitute(smc_batchlu* solver, SUNMatrix A, N_Vector x, N_Vector b) {
  smc_matrix* matrix = NULL;
  SMC_TRY(get_operand(solver, A, &matrix));
  SMC_TRY(check_factors(solver, matrix));
  solver->backwards = !solver->backwards;
  smc_lu_system system = {.skip_rejected = solver->fallback.count > 0,
                          .backwards = solver->backwards};
  SMC_TRY(smc_view_open(matrix, x, solver->pattern.rows, "x", &system.x));
  SMC_TRY(smc_view_open(matrix, b, solver->pattern.rows, "b", &system.b));
  const smc_exec* exec = &matrix->exec;
  if (solver->pattern_singular) {
    N_VConst(NAN, x);
    return SUN_SUCCESS;
  }
  SMC_TRY(exec->backend->lu->solve(exec, &solver->storage.lu, &system));
  SMC_TRY(smc_fallback_solve(exec, &solver->fallback, &system));
  SMC_TRY(smc_view_close(matrix, &system.x));
  return smc_view_close(matrix, &system.b);
}

/* The integrators take any code outside their short list for success, so only those are returned.
 */
static int solve(SUNLinearSolver S, SUNMatrix A, N_Vector x, N_Vector b, sunrealtype tolerance) {
  (void)tolerance;
  smc_batchlu* solver = S->content;
  const SUNErrCode status = substitute(solver, A, x, b);
  if (status == SUN_SUCCESS) {
    solver->last_flag = solver->failed_blocks > 0 ? SUNLS_LUFACT_FAIL : SUN_SUCCESS;
  } else {
    solver->last_flag = status == SUN_ERR_EXT_FAIL ? SUN_ERR_EXT_FAIL : SUN_ERR_ARG_INCOMPATIBLE;
  }
  return solver->last_flag;
}

static sunindextype last_flag(SUNLinearSolver S) {
  return ((const smc_batchlu*)S->content)->last_flag;
}

static SUNErrCode free_solver(SUNLinearSolver S) {
  smc_batchlu* solver = S->content;
  if (solver) {
    smc_batchlu_forget(solver);
    smc_exec_destroy(&solver->exec);
    free(solver);
  }
  SUNLinSolFreeEmpty(S);
  return SUN_SUCCESS;
}

static SUNErrCode make_content(N_Vector y, SUNMatrix A, SUNLinearSolver S) {
  if (!A) return SMC_FAIL(S->sunctx, SUN_ERR_ARG_CORRUPT, "the matrix is NULL");
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get_square(A, "batched LU", &matrix));
  smc_view view;
  SMC_TRY(smc_view_open(matrix, y, matrix->content.blockrows, "y", &view));
  smc_batchlu* solver = S->content = calloc(1, sizeof *solver);
  if (!solver) return SMC_OUT_OF_MEMORY(S->sunctx);
  SMC_TRY(smc_exec_copy(&solver->exec, &matrix->exec));
  solver->exec.sunctx = S->sunctx;
  return SUN_SUCCESS;
}

SUNLinearSolver SUNLinSol_BatchLU(N_Vector y, SUNMatrix A, SUNContext sunctx) {
  if (smc_check_context(sunctx) != SUN_SUCCESS) return NULL;
  SUNLinearSolver S = SUNLinSolNewEmpty(sunctx);
  if (!S) {
    (void)SMC_OUT_OF_MEMORY(sunctx);
    return NULL;
  }
  S->ops->gettype = get_type;
  S->ops->getid = get_id;
  S->ops->setup = setup;
  S->ops->solve = solve;
  S->ops->lastflag = last_flag;
  S->ops->free = free_solver;
  if (make_content(y, A, S) == SUN_SUCCESS) return S;
  free_solver(S);
  return NULL;
}
