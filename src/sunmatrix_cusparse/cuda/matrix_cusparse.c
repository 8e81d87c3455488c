/* A matrix's cuSPARSE objects: the handle, the descriptors and the product. */
#include "cuda/matrix_cusparse.h"

#include "matrix/kernels.h"

/* Programs written for SUNDIALS' module may move the handle to their vectors' stream after making
 * the matrix, and expect cuSPARSE's work there. Ordering against that stream gives the same. */
static sunbooleantype handle_has_moved(const smc_matrix* matrix, const smc_cusparse* loan) {
  return !matrix->owns_handle && loan->saved_stream != matrix->first_stream &&
         matrix->exec.stream == matrix->first_stream;
}

static SUNErrCode configure(const smc_matrix* matrix, const smc_cusparse* loan, cudaStream_t stream,
                            cusparsePointerMode_t mode) {
  SUNContext sunctx = matrix->exec.sunctx;
  if (loan->saved_stream != matrix->exec.stream) {
    SMC_TRY(SMC_VENDOR(sunctx, cusparseSetStream, loan->handle, stream));
  }
  if (loan->saved_mode == CUSPARSE_POINTER_MODE_HOST) return SUN_SUCCESS;
  return SMC_VENDOR(sunctx, cusparseSetPointerMode, loan->handle, mode);
}

SUNErrCode smc_cusparse_begin(smc_matrix* matrix, smc_cusparse* loan) {
  const smc_exec* exec = &matrix->exec;
  if (!matrix->content.cusp_handle) {
    cusparseHandle_t handle = NULL;
    SMC_TRY(SMC_VENDOR(exec->sunctx, cusparseCreate, &handle));
    matrix->owns_handle = SUNTRUE;
    matrix->content.cusp_handle = handle;
  }
  loan->handle = matrix->content.cusp_handle;
  SMC_TRY(SMC_VENDOR(exec->sunctx, cusparseGetStream, loan->handle, &loan->saved_stream));
  SMC_TRY(SMC_VENDOR(exec->sunctx, cusparseGetPointerMode, loan->handle, &loan->saved_mode));
  if (handle_has_moved(matrix, loan)) SMC_TRY(smc_order(exec, loan->saved_stream, exec->stream));
  return configure(matrix, loan, exec->stream, CUSPARSE_POINTER_MODE_HOST);
}

SUNErrCode smc_cusparse_end(const smc_matrix* matrix, const smc_cusparse* loan, SUNErrCode status) {
  SUNErrCode restored = configure(matrix, loan, loan->saved_stream, loan->saved_mode);
  if (restored == SUN_SUCCESS && handle_has_moved(matrix, loan)) {
    restored = smc_order(&matrix->exec, matrix->exec.stream, loan->saved_stream);
  }
  return status != SUN_SUCCESS ? status : restored;
}

SUNErrCode smc_matrix_describe(const smc_matrix* matrix, int nnz, cusparseSpMatDescr_t* descr) {
  return SMC_VENDOR(matrix->exec.sunctx, cusparseCreateCsr, descr, matrix->content.blockrows,
                    matrix->content.blockcols, nnz, matrix->rowptrs, matrix->colind, matrix->values,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                    SMC_CUDA_REAL);
}

static SUNErrCode make_legacy_descr(smc_matrix* matrix) {
  if (matrix->content.mat_descr) return SUN_SUCCESS;
  /* A new one is general and zero-based. */
  SMC_TRY(SMC_VENDOR(matrix->exec.sunctx, cusparseCreateMatDescr, &matrix->content.mat_descr));
  matrix->content.own_matd = SUNTRUE;
  return SUN_SUCCESS;
}

static SUNErrCode make_user_descr(smc_matrix* matrix) {
  if (matrix->user_descr) return SUN_SUCCESS;
  cusparseSpMatDescr_t descr = NULL;
  SMC_TRY(smc_matrix_describe(matrix, matrix->pattern.nnz, &descr));
  matrix->user_descr = descr;
  return SUN_SUCCESS;
}

static SUNErrCode adopt(smc_matrix* matrix) {
  SUNContext sunctx = matrix->exec.sunctx;
  if (matrix->content.cusp_handle) {
    SMC_TRY(
        SMC_VENDOR(sunctx, cusparseGetStream, matrix->content.cusp_handle, &matrix->exec.stream));
  }
  if (!matrix->content.mat_descr) return SUN_SUCCESS;
  const __auto_type index_base = SMC_VENDOR_FUNCTION(sunctx, cusparseGetMatIndexBase);
  if (!index_base) return SUN_ERR_EXT_FAIL;
  if (index_base(matrix->content.mat_descr) == CUSPARSE_INDEX_BASE_ZERO) return SUN_SUCCESS;
  return SMC_FAIL(sunctx, SUN_ERR_ARG_INCOMPATIBLE, "the descriptor must be zero-based");
}

