/* Sparse algebra on the GPU: the back end's table. */
#include "cuda/algebra_kernels.h"

const smc_algebra_kernels smc_cuda_algebra = {
    .gather = smc_cuda_gather,
    .mark_large = smc_cuda_mark_large,
    .repeat_pattern = smc_cuda_repeat_pattern,
    .multiply_values = smc_cuda_multiply_values,
};
