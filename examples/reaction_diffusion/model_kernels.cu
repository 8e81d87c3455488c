/* One thread owns one row. */
#include "model.h"

namespace {

constexpr int THREADS = 256;

__global__ void rhs_kernel(equations e, const double* y, double* ydot) {
  const int row = blockIdx.x * THREADS + threadIdx.x;
  if (row < e.rows) ydot[row] = row_derivative(&e, y, row);
}

__global__ void jacobian_kernel(equations e, const double* y, const int* rowptrs, double* values) {
  const int row = blockIdx.x * THREADS + threadIdx.x;
  if (row >= e.rows) return;
  row_jacobian(&e, y, row, values + rowptrs[row], rowptrs[row + 1] - rowptrs[row]);
}

} // namespace

int launch_rhs(const equations* e, const double* y, double* ydot) {
  rhs_kernel<<<(e->rows + THREADS - 1) / THREADS, THREADS>>>(*e, y, ydot);
  return cudaGetLastError() == cudaSuccess ? 0 : -1;
}

int launch_jacobian(const equations* e, const double* y, const int* rowptrs, double* values) {
  jacobian_kernel<<<(e->rows + THREADS - 1) / THREADS, THREADS>>>(*e, y, rowptrs, values);
  return cudaGetLastError() == cudaSuccess ? 0 : -1;
}
