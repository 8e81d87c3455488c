#include "algebra/arguments.h"

#include "algebra/kernels.h"
#include "core/arrays.h"

SUNErrCode smc_clear_result(SUNContext sunctx, SUNMatrix* result) {
  if (!result) return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT, "the pointer for the result is NULL");
  *result = NULL;
  return SUN_SUCCESS;
}

SUNErrCode smc_check_host_matrix(SUNContext sunctx, SUNMatrix S, SUNMatrix_ID id) {
  const char* expected = id == SUNMATRIX_DENSE ? "SUNDenseMatrix" : "SUNSparseMatrix";
  if (!S) return SMC_FAIL(sunctx, SUN_ERR_ARG_CORRUPT, "the %s is NULL", expected);
  SMC_TRY(smc_check_context(S->sunctx));
  if (S->ops->getid && SUNMatGetID(S) == id) return SUN_SUCCESS;
  return SMC_FAIL(S->sunctx, SUN_ERR_ARG_WRONGTYPE, "the matrix is not a %s", expected);
}

SUNErrCode smc_check_arrays(const smc_exec* exec, const sunrealtype* input, int64_t input_length,
                            const sunrealtype* output, int64_t output_length,
                            sunbooleantype may_coincide) {
  if (!input || !output) {
    return SMC_FAIL(exec->sunctx, SUN_ERR_ARG_CORRUPT, "an array of vectors is NULL");
  }
  const smc_algebra_kernels* kernels = exec->backend->algebra;
  if (kernels->reaches && !(kernels->reaches(input) && kernels->reaches(output))) {
    return SMC_FAIL(exec->sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                    "the matrix is on the device, but an array of vectors is in host memory");
  }
  if (smc_overlap(input, input_length, output, output_length) &&
      !(may_coincide && input == output)) {
    return SMC_FAIL(exec->sunctx, SUN_ERR_ARG_INCOMPATIBLE, "the input and output arrays overlap");
  }
  return SUN_SUCCESS;
}
