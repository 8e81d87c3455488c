/* The pattern of a sparse product. */
#ifndef SMC_ALGEBRA_PRODUCT_PATTERN_H
#define SMC_ALGEBRA_PRODUCT_PATTERN_H

#include "matrix/matrix.h"

/* The entries that each matrix of C = A B uses in one block. */
typedef struct smc_product_sizes {
  int a;
  int b;
  int c;
} smc_product_sizes;

/* Both of these check the operands' patterns, and wait. */

/* Makes a matrix with the sorted pattern of A B. The caller destroys it, even after an error. */
SUNErrCode smc_new_product_matrix(smc_matrix* a, const smc_matrix* b, smc_product_sizes* sizes,
                                  SUNMatrix* result);

/* Names an entry of A B that C lacks, if there is one. If C's columns are unsorted, *order receives
 * its entries' places by row and column, in A's memory. */
SUNErrCode smc_fit_product(const smc_matrix* a, const smc_matrix* b, const smc_matrix* c,
                           smc_product_sizes* sizes, SUNMemory* order);

#endif
