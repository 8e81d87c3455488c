/* What a program that links only our shared library has loaded, and when. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dl_iterate_phdr */
#include <pthread.h>
#include <string.h>

#include <sunmatrix/sunmatrix_cusparse_algebra.h>

#include "support/test.h"

#ifdef SMC_HAVE_DL_ITERATE_PHDR
#include <link.h>

static int has_name(struct dl_phdr_info* library, size_t size, void* name) {
  (void)size;
  return strstr(library->dlpi_name, name) != NULL;
}

static int is_loaded(const char* name) {
  return dl_iterate_phdr(has_name, (void*)name);
}

/* The last entry of the transpose of [1 2], which on the GPU needs cuSPARSE. */
static sunrealtype transpose_a_row(SUNContext sunctx) {
  SUNMatrix row = NULL;
  SUNMatrix column = NULL;
  sunrealtype values[] = {0, 0};
  if (!SUNMatrix_cuSparse_FromTriplets(1, 2, 2, (int[]){0, 0}, (int[]){0, 1}, (sunrealtype[]){1, 2},
                                       test_memtype(), NULL, NULL, sunctx, &row) &&
      !SUNMatrix_cuSparse_Transpose(row, &column)) {
    (void)SUNMatrix_cuSparse_CopyFromDevice(column, values, NULL, NULL);
    SUNMatDestroy(column);
  }
  if (row) SUNMatDestroy(row);
  return values[1];
}

#ifdef SMC_LINK_VENDOR

TEST(cusparse_is_linked) {
  CHECK(is_loaded("libcusparse.so"));
  CHECK(transpose_a_row(test_context()) == 2);
}

#else

TEST_HOST(the_host_needs_nothing_of_nvidia) {
  const char* const names[] = {"libcusparse.so", "libcusolver.so", "libcublas.so",
                               "libnvrtc.so",    "libcudart.so",   "libcuda.so"};
  CHECK(transpose_a_row(test_context()) == 2);
  CHECK(is_loaded("libsunmatrix_cusparse.so"));
  for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
    CHECK_MSG(!is_loaded(names[k]), "%s is loaded", names[k]);
  }
}

typedef struct worker {
  pthread_t thread;
  pthread_barrier_t* barrier;
  SUNContext sunctx;
  sunrealtype result;
} worker;

static void* work(void* argument) {
  worker* self = argument;
  pthread_barrier_wait(self->barrier);
  self->result = transpose_a_row(self->sunctx);
  return NULL;
}

TEST_GPU(threads_load_cusparse_on_first_use) {
  enum { THREADS = 8 };
  pthread_barrier_t barrier;
  worker workers[THREADS];
  CHECK(!is_loaded("libcusparse.so"));
  CHECK_OK(pthread_barrier_init(&barrier, NULL, THREADS));
  for (worker* w = workers; w < workers + THREADS; w++) {
    w->barrier = &barrier;
    CHECK_OK(SUNContext_Create(SUN_COMM_NULL, &w->sunctx));
    CHECK_OK(pthread_create(&w->thread, NULL, work, w));
  }
  for (worker* w = workers; w < workers + THREADS; w++) CHECK_OK(pthread_join(w->thread, NULL));
  CHECK_OK(pthread_barrier_destroy(&barrier));
  for (worker* w = workers; w < workers + THREADS; w++) {
    CHECK(w->result == 2);
    CHECK_OK(SUNContext_Free(&w->sunctx));
  }
  CHECK(is_loaded("libcusparse.so"));
  CHECK(!is_loaded("libcusolver.so"));
}

#endif
#endif
