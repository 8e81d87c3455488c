#include "cuda/batchqr.h"

#include "cuda/launch.cuh"

namespace {

using namespace smc;

/* One thread owns one packed value. */
__global__ void pack_kernel(int64_t count, int blocknnz, int nnz, const int* positions,
                            const sunrealtype* values, sunrealtype* packed) {
  const int64_t i = thread_index();
  if (i < count) packed[i] = values[i / nnz * blocknnz + positions[i % nnz]];
}

} // namespace

SUNErrCode smc_cuda_pack_values(const smc_exec* exec, int nblocks, int blocknnz, int nnz,
                                const int* positions, const sunrealtype* values,
                                sunrealtype* packed) {
  const int64_t count = static_cast<int64_t>(nblocks) * nnz;
  pack_kernel<<<grid_for(count), usual_threads, 0, exec->stream>>>(count, blocknnz, nnz, positions,
                                                                   values, packed);
  return SMC_CUDA_LAUNCHED(exec);
}
