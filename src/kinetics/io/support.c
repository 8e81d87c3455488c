#include "io/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Far above any mechanism, and low enough for row numbers and table offsets to fit in an int. */
enum { LONGEST_LIST = 1 << 25 };

static _Thread_local char last_error[KIN_MESSAGE_SIZE];

const char* kin_last_error(void) {
  return last_error;
}

/* An argument may be the last message. */
bool kin_fail(const char* format, ...) {
  char message[KIN_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  memcpy(last_error, message, strlen(message) + 1);
  return false;
}

void* kin_allocate(size_t count, size_t size) {
  void* memory = calloc(count > 0 ? count : 1, size);
  if (!memory) kin_fail("out of memory for %zu items of %zu bytes", count, size);
  return memory;
}

void* kin_grow(void* items, int count, int* capacity, size_t size) {
  if (count < *capacity) return items;
  if (count >= LONGEST_LIST) {
    kin_fail("the mechanism is too large: one of its tables exceeds %d items", LONGEST_LIST);
    return items;
  }
  const int larger = count > 0 ? 2 * count : 16;
  void* moved = realloc(items, (size_t)larger * size);
  if (!moved) {
    kin_fail("out of memory for %d items of %zu bytes", larger, size);
    return items;
  }
  *capacity = larger;
  return moved;
}

double kin_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
