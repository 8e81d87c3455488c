/* Which copy of cuSPARSE the loader picks, and what it says when there is none. Run one case at a
 * time, with the stub named "installed" first on the library path. */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "cuda/vendor.h"
#include "support/test.h"

#define QUOTE_EXPANDED(text) #text
#define QUOTE(text) QUOTE_EXPANDED(text)
#define SONAME "libcusparse.so." QUOTE(CUSPARSE_VER_MAJOR)

/* The real library may be in the system's cache, so its absence is made by looking elsewhere. */
static int hidden;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for a wrapped function */
void* __real_dlopen(const char* file, int mode);

void* __wrap_dlopen(const char* file, int mode) {
  return __real_dlopen(hidden ? STUBS "/absent/" SONAME : file, mode);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static const char* copy_in_use(SUNContext sunctx) {
  __typeof__(&cusparseGetErrorString) name = SMC_VENDOR_FUNCTION(sunctx, cusparseGetErrorString);
  return name ? name(CUSPARSE_STATUS_SUCCESS) : "none";
}

static void check_copy(const char* expected) {
  const char* actual = copy_in_use(test_context());
  CHECK_MSG(strcmp(actual, expected) == 0, "the copy in use is %s, not %s", actual, expected);
}

TEST(first_use_loads_it_without_publishing_its_symbols) {
  CHECK(!dlopen(SONAME, RTLD_LAZY | RTLD_NOLOAD));
  check_copy("installed");
  CHECK(dlopen(SONAME, RTLD_LAZY | RTLD_NOLOAD));
  CHECK(!dlsym(dlopen(NULL, RTLD_LAZY), "cusparseCreate"));
}

TEST(global_copy_of_the_application_is_preferred_whatever_its_name) {
  CHECK(dlopen(STUBS "/renamed/libcusparse.so", RTLD_LAZY | RTLD_GLOBAL));
  check_copy("renamed");
  CHECK(!dlopen(SONAME, RTLD_LAZY | RTLD_NOLOAD));
}

/* As Python loads its extensions' libraries. */
TEST(private_copy_of_the_application_is_preferred) {
  CHECK(dlopen(STUBS "/private/" SONAME, RTLD_LAZY | RTLD_LOCAL));
  check_copy("private");
}

TEST(missing_library_is_named_and_looked_for_again) {
  cusparseHandle_t handle = NULL;
  hidden = 1;
  CHECK_EQ(SMC_VENDOR(test_context(), cusparseCreate, &handle), SUN_ERR_EXT_FAIL);
  CHECK_ERROR("cusparseCreate needs " SONAME);
  CHECK_ERROR("LD_LIBRARY_PATH");
  hidden = 0;
  CHECK_OK(SMC_VENDOR(test_context(), cusparseCreate, &handle));
}

TEST(missing_symbol_is_named_and_spares_the_others) {
  cusparseHandle_t handle = NULL;
  CHECK_EQ(SMC_VENDOR(test_context(), cusparseDestroy, handle), SUN_ERR_EXT_FAIL);
  CHECK_ERROR(SONAME " has no cusparseDestroy");
  CHECK_ERROR("rebuild");
  CHECK_OK(SMC_VENDOR(test_context(), cusparseCreate, &handle));
}

TEST(failed_routine_is_named_with_its_status) {
  CHECK_EQ(SMC_VENDOR(test_context(), cusparseCreate, NULL), SUN_ERR_EXT_FAIL);
  CHECK_ERROR("cusparseCreate failed with status 3 (installed)");
}

static void* use_after_barrier(void* barrier) {
  pthread_barrier_wait(barrier);
  return (void*)copy_in_use(NULL);
}

TEST(threads_agree_on_one_copy) {
  enum { THREADS = 16 };
  pthread_barrier_t barrier;
  pthread_t threads[THREADS];
  void* copies[THREADS];
  CHECK_OK(pthread_barrier_init(&barrier, NULL, THREADS));
  for (int t = 0; t < THREADS; t++)
    CHECK_OK(pthread_create(&threads[t], NULL, use_after_barrier, &barrier));
  for (int t = 0; t < THREADS; t++) CHECK_OK(pthread_join(threads[t], &copies[t]));
  CHECK_OK(pthread_barrier_destroy(&barrier));
  check_copy("installed");
  for (int t = 0; t < THREADS; t++) CHECK(copies[t] == copy_in_use(test_context()));
}
