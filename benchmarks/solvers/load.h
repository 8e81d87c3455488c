/* Peers that the user points at are loaded at run time, so the build does not need them. */
#ifndef BENCH_LOAD_H
#define BENCH_LOAD_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

static inline void* loaded_or_reported(void* result) {
  if (!result) fprintf(stderr, "%s\n", dlerror());
  return result;
}

/* The library stays loaded. */
static inline void* load_library(const char* path) {
  return loaded_or_reported(dlopen(path, RTLD_LAZY | RTLD_LOCAL));
}

/* Sets the function pointer table->name to the library's function of that name; false if none. */
#define LOAD_FUNCTION(library, table, name)                                                        \
  (((table)->name = (__typeof__((table)->name))loaded_or_reported(dlsym(library, #name))) != NULL)

#endif
