/* What the batched LU's kernels share. lu/plan.h describes their tables and layouts. */
#ifndef SMC_CUDA_LU_CUH
#define SMC_CUDA_LU_CUH

#include "cuda/launch.cuh"
#include "lu/kernels.h"
#include "lu/safety.h"

namespace smc::lu {

using real = sunrealtype;

/* The launchers. The factor kernels write `outcome`, which is in pinned host memory. */
SUNErrCode factor_by_warps(const smc_exec* exec, const smc_lu& lu, const smc_lu_input& input,
                           smc_lu_outcome* outcome);
SUNErrCode factor_by_thread_blocks(const smc_exec* exec, const smc_lu& lu,
                                   const smc_lu_input& input, smc_lu_outcome* outcome);
SUNErrCode solve_taped(const smc_exec* exec, const smc_lu& lu, const smc_lu_system& system);
SUNErrCode solve_gathered(const smc_exec* exec, const smc_lu& lu, const smc_lu_system& system);

/* For kernels whose warps are independent. Warps that need much shared memory, or that are few,
 * spread best as thread blocks of their own. */
inline launch_shape shape_for_warps(int64_t warps, size_t bytes_per_warp) {
  const int together = bytes_per_warp > 6 * 1024 || warps < 4096 ? 1 : 4;
  return {groups_of(warps, together), together * SMC_WARP, together * bytes_per_warp};
}

/* Division by a multiplication, exact while dividend * divisor < 2^31. */
struct divisor {
  unsigned reciprocal;
  explicit divisor(int value) : reciprocal(0x80000000U / value + 1) {}
  __device__ int divide(int dividend) const { return __umulhi(2U * dividend, reciprocal); }
};

/* A table, for loading several of its numbers at once. */
template <class Wide, class Item> __device__ const Wide* read_as(const Item* table) {
  return reinterpret_cast<const Wide*>(table);
}

__device__ inline real* shared_reals() {
  extern __shared__ __align__(16) unsigned char shared_memory[];
  return reinterpret_cast<real*>(shared_memory);
}

/* What one lane loads or stores of the tape at a time. */
template <class Stored> struct alignas(SMC_PACKET_BYTES) packet {
  static constexpr int size = SMC_PACKET_BYTES / sizeof(Stored);
  Stored value[size];
};

/* The whole grid compares the user's index arrays with the analysed ones. */
__device__ inline void check_pattern(const smc_lu& lu, const smc_lu_input& input,
                                     smc_lu_outcome* outcome) {
  const int rows = lu.plan.n + 1;
  const int64_t threads = static_cast<int64_t>(gridDim.x) * blockDim.x;
  for (int64_t i = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
       i < rows + lu.plan.entries; i += threads) {
    const int index = i < rows ? input.rowptrs[i] : input.colind[i - rows];
    if (index != input.analysed[i]) outcome->pattern_changed = 1;
  }
}

} // namespace smc::lu

#endif
