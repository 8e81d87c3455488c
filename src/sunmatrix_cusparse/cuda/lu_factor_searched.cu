/* Factor for blocks whose operations are too many to list: one thread block each, right-looking,
 * with a barrier between pivots.
 *
 * The factors lie by rows, in their final place. For each pivot, warps take the rows of its column
 * in L and lanes the columns of its row in U. */
#include "cuda/lu_wide.cuh"

namespace smc::lu {
namespace {

/* The first position from `low` on whose column is j or more; `high` is the last candidate. */
__device__ int search(const int* column, int low, int high, int j) {
  while (low < high) {
    const int middle = (low + high) / 2;
    if (__ldg(column + middle) < j) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* The pivot's row stays unscaled until the end, which saves a barrier. */
__device__ void eliminate(const smc_lu_arrays& lu, real* work, int k) {
  const int* column = lu.plan.searched.column;
  const int diagonal = lu.plan.searched.diagonal[k];
  const int rights = lu.plan.searched.start[k + 1] - diagonal - 1;
  const int first = lu.plan.searched.below_start[k] + threadIdx.x / SMC_WARP;
  const int end = lu.plan.searched.below_start[k + 1];
  if (first >= end) return;
  const real inverse = inverse_of(work[diagonal]);
  for (int q = threadIdx.x % SMC_WARP; q < rights; q += SMC_WARP) {
    const int j = __ldg(column + diagonal + 1 + q);
    const real right = work[diagonal + 1 + q] * inverse;
    for (int below = first; below < end; below += blockDim.x / SMC_WARP) {
      const auto [left, row_end] = __ldg(read_as<int2>(lu.plan.searched.below) + below);
      /* The row has all of the pivot row's columns, and no column twice. That bounds where j is,
       * and leaves nothing to search in a dense row. */
      const int target = search(column, max(left + 1 + q, row_end - (lu.plan.n - j)),
                                min(left + j - k, row_end - (rights - q)), j);
      work[target] = fma(-work[left], right, work[target]);
    }
  }
}

/* Inverts the pivots and scales U's rows, a warp for each row. */
__device__ void normalise(const smc_lu_arrays& lu, real* work) {
  const int lane = threadIdx.x % SMC_WARP;
  for (int k = threadIdx.x / SMC_WARP; k < lu.plan.n; k += blockDim.x / SMC_WARP) {
    const int diagonal = lu.plan.searched.diagonal[k];
    const real inverse = inverse_of(work[diagonal]);
    __syncwarp();
    for (int p = diagonal + lane; p < lu.plan.searched.start[k + 1]; p += SMC_WARP) {
      work[p] = p == diagonal ? inverse : work[p] * inverse;
    }
  }
  __syncthreads();
}

/* A warp for each pivot. */
__device__ findings judge_pivots(const smc_lu_arrays& lu, const smc_bounds& bounds,
                                 const own_input& input, const real* work) {
  const int lane = threadIdx.x % SMC_WARP;
  findings found;
  for (int k = threadIdx.x / SMC_WARP; k < lu.plan.n; k += blockDim.x / SMC_WARP) {
    const int diagonal = lu.plan.searched.diagonal[k];
    const real first = input.at(lu, diagonal);
    real growth = 0;
    for (int p = lu.plan.searched.start[k] + lane; p < diagonal; p += SMC_WARP) {
      const int mirror = lu.plan.searched.mirror[p];
      if (mirror != SMC_NONE) growth = fma(smc_abs(work[p]), smc_abs(work[mirror]), growth);
    }
    for (int distance = SMC_WARP / 2; distance > 0; distance /= 2) {
      growth += __shfl_xor_sync(full_warp, growth, distance);
    }
    found.judge(bounds, growth, first, work[diagonal]);
  }
  return found;
}

__global__ void __launch_bounds__(SMC_WIDE_THREADS)
    searched_kernel(const __grid_constant__ smc_lu_arrays lu,
                    const __grid_constant__ smc_factor_job job, smc_lu_outcome* outcome) {
  check_pattern(job, outcome);
  const int block = smc_block_of(job.subset, blockIdx.x);
  if (block < 0) return;
  const own_input input(job.input, block);
  real* work = factors_of(lu, block);
  input.load(lu, 0, lu.plan.fill, work);
  __syncthreads();
  for (int k = 0; k < lu.plan.n; k++) {
    eliminate(lu, work, k);
    __syncthreads();
  }
  normalise(lu, work);
  const int state = judge_pivots(lu, job.bounds, input, work).state;
  post_state(lu, whole_crew(), block, state | check_slots(0, lu.plan.fill, work, nullptr), outcome);
}

} // namespace

SUNErrCode factor_by_searching(const smc_exec* exec, const smc_lu_arrays& lu,
                               const smc_factor_job& job, smc_lu_outcome* outcome) {
  return launch(exec, searched_kernel, {job.subset.count, lu.plan.searched.threads, 0}, lu, job,
                outcome);
}

} // namespace smc::lu
