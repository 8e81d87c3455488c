/* Factor for large blocks: one thread block each, right-looking, with a barrier between pivots.
 *
 * The factors lie by rows, in shared memory if they fit and otherwise in their final place. For
 * each pivot, warps take the rows of its column in L and lanes the columns of its row in U. */
#include "cuda/lu_store.cuh"
#include "cuda/lu_wide_tail.cuh"

namespace smc::lu {
namespace {

__device__ real input_value(const smc_lu& lu, const smc_lu_input& input, int position) {
  const int source = __ldg(lu.plan.wide.source + position);
  if (source == SMC_NONE) return 0;
  return fma(input.scale, __ldg(input.values + int64_t{blockIdx.x} * input.stride + source / 2),
             source % 2 ? input.shift : real(0));
}

/* The pivot's row stays unscaled until the end, which saves a barrier. Updates within the
 * tail are left to wide_tail. */
__device__ void eliminate(const smc_lu& lu, real* work, int k) {
  const int* column = lu.plan.wide.column;
  const int diagonal = lu.plan.wide.diagonal[k];
  const int rights = lu.plan.wide.start[k + 1] - diagonal - 1;
  const int first = lu.plan.wide.below_start[k] + threadIdx.x / SMC_WARP;
  const int end = lu.plan.wide.below_start[k + 1];
  if (first >= end) return;
  const int tail_row = lu.plan.n - lu.plan.wide.tail;
  const int tail_position = lu.plan.wide.start[tail_row];
  const real inverse = 1 / work[diagonal];
  for (int q = threadIdx.x % SMC_WARP; q < rights; q += SMC_WARP) {
    const int j = __ldg(column + diagonal + 1 + q);
    const real right = work[diagonal + 1 + q] * inverse;
    for (int below = first; below < end; below += blockDim.x / SMC_WARP) {
      const auto [left, row_end] = __ldg(read_as<int2>(lu.plan.wide.below) + below);
      if (j >= tail_row && left >= tail_position) break;
      /* The row has all of the pivot row's columns, and no column twice. That bounds where j is,
       * and leaves nothing to search in a dense row. */
      const int target = search(column, max(left + 1 + q, row_end - (lu.plan.n - j)),
                                min(left + j - k, row_end - (rights - q)), j);
      work[target] = fma(-work[left], right, work[target]);
    }
  }
}

/* Inverts the pivots and scales U's rows, a warp for each row. */
__device__ void normalise(const smc_lu& lu, real* work) {
  const int lane = threadIdx.x % SMC_WARP;
  for (int k = threadIdx.x / SMC_WARP; k < lu.plan.n; k += blockDim.x / SMC_WARP) {
    const int diagonal = lu.plan.wide.diagonal[k];
    const real inverse = 1 / work[diagonal];
    __syncwarp();
    for (int p = diagonal + lane; p < lu.plan.wide.start[k + 1]; p += SMC_WARP) {
      work[p] = p == diagonal ? inverse : work[p] * inverse;
    }
  }
  __syncthreads();
}

/* A warp for each pivot. */
__device__ bool pivots_are_safe(const smc_lu& lu, const smc_lu_input& input, const real* work) {
  const int lane = threadIdx.x % SMC_WARP;
  bool safe = true;
  for (int k = threadIdx.x / SMC_WARP; k < lu.plan.n; k += blockDim.x / SMC_WARP) {
    const int diagonal = lu.plan.wide.diagonal[k];
    const real first = input_value(lu, input, diagonal);
    real growth = 0;
    for (int p = lu.plan.wide.start[k] + lane; p < diagonal; p += SMC_WARP) {
      const int mirror = lu.plan.wide.mirror[p];
      if (mirror != SMC_NONE) growth = fma(smc_abs(work[p]), smc_abs(work[mirror]), growth);
    }
    for (int distance = SMC_WARP / 2; distance > 0; distance /= 2) {
      growth += __shfl_xor_sync(full_warp, growth, distance);
    }
    safe &= smc_pivot_is_safe(growth, first, work[diagonal]);
  }
  return safe;
}

__device__ void load_values(const smc_lu& lu, const smc_lu_input& input, real* work) {
#pragma unroll 4
  for (int p = threadIdx.x; p < lu.plan.fill; p += blockDim.x) work[p] = input_value(lu, input, p);
  __syncthreads();
}

__device__ void eliminate_head(const smc_lu& lu, real* work) {
  for (int k = 0; k < lu.plan.n - lu.plan.wide.tail; k++) {
    eliminate(lu, work, k);
    __syncthreads();
  }
}

__device__ void post_verdict(const smc_lu& lu, bool safe, smc_lu_outcome* outcome) {
  const bool rejected = __syncthreads_or(!safe);
  if (threadIdx.x == 0) {
    lu.rejected[blockIdx.x] = rejected;
    if (rejected) outcome->any_rejected = 1;
  }
}

template <bool WithTail>
__global__ void __launch_bounds__(SMC_WIDE_TAIL_THREADS)
    staged_kernel(const __grid_constant__ smc_lu lu, const __grid_constant__ smc_lu_input input,
                  smc_lu_outcome* outcome) {
  check_pattern(lu, input, outcome);
  real* work = shared_reals();
  const team t = {static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), work,
                  reinterpret_cast<int*>(work + lu.plan.fill)};
  load_values(lu, input, work);
  if (lu.plan.single) find_exponents(lu, t, lu.plan.fill, [] { __syncthreads(); });
  eliminate_head(lu, work);
  if constexpr (WithTail) {
    wide_tail().factor(lu, work, work + lu.plan.wide.work_stride - SMC_WIDE_TAIL_REALS);
    __syncthreads();
  }
  normalise(lu, work);
  bool safe = pivots_are_safe(lu, input, work);
  const auto slot_of = [&lu](int packet, int place) {
    return lu.plan.wide.tape_position[packet * lu.plan.taped.packet + place];
  };
  safe &= lu.plan.single ? store_tape<float>(lu, t, blockIdx.x, slot_of)
                         : store_tape<real>(lu, t, blockIdx.x, slot_of);
  post_verdict(lu, safe, outcome);
}

/* In place, the tail has a kernel of its own, so that its registers do not keep the other phases
 * from hiding memory's latency behind many resident blocks. */

__device__ real* own_factors(const smc_lu& lu) {
  return static_cast<real*>(lu.factors) + int64_t{blockIdx.x} * lu.plan.fill;
}

__global__ void __launch_bounds__(SMC_WIDE_TAIL_THREADS)
    head_kernel(const __grid_constant__ smc_lu lu, const __grid_constant__ smc_lu_input input,
                smc_lu_outcome* outcome) {
  check_pattern(lu, input, outcome);
  load_values(lu, input, own_factors(lu));
  eliminate_head(lu, own_factors(lu));
}

__global__ void __launch_bounds__(SMC_WIDE_TAIL_THREADS)
    tail_kernel(const __grid_constant__ smc_lu lu) {
  wide_tail().factor(lu, own_factors(lu), shared_reals());
}

__global__ void __launch_bounds__(SMC_WIDE_TAIL_THREADS)
    finish_kernel(const __grid_constant__ smc_lu lu, const __grid_constant__ smc_lu_input input,
                  smc_lu_outcome* outcome) {
  real* work = own_factors(lu);
  normalise(lu, work);
  bool safe = pivots_are_safe(lu, input, work);
#pragma unroll 4
  for (int p = threadIdx.x; p < lu.plan.fill; p += blockDim.x) safe &= isfinite(work[p]);
  post_verdict(lu, safe, outcome);
}

} // namespace

SUNErrCode factor_by_thread_blocks(const smc_exec* exec, const smc_lu& lu,
                                   const smc_lu_input& input, smc_lu_outcome* outcome) {
  const int threads = lu.plan.wide.threads;
  if (lu.plan.kind == SMC_PLAN_STAGED) {
    return launch(exec, lu.plan.wide.tail > 0 ? staged_kernel<true> : staged_kernel<false>,
                  {lu.blocks, threads, sizeof(real) * lu.plan.wide.work_stride}, lu, input,
                  outcome);
  }
  SMC_TRY(launch(exec, head_kernel, {lu.blocks, threads, 0}, lu, input, outcome));
  if (lu.plan.wide.tail > 0) {
    SMC_TRY(
        launch(exec, tail_kernel, {lu.blocks, threads, sizeof(real) * SMC_WIDE_TAIL_REALS}, lu));
  }
  return launch(exec, finish_kernel, {lu.blocks, SMC_WIDE_TAIL_THREADS, 0}, lu, input, outcome);
}

} // namespace smc::lu
