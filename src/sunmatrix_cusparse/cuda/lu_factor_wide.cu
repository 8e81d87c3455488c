/* Factor for large blocks: one thread block each, right-looking, with a barrier between pivots.
 *
 * The factors lie by rows, in shared memory if they fit and otherwise in their final place. For
 * each pivot, warps take the rows of its column in L and lanes the columns of its row in U. */
#include "cuda/lu_store.cuh"
#include "cuda/lu_wide_tail.cuh"

namespace smc::lu {
namespace {

constexpr int most_threads = 1024;

__device__ real input_value(const smc_lu_input& input, const real* values, int source) {
  if (source == SMC_NONE) return 0;
  return fma(input.scale, values[source / 2], source % 2 ? input.shift : real(0));
}

/* The pivot's row stays unscaled until the end, which saves a barrier. */
__device__ void eliminate(const smc_lu& lu, real* work, int k) {
  const int* column = table<int>(lu, SMC_COLUMN);
  const int diagonal = table<int>(lu, SMC_DIAGONAL)[k];
  const int rights = table<int>(lu, SMC_START)[k + 1] - diagonal - 1;
  const int first = table<int>(lu, SMC_BELOW_START)[k] + threadIdx.x / SMC_WARP;
  const int end = table<int>(lu, SMC_BELOW_START)[k + 1];
  if (first >= end) return;
  const real inverse = 1 / work[diagonal];
  for (int q = threadIdx.x % SMC_WARP; q < rights; q += SMC_WARP) {
    const int j = __ldg(column + diagonal + 1 + q);
    const real right = work[diagonal + 1 + q] * inverse;
    for (int below = first; below < end; below += blockDim.x / SMC_WARP) {
      /* The row has all of the pivot row's columns, and no column twice. That bounds where j is,
       * and leaves nothing to search in a dense row. */
      const auto [left, row_end] = __ldg(table<int2>(lu, SMC_BELOW) + below);
      const int target = search(column, max(left + 1 + q, row_end - (lu.shape.n - j)),
                                min(left + j - k, row_end - (rights - q)), j);
      work[target] = fma(-work[left], right, work[target]);
    }
  }
}

/* Inverts the pivots and scales U's rows, a warp for each row. */
__device__ void normalise(const smc_lu& lu, real* work) {
  const int lane = threadIdx.x % SMC_WARP;
  for (int k = threadIdx.x / SMC_WARP; k < lu.shape.n; k += blockDim.x / SMC_WARP) {
    const int diagonal = table<int>(lu, SMC_DIAGONAL)[k];
    const real inverse = 1 / work[diagonal];
    __syncwarp();
    for (int p = diagonal + lane; p < table<int>(lu, SMC_START)[k + 1]; p += SMC_WARP) {
      work[p] = p == diagonal ? inverse : work[p] * inverse;
    }
  }
}

__device__ bool factors_are_safe(const smc_lu& lu, const smc_lu_input& input, const real* values,
                                 const real* work) {
  bool safe = true;
  for (int k = threadIdx.x; k < lu.shape.n; k += blockDim.x) {
    const int diagonal = table<int>(lu, SMC_DIAGONAL)[k];
    real growth = 0;
#pragma unroll 4
    for (int p = table<int>(lu, SMC_START)[k]; p < diagonal; p++) {
      const int mirror = table<int>(lu, SMC_MIRROR)[p];
      if (mirror != SMC_NONE) growth = fma(smc_abs(work[p]), smc_abs(work[mirror]), growth);
    }
    const real first = input_value(input, values, table<int>(lu, SMC_POSITION_SOURCE)[diagonal]);
    safe &= smc_pivot_is_safe(growth, first, work[diagonal]);
  }
  return safe;
}

template <bool Staged, bool WithTail>
__global__ void __launch_bounds__(WithTail ? SMC_WIDE_TAIL_THREADS : most_threads)
    factor_kernel(const __grid_constant__ smc_lu lu, const __grid_constant__ smc_lu_input input,
                  smc_lu_outcome* outcome) {
  check_pattern(lu, input, outcome);
  const int64_t block = blockIdx.x;
  const int fill = lu.shape.fill;
  const real* values = input.values + block * input.stride;
  real* work = Staged ? shared_reals() : static_cast<real*>(lu.factors) + block * fill;
  const team t = {static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), work,
                  reinterpret_cast<int*>(work + fill)};
#pragma unroll 4
  for (int p = t.rank; p < fill; p += t.size) {
    work[p] = input_value(input, values, table<int>(lu, SMC_POSITION_SOURCE)[p]);
  }
  if (Staged && lu.shape.single) find_exponents(lu, t, fill, [] { __syncthreads(); });
  for (int k = 0; k < lu.shape.n - lu.shape.tail; k++) {
    __syncthreads();
    eliminate(lu, work, k);
  }
  __syncthreads();
  if constexpr (WithTail) {
    wide_tail().factor(lu, work, work + lu.shape.work_stride - 2 * SMC_WIDE_TAIL);
    __syncthreads();
  }
  normalise(lu, work);
  __syncthreads();

  bool safe = factors_are_safe(lu, input, values, work);
  if constexpr (Staged) {
    const auto slot_of = [&lu](int packet, int place) {
      return table<int>(lu, SMC_STREAM_POSITION)[packet * lu.shape.packet + place];
    };
    safe &= lu.shape.single ? store_stream<float>(lu, t, block, slot_of)
                            : store_stream<real>(lu, t, block, slot_of);
  } else {
    for (int p = t.rank; p < fill; p += t.size) safe &= isfinite(work[p]);
  }
  const bool rejected = __syncthreads_or(!safe);
  if (t.rank == 0) {
    lu.rejected[block] = rejected;
    if (rejected) outcome->any_rejected = 1;
  }
}

} // namespace

SUNErrCode factor_by_thread_blocks(const smc_exec* exec, const smc_lu& lu,
                                   const smc_lu_input& input, smc_lu_outcome* outcome) {
  const launch_shape shape = {lu.blocks, lu.shape.factor_lanes,
                              sizeof(real) * lu.shape.work_stride};
  const auto kernel = lu.shape.kind == SMC_PLAN_IN_PLACE ? factor_kernel<false, false>
                      : lu.shape.tail > 0                ? factor_kernel<true, true>
                                                         : factor_kernel<true, false>;
  return launch(exec, kernel, shape, lu, input, outcome);
}

} // namespace smc::lu
