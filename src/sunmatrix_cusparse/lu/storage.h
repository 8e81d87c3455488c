/* The memory of a batch's factors, laid out for a plan. */
#ifndef SMC_LU_STORAGE_H
#define SMC_LU_STORAGE_H

#include "lu/analysis.h"
#include "lu/kernels.h"

/* A zeroed struct holds nothing. */
typedef struct smc_lu_storage {
  smc_lu_arrays arrays;
  SUNMemory memory;
  size_t bytes;
  /* What it was made for. */
  const smc_analysis* analysis;
  int capacity; /* blocks */
  bool single;
} smc_lu_storage;

/* Plans for `capacity` blocks, allocates, and uploads the tables. The storage must be empty, and
 * refers to the analysis from then on. */
SUNErrCode smc_lu_storage_make(const smc_exec* exec, smc_analysis* analysis, int capacity,
                               bool single, bool threaded, smc_lu_storage* storage);

void smc_lu_storage_free(const smc_exec* exec, smc_lu_storage* storage);

#endif
