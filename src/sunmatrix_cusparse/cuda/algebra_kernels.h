/* The launchers of the sparse algebra that cuSPARSE has no current routine for. algebra/kernels.h
 * says what each does. */
#ifndef SMC_CUDA_ALGEBRA_KERNELS_H
#define SMC_CUDA_ALGEBRA_KERNELS_H

#include "algebra/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

SUNErrCode smc_cuda_gather(const smc_exec* exec, const smc_csr* a, int count, const int* source,
                           sunrealtype* target);
SUNErrCode smc_cuda_mark_large(const smc_exec* exec, const smc_csr* a, sunrealtype tolerance,
                               unsigned char* keep);
SUNErrCode smc_cuda_repeat_pattern(const smc_exec* exec, const smc_csr* a, int* rowptrs,
                                   int* colind);
SUNErrCode smc_cuda_survey(const smc_exec* exec, const smc_csr* a, const smc_csr* b,
                           smc_survey* result);
SUNErrCode smc_cuda_multiply_values(const smc_exec* exec, const smc_csr* a, const smc_csr* b,
                                    const smc_csr* c, const int* order);

#ifdef __cplusplus
}
#endif

#endif
