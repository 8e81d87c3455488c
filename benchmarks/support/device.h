/* The benchmarks' use of the GPU. A build without CUDA never has one. */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

bool bench_device_exists(void);
const char* bench_device_name(void);
size_t bench_device_room(void); /* free bytes */

/* NULL if there is no room. */
void* bench_device_alloc(size_t bytes);
void bench_device_free(void* memory);
/* Between any two of the host and the device. Waits. */
void bench_device_copy(void* target, const void* source, size_t bytes);
bool bench_device_wait(void);

#endif
