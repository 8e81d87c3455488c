/* The model on the GPU, with a thread for each row. */
#include "model_rows.h"

namespace {

constexpr int kThreads = 128;

__global__ void rows_kernel(const model m, const row_work work) {
  const int i = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  if (i < m.cells * m.local.n) do_row(&m, &work, i / m.local.n, i % m.local.n);
}

__global__ void stall_kernel() {
  for (int i = 0; i < 20; i++) __nanosleep(500000);
}

} // namespace

int launch_rows(const model* m, const row_work* work) {
  const int thread_blocks = (m->cells * m->local.n + kThreads - 1) / kThreads;
  rows_kernel<<<thread_blocks, kThreads, 0, m->stream>>>(*m, *work);
  return cudaGetLastError() == cudaSuccess ? 0 : -1;
}

int launch_stall(const model* m) {
  stall_kernel<<<1, 1, 0, m->stream>>>();
  return cudaGetLastError() == cudaSuccess ? 0 : -1;
}
