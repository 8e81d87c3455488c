/* Memory on the back end under test, handled without the library. */
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
#include <cuda_runtime_api.h>
#define CHECK_CUDA(call) CHECK_OK(call)

int test_has_gpu(void) {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}
#else
#define CHECK_CUDA(call) CHECK_MSG(0, "this build has no CUDA")

int test_has_gpu(void) {
  return 0;
}
#endif

void test_synchronize(void) {
  if (test_on_gpu()) CHECK_CUDA(cudaDeviceSynchronize());
}

void* test_alloc(size_t bytes) {
  void* memory = NULL;
  if (bytes == 0) bytes = 1;
  if (test_on_gpu())
    CHECK_CUDA(cudaMalloc(&memory, bytes));
  else
    memory = malloc(bytes);
  CHECK(memory != NULL);
  return memory;
}

void test_free(void* memory) {
  if (test_on_gpu())
    CHECK_CUDA(cudaFree(memory));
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
    CHECK_CUDA(cudaMemcpy(target, source, bytes, cudaMemcpyDefault));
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
