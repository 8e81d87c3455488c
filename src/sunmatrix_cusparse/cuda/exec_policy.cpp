/* Reaches SUNDIALS' C++ policy class from C. Only a CUDA-enabled SUNDIALS has the class. */
#include "matrix/policy.h"

#if defined(SMC_HAVE_CUDA_POLICY) && defined(SUNMATRIX_CUSPARSE_HAS_POLICY_CLASS)

SUNCudaExecPolicy* smc_policy_clone(const SUNCudaExecPolicy* policy, SUNContext sunctx) {
  try {
    if (SUNCudaExecPolicy* clone = policy->clone()) return clone;
  } catch (...) { /* NOLINT(bugprone-empty-catch): reported below; it must not unwind through C */
  }
  (void)SMC_FAIL(sunctx, SUN_ERR_MEM_FAIL, "the execution policy could not be cloned");
  return nullptr;
}

cudaStream_t smc_policy_stream(const SUNCudaExecPolicy* policy) {
  const cudaStream_t* stream = policy->stream();
  return stream ? *stream : nullptr;
}

void smc_policy_destroy(SUNCudaExecPolicy* policy) {
  delete policy;
}

#else

SUNCudaExecPolicy* smc_policy_clone(const SUNCudaExecPolicy*, SUNContext sunctx) {
  (void)SMC_FAIL(sunctx, SUN_ERR_NOT_IMPLEMENTED,
                 "execution policies need a library built against a CUDA-enabled SUNDIALS; "
                 "SUNMatrix_cuSparse_SetStream works with any");
  return nullptr;
}

/* No clone exists to be passed to these. */
cudaStream_t smc_policy_stream(const SUNCudaExecPolicy*) {
  return nullptr;
}

void smc_policy_destroy(SUNCudaExecPolicy*) {}

#endif
