#include "dq/problem.h"

int smc_dq_evaluate(const smc_dq_problem* problem, N_Vector y, N_Vector yp, N_Vector result) {
  const smc_dq_function* function = &problem->function;
  if (function->rhs) return function->rhs(problem->t, y, result, problem->user_data);
  if (function->residual) return function->residual(problem->t, y, yp, result, problem->user_data);
  return function->system(y, result, problem->user_data);
}

SUNErrCode smc_dq_matrix(SUNMatrix A, const smc_dq_function* function, smc_matrix** matrix) {
  SMC_TRY(smc_matrix_get_square(A, "a Jacobian", matrix));
  if (function->rhs || function->residual || function->system) return SUN_SUCCESS;
  return SMC_FAIL(A->sunctx, SUN_ERR_ARG_CORRUPT, "the function to differentiate is NULL");
}

SUNErrCode smc_dq_open_state(const smc_matrix* matrix, N_Vector y, smc_view* view,
                             smc_dq_shape* shape) {
  SMC_TRY(smc_view_open(matrix, y, matrix->content.blockrows, "the state", view));
  *shape = (smc_dq_shape){.nblocks = matrix->content.nblocks,
                          .blocksize = matrix->content.blockrows,
                          .block_stride = view->block_stride,
                          .entry_stride = view->entry_stride};
  return SUN_SUCCESS;
}

SUNErrCode smc_dq_open(const smc_matrix* matrix, const smc_dq_shape* shape, N_Vector v,
                       const char* name, sunrealtype** data) {
  *data = NULL;
  if (!v) return SUN_SUCCESS;
  smc_view view;
  SMC_TRY(smc_view_open(matrix, v, shape->blocksize, name, &view));
  if (view.entry_stride != shape->entry_stride && shape->blocksize > 1) {
    return SMC_FAIL(matrix->exec.sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                    "%s and the state have different layouts", name);
  }
  *data = view.data;
  return SUN_SUCCESS;
}

SUNErrCode smc_dq_clone(N_Vector model, N_Vector* clone) {
  *clone = N_VClone(model);
  if (*clone) return SUN_SUCCESS;
  return SMC_FAIL(model->sunctx, SUN_ERR_MALLOC_FAIL,
                  "out of memory: cannot clone a work vector for difference quotients");
}
