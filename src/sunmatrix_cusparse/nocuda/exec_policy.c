/* Takes the place of the adapter for SUNDIALS' policy class in a build without CUDA. */
#include "matrix/policy.h"

SUNCudaExecPolicy* smc_policy_clone(const SUNCudaExecPolicy* policy, SUNContext sunctx) {
  (void)policy;
  (void)SMC_FAIL(sunctx, SUN_ERR_NOT_IMPLEMENTED,
                 "execution policies need a library built with CUDA and a CUDA-enabled SUNDIALS");
  return NULL;
}

/* No clone exists to be passed to these. */
smc_stream smc_policy_stream(const SUNCudaExecPolicy* policy) {
  (void)policy;
  return NULL;
}

void smc_policy_destroy(SUNCudaExecPolicy* policy) {
  (void)policy;
}
