/* Without CUDA, bench_backend never chooses the device. */
#include "support/bench.h"

__attribute__((noreturn)) static void refuse(void) {
  bench_die("this build has no CUDA");
}

bool bench_device_exists(void) {
  return false;
}

const char* bench_device_name(void) {
  refuse();
}

size_t bench_device_room(void) {
  refuse();
}

void* bench_device_alloc(size_t bytes) {
  (void)bytes;
  refuse();
}

void bench_device_free(void* memory) {
  (void)memory;
  refuse();
}

void bench_device_copy(void* target, const void* source, size_t bytes) {
  (void)target;
  (void)source;
  (void)bytes;
  refuse();
}

bool bench_device_wait(void) {
  refuse();
}
