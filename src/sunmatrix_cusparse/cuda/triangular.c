/* Triangular solves by cusparseSpSV, or by cusparseSpSM for several right-hand sides. */
#include "algebra/triangular.h"

#include <stdlib.h>

#include "cuda/vendor.h"

typedef struct cuda_triangular {
  smc_triangular base;
  cusparseHandle_t handle; /* our own, since the solver may outlive the matrix and its handle */
  cusparseSpMatDescr_t matrix;
  SUNMemory buffer; /* holds the analysis, with a copy of the values */

  cusparseSpSVDescr_t vector_analysis;
  cusparseDnVecDescr_t b_vector, x_vector;

  cusparseSpSMDescr_t matrix_analysis;
  cusparseDnMatDescr_t b_matrix, x_matrix;
} cuda_triangular;

static const sunrealtype one = 1;

/* The arguments that all routines of a family begin with. */
#define SPSV_ARGUMENTS(self)                                                                       \
  (self)->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, (self)->matrix, (self)->b_vector,        \
      (self)->x_vector, SMC_CUDA_REAL, CUSPARSE_SPSV_ALG_DEFAULT, (self)->vector_analysis
#define SPSM_ARGUMENTS(self)                                                                       \
  (self)->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,        \
      (self)->matrix, (self)->b_matrix, (self)->x_matrix, SMC_CUDA_REAL,                           \
      CUSPARSE_SPSM_ALG_DEFAULT, (self)->matrix_analysis

static sunbooleantype has_one_column(const cuda_triangular* self) {
  return self->base.triangle.right_hand_sides == 1;
}

static SUNErrCode follow_stream(const smc_exec* exec, const cuda_triangular* self) {
  return SMC_VENDOR(exec->sunctx, cusparseSetStream, self->handle, exec->stream);
}

static SUNErrCode describe_triangle(SUNContext sunctx, cuda_triangular* self) {
  const smc_triangle* t = &self->base.triangle;
  cusparseFillMode_t fill = t->upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal =
      t->unit_diagonal ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT;
  SMC_TRY(SMC_VENDOR(sunctx, cusparseCreateCsr, &self->matrix, t->rows, t->rows, t->nnz,
                     (void*)t->rowptrs, (void*)t->columns, (void*)t->values, CUSPARSE_INDEX_32I,
                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, SMC_CUDA_REAL));
  SMC_TRY(SMC_VENDOR(sunctx, cusparseSpMatSetAttribute, self->matrix, CUSPARSE_SPMAT_FILL_MODE,
                     &fill, sizeof fill));
  return SMC_VENDOR(sunctx, cusparseSpMatSetAttribute, self->matrix, CUSPARSE_SPMAT_DIAG_TYPE,
                    &diagonal, sizeof diagonal);
}

/* The analysis reads only the shape of b and x, but their descriptors refuse NULL. Each solve puts
 * its own arrays in place of this one. */
static SUNErrCode describe_columns(SUNContext sunctx, cuda_triangular* self) {
  const int rows = self->base.triangle.rows;
  const int count = self->base.triangle.right_hand_sides;
  void* placeholder = (void*)self->base.triangle.values;
  if (has_one_column(self)) {
    SMC_TRY(
        SMC_VENDOR(sunctx, cusparseCreateDnVec, &self->b_vector, rows, placeholder, SMC_CUDA_REAL));
    return SMC_VENDOR(sunctx, cusparseCreateDnVec, &self->x_vector, rows, placeholder,
                      SMC_CUDA_REAL);
  }
  SMC_TRY(SMC_VENDOR(sunctx, cusparseCreateDnMat, &self->b_matrix, rows, count, rows, placeholder,
                     SMC_CUDA_REAL, CUSPARSE_ORDER_COL));
  return SMC_VENDOR(sunctx, cusparseCreateDnMat, &self->x_matrix, rows, count, rows, placeholder,
                    SMC_CUDA_REAL, CUSPARSE_ORDER_COL);
}

static void forget_analysis(const smc_exec* exec, cuda_triangular* self) {
  if (self->vector_analysis) {
    (void)SMC_VENDOR(exec->sunctx, cusparseSpSV_destroyDescr, self->vector_analysis);
  }
  if (self->matrix_analysis) {
    (void)SMC_VENDOR(exec->sunctx, cusparseSpSM_destroyDescr, self->matrix_analysis);
  }
  self->vector_analysis = NULL;
  self->matrix_analysis = NULL;
  smc_free(exec, &self->buffer);
}

