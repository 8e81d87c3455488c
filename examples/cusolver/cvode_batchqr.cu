/* CVODE with cuSOLVER's batched QR, and with kernels for the right-hand side and the Jacobian.
 * `cvode_batchqr lu` changes the one line that selects SUNLinSol_BatchLU.
 *
 * In each cell A reacts with itself to B:  a' = -k a^2,  b' = k a^2,  so a = 1 / (1 + k t). */
#include <vector>

#include <cvode/cvode.h>
#include <sunlinsol/sunlinsol_cusolversp_batchqr.h>

#include "../packages/example.h"

namespace {

constexpr int kCells = 4096;
constexpr int kThreads = 128;

__host__ __device__ sunrealtype rate_constant(size_t cell) {
  return 1 + static_cast<sunrealtype>(cell) / 8;
}

/* In both kernels one thread owns one cell. */
__global__ void rhs_kernel(const sunrealtype* y, sunrealtype* ydot) {
  const size_t c = blockIdx.x * kThreads + threadIdx.x;
  ydot[2 * c + 1] = rate_constant(c) * y[2 * c] * y[2 * c];
  ydot[2 * c] = -ydot[2 * c + 1];
}

__global__ void jacobian_kernel(const sunrealtype* y, sunrealtype* values) {
  const size_t c = blockIdx.x * kThreads + threadIdx.x;
  values[3 * c + 1] = 2 * rate_constant(c) * y[2 * c];
  values[3 * c] = -values[3 * c + 1];
}

int rhs(sunrealtype, N_Vector y, N_Vector ydot, void* stream) {
  rhs_kernel<<<kCells / kThreads, kThreads, 0, static_cast<cudaStream_t>(stream)>>>(
      N_VGetDeviceArrayPointer(y), N_VGetDeviceArrayPointer(ydot));
  return cudaGetLastError() == cudaSuccess ? 0 : -1;
}

int jacobian(sunrealtype, N_Vector y, N_Vector, SUNMatrix J, void* stream, N_Vector, N_Vector,
             N_Vector) {
  jacobian_kernel<<<kCells / kThreads, kThreads, 0, static_cast<cudaStream_t>(stream)>>>(
      N_VGetDeviceArrayPointer(y), SUNMatrix_cuSparse_Data(J));
  return cudaGetLastError() == cudaSuccess ? 0 : -1;
}

/* Returns the largest error at t = 1. */
double integrate(bool use_lu, cudaStream_t stream, cusparseHandle_t cusparse,
                 cusolverSpHandle_t cusolver, SUNContext ctx) {
  std::vector<sunrealtype> state(size_t{2} * kCells);
  for (size_t c = 0; c < kCells; c++) state[2 * c] = 1;
  N_Vector y = N_VNew_Batch(kCells, 2, SUNMEMTYPE_DEVICE, nullptr, ctx);
  N_VSetStream_Batch(y, stream);
  N_VCopyFromHost_Batch(y, state.data());

  const int rowptrs[] = {0, 1, 3}, columns[] = {0, 0, 1};
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSR(kCells, 2, 2, 3, cusparse, ctx);
  SUNMatrix_cuSparse_CopyToDevice(A, nullptr, rowptrs, columns);
  SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE);
  SUNLinearSolver solver =
      use_lu ? SUNLinSol_BatchLU(y, A, ctx) : SUNLinSol_cuSolverSp_batchQR(y, A, cusolver, ctx);

  void* cvode = CVodeCreate(CV_BDF, ctx);
  CVodeInit(cvode, rhs, 0, y);
  CVodeSetUserData(cvode, stream);
  CVodeSStolerances(cvode, TOLERANCE, TOLERANCE);
  CVodeSetLinearSolver(cvode, solver, A);
  CVodeSetJacFn(cvode, jacobian);

  sunrealtype t = 0;
  CVode(cvode, 1, y, &t, CV_NORMAL);
  N_VCopyToHost_Batch(y, state.data());
  double error = 0;
  for (size_t c = 0; c < kCells; c++) {
    const double a = 1 / (1 + rate_constant(c) * t);
    error = worse(worse(error, state[2 * c], a), state[2 * c + 1], 1 - a);
  }

  CVodeFree(&cvode);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroy(y);
  return error;
}

} // namespace

int main(int argc, char** argv) {
  const bool use_lu = argc > 1 && strcmp(argv[1], "lu") == 0;
  if (argc > 1 && !use_lu && strcmp(argv[1], "qr") != 0) {
    (void)fprintf(stderr, "usage: %s [qr|lu]\n", argv[0]);
    return EXIT_FAILURE;
  }
  if (!SUNBatch_DeviceAvailable()) {
    puts("There is no GPU.");
    return 77; /* CTest: skipped */
  }

  cudaStream_t stream = nullptr;
  cusparseHandle_t cusparse = nullptr;
  cusolverSpHandle_t cusolver = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) || cusparseCreate(&cusparse) ||
      cusparseSetStream(cusparse, stream) || cusolverSpCreate(&cusolver) ||
      cusolverSpSetStream(cusolver, stream)) {
    (void)fputs("Cannot make the stream and the handles.\n", stderr);
    return EXIT_FAILURE;
  }
  SUNContext ctx = strict_context();
  const double error = integrate(use_lu, stream, cusparse, cusolver, ctx);
  SUNContext_Free(&ctx);
  cusolverSpDestroy(cusolver);
  cusparseDestroy(cusparse);
  cudaStreamDestroy(stream);
  return verdict(error);
}
