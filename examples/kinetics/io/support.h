/* Error messages, checked allocation and a clock. */
#ifndef KINETICS_SUPPORT_H
#define KINETICS_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Prints one line on standard error, and returns false. */
bool kin_fail(const char* format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory, or NULL after a message. */
void* kin_allocate(size_t count, size_t size);

/* A growing array, empty when zeroed. KIN_LIST_GROW makes room for one more item, or returns false
 * after a message. */
#define KIN_LIST(type)                                                                             \
  struct {                                                                                         \
    type* items;                                                                                   \
    int count, capacity;                                                                           \
  }
#define KIN_LIST_GROW(list)                                                                        \
  ((list)->items =                                                                                 \
       kin_grow((list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items),           \
   (list)->items && (list)->count < (list)->capacity)
void* kin_grow(void* items, int count, int* capacity, size_t size);

double kin_seconds(void);

#ifdef __cplusplus
}
#endif

#endif
