/* The one kernel that the batched QR solver needs besides cuSOLVER's. */
#ifndef SMC_CUDA_BATCHQR_H
#define SMC_CUDA_BATCHQR_H

#include "core/exec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* packed[b * nnz + k] = values[b * blocknnz + positions[k]] for every block b. */
SUNErrCode smc_cuda_pack_values(const smc_exec* exec, int nblocks, int blocknnz, int nnz,
                                const int* positions, const sunrealtype* values,
                                sunrealtype* packed);

#ifdef __cplusplus
}
#endif

#endif
