/* Host threads that each have their own stream, context and objects. */
#include <pthread.h>

#include "box.h"

enum { THREADS = 4, CELLS = 70, N = 12, ROUNDS = 3 };

typedef struct job {
  model model;
  bool quotients;
  int status;
  sunrealtype result[CELLS * N];
} job;

static int integrate(job* j, SUNContext ctx) {
  box b;
  const int status = box_create(&b, &j->model, NULL, ctx) || model_fix_pattern(&j->model, b.A) ||
                     box_start(&b, j->quotients ? SUNMatrix_cuSparse_DQJacODE : model_jacobian) ||
                     SUNMatrix_cuSparse_SetDQRhsFn(b.A, model_rhs, b.cvode, CVodeGetErrWeights,
                                                   CVodeGetCurrentStep) ||
                     box_advance(&b, END_TIME) || N_VCopyToHost_Batch(b.y, j->result);
  box_destroy(&b);
  return status;
}

static void* work(void* argument) {
  job* j = argument;
  SUNContext ctx = NULL;
  j->status = SUNContext_Create(SUN_COMM_NULL, &ctx);
  for (int round = 0; round < ROUNDS && !j->status; round++) j->status = integrate(j, ctx);
  SUNContext_Free(&ctx);
  return NULL;
}

/* The threads go first, so that they meet in the library's first use and first analyses. */
TEST(four_threads_give_the_bits_of_serial_runs) {
  static job jobs[THREADS];
  pattern patterns[] = {require_pattern(N, scattered), require_pattern(N, tridiagonal)};
  pthread_t threads[THREADS];
  for (int k = 0; k < THREADS; k++) {
    jobs[k] = (job){.model = require_model(&patterns[k % 2], CELLS), .quotients = k >= 2};
    jobs[k].model.first_cell = 3 * k;
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
    if (test_on_gpu()) {
      CHECK_OK(cudaStreamCreateWithFlags(&jobs[k].model.stream, cudaStreamNonBlocking));
    }
#endif
  }
  for (int k = 0; k < THREADS; k++) CHECK_OK(pthread_create(&threads[k], NULL, work, &jobs[k]));
  for (int k = 0; k < THREADS; k++) CHECK_OK(pthread_join(threads[k], NULL));

  for (int k = 0; k < THREADS; k++) {
    CHECK_OK(jobs[k].status);
    job serial = {.model = jobs[k].model, .quotients = jobs[k].quotients};
    CHECK_OK(integrate(&serial, test_context()));
    for (int i = 0; i < CELLS * N; i++) CHECK_CLOSE(jobs[k].result[i], serial.result[i], 0);
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
    if (test_on_gpu()) CHECK_OK(cudaStreamDestroy(jobs[k].model.stream));
#endif
    model_free(&jobs[k].model);
  }
  pattern_free(&patterns[0]);
  pattern_free(&patterns[1]);
}
