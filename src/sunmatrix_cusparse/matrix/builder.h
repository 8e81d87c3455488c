#ifndef SMC_MATRIX_BUILDER_H
#define SMC_MATRIX_BUILDER_H

#include "core/error.h"

/* SUNMatrix_cuSparse_PatternFromTriplets for any shape, and with the diagonal as an option. Without
 * it, colind needs room for `count` only. */
SUNErrCode smc_build_pattern(int nrows, int ncols, int count, const int* rows, const int* columns,
                             sunbooleantype add_diagonal, int* rowptrs, int* colind, int* positions,
                             SUNContext sunctx);

#endif
