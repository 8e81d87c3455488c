#include "solver/batchlu/storage.h"

#include <stdlib.h>
#include <string.h>

/* One allocation holds the tables, flags, scales, work space and factors, each on this boundary. */
enum { ALIGNMENT = 256, LARGE_BATCH = 1 << 20 };

static size_t aligned(size_t bytes) {
  return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Batches within a factor of two share a plan. */
static int size_class(int blocks) {
  int rounded = 1;
  while (2 * rounded <= blocks && rounded < LARGE_BATCH) rounded *= 2;
  return rounded;
}

static size_t bytes_of_tables(const smc_plan* plan) {
  size_t bytes = 0;
  for (int t = 0; t < SMC_PLAN_TABLES; t++) bytes += aligned(plan->table_bytes[t]);
  return bytes;
}

static SUNErrCode upload_tables(const smc_exec* exec, const smc_plan* plan, char* target,
                                smc_lu* lu) {
  char* packed = calloc(bytes_of_tables(plan), 1);
  if (!packed) return SMC_OUT_OF_MEMORY(exec->sunctx);
  size_t offset = 0;
  for (int t = 0; t < SMC_PLAN_TABLES; t++) {
    if (!plan->table[t]) continue;
    memcpy(packed + offset, plan->table[t], plan->table_bytes[t]);
    lu->table[t] = target + offset;
    offset += aligned(plan->table_bytes[t]);
  }
  const SUNErrCode status = smc_upload(exec, target, packed, offset);
  free(packed);
  return status;
}

SUNErrCode smc_lu_storage_make(const smc_exec* exec, smc_analysis* analysis, int capacity,
                               bool single, smc_lu_storage* storage) {
  const smc_lu_kernels* kernels = exec->backend->lu;
  smc_plan_request request = {.blocks = size_class(capacity),
                              .real_bytes = sizeof(sunrealtype),
                              .single = single && sizeof(sunrealtype) > sizeof(float)};
  SMC_TRY(kernels->describe(exec, &request.machine));
  const smc_plan* plan = smc_analysis_plan(analysis, &request);
  if (!plan) return SMC_OUT_OF_MEMORY(exec->sunctx);

  const smc_lu_sizes sizes = kernels->sizes(&plan->shape, capacity);
  const size_t flags_at = bytes_of_tables(plan);
  const size_t scales_at = flags_at + aligned((size_t)capacity);
  const size_t work_at = scales_at + aligned(sizes.scales);
  const size_t factors_at = work_at + aligned(sizes.work);
  /* A caller's memory helper may align less than ours. */
  const size_t bytes = factors_at + sizes.factors + ALIGNMENT;
  SMC_TRY(smc_alloc(exec, bytes, &storage->memory));
  char* base = storage->memory->ptr;
  base += aligned((uintptr_t)base) - (uintptr_t)base;

  storage->bytes = bytes;
  storage->capacity = capacity;
  storage->lu = (smc_lu){.shape = plan->shape,
                         .symbolic = smc_analysis_symbolic(analysis),
                         .rejected = (unsigned char*)(base + flags_at),
                         .scales = base + scales_at,
                         .work = (sunrealtype*)(base + work_at),
                         .factors = base + factors_at,
                         .workers = sizes.workers};
  const SUNErrCode status = upload_tables(exec, plan, base, &storage->lu);
  if (status != SUN_SUCCESS) smc_lu_storage_free(exec, storage);
  return status;
}

void smc_lu_storage_free(const smc_exec* exec, smc_lu_storage* storage) {
  smc_free(exec, &storage->memory);
  *storage = (smc_lu_storage){0};
}
