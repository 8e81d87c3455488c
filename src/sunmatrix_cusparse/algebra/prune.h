/* Which entries survive a drop tolerance. */
#ifndef SMC_ALGEBRA_PRUNE_H
#define SMC_ALGEBRA_PRUNE_H

#include "matrix/matrix.h"

/* Fills the host array keep[pattern->nnz]: 1 on the diagonal, and where some active block's entry
 * is NaN or exceeds the tolerance in magnitude. The pattern is the matrix's. Waits. */
SUNErrCode smc_prune_mask(const smc_matrix* matrix, const smc_pattern* pattern,
                          sunrealtype tolerance, unsigned char* keep);

#endif
