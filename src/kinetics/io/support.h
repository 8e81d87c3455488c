/* Error messages, checked allocation and a clock. */
#ifndef KINETICS_SUPPORT_H
#define KINETICS_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KIN_MESSAGE_SIZE = 5120 };

/* Reports a failure, and returns false. The message is kept for this thread until the next one. */
bool kin_fail(const char* format, ...) __attribute__((format(printf, 1, 2)));
const char* kin_last_error(void);

/* Zeroed memory, or NULL after a message. */
void* kin_allocate(size_t count, size_t size);

/* A growing array, empty when zeroed. KIN_LIST_APPEND sets `ok` to false after a message if there
 * is no room, and does nothing if it is false already. */
#define KIN_LIST(type)                                                                             \
  struct {                                                                                         \
    type* items;                                                                                   \
    int count, capacity;                                                                           \
  }
#define KIN_LIST_APPEND(list, item, ok)                                                            \
  do {                                                                                             \
    if (ok)                                                                                        \
      (list)->items = kin_grow((list)->items, (list)->count, &(list)->capacity, sizeof(item));     \
    (ok) = (ok) && (list)->items && (list)->count < (list)->capacity;                              \
    if (ok) (list)->items[(list)->count++] = (item);                                               \
  } while (0)
void* kin_grow(void* items, int count, int* capacity, size_t size);

double kin_seconds(void);

#ifdef __cplusplus
}
#endif

#endif
