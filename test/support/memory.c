/* Memory on the back end under test, handled without the library. */
#include "support/test.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

void test_synchronize(void) {
  if (test_on_gpu()) CHECK_OK(cudaDeviceSynchronize());
}

void* test_alloc(size_t bytes) {
  void* memory = NULL;
  if (bytes == 0) bytes = 1;
  if (test_on_gpu())
    CHECK_OK(cudaMalloc(&memory, bytes));
  else
    memory = malloc(bytes);
  CHECK(memory != NULL);
  return memory;
}

void test_free(void* memory) {
  if (test_on_gpu())
    CHECK_OK(cudaFree(memory));
  else
    free(memory);
}

void* test_zeroed(size_t count, size_t size) {
  void* memory = calloc(count + 1, size);
  CHECK(memory != NULL);
  return memory;
}

static void copy(void* target, const void* source, size_t bytes) {
  if (bytes == 0) return;
  test_synchronize();
  if (test_on_gpu())
    CHECK_OK(cudaMemcpy(target, source, bytes, cudaMemcpyDefault));
  else
    memcpy(target, source, bytes);
  test_synchronize();
}

void test_upload(void* memory, const void* host, size_t bytes) {
  copy(memory, host, bytes);
}

void test_download(void* host, const void* memory, size_t bytes) {
  copy(host, memory, bytes);
}
