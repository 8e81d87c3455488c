/* Factor for blocks that a warp can keep in shared memory. Small blocks share a warp.
 *
 * A block's work array is its slots, a slot that stays zero, and each pivot's first value, whose
 * room the exponents take in the end. Warps never wait for each other, so some load while others
 * compute. */
#include "core/team.h"
#include "cuda/lu_store.cuh"
#include "cuda/lu_tail.cuh"

namespace smc::lu {
namespace {

/* The lanes that share a block; see lu_store.cuh. */
struct warp_crew {
  const smc_plan& plan;
  int rank, size;
  unsigned lanes;
  real* work;
  int* exponents;

  __device__ void sync() const { __syncwarp(lanes); }
  __device__ bool any(bool flag) const { return __any_sync(lanes, flag); }
  __device__ int slots() const { return plan.tape; }
  __device__ int pivot_slot(int k) const { return __ldg(plan.warp.pivot_slot + k); }
  __device__ int tape_slot(int packets, int packet, int place) const {
    __builtin_assume(packet >= 0 && packets > 0);
    return place * packets + packet;
  }
};

/* The warp reads its blocks' values as one array, coalesced, and scatters them to their slots. Each
 * lane knows its own crew's block and scale. */
template <int Tail>
__device__ void load_values(const smc_lu_arrays& lu, const smc_lu_input& input, divisor by_entries,
                            int block, int lane_bits, real* work) {
  constexpr bool alone = Tail > 0;
  constexpr int in_flight = Tail >= 40 ? 36 : Tail >= 32 ? 20 : Tail > 0 ? 14 : 13;
  const int lane = threadIdx.x % SMC_WARP;
  const int entries = lu.plan.entries;
  const int total = alone ? entries : entries << (5 - lane_bits);
  const real scale = smc_scale_of(&input, block);
  if (alone) {
    /* Start the later rounds' trip from memory now. */
    constexpr int line = 128 / sizeof(real);
    for (int e = in_flight * SMC_WARP + lane * line; e < entries; e += SMC_WARP * line) {
      asm volatile(
          "prefetch.global.L2 [%0];" ::"l"(input.values + int64_t{block} * input.stride + e));
    }
  }
  for (int base = 0; base < total; base += in_flight * SMC_WARP) {
    real value[in_flight];
    int slot[in_flight];
#pragma unroll
    for (int u = 0; u < in_flight; u++) {
      const int index = base + u * SMC_WARP + lane;
      const int crew = alone ? 0 : by_entries.divide(index);
      const int entry = index - crew * entries;
      const int64_t source = alone ? block : __shfl_sync(full_warp, block, crew << lane_bits);
      if (index >= total) continue;
      value[u] = __ldcg(input.values + source * input.stride + entry);
      slot[u] = __ldg(lu.plan.warp.entry_slot + entry) + crew * lu.plan.warp.work_stride;
    }
#pragma unroll
    for (int u = 0; u < in_flight; u++) {
      const int index = base + u * SMC_WARP + lane;
      const real factor =
          alone || !input.gammas
              ? scale
              : __shfl_sync(full_warp, scale, by_entries.divide(index) << lane_bits);
      if (index >= total) continue;
      work[slot[u] & ~SMC_ON_DIAGONAL] =
          fma(factor, value[u], slot[u] & SMC_ON_DIAGONAL ? input.shift : real(0));
    }
  }
}

__device__ void run_step(uint2 step, real* work, real& value) {
  const unsigned flags = step.y >> 16;
  real* target = work + (step.x & 0xffff);
  real left = 0;
  real right = 0;
  if (flags & SMC_LOADS) value = *target;
  if (flags & (SMC_UPDATES | SMC_SCALES)) left = work[step.x >> 16];
  if (flags & SMC_UPDATES) right = work[step.y & 0xffff];
  value = flags & SMC_SCALES ? value * left : fma(-left, right, value);
  if (flags & SMC_INVERTS) value = 1 / value;
  if (flags & SMC_STORES) *target = value;
  __syncwarp();
}

__device__ void run_steps(const smc_lu_arrays& lu, const warp_crew& t) {
  const uint2* steps = read_as<uint2>(lu.plan.warp.program) + t.rank;
  uint2 next[SMC_STEP_GROUP];
#pragma unroll
  for (int s = 0; s < SMC_STEP_GROUP; s++) next[s] = __ldg(steps + s * t.size);
  real value = 0;
  for (int done = 0; done < lu.plan.warp.steps; done += SMC_STEP_GROUP) {
    steps += SMC_STEP_GROUP * t.size;
    uint2 now[SMC_STEP_GROUP];
#pragma unroll
    for (int s = 0; s < SMC_STEP_GROUP; s++) {
      now[s] = next[s];
      next[s] = __ldg(steps + s * t.size);
    }
#pragma unroll
    for (const uint2& step : now) run_step(step, t.work, value);
  }
}

/* Judges the growth that listed steps caused. */
__device__ void judge_pivots(const smc_lu_arrays& lu, const smc_bounds& bounds, const warp_crew& t,
                             const real* first_values, findings& found) {
  const auto* start = lu.plan.warp.growth_start;
  const auto* pairs = read_as<uint32_t>(lu.plan.warp.growth_pairs);
  for (int k = t.rank; k < lu.plan.n; k += t.size) {
    real growth = 0;
    const int end = __ldg(start + k + 1);
#pragma unroll 4
    for (int p = __ldg(start + k); p < end; p++) {
      const uint32_t pair = __ldg(pairs + p);
      growth = fma(smc_abs(t.work[pair & 0xffff]), smc_abs(t.work[pair >> 16]), growth);
    }
    found.judge(bounds, growth, first_values[k], t.work[t.pivot_slot(k)]);
  }
}

constexpr int most_threads = 4 * SMC_WARP;

/* Thread blocks of most_threads that a multiprocessor's registers should hold. */
constexpr int wanted_residents(int tail) {
  return tail == 0 ? 7 : tail <= 16 ? 6 : tail <= 24 ? 5 : tail <= 32 ? 4 : tail <= 40 ? 3 : 2;
}

template <int Tail>
__global__ void __launch_bounds__(most_threads, wanted_residents(Tail))
    factor_kernel(const __grid_constant__ smc_lu_arrays lu,
                  const __grid_constant__ smc_factor_job job, divisor by_entries,
                  smc_lu_outcome* outcome) {
  check_pattern(job, outcome);
  const int lane = threadIdx.x % SMC_WARP;
  const int warp = threadIdx.x / SMC_WARP;
  const int lanes = Tail ? SMC_WARP : lu.plan.warp.lanes;
  const int lane_bits = __ffs(lanes) - 1;
  const int per_warp = SMC_WARP >> lane_bits;
  const int64_t item =
      (static_cast<int64_t>(blockIdx.x) * (blockDim.x / SMC_WARP) + warp) * per_warp +
      (lane >> lane_bits);
  const int block = item < job.subset.count ? smc_block_of(job.subset, item) : SMC_NONE;
  /* A crew without a block repeats another's, and stores nothing. */
  const unsigned busy = __ballot_sync(full_warp, block >= 0);
  if (!busy) return;
  const int spare = __shfl_sync(full_warp, block, __ffs(busy) - 1);

  real* warp_work = shared_reals() + warp * per_warp * lu.plan.warp.work_stride;
  real* work = warp_work + (lane >> lane_bits) * lu.plan.warp.work_stride;
  real* first_values = work + lu.plan.tape + 1;
  const warp_crew t = {lu.plan, lane & (lanes - 1),
                       lanes,   smc_team_of(lanes).lanes,
                       work,    reinterpret_cast<int*>(first_values)};

  load_values<Tail>(lu, job.input, by_entries, block >= 0 ? block : spare, lane_bits, warp_work);
#pragma unroll 4
  for (int i = t.rank; i < lu.plan.warp.empty_count; i += lanes) {
    work[__ldg(lu.plan.warp.empty_slots + i)] = 0;
  }
  __syncwarp();
  for (int k = t.rank; k < lu.plan.n; k += lanes) first_values[k] = work[t.pivot_slot(k)];
  __syncwarp();

  run_steps(lu, t);
  findings found;
  if constexpr (Tail > 0) tail_block<Tail>(lane).factor(lu, job.bounds, work, first_values, found);
  __syncwarp();
  judge_pivots(lu, job.bounds, t, first_values, found);
  if (block >= 0) store_block(lu, t, block, found, outcome);
}

} // namespace

SUNErrCode factor_by_warps(const smc_exec* exec, const smc_lu_arrays& lu, const smc_factor_job& job,
                           smc_lu_outcome* outcome) {
  static constexpr decltype(&factor_kernel<0>) by_tail[] = {
      factor_kernel<0>,  nullptr,           factor_kernel<16>,          factor_kernel<24>,
      factor_kernel<32>, factor_kernel<40>, factor_kernel<SMC_MAX_TAIL>};
  const int per_warp = SMC_WARP / lu.plan.warp.lanes;
  const launch_shape shape = shape_for_warps((int64_t{job.subset.count} + per_warp - 1) / per_warp,
                                             sizeof(real) * per_warp * lu.plan.warp.work_stride);
  return launch(exec, by_tail[lu.plan.warp.tail / SMC_GRID_COLUMNS], shape, lu, job,
                divisor(lu.plan.entries), outcome);
}

} // namespace smc::lu
