/* The test harness. A test program is a list of cases; main comes from here.
 *
 *   #include "support/test.h"
 *
 *   TEST(refuses_an_empty_batch) {
 *     CHECK(N_VNew_Batch(0, 3, test_memtype(), NULL, test_context()) == NULL);
 *     CHECK_ERROR("nblocks");
 *   }
 *
 * Run it as `program host|cuda [part of a case's name]`. It exits with 77 if there is no device,
 * or if no case ran. Each case gets a fresh context and the same random numbers in every run.
 * A failed check ends its case, so call checks from the main thread only.
 */
#ifndef SMC_TEST_H
#define SMC_TEST_H

#include <stddef.h>
#include <stdint.h>
#include <sundials/sundials_context.h>
#include <sundials/sundials_errors.h>
#include <sundials/sundials_memory.h>
#include <sunmatrix/sunmatrix_cusparse_config.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A case for both back ends, for the GPU alone, or for the host alone. */
#define TEST(name) TEST_CASE_ON(name, TEST_ON_HOST | TEST_ON_GPU)
#define TEST_GPU(name) TEST_CASE_ON(name, TEST_ON_GPU)
#define TEST_HOST(name) TEST_CASE_ON(name, TEST_ON_HOST)

#define CHECK(condition) CHECK_MSG(condition, "%s", #condition)
#define CHECK_MSG(condition, ...)                                                                  \
  ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
/* Integers. CHECK_OK suits SUNDIALS, CUDA and cuSPARSE calls, which all return 0 on success. */
#define CHECK_EQ(actual, expected)                                                                 \
  test_check_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
#define CHECK_OK(call) CHECK_EQ(call, 0)
/* |actual - expected| <= tolerance * max(1, |expected|). NaN fails. */
#define CHECK_CLOSE(actual, expected, tolerance)                                                   \
  test_check_close(__FILE__, __LINE__, #actual, actual, expected, tolerance, 1.0)
/* |actual - expected| <= tolerance * |expected|. NaN fails. */
#define CHECK_RELATIVE(actual, expected, tolerance)                                                \
  test_check_close(__FILE__, __LINE__, #actual, actual, expected, tolerance, 0.0)
/* The last message given to the context's error handler contains `text`. */
#define CHECK_ERROR(text) test_check_error(__FILE__, __LINE__, text)

SUNContext test_context(void);
/* SUNMEMTYPE_HOST or SUNMEMTYPE_DEVICE, as the command line chose. */
SUNMemoryType test_memtype(void);
int test_on_gpu(void);
/* Whether this build has CUDA and this machine a GPU, found without the library. */
int test_has_gpu(void);

/* The last message given to the error handler, or "". Clearing also resets the context's code. */
const char* test_last_error(void);
void test_clear_error(void);

/* Ends the case as skipped, which is not passed. */
__attribute__((noreturn)) void test_skip(const char* reason);

/* Memory of test_memtype(). Copies wait for all work on the device, before and after. */
void* test_alloc(size_t bytes);
void test_free(void* memory);
void test_upload(void* memory, const void* host, size_t bytes);
void test_download(void* host, const void* memory, size_t bytes);
void test_synchronize(void);

/* Zeroed host memory, for free(). Never NULL. */
void* test_zeroed(size_t count, size_t size);

/* Random numbers, seeded from the case's name and $TEST_SEED. Uniform in [low, high) for reals
 * and in [low, high] for integers. */
void test_seed(uint64_t seed);
uint64_t test_random_bits(void);
double test_random_real(double low, double high);
int test_random_int(int low, int high);

/* What the macros above expand to. */
enum { TEST_ON_HOST = 1, TEST_ON_GPU = 2 };

#define TEST_CASE_ON(name, backends)                                                               \
  static void test_case_##name(void);                                                              \
  __attribute__((constructor)) static void test_register_##name(void) {                            \
    test_register(#name, test_case_##name, backends);                                              \
  }                                                                                                \
  static void test_case_##name(void)

void test_register(const char* name, void (*body)(void), int backends);
__attribute__((noreturn, format(printf, 3, 4))) void test_fail(const char* file, int line,
                                                               const char* format, ...);
void test_check_close(const char* file, int line, const char* expression, double actual,
                      double expected, double tolerance, double least_scale);
void test_check_error(const char* file, int line, const char* text);

static inline void test_check_equal(const char* file, int line, const char* expression,
                                    long long actual, long long expected) {
  if (actual != expected)
    test_fail(file, line, "%s is %lld, not %lld", expression, actual, expected);
}

#ifdef __cplusplus
}
#endif

#endif
