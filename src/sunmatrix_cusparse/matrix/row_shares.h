/* How a GPU's threads share the rows of a product. */
#ifndef SMC_MATRIX_ROW_SHARES_H
#define SMC_MATRIX_ROW_SHARES_H

#include "matrix/kernels.h"

/* Makes the device's table of smc_row_share for host row pointers. */
SUNErrCode smc_make_row_shares(const smc_exec* exec, const int* rowptrs, int rows, SUNMemory* table,
                               int64_t* count);

#endif
