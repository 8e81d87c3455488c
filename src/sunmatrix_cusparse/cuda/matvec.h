#ifndef SMC_CUDA_MATVEC_H
#define SMC_CUDA_MATVEC_H

#include "matrix/kernels.h"

/* The CUDA back end's smc_matrix_kernels::multiply. */
SUNErrCode smc_cuda_multiply(const smc_exec* exec, const smc_product* job, const int* gate);

#endif
