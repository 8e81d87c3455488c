/* The pattern of a sparse product. */
#ifndef SMC_ALGEBRA_PRODUCT_PATTERN_H
#define SMC_ALGEBRA_PRODUCT_PATTERN_H

#include "matrix/matrix.h"

/* Makes a matrix with the pattern of A B and zero values. The patterns are those of the matrices.
 * The caller destroys the result, even after an error. */
SUNErrCode smc_new_product_matrix(smc_matrix* a, const smc_pattern* a_pattern, const smc_matrix* b,
                                  const smc_pattern* b_pattern, SUNMatrix* result);

/* Names an entry of A B that C lacks, if there is one. */
SUNErrCode smc_check_product_fits(SUNContext sunctx, const smc_pattern* a, const smc_pattern* b,
                                  const smc_pattern* c);

#endif
