/* The second factorisation, with pivoting, of the blocks that failed the safety test. */
#ifndef SMC_LU_FALLBACK_H
#define SMC_LU_FALLBACK_H

#include "lu/sparse_pivoted.h"

/* A zeroed struct holds no blocks and no memory. */
typedef struct smc_fallback {
  int count;
  int* blocks;   /* on the host, ascending */
  int* singular; /* likewise, a flag for each */
  smc_pivoted dense;
  SUNMemory memory;
  size_t bytes;
  smc_sparse_pivoted* sparse;
} smc_fallback;

/* Lists the rejected blocks. The fallback must be empty. */
SUNErrCode smc_fallback_collect(const smc_exec* exec, const smc_lu* lu, smc_fallback* fallback);

/* Factors them, and waits. The fallback refers to the pattern from then on. */
SUNErrCode smc_fallback_factor(const smc_exec* exec, const smc_pattern* pattern,
                               const smc_lu_input* input, smc_fallback* fallback);

/* Writes their part of x, with NaN for the singular ones. */
SUNErrCode smc_fallback_solve(const smc_exec* exec, const smc_fallback* fallback,
                              const smc_lu_system* system);

void smc_fallback_free(const smc_exec* exec, smc_fallback* fallback);

#endif
