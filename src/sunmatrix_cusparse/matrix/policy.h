/* The adapter for SUNDIALS' policy class, which is C++. */
#ifndef SMC_MATRIX_POLICY_H
#define SMC_MATRIX_POLICY_H

#include "matrix/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Cloning reports its failure and gives NULL. */
SUNCudaExecPolicy* smc_policy_clone(const SUNCudaExecPolicy* policy, SUNContext sunctx);
smc_stream smc_policy_stream(const SUNCudaExecPolicy* policy);
void smc_policy_destroy(SUNCudaExecPolicy* policy);

#ifdef __cplusplus
}
#endif

#endif
