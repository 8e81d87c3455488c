/* What these examples share: the choice of back end, and the verdict.
 *
 * To stay in plain C, they evaluate their functions on the host and copy. A program that wants the
 * GPU's speed launches a kernel on N_VGetData_Batch(y) instead, as ../cusolver does. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sunlinsol/sunlinsol_batchlu.h>
#include <sunmatrix/sunmatrix_cusparse_dq.h>
#include <sunmemory/sunmemory_batch.h>

#ifdef SUNDIALS_SINGLE_PRECISION
#define TOLERANCE 1e-4F
#else
#define TOLERANCE 1e-8
#endif

/* The back end that the command line names, or the GPU if there is one. */
static inline SUNMemoryType choose_memory(int argc, char** argv) {
  if (argc < 2) return SUNBatch_DeviceAvailable() ? SUNMEMTYPE_DEVICE : SUNMEMTYPE_HOST;
  if (strcmp(argv[1], "host") == 0) return SUNMEMTYPE_HOST;
  if (strcmp(argv[1], "cuda") != 0) {
    (void)fprintf(stderr, "usage: %s [host|cuda]\n", argv[0]);
    exit(EXIT_FAILURE);
  }
  if (SUNBatch_DeviceAvailable()) return SUNMEMTYPE_DEVICE;
  puts("There is no GPU.");
  exit(77); /* CTest: skipped */
}

/* A context in which any error ends the program with its message, so no call needs a check. */
static inline SUNContext strict_context(void) {
  SUNContext ctx = NULL;
  if (SUNContext_Create(SUN_COMM_NULL, &ctx)) exit(EXIT_FAILURE);
  SUNContext_PushErrHandler(ctx, SUNAbortErrHandlerFn, NULL);
  return ctx;
}

/* The larger of `error` and |value - exact|. NaN wins. */
static inline double worse(double error, double value, double exact) {
  const double difference = fabs(value - exact);
  return isnan(error) || difference <= error ? error : difference;
}

/* The exit status. Global errors are a modest multiple of the tolerance for each step. */
static inline int verdict(double error) {
  printf("Largest difference from the closed form: %.1e\n", error);
  return error < 100 * TOLERANCE ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
