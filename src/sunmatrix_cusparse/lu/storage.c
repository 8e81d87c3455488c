#include "lu/storage.h"

#include <stdlib.h>

enum { LARGE_BATCH = 1 << 20 };

/* Batches within a factor of two share a plan. */
static int size_class(int blocks) {
  int rounded = 1;
  while (2 * rounded <= blocks && rounded < LARGE_BATCH) rounded *= 2;
  return rounded;
}

static SUNErrCode upload_plan(const smc_exec* exec, const smc_owned_plan* owned, char* target,
                              smc_plan* plan) {
  const size_t bytes = smc_plan_packed_bytes(owned);
  char* packed = calloc(bytes, 1);
  if (!packed) return SMC_OUT_OF_MEMORY(exec->sunctx);
  *plan = smc_plan_pack(owned, packed, target);
  const SUNErrCode status = smc_upload(exec, target, packed, bytes);
  free(packed);
  return status;
}

/* One allocation holds the tables, states, scales, work space and factors. */
SUNErrCode smc_lu_storage_make(const smc_exec* exec, smc_analysis* analysis, int capacity,
                               bool single, bool threaded, smc_lu_storage* storage) {
  const smc_lu_kernels* kernels = exec->backend->lu;
  smc_plan_request request = {.blocks = size_class(capacity),
                              .real_bytes = sizeof(sunrealtype),
                              .single = single && sizeof(sunrealtype) > sizeof(float)};
  SMC_TRY(kernels->describe(exec, &request.machine));
  const smc_owned_plan* owned = smc_analysis_plan(analysis, &request);
  if (!owned) return SMC_OUT_OF_MEMORY(exec->sunctx);

  const smc_lu_sizes sizes = kernels->sizes(&owned->plan, capacity, threaded);
  const size_t flag_bytes = smc_table_aligned((size_t)capacity);
  const size_t states_at = smc_plan_packed_bytes(owned);
  const size_t scales_at = states_at + (owned->plan.single ? 2 : 1) * flag_bytes;
  const size_t work_at = scales_at + smc_table_aligned(sizes.scales);
  const size_t factors_at = work_at + smc_table_aligned(sizes.work);
  /* A caller's memory helper may align less than ours. */
  const size_t bytes = factors_at + sizes.factors + SMC_TABLE_ALIGNMENT;
  SMC_TRY(smc_alloc(exec, bytes, &storage->memory));
  char* base = storage->memory->ptr;
  base += smc_table_aligned((uintptr_t)base) - (uintptr_t)base;

  storage->bytes = bytes;
  storage->analysis = analysis;
  storage->capacity = capacity;
  storage->single = single;
  storage->arrays = (smc_lu_arrays){.symbolic = smc_analysis_symbolic(analysis),
                                    .states = (unsigned char*)base + states_at,
                                    .scaled = (unsigned char*)base + states_at + flag_bytes,
                                    .scales = base + scales_at,
                                    .work = (sunrealtype*)(base + work_at),
                                    .factors = base + factors_at,
                                    .workers = sizes.workers};
  SUNErrCode status = upload_plan(exec, owned, base, &storage->arrays.plan);
  if (!status) status = smc_zero(exec, base + states_at, flag_bytes);
  /* The host solves whole tiles, and would be slowed by what a block holds before its first Factor.
   * Threads must be the first to touch their tiles, but they only ever factor whole ones. */
  if (!status && !threaded && !smc_on_device(exec)) {
    status = smc_zero(exec, base + scales_at, factors_at + sizes.factors - scales_at);
  }
  if (status) smc_lu_storage_free(exec, storage);
  return status;
}

void smc_lu_storage_free(const smc_exec* exec, smc_lu_storage* storage) {
  smc_free(exec, &storage->memory);
  *storage = (smc_lu_storage){0};
}
