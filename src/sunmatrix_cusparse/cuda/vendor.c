#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_DEFAULT */
#include "cuda/vendor.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include <cusolver_common.h>

#define QUOTE_EXPANDED(text) #text
#define QUOTE(text) QUOTE_EXPANDED(text)

typedef enum { CUSPARSE, CUSOLVER } library_id;

static const struct {
  library_id library;
  const char* name;
} symbols[] = {
#define SMC_SYMBOL(library, name) {library, QUOTE(name)},
#include "cuda/vendor_symbols.h"
#undef SMC_SYMBOL
};

#ifdef SMC_LINK_VENDOR

smc_vendor_function smc_vendor_find(SUNContext sunctx, smc_symbol symbol) {
  static const smc_vendor_function linked[] = {
#define SMC_SYMBOL(library, name) (smc_vendor_function)(name),
#include "cuda/vendor_symbols.h"
#undef SMC_SYMBOL
  };
  (void)sunctx;
  return linked[symbol];
}

#else

static const struct {
  const char* file;
  const char* landmark; /* a symbol that every release has */
} libraries[] = {
    [CUSPARSE] = {"libcusparse.so." QUOTE(CUSPARSE_VER_MAJOR), "cusparseGetProperty"},
    [CUSOLVER] = {"libcusolver.so." QUOTE(CUSOLVER_VER_MAJOR), "cusolverGetProperty"},
};

/* Handles are valid only in the copy that made them, so the application's copy comes first. dlopen
 * also returns a copy that was loaded privately, if its soname is ours. It is never closed. */
static void* look_up(SUNContext sunctx, smc_symbol symbol) {
  const char* name = symbols[symbol].name;
  const char* file = libraries[symbols[symbol].library].file;
  void* handle = RTLD_DEFAULT;
  if (!dlsym(RTLD_DEFAULT, libraries[symbols[symbol].library].landmark)) {
    handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!handle) {
      (void)SMC_FAIL(sunctx, SUN_ERR_EXT_FAIL,
                     "%s needs %s, which cannot be loaded (%s); link the program to it, or add "
                     "the CUDA Toolkit's lib folder to LD_LIBRARY_PATH",
                     name, file, dlerror());
      return NULL;
    }
  }
  void* address = dlsym(handle, name);
  if (!address) {
    (void)SMC_FAIL(sunctx, SUN_ERR_EXT_FAIL,
                   "the loaded %s has no %s; use the CUDA Toolkit that sunmatrix_cusparse was "
                   "built with, or rebuild it with this one",
                   file, name);
  }
  return address;
}

/* Threads that race here store the same address. A failure is not remembered. */
smc_vendor_function smc_vendor_find(SUNContext sunctx, smc_symbol symbol) {
  static _Atomic(void*) found[SMC_SYMBOL_COUNT];
  union {
    void* object;
    smc_vendor_function function;
  } address = {atomic_load(&found[symbol])};
  if (!address.object) {
    address.object = look_up(sunctx, symbol);
    if (address.object) atomic_store(&found[symbol], address.object);
  }
  return address.function;
}

#endif

SUNErrCode smc_vendor_check(SUNContext sunctx, smc_symbol symbol, int status) {
  if (status == 0) return SUN_SUCCESS;
  const char* meaning = "see cusolverStatus_t";
  if (symbols[symbol].library == CUSPARSE) {
    __typeof__(&cusparseGetErrorString) describe =
        SMC_VENDOR_FUNCTION(sunctx, cusparseGetErrorString);
    meaning = describe ? describe((cusparseStatus_t)status) : "see cusparseStatus_t";
  }
  return SMC_FAIL(sunctx, SUN_ERR_EXT_FAIL, "%s failed with status %d (%s)", symbols[symbol].name,
                  status, meaning);
}
