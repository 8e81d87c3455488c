#include "cuda/batchqr.h"

#include <stdint.h>

#include "cuda/runtime.h"

namespace {

constexpr int kThreads = 256;

/* One thread owns one packed value. */
__global__ void pack_kernel(int64_t count, int blocknnz, int nnz, const int* positions,
                            const sunrealtype* values, sunrealtype* packed) {
  const int64_t i = static_cast<int64_t>(blockIdx.x) * kThreads + threadIdx.x;
  if (i < count) packed[i] = values[i / nnz * blocknnz + positions[i % nnz]];
}

} // namespace

SUNErrCode smc_cuda_pack_values(const smc_exec* exec, int nblocks, int blocknnz, int nnz,
                                const int* positions, const sunrealtype* values,
                                sunrealtype* packed) {
  const int64_t count = static_cast<int64_t>(nblocks) * nnz;
  const auto grid = static_cast<unsigned>((count + kThreads - 1) / kThreads);
  pack_kernel<<<grid, kThreads, 0, exec->stream>>>(count, blocknnz, nnz, positions, values, packed);
  return SMC_CUDA_LAUNCHED(exec);
}
