/* Factor for large blocks: one thread block each, right-looking, with a barrier between pivots.
 *
 * The factors lie by rows, in shared memory if they fit and otherwise in their final place. For
 * each pivot, warps take the rows of its column in L and lanes the columns of its row in U. */
#include "cuda/lu_store.cuh"
#include "cuda/lu_wide_tail.cuh"

namespace smc::lu {
namespace {

/* The thread block, as lu_store.cuh sees it. */
struct wide_crew {
  const smc_plan& plan;
  int rank, size;
  real* work;
  int* exponents;

  __device__ void sync() const { __syncthreads(); }
  __device__ bool any(bool flag) const { return __syncthreads_or(flag); }
  __device__ int slots() const { return plan.fill; }
  __device__ int pivot_slot(int k) const { return plan.wide.diagonal[k]; }
  __device__ int tape_slot(int, int packet, int place) const {
    return plan.wide.tape_position[packet * plan.taped.packet + place];
  }
};

/* This thread block's block of the input. */
struct own_input {
  const real* values;
  real scale, shift;

  __device__ own_input(const smc_lu_input& input, int64_t block)
      : values(input.values + block * input.stride), scale(smc_scale_of(&input, block)),
        shift(input.shift) {}

  __device__ real at(const smc_lu_arrays& lu, int position) const {
    const int source = __ldg(lu.plan.wide.source + position);
    if (source == SMC_NONE) return 0;
    return fma(scale, __ldg(values + source / 2), source % 2 ? shift : real(0));
  }
};

/* The pivot's row stays unscaled until the end, which saves a barrier. Updates within the
 * tail are left to wide_tail. */
__device__ void eliminate(const smc_lu_arrays& lu, real* work, int k) {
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
__device__ void normalise(const smc_lu_arrays& lu, real* work) {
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
__device__ findings judge_pivots(const smc_lu_arrays& lu, const smc_bounds& bounds,
                                 const own_input& input, const real* work) {
  const int lane = threadIdx.x % SMC_WARP;
  findings found;
  for (int k = threadIdx.x / SMC_WARP; k < lu.plan.n; k += blockDim.x / SMC_WARP) {
    const int diagonal = lu.plan.wide.diagonal[k];
    const real first = input.at(lu, diagonal);
    real growth = 0;
    for (int p = lu.plan.wide.start[k] + lane; p < diagonal; p += SMC_WARP) {
      const int mirror = lu.plan.wide.mirror[p];
      if (mirror != SMC_NONE) growth = fma(smc_abs(work[p]), smc_abs(work[mirror]), growth);
    }
    for (int distance = SMC_WARP / 2; distance > 0; distance /= 2) {
      growth += __shfl_xor_sync(full_warp, growth, distance);
    }
    found.judge(bounds, growth, first, work[diagonal]);
  }
  return found;
}

__device__ void load_values(const smc_lu_arrays& lu, const own_input& input, real* work) {
#pragma unroll 4
  for (int p = threadIdx.x; p < lu.plan.fill; p += blockDim.x) work[p] = input.at(lu, p);
  __syncthreads();
}

__device__ void eliminate_head(const smc_lu_arrays& lu, real* work) {
  for (int k = 0; k < lu.plan.n - lu.plan.wide.tail; k++) {
    eliminate(lu, work, k);
    __syncthreads();
  }
}

template <bool WithTail>
__global__ void __launch_bounds__(SMC_WIDE_TAIL_THREADS)
    staged_kernel(const __grid_constant__ smc_lu_arrays lu,
                  const __grid_constant__ smc_factor_job job, smc_lu_outcome* outcome) {
  check_pattern(job, outcome);
  const int block = smc_block_of(job.subset, blockIdx.x);
  if (block < 0) return;
  real* work = shared_reals();
  load_values(lu, {job.input, block}, work);
  eliminate_head(lu, work);
  if constexpr (WithTail) {
    wide_tail().factor(lu, work, work + lu.plan.wide.work_stride - SMC_WIDE_TAIL_REALS);
    __syncthreads();
  }
  normalise(lu, work);
  const wide_crew crew = {lu.plan, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x),
                          work, reinterpret_cast<int*>(work + lu.plan.fill)};
  store_block(lu, crew, block, judge_pivots(lu, job.bounds, {job.input, block}, work), outcome);
}

/* In place, the tail has a kernel of its own, so that its registers do not keep the other phases
 * from hiding memory's latency behind many resident blocks. */

__device__ real* factors_of(const smc_lu_arrays& lu, int64_t block) {
  return static_cast<real*>(lu.factors) + block * lu.plan.fill;
}

__global__ void __launch_bounds__(SMC_WIDE_TAIL_THREADS)
    head_kernel(const __grid_constant__ smc_lu_arrays lu,
                const __grid_constant__ smc_factor_job job, smc_lu_outcome* outcome) {
  check_pattern(job, outcome);
  const int block = smc_block_of(job.subset, blockIdx.x);
  if (block < 0) return;
  load_values(lu, {job.input, block}, factors_of(lu, block));
  eliminate_head(lu, factors_of(lu, block));
}

__global__ void __launch_bounds__(SMC_WIDE_TAIL_THREADS)
    tail_kernel(const __grid_constant__ smc_lu_arrays lu, smc_subset subset) {
  const int block = smc_block_of(subset, blockIdx.x);
  if (block >= 0) wide_tail().factor(lu, factors_of(lu, block), shared_reals());
}

__global__ void __launch_bounds__(SMC_WIDE_TAIL_THREADS)
    finish_kernel(const __grid_constant__ smc_lu_arrays lu,
                  const __grid_constant__ smc_factor_job job, smc_lu_outcome* outcome) {
  const int block = smc_block_of(job.subset, blockIdx.x);
  if (block < 0) return;
  real* work = factors_of(lu, block);
  normalise(lu, work);
  int state = judge_pivots(lu, job.bounds, {job.input, block}, work).state;
#pragma unroll 4
  for (int p = threadIdx.x; p < lu.plan.fill; p += blockDim.x) {
    if (!isfinite(work[p])) state = SMC_REJECTED;
  }
  const bool rejected = __syncthreads_or(state == SMC_REJECTED);
  const bool doubtful = __syncthreads_or(state != SMC_SOUND);
  if (threadIdx.x == 0) {
    post_state(lu, block, rejected ? SMC_REJECTED : doubtful ? SMC_DOUBTFUL : SMC_SOUND, outcome);
  }
}

} // namespace

SUNErrCode factor_by_thread_blocks(const smc_exec* exec, const smc_lu_arrays& lu,
                                   const smc_factor_job& job, smc_lu_outcome* outcome) {
  const int threads = lu.plan.wide.threads;
  if (lu.plan.kind == SMC_PLAN_STAGED) {
    return launch(exec, lu.plan.wide.tail > 0 ? staged_kernel<true> : staged_kernel<false>,
                  {job.subset.count, threads, sizeof(real) * lu.plan.wide.work_stride}, lu, job,
                  outcome);
  }
  SMC_TRY(launch(exec, head_kernel, {job.subset.count, threads, 0}, lu, job, outcome));
  if (lu.plan.wide.tail > 0) {
    SMC_TRY(launch(exec, tail_kernel,
                   {job.subset.count, threads, sizeof(real) * SMC_WIDE_TAIL_REALS}, lu,
                   job.subset));
  }
  return launch(exec, finish_kernel, {job.subset.count, SMC_WIDE_TAIL_THREADS, 0}, lu, job,
                outcome);
}

} // namespace smc::lu
