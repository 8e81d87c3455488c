/* The blocks of a batch that have pivots of their own. Their factors are on the host, so values and
 * vectors pass through a staging area in the back end's memory. */
#ifndef SMC_LU_FALLBACK_H
#define SMC_LU_FALLBACK_H

#include "lu/kernels.h"
#include "lu/pivoted.h"

typedef struct smc_fallback_entry {
  int block;
  smc_pivoted* factors;
} smc_fallback_entry;

/* Memory of the back end. On the host it is not the memory helper's: the per-cell integrator's
 * threads share that, and a user's need not be safe across threads. */
typedef struct smc_staging {
  void* ptr;
  SUNMemory memory;
} smc_staging;

/* A zeroed struct holds no blocks and no memory. */
typedef struct smc_fallback {
  smc_pivoting pivoting;
  int count;
  smc_fallback_entry* entries; /* by ascending block */
  int workers;
  double* work;

  /* For each of `room` blocks: a vector and an item, on the host and in the back end. */
  int room;
  sunrealtype* vectors;
  int* items;
  smc_staging staging;
  size_t staging_bytes;

  /* The Solve under way. */
  int collected;
  int* chosen; /* the entry of each collected item */
} smc_fallback;

/* Makes room for `more` blocks. The pattern's arrays are borrowed. */
SUNErrCode smc_fallback_reserve(const smc_exec* exec, smc_fallback* fallback, smc_graph pattern,
                                int more, bool threaded);

/* Factors blocks that it does not hold yet, and sets their states. The values of blocks[i] are the
 * input's block sources[i]. The lists and the states are on the host. Waits. */
SUNErrCode smc_fallback_factor(const smc_exec* exec, smc_fallback* fallback,
                               const smc_lu_input* input, int count, const int* blocks,
                               const int* sources, unsigned char* states);

/* Lets go of the blocks whose state is no longer SMC_PIVOTED. */
void smc_fallback_prune(smc_fallback* fallback, const unsigned char* states);

/* Fetches the right-hand sides of the items that it holds; and then writes their solutions. */
SUNErrCode smc_fallback_collect(const smc_exec* exec, smc_fallback* fallback, smc_subset subset,
                                smc_view b);
SUNErrCode smc_fallback_solve(const smc_exec* exec, smc_fallback* fallback, smc_view x,
                              unsigned char* states, bool* any_failed);

void smc_fallback_free(const smc_exec* exec, smc_fallback* fallback);

#endif
