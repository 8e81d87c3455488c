#include "lu/fallback.h"

#include <stdlib.h>

static SUNErrCode list_flagged(const smc_exec* exec, const unsigned char* flags, int blocks,
                               smc_fallback* fallback) {
  size_t count = 0;
  for (int block = 0; block < blocks; block++) count += flags[block];
  fallback->blocks = calloc(2 * count + 1, sizeof(int));
  if (!fallback->blocks) return SMC_OUT_OF_MEMORY(exec->sunctx);
  fallback->singular = fallback->blocks + count;
  for (int block = 0; block < blocks; block++) {
    if (flags[block]) fallback->blocks[fallback->count++] = block;
  }
  return SUN_SUCCESS;
}

SUNErrCode smc_fallback_collect(const smc_exec* exec, const smc_lu* lu, smc_fallback* fallback) {
  unsigned char* flags = malloc((size_t)lu->blocks);
  if (!flags) return SMC_OUT_OF_MEMORY(exec->sunctx);
  SUNErrCode status = smc_download(exec, flags, lu->rejected, (size_t)lu->blocks);
  if (status == SUN_SUCCESS) status = list_flagged(exec, flags, lu->blocks, fallback);
  free(flags);
  return status;
}

static SUNErrCode factor_dense(const smc_exec* exec, const smc_pattern* pattern,
                               const smc_lu_input* input, smc_fallback* fallback) {
  const size_t n = (size_t)pattern->rows;
  const size_t count = (size_t)fallback->count;
  const size_t reals = count * (n * n + (size_t)pattern->nnz);
  const size_t bytes = reals * sizeof(sunrealtype) + count * (n + 2) * sizeof(int);
  SMC_TRY(smc_alloc(exec, bytes, &fallback->memory));
  fallback->bytes = bytes;
  sunrealtype* dense = fallback->memory->ptr;
  int* blocks = (int*)(dense + reals);
  fallback->dense = (smc_pivoted){.n = pattern->rows,
                                  .entries = pattern->nnz,
                                  .pattern = input->analysed,
                                  .count = fallback->count,
                                  .blocks = blocks,
                                  .singular = blocks + count,
                                  .row_order = blocks + 2 * count,
                                  .dense = dense};
  SMC_TRY(smc_upload(exec, blocks, fallback->blocks, count * sizeof(int)));
  SMC_TRY(exec->backend->lu->factor_pivoted(exec, &fallback->dense, input));
  return smc_download(exec, fallback->singular, fallback->dense.singular, count * sizeof(int));
}

SUNErrCode smc_fallback_factor(const smc_exec* exec, const smc_pattern* pattern,
                               const smc_lu_input* input, smc_fallback* fallback) {
  if (pattern->rows <= SMC_PIVOTED_MAX_ROWS) return factor_dense(exec, pattern, input, fallback);
  return smc_sparse_pivoted_factor(exec, pattern, input, fallback->blocks, fallback->count,
                                   fallback->singular, &fallback->sparse);
}

SUNErrCode smc_fallback_solve(const smc_exec* exec, const smc_fallback* fallback,
                              const smc_lu_system* system) {
  if (fallback->count == 0) return SUN_SUCCESS;
  if (fallback->sparse) return smc_sparse_pivoted_solve(exec, fallback->sparse, system);
  return exec->backend->lu->solve_pivoted(exec, &fallback->dense, system);
}

void smc_fallback_free(const smc_exec* exec, smc_fallback* fallback) {
  smc_sparse_pivoted_free(fallback->sparse);
  smc_free(exec, &fallback->memory);
  free(fallback->blocks);
  *fallback = (smc_fallback){0};
}
