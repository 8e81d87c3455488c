#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "backend.h"

enum { CACHE_LINE = 64 };

static const char* obstacle(void) {
  return NULL;
}

static void* allocate(SUNMemoryType type, size_t bytes, cudaStream_t stream) {
  (void)type;
  (void)stream;
  if (bytes > PTRDIFF_MAX) return NULL;
  return aligned_alloc(CACHE_LINE, (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE);
}

static void release(SUNMemoryType type, void* pointer) {
  (void)type;
  free(pointer);
}

static SUNErrCode copy(const smc_exec* exec, void* target, const void* source, size_t bytes) {
  (void)exec;
  memmove(target, source, bytes);
  return SUN_SUCCESS;
}

static SUNErrCode zero(const smc_exec* exec, void* target, size_t bytes) {
  (void)exec;
  memset(target, 0, bytes);
  return SUN_SUCCESS;
}

const smc_memory_ops smc_host_memory = {
    .obstacle = obstacle,
    .allocate = allocate,
    .release = release,
    .upload = copy,
    .copy = copy,
    .zero = zero,
};