static SUNErrCode point_at(SUNContext sunctx, cusparseDnVecDescr_t* descr, int length,
                           sunrealtype* data) {
  if (*descr) return SMC_VENDOR(sunctx, cusparseDnVecSetValues, *descr, data);
  return SMC_VENDOR(sunctx, cusparseCreateDnVec, descr, length, data, SMC_CUDA_REAL);
}

/* There is no cusparseSpMV_preprocess: it would go stale when users rewrite the pattern. */
static SUNErrCode spmv(smc_matrix* matrix, cusparseHandle_t handle, cusparseOperation_t operation,
                       cusparseDnVecDescr_t x, cusparseDnVecDescr_t y) {
  SUNMatrix_Content_cuSparse content = &matrix->content;
  const smc_exec* exec = &matrix->exec;
  const sunrealtype one = 1;
  const sunrealtype zero = 0;
  size_t bytes = 0;
  SMC_TRY(SMC_VENDOR(exec->sunctx, cusparseSpMV_bufferSize, handle, operation, &one,
                     content->spmat_descr, x, &zero, y, SMC_CUDA_REAL, CUSPARSE_SPMV_CSR_ALG1,
                     &bytes));
  if (bytes > content->bufferSize) {
    content->bufferSize = 0;
    smc_free(exec, &content->dBufferMem);
    SMC_TRY(smc_alloc(exec, bytes, &content->dBufferMem));
    content->bufferSize = bytes;
  }
  void* buffer = content->dBufferMem ? content->dBufferMem->ptr : NULL;
  return SMC_VENDOR(exec->sunctx, cusparseSpMV, handle, operation, &one, content->spmat_descr, x,
                    &zero, y, SMC_CUDA_REAL, CUSPARSE_SPMV_CSR_ALG1, buffer);
}

static SUNErrCode multiply(smc_matrix* matrix, sunbooleantype transposed, sunrealtype* x,
                           sunrealtype* y) {
  SUNMatrix_Content_cuSparse content = &matrix->content;
  SUNContext sunctx = matrix->exec.sunctx;
  if (!content->spmat_descr) {
    SMC_TRY(smc_matrix_describe(matrix, matrix->pattern.nnz, &content->spmat_descr));
  }
  /* vecX has an entry for each column and vecY one for each row, whichever is the input. */
  SMC_TRY(point_at(sunctx, &content->vecX, content->blockcols, transposed ? y : x));
  SMC_TRY(point_at(sunctx, &content->vecY, content->blockrows, transposed ? x : y));
  smc_cusparse loan;
  SMC_TRY(smc_cusparse_begin(matrix, &loan));
  const SUNErrCode status = transposed ? spmv(matrix, loan.handle, CUSPARSE_OPERATION_TRANSPOSE,
                                              content->vecY, content->vecX)
                                       : spmv(matrix, loan.handle, CUSPARSE_OPERATION_NON_TRANSPOSE,
                                              content->vecX, content->vecY);
  return smc_cusparse_end(matrix, &loan, status);
}

static void forget_pattern(smc_matrix* matrix) {
  SUNContext sunctx = matrix->exec.sunctx;
  if (matrix->content.spmat_descr) {
    (void)SMC_VENDOR(sunctx, cusparseDestroySpMat, matrix->content.spmat_descr);
  }
  if (matrix->user_descr) (void)SMC_VENDOR(sunctx, cusparseDestroySpMat, matrix->user_descr);
  matrix->content.spmat_descr = NULL;
  matrix->user_descr = NULL;
}

static void destroy(smc_matrix* matrix) {
  SUNMatrix_Content_cuSparse content = &matrix->content;
  SUNContext sunctx = matrix->exec.sunctx;
  forget_pattern(matrix);
  smc_free(&matrix->exec, &content->dBufferMem);
  if (content->vecX) (void)SMC_VENDOR(sunctx, cusparseDestroyDnVec, content->vecX);
  if (content->vecY) (void)SMC_VENDOR(sunctx, cusparseDestroyDnVec, content->vecY);
  if (content->own_matd) (void)SMC_VENDOR(sunctx, cusparseDestroyMatDescr, content->mat_descr);
  if (matrix->owns_handle) (void)SMC_VENDOR(sunctx, cusparseDestroy, content->cusp_handle);
}

const smc_vendor_ops smc_cuda_vendor = {.adopt = adopt,
                                        .make_legacy_descr = make_legacy_descr,
                                        .make_user_descr = make_user_descr,
                                        .multiply = multiply,
                                        .forget_pattern = forget_pattern,
                                        .destroy = destroy};
