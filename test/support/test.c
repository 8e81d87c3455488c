/* Runs the registered cases and reports their checks. */
#include "support/test.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CASES = 256, EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

typedef enum { PASSED, FAILED, SKIPPED, OUTCOMES } outcome;

typedef struct {
  const char* name;
  void (*body)(void);
  int backends;
} test_case;

static test_case cases[MAX_CASES];
static int case_count;
static int backend;
static SUNContext context;
static char last_error[2048];
static jmp_buf end_of_case;

SUNContext test_context(void) {
  return context;
}

int test_on_gpu(void) {
  return backend == TEST_ON_GPU;
}

SUNMemoryType test_memtype(void) {
  return test_on_gpu() ? SUNMEMTYPE_DEVICE : SUNMEMTYPE_HOST;
}

const char* test_last_error(void) {
  return last_error;
}

void test_clear_error(void) {
  last_error[0] = '\0';
  SUNContext_GetLastError(context);
}

void test_register(const char* name, void (*body)(void), int backends) {
  if (case_count == MAX_CASES) {
    fprintf(stderr, "a test program holds at most %d cases\n", MAX_CASES);
    exit(EXIT_FAILURE);
  }
  cases[case_count++] = (test_case){name, body, backends};
}

void test_fail(const char* file, int line, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printf("%s:%d: ", file, line);
  vprintf(format, arguments);
  va_end(arguments);
  printf("\n");
  if (last_error[0]) printf("  last error: %s\n", last_error);
  longjmp(end_of_case, FAILED);
}

void test_skip(const char* reason) {
  printf("%s\n", reason);
  longjmp(end_of_case, SKIPPED);
}

void test_check_close(const char* file, int line, const char* expression, double actual,
                      double expected, double tolerance, double least_scale) {
  double allowed = tolerance * fmax(least_scale, fabs(expected));
  if (actual == expected || (isfinite(expected) && fabs(actual - expected) <= allowed)) return;
  test_fail(file, line, "%s is %.17g, not within %.3g of %.17g", expression, actual, allowed,
            expected);
}

void test_check_error(const char* file, int line, const char* text) {
  if (!last_error[0] || !strstr(last_error, text))
    test_fail(file, line, "expected an error that says \"%s\"", text);
  /* A SUNDIALS that was built with error checks refuses work until the code has been read. */
  SUNContext_GetLastError(context);
}

static void record_error(int line, const char* function, const char* file, const char* message,
                         SUNErrCode code, void* user_data, SUNContext source) {
  (void)line, (void)file, (void)user_data, (void)source;
  snprintf(last_error, sizeof last_error, "%s: %s", function,
           message ? message : SUNGetErrMsg(code));
}

/* A case's numbers depend on its name alone, so that running it by itself repeats them. */
static uint64_t seed_of(const char* name) {
  const char* chosen = getenv("TEST_SEED");
  uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : 0;
  for (; *name; name++) seed = seed * 131 + (unsigned char)*name;
  return seed;
}

static outcome run_body(const test_case* current) {
  switch (setjmp(end_of_case)) {
  case FAILED:
    return FAILED;
  case SKIPPED:
    return SKIPPED;
  default:
    CHECK_OK(SUNContext_Create(SUN_COMM_NULL, &context));
    CHECK_OK(SUNContext_ClearErrHandlers(context));
    CHECK_OK(SUNContext_PushErrHandler(context, record_error, NULL));
    current->body();
    test_synchronize(); /* A kernel that faults late fails the case that launched it. */
    return PASSED;
  }
}

static outcome run_case(const test_case* current) {
  static const char* const words[OUTCOMES] = {"ok", "FAILED", "skipped"};
  last_error[0] = '\0';
  test_seed(seed_of(current->name));
  outcome result = run_body(current);
  SUNContext_Free(&context);
  printf("%-8s%s\n", words[result], current->name);
  return result;
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "host") == 0) backend = TEST_ON_HOST;
  if (argc > 1 && strcmp(argv[1], "cuda") == 0) backend = TEST_ON_GPU;
  if (!backend || argc > 3) {
    fprintf(stderr, "usage: %s host|cuda [part of a case's name]\n", argv[0]);
    return EXIT_USAGE;
  }
  if (test_on_gpu() && !test_has_gpu()) {
    printf("skipped: no CUDA device\n");
    return EXIT_SKIPPED;
  }

  setvbuf(stdout, NULL, _IOLBF, 0);
  const char* filter = argc > 2 ? argv[2] : "";
  int counts[OUTCOMES] = {0};
  for (int i = 0; i < case_count; i++)
    if ((cases[i].backends & backend) && strstr(cases[i].name, filter))
      counts[run_case(&cases[i])]++;
  printf("%d passed, %d failed, %d skipped\n", counts[PASSED], counts[FAILED], counts[SKIPPED]);
  if (counts[FAILED]) return EXIT_FAILURE;
  return counts[PASSED] ? EXIT_SUCCESS : EXIT_SKIPPED;
}
