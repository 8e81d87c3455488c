/* Checks of arguments that several public functions of the sparse algebra share. */
#ifndef SMC_ALGEBRA_ARGUMENTS_H
#define SMC_ALGEBRA_ARGUMENTS_H

#include "matrix/matrix.h"

#include <sunmatrix/sunmatrix_cusparse_algebra.h>

/* Sets *result to NULL. */
SUNErrCode smc_clear_result(SUNContext sunctx, SUNMatrix* result);

/* That S is SUNDIALS' own sparse or dense matrix. The context serves if S is NULL. */
SUNErrCode smc_check_host_matrix(SUNContext sunctx, SUNMatrix S, SUNMatrix_ID id);

/* That the back end can use two arrays of the given lengths, and that they do not overlap, unless
 * they are the same one and may be. */
SUNErrCode smc_check_arrays(const smc_exec* exec, const sunrealtype* input, int64_t input_length,
                            const sunrealtype* output, int64_t output_length,
                            sunbooleantype may_coincide);

/* Whether a plan made for one exec can serve the other. */
static inline sunbooleantype smc_same_place(const smc_exec* a, const smc_exec* b) {
  return a->sunctx == b->sunctx && a->type == b->type && a->stream == b->stream;
}

#endif
