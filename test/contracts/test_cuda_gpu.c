/* What CUDA programs around us rely on: IPC, graph captures, queues, and memory that comes back. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>

#include <sunmemory/sunmemory_batch.h>

#include "trial.h"

static cudaStream_t new_stream(void) {
  cudaStream_t stream = NULL;
  CHECK_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

static size_t device_bytes(bool only_free) {
  size_t available = 0, total = 0;
  CHECK_OK(cudaMemGetInfo(&available, &total));
  return only_free ? available : total;
}

static N_Vector vector_of_bytes(size_t bytes, SUNContext ctx) {
  return N_VNew_Batch((int)(bytes / sizeof(sunrealtype) / 1024), 1024, SUNMEMTYPE_DEVICE, NULL,
                      ctx);
}

TEST_GPU(unpooled_vectors_and_their_clones_have_ipc_handles) {
  SUNMemoryHelper original = SUNMemoryHelper_BatchUnpooled(test_context());
  SUNMemoryHelper helper = SUNMemoryHelper_Clone(original);
  N_Vector v = N_VNew_Batch(1000, N, SUNMEMTYPE_DEVICE, helper, test_context());
  N_Vector clone = N_VClone(v);
  cudaIpcMemHandle_t handle;
  CHECK_OK(cudaIpcGetMemHandle(&handle, N_VGetData_Batch(v)));
  CHECK_OK(cudaIpcGetMemHandle(&handle, N_VGetData_Batch(clone)));
  N_VConst(2, v);
  N_VScale(2, v, clone);
  CHECK(N_VL1Norm(clone) == 4000 * N);
  N_VDestroy(v), N_VDestroy(clone);
  SUNMemoryHelper_Destroy(helper), SUNMemoryHelper_Destroy(original);
}

/* Graph captures */

typedef struct bystander {
  N_Vector small;
  N_Vector large; /* large enough that its destruction waits for the device */
  linear_system system;
  int status;
} bystander;

static void* destroy_vectors(void* argument) {
  bystander* b = argument;
  N_VDestroy(b->small), N_VDestroy(b->large);
  return NULL;
}

static void* set_up_again(void* argument) {
  bystander* b = argument;
  b->status = SUNLinSolSetup(b->system.solver, b->system.A);
  return NULL;
}

static void check_capture_survives(enum cudaStreamCaptureMode mode, void* (*work)(void*),
                                   bystander* b) {
  cudaStream_t stream = new_stream();
  int* word = test_alloc(sizeof *word);
  pthread_t thread;
  cudaGraph_t graph = NULL;
  CHECK_OK(cudaStreamBeginCapture(stream, mode) || cudaMemsetAsync(word, 0, sizeof *word, stream));
  CHECK_OK(pthread_create(&thread, NULL, work, b) || pthread_join(thread, NULL));
  CHECK_OK(cudaStreamEndCapture(stream, &graph));
  CHECK_OK(b->status);
  CHECK_OK(cudaGraphDestroy(graph) || cudaStreamDestroy(stream));
  test_free(word);
}

TEST_GPU(a_capture_in_any_mode_survives_another_threads_destructors) {
  for (int mode = cudaStreamCaptureModeGlobal; mode <= cudaStreamCaptureModeRelaxed; mode++) {
    bystander b = {.small = vector_of_bytes(1 << 16, test_context()),
                   .large = vector_of_bytes(device_bytes(false) / 32, test_context())};
    CHECK(b.small && b.large);
    check_capture_survives(mode, destroy_vectors, &b);
  }
}

/* No order of the pivots suits both blocks. */
TEST_GPU(a_capture_survives_another_threads_setup_with_a_pivoted_block) {
  static const int rowptrs[] = {0, 2, 4}, columns[] = {0, 1, 0, 1};
  static const sunrealtype values[] = {1, 1e-20, 1e-20, 1, 1e-20, 1, 1, 1e-20};
  cudaStream_t stream = new_stream();
  N_Vector x = N_VNew_Batch(2, 2, SUNMEMTYPE_DEVICE, NULL, test_context());
  bystander b = {.system.A = SUNMatrix_cuSparse_NewBlockCSR(2, 2, 2, 4, NULL, test_context())};
  CHECK_OK(SUNMatrix_cuSparse_SetStream(b.system.A, stream));
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(b.system.A, values, rowptrs, columns));
  b.system.solver = SUNLinSol_BatchLU(x, b.system.A, test_context());
  long fallbacks = 0;
  CHECK_OK(SUNLinSolSetup(b.system.solver, b.system.A));
  CHECK_OK(SUNLinSol_BatchLU_GetNumFallbacks(b.system.solver, &fallbacks));
  CHECK(fallbacks > 0);
  check_capture_survives(cudaStreamCaptureModeThreadLocal, set_up_again, &b);
  SUNLinSolFree(b.system.solver), SUNMatDestroy(b.system.A), N_VDestroy(x);
  CHECK_OK(cudaStreamDestroy(stream));
}

