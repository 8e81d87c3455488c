/* Rejected blocks that are too large to factor as dense matrices: KLU takes them, on the host. */
#ifndef SMC_LU_SPARSE_PIVOTED_H
#define SMC_LU_SPARSE_PIVOTED_H

#include "lu/kernels.h"
#include "matrix/pattern.h"

typedef struct smc_sparse_pivoted smc_sparse_pivoted;

/* Factors the listed blocks and flags the singular ones. The result refers to the pattern and the
 * list, and needs freeing even after a failure. */
SUNErrCode smc_sparse_pivoted_factor(const smc_exec* exec, const smc_pattern* pattern,
                                     const smc_lu_input* input, const int* blocks, int count,
                                     int* singular, smc_sparse_pivoted** result);

/* Waits for the stream. */
SUNErrCode smc_sparse_pivoted_solve(const smc_exec* exec, smc_sparse_pivoted* pivoted,
                                    const smc_lu_system* system);

void smc_sparse_pivoted_free(smc_sparse_pivoted* pivoted);

#endif
