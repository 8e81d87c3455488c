#include <cuda_runtime_api.h>

#include "support/bench.h"

bool bench_device_exists(void) {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

const char* bench_device_name(void) {
  static struct cudaDeviceProp device;
  BENCH_REQUIRE(cudaGetDeviceProperties(&device, 0));
  return device.name;
}

size_t bench_device_room(void) {
  size_t available = 0, total = 0;
  BENCH_REQUIRE(cudaMemGetInfo(&available, &total));
  return available;
}

void* bench_device_alloc(size_t bytes) {
  void* memory = NULL;
  if (cudaMalloc(&memory, bytes) != cudaSuccess) (void)cudaGetLastError();
  return memory;
}

void bench_device_free(void* memory) {
  BENCH_REQUIRE(cudaFree(memory));
}

void bench_device_copy(void* target, const void* source, size_t bytes) {
  BENCH_REQUIRE(cudaMemcpy(target, source, bytes, cudaMemcpyDefault));
  BENCH_REQUIRE(cudaDeviceSynchronize());
}

bool bench_device_wait(void) {
  return BENCH_OK(cudaDeviceSynchronize());
}