/* Streams */

/* Holds up a stream until the semaphore is posted, or for a second. */
static void hold(void* semaphore) {
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec++;
  while (sem_timedwait(semaphore, &limit) && errno == EINTR) {
  }
}

/* A late write from a stream that we know nothing of must not land in the next vector. */
TEST_GPU(memory_is_not_reused_before_other_streams_are_done_with_it) {
  const size_t sizes[] = {1 << 16, device_bytes(false) / 32};
  static sem_t release;
  cudaStream_t other = new_stream();
  for (int k = 0; k < 2; k++) {
    N_Vector old = vector_of_bytes(sizes[k], test_context());
    N_VConst(1, old);
    test_synchronize();
    CHECK_OK(sem_init(&release, 0, 0) || cudaLaunchHostFunc(other, hold, &release));
    CHECK_OK(cudaMemsetAsync(N_VGetData_Batch(old), 0, 1 << 16, other));
    N_VDestroy(old);
    N_Vector next = vector_of_bytes(sizes[k], test_context());
    N_VConst(1, next);
    CHECK_OK(cudaStreamSynchronize(NULL) || sem_post(&release) || cudaStreamSynchronize(other));
    CHECK(N_VMin(next) == 1);
    N_VDestroy(next);
    CHECK_OK(sem_destroy(&release));
  }
  CHECK_OK(cudaStreamDestroy(other));
}

#if SUNDIALS_FROM(3)
TEST_GPU(a_copy_without_a_queue_runs_in_the_default_queue) {
  static sem_t release;
  cudaStream_t stream = new_stream();
  SUNMemoryHelper helper = SUNMemoryHelper_Batch(test_context());
  CHECK_OK(SUNMemoryHelper_SetDefaultQueue(helper, &stream));
  SUNMemory device = NULL, host = NULL;
  CHECK_OK(SUNMemoryHelper_Alloc(helper, &device, 1, SUNMEMTYPE_DEVICE, NULL));
  CHECK_OK(SUNMemoryHelper_Alloc(helper, &host, 1, SUNMEMTYPE_PINNED, NULL));
  CHECK_OK(cudaMemsetAsync(device->ptr, 1, 1, stream) || cudaStreamSynchronize(stream));
  CHECK_OK(sem_init(&release, 0, 0) || cudaLaunchHostFunc(stream, hold, &release));
  CHECK_OK(cudaMemsetAsync(device->ptr, 2, 1, stream));
  CHECK_OK(SUNMemoryHelper_CopyAsync(helper, host, device, 1, NULL));
  CHECK_OK(cudaStreamSynchronize(NULL) || sem_post(&release) || cudaStreamSynchronize(stream));
  CHECK_EQ(*(char*)host->ptr, 2);
  SUNMemoryHelper_Dealloc(helper, device, NULL), SUNMemoryHelper_Dealloc(helper, host, NULL);
  CHECK_OK(SUNMemoryHelper_Destroy(helper) || cudaStreamDestroy(stream) || sem_destroy(&release));
}
#endif

/* Other processes on the device would disturb this measurement. */
TEST_GPU(the_pool_keeps_at_most_a_sixteenth_of_the_device) {
  const size_t total = device_bytes(false), before = device_bytes(true);
  if (before < total / 4) test_skip("the device has too little free memory");
  for (int pieces = 1; pieces <= 64; pieces *= 64) {
    N_Vector vectors[64];
    for (int k = 0; k < pieces; k++)
      CHECK((vectors[k] = vector_of_bytes(total / 8 / pieces, test_context())));
    for (int k = 0; k < pieces; k++) N_VDestroy(vectors[k]);
    CHECK(device_bytes(true) + total / 15 >= before);
  }
}

/* With these two settings the driver uses neither compiled code nor PTX, so the child process is on
 * a card that the build has no code for. */
TEST_GPU(a_card_without_code_is_not_available) {
  if (getenv("CUDA_DISABLE_PTX_JIT")) {
    CHECK(!SUNBatch_DeviceAvailable());
    CHECK(!N_VNew_Batch(1, 1, SUNMEMTYPE_DEVICE, NULL, test_context()));
    CHECK_ERROR("no usable CUDA device");
    printf("%s\n", test_last_error());
    return;
  }
  extern char** environ;
  char* arguments[] = {"/proc/self/exe", "cuda", "a_card_without_code", NULL};
  pid_t child = 0;
  int status = -1;
  CHECK(SUNBatch_DeviceAvailable());
  CHECK_OK(setenv("CUDA_FORCE_PTX_JIT", "1", 1) || setenv("CUDA_DISABLE_PTX_JIT", "1", 1));
  const int error = posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ);
  CHECK_OK(unsetenv("CUDA_FORCE_PTX_JIT") || unsetenv("CUDA_DISABLE_PTX_JIT"));
  CHECK(!error && waitpid(child, &status, 0) == child);
  CHECK_EQ(status, 0);
}
