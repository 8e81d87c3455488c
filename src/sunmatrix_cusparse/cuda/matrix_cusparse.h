/* A matrix as cuSPARSE sees it. */
#ifndef SMC_CUDA_MATRIX_CUSPARSE_H
#define SMC_CUDA_MATRIX_CUSPARSE_H

#include "cuda/vendor.h"

#include "matrix/matrix.h"

/* A cuSPARSE handle in the matrix's stream and in host pointer mode, and how to put it back. */
typedef struct smc_cusparse {
  cusparseHandle_t handle;
  cudaStream_t saved_stream;
  cusparsePointerMode_t saved_mode;
} smc_cusparse;

/* Lends the user's handle, or one made on first use that dies with the matrix. Each successful
 * begin needs an end, which returns `status` unless that is a success and restoring fails. */
SUNErrCode smc_cusparse_begin(smc_matrix* matrix, smc_cusparse* loan);
SUNErrCode smc_cusparse_end(const smc_matrix* matrix, const smc_cusparse* loan, SUNErrCode status);

/* A new generic descriptor of the first block, which uses nnz entries. The caller destroys it. */
SUNErrCode smc_matrix_describe(const smc_matrix* matrix, int nnz, cusparseSpMatDescr_t* descr);

#endif
