/* The device's form of smc_comparison_holds. */
#ifndef SMC_CUDA_COMPARISON_CUH
#define SMC_CUDA_COMPARISON_CUH

#include <cstdint>

#include "core/comparison.h"

namespace smc {

/* The whole grid shares the indices, and a thread takes Depth of them at a time. */
template <int Depth> __device__ bool thread_sees_difference(const smc_comparison& pair) {
  const int64_t rowptrs = int64_t{pair.expected.rows} + 1;
  const int64_t count = rowptrs + pair.expected.nnz;
  const int64_t stretch = int64_t{blockDim.x} * Depth;
  int bits = 0;
#pragma unroll 1
  for (int64_t first = blockIdx.x * stretch + threadIdx.x; first < count;
       first += gridDim.x * stretch) {
#pragma unroll
    for (int d = 0; d < Depth; d++) {
      const int64_t i = min(first + d * blockDim.x, count - 1);
      bits |= *(i < rowptrs ? pair.rowptrs + i : pair.colind + (i - rowptrs)) ^
              pair.expected.indices[i];
    }
  }
  return bits != 0;
}

} // namespace smc

#endif
