/* Streams that reach the library only through the cuSPARSE and cuSOLVER handles. */
#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include <sunlinsol/sunlinsol_cusolversp_batchqr.h>

#include "box.h"
#include "reference.h"

enum { CELLS = 300, N = 10 };

typedef struct fixture {
  pattern pattern;
  model model;
  cusparseHandle_t cusparse;
  box box;
} fixture;

static cudaStream_t new_stream(void) {
  cudaStream_t stream = NULL;
  CHECK_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

static void set_up(fixture* f, cudaStream_t matrix_stream, cudaStream_t vector_stream) {
  f->pattern = require_pattern(N, scattered);
  f->model = require_model(&f->pattern, CELLS);
  f->model.stream = vector_stream;
  CHECK_OK(cusparseCreate(&f->cusparse));
  CHECK_OK(cusparseSetStream(f->cusparse, matrix_stream));
  f->box = (box){.model = &f->model,
                 .y = model_new_state(&f->model, NULL, test_context()),
                 .A = SUNMatrix_cuSparse_NewBlockCSR(CELLS, N, N, f->pattern.nnz, f->cusparse,
                                                     test_context())};
  CHECK(f->box.y && f->box.A);
  CHECK_OK(model_fix_pattern(&f->model, f->box.A));
  test_synchronize();
}

static void tear_down(fixture* f) {
  box_destroy(&f->box);
  CHECK_OK(cusparseDestroy(f->cusparse));
  model_free(&f->model);
  pattern_free(&f->pattern);
}

/* The Jacobian and the right-hand side each arrive late, in their own streams. The second round
 * has no first-use work that could hide a missing dependency. */
static void check_order(fixture* f, cudaStream_t matrix_stream) {
  const box* b = &f->box;
  model in_matrix_stream = f->model;
  in_matrix_stream.stream = matrix_stream;
  N_Vector x = N_VClone(b->y);
  N_Vector rhs = N_VClone(b->y);
  for (int round = 1; round <= 2; round++) {
    test_synchronize();
    CHECK_OK(model_stall(&in_matrix_stream));
    CHECK_OK(model_jacobian(0, b->y, NULL, b->A, &in_matrix_stream, NULL, NULL, NULL));
    CHECK_OK(SUNMatScaleAddI(-END_TIME * round, b->A));
    CHECK_OK(SUNLinSolSetup(b->solver, b->A));
    CHECK_OK(model_stall(&f->model));
    N_VScale(round, b->y, rhs);
    CHECK_OK(SUNLinSolSolve(b->solver, b->A, x, rhs, 0));
    N_VScale(1, x, rhs); /* read at once, in the vector's stream */
    N_VScale(round, b->y, x);
    check_against_dense_solve(&f->model, b->A, rhs, x);
  }
  N_VDestroy(rhs);
  N_VDestroy(x);
}

TEST_GPU(batchlu_follows_the_handles_stream) {
  cudaStream_t streams[] = {NULL, new_stream(), new_stream()};
  for (int matrix = 0; matrix < 2; matrix++) {
    for (int vector = 0; vector < 3; vector++) {
      fixture f;
      set_up(&f, streams[matrix], streams[vector]);
      f.box.solver = SUNLinSol_BatchLU(f.box.y, f.box.A, test_context());
      check_order(&f, streams[matrix]);
      tear_down(&f);
    }
  }
  for (int k = 1; k < 3; k++) CHECK_OK(cudaStreamDestroy(streams[k]));
}

#ifdef SMC_HAVE_CUSOLVERSP
TEST_GPU(batch_qr_follows_both_handles_streams) {
  cudaStream_t streams[] = {NULL, new_stream(), new_stream()};
  cusolverSpHandle_t cusolver = NULL;
  CHECK_OK(cusolverSpCreate(&cusolver));
  for (int matrix = 0; matrix < 2; matrix++) {
    for (int solver = 0; solver < 3; solver++) {
      fixture f;
      set_up(&f, streams[matrix], streams[matrix]);
      CHECK_OK(cusolverSpSetStream(cusolver, streams[solver]));
      f.box.solver = SUNLinSol_cuSolverSp_batchQR(f.box.y, f.box.A, cusolver, test_context());
      check_order(&f, streams[matrix]);
      tear_down(&f);
    }
  }
  CHECK_OK(cusolverSpDestroy(cusolver));
  for (int k = 1; k < 3; k++) CHECK_OK(cudaStreamDestroy(streams[k]));
}
#endif

/* Holds up a stream until the semaphore is posted. The limit only ends a failing test. */
static void hold(void* semaphore) {
  const struct timespec limit = {.tv_sec = time(NULL) + 20};
  while (sem_timedwait(semaphore, &limit) && errno == EINTR) {
  }
}

static int run_again(box* b, CVLsJacFn jacobian) {
  return model_reset_state(b->model, b->y) || CVodeReInit(b->cvode, 0, b->y) ||
         CVodeSetJacFn(b->cvode, jacobian) || box_advance(b, END_TIME);
}

/* A whole integration finishes while another stream is held up, so it never waits for the device.
 * The first runs load the kernels, which CUDA may do under a device-wide lock. */
static void check_independent_of(cudaStream_t own, cudaStream_t other) {
  static sem_t release;
  fixture f;
  set_up(&f, own, own);
  box* b = &f.box;
  b->solver = SUNLinSol_BatchLU(b->y, b->A, test_context());
  CHECK_OK(box_run(b));
  CHECK_OK(SUNMatrix_cuSparse_SetDQRhsFn(b->A, model_rhs, b->cvode, CVodeGetErrWeights,
                                         CVodeGetCurrentStep));
  CHECK_OK(run_again(b, SUNMatrix_cuSparse_DQJacODE));

  CHECK_OK(sem_init(&release, 0, 0));
  CHECK_OK(cudaLaunchHostFunc(other, hold, &release));
  const int status = run_again(b, model_jacobian) || run_again(b, SUNMatrix_cuSparse_DQJacODE);
  const cudaError_t other_state = cudaStreamQuery(other);
  CHECK_OK(sem_post(&release));
  test_synchronize();
  CHECK_OK(sem_destroy(&release));
  CHECK_OK(status);
  CHECK_EQ(other_state, cudaErrorNotReady);
  check_against_dense_cvode(&f.model, b->y, END_TIME);
  tear_down(&f);
}

TEST_GPU(an_integration_never_waits_for_other_streams) {
  const char* launcher = getenv("GPU_TEST_LAUNCHER");
  if (launcher && *launcher) test_skip("under compute-sanitizer a held stream stalls the others");
  cudaStream_t stream = new_stream();
  check_independent_of(stream, NULL);
  check_independent_of(NULL, stream);
  CHECK_OK(cudaStreamDestroy(stream));
}