static SUNErrCode analyse(const smc_exec* exec, cuda_triangular* self) {
  SUNContext sunctx = exec->sunctx;
  size_t bytes = 0;
  forget_analysis(exec, self);
  SMC_TRY(follow_stream(exec, self));
  if (has_one_column(self)) {
    SMC_TRY(SMC_VENDOR(sunctx, cusparseSpSV_createDescr, &self->vector_analysis));
    SMC_TRY(SMC_VENDOR(sunctx, cusparseSpSV_bufferSize, SPSV_ARGUMENTS(self), &bytes));
    SMC_TRY(smc_alloc_zeroed(exec, bytes, &self->buffer));
    return SMC_VENDOR(sunctx, cusparseSpSV_analysis, SPSV_ARGUMENTS(self), self->buffer->ptr);
  }
  SMC_TRY(SMC_VENDOR(sunctx, cusparseSpSM_createDescr, &self->matrix_analysis));
  SMC_TRY(SMC_VENDOR(sunctx, cusparseSpSM_bufferSize, SPSM_ARGUMENTS(self), &bytes));
  SMC_TRY(smc_alloc_zeroed(exec, bytes, &self->buffer));
  return SMC_VENDOR(sunctx, cusparseSpSM_analysis, SPSM_ARGUMENTS(self), self->buffer->ptr);
}

static SUNErrCode create(const smc_exec* exec, const smc_triangle* triangle,
                         smc_triangular** solver) {
  cuda_triangular* self = calloc(1, sizeof *self);
  if (!self) return SMC_OUT_OF_MEMORY(exec->sunctx);
  self->base.triangle = *triangle;
  *solver = &self->base;
  SMC_TRY(SMC_VENDOR(exec->sunctx, cusparseCreate, &self->handle));
  SMC_TRY(describe_triangle(exec->sunctx, self));
  SMC_TRY(describe_columns(exec->sunctx, self));
  return analyse(exec, self);
}

/* A release of cuSPARSE that cannot update its copy of the values has to analyse again. */
static SUNErrCode refresh(const smc_exec* exec, smc_triangular* solver) {
  cuda_triangular* self = (cuda_triangular*)solver;
#if CUSPARSE_VERSION >= 12100
  if (has_one_column(self)) {
    SMC_TRY(follow_stream(exec, self));
    return SMC_VENDOR(exec->sunctx, cusparseSpSV_updateMatrix, self->handle, self->vector_analysis,
                      (void*)solver->triangle.values, CUSPARSE_SPSV_UPDATE_GENERAL);
  }
#endif
#if CUSPARSE_VERSION >= 12300
  SMC_TRY(follow_stream(exec, self));
  return SMC_VENDOR(exec->sunctx, cusparseSpSM_updateMatrix, self->handle, self->matrix_analysis,
                    (void*)solver->triangle.values, CUSPARSE_SPSM_UPDATE_GENERAL);
#else
  return analyse(exec, self);
#endif
}

static SUNErrCode solve(const smc_exec* exec, smc_triangular* solver, const sunrealtype* b,
                        sunrealtype* x) {
  cuda_triangular* self = (cuda_triangular*)solver;
  SUNContext sunctx = exec->sunctx;
  SMC_TRY(follow_stream(exec, self));
  if (has_one_column(self)) {
    SMC_TRY(SMC_VENDOR(sunctx, cusparseDnVecSetValues, self->b_vector, (void*)b));
    SMC_TRY(SMC_VENDOR(sunctx, cusparseDnVecSetValues, self->x_vector, x));
    return SMC_VENDOR(sunctx, cusparseSpSV_solve, SPSV_ARGUMENTS(self));
  }
  SMC_TRY(SMC_VENDOR(sunctx, cusparseDnMatSetValues, self->b_matrix, (void*)b));
  SMC_TRY(SMC_VENDOR(sunctx, cusparseDnMatSetValues, self->x_matrix, x));
  return SMC_VENDOR(sunctx, cusparseSpSM_solve, SPSM_ARGUMENTS(self));
}

static void destroy(const smc_exec* exec, smc_triangular* solver) {
  cuda_triangular* self = (cuda_triangular*)solver;
  SUNContext sunctx = exec->sunctx;
  forget_analysis(exec, self);
  if (self->b_vector) (void)SMC_VENDOR(sunctx, cusparseDestroyDnVec, self->b_vector);
  if (self->x_vector) (void)SMC_VENDOR(sunctx, cusparseDestroyDnVec, self->x_vector);
  if (self->b_matrix) (void)SMC_VENDOR(sunctx, cusparseDestroyDnMat, self->b_matrix);
  if (self->x_matrix) (void)SMC_VENDOR(sunctx, cusparseDestroyDnMat, self->x_matrix);
  if (self->matrix) (void)SMC_VENDOR(sunctx, cusparseDestroySpMat, self->matrix);
  if (self->handle) (void)SMC_VENDOR(sunctx, cusparseDestroy, self->handle);
  free(self);
}

const smc_triangular_kernels smc_cuda_triangular = {
    .create = create,
    .refresh = refresh,
    .solve = solve,
    .destroy = destroy,
};
