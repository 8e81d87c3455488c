#include <sunmemory/sunmemory_batch.h>

#include <stdlib.h>

#include "backend.h"

/* Pinned memory is worked on by the host but allocated by CUDA. */
static const smc_memory_ops* allocator_of(SUNMemoryType type) {
  return type == SUNMEMTYPE_HOST ? &smc_host_memory : &smc_cuda_memory;
}

static smc_stream stream_of(void* queue) {
  return queue ? *(smc_stream*)queue : NULL;
}

static SUNErrCode helper_alloc(SUNMemoryHelper helper, SUNMemory* result, size_t bytes,
                               SUNMemoryType type, void* queue) {
  *result = NULL;
  /* SUNMemoryNewEmpty writes through an unchecked malloc in some releases. */
  SUNMemory memory = calloc(1, sizeof *memory);
  if (!memory) return SUN_ERR_MALLOC_FAIL;
  (void)helper;
  memory->ptr = allocator_of(type)->allocate(type, bytes ? bytes : 1, stream_of(queue));
  if (!memory->ptr) {
    free(memory);
    return SUN_ERR_MALLOC_FAIL;
  }
  memory->type = type;
  memory->own = SUNTRUE;
  memory->bytes = bytes;
#if SUNDIALS_VERSION_MAJOR > 7 || SUNDIALS_VERSION_MINOR >= 3
  memory->stride = 1;
#endif
  *result = memory;
  return SUN_SUCCESS;
}

static SUNErrCode helper_dealloc(SUNMemoryHelper helper, SUNMemory memory, void* queue) {
  (void)helper;
  (void)queue;
  if (memory && memory->own && memory->ptr) {
    allocator_of(memory->type)->release(memory->type, memory->ptr);
  }
  free(memory);
  return SUN_SUCCESS;
}

static smc_exec exec_for_copy(SUNMemoryHelper helper, SUNMemory target, SUNMemory source,
                              void* queue) {
  const SUNMemoryType type = smc_is_device_type(target->type) ? target->type : source->type;
  return (smc_exec){.backend = smc_backend_of(type),
                    .sunctx = helper->sunctx,
                    .type = type,
                    .stream = stream_of(queue)};
}

static SUNErrCode helper_copy_async(SUNMemoryHelper helper, SUNMemory target, SUNMemory source,
                                    size_t bytes, void* queue) {
  const smc_exec exec = exec_for_copy(helper, target, source, queue);
  return smc_copy(&exec, target->ptr, source->ptr, bytes);
}

static SUNErrCode helper_copy(SUNMemoryHelper helper, SUNMemory target, SUNMemory source,
                              size_t bytes, void* queue) {
  const smc_exec exec = exec_for_copy(helper, target, source, queue);
  return smc_download(&exec, target->ptr, source->ptr, bytes);
}

static SUNMemoryHelper helper_clone(SUNMemoryHelper helper) {
  return SUNMemoryHelper_Batch(helper->sunctx);
}

static SUNErrCode helper_destroy(SUNMemoryHelper helper) {
  free(helper->ops);
  free(helper);
  return SUN_SUCCESS;
}

SUNMemoryHelper SUNMemoryHelper_Batch(SUNContext sunctx) {
  if (smc_check_context(sunctx) != SUN_SUCCESS) return NULL;
  SUNMemoryHelper helper = SUNMemoryHelper_NewEmpty(sunctx);
  if (!helper) {
    (void)SMC_OUT_OF_MEMORY(sunctx);
    return NULL;
  }
  helper->ops->alloc = helper_alloc;
  helper->ops->dealloc = helper_dealloc;
  helper->ops->copy = helper_copy;
  helper->ops->copyasync = helper_copy_async;
  helper->ops->clone = helper_clone;
  helper->ops->destroy = helper_destroy;
  return helper;
}

sunbooleantype SUNBatch_DeviceAvailable(void) {
  return smc_cuda_memory.obstacle() == NULL;
}
