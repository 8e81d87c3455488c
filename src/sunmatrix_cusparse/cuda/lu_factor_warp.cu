/* Factor for blocks that a warp can keep in shared memory. Small blocks share a warp.
 *
 * A block's work array is its slots, a slot that stays zero, each pivot's first value, and for
 * single precision the exponents. Warps never wait for each other, so some load while others
 * compute. */
#include "cuda/lu_store.cuh"
#include "cuda/lu_tail.cuh"

namespace smc::lu {
namespace {

/* The warp reads its blocks' values as one array, coalesced, and scatters them to their slots. */
template <int Tail>
__device__ void load_values(const smc_lu& lu, const smc_lu_input& input, divisor by_entries,
                            int64_t first_block, int blocks, real* work) {
  constexpr bool alone = Tail > 0;
  constexpr int in_flight = Tail >= 40 ? 36 : Tail >= 32 ? 20 : Tail > 0 ? 14 : 13;
  const int lane = threadIdx.x % SMC_WARP;
  const int entries = lu.plan.entries;
  const int total = blocks * entries;
  const real* values = input.values + first_block * input.stride;
  const auto* entry_slot = lu.plan.warp.entry_slot;
  if (alone) {
    /* Start the later rounds' trip from memory now. */
    constexpr int line = 128 / sizeof(real);
    for (int e = in_flight * SMC_WARP + lane * line; e < entries; e += SMC_WARP * line) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(values + e));
    }
  }
  for (int base = lane; base < total; base += in_flight * SMC_WARP) {
    real value[in_flight];
    int slot[in_flight];
#pragma unroll
    for (int u = 0; u < in_flight; u++) {
      const int index = base + u * SMC_WARP;
      const int block = alone ? 0 : by_entries.divide(index);
      const int entry = index - block * entries;
      if (index >= total) continue;
      value[u] = __ldcg(values + static_cast<int64_t>(block) * input.stride + entry);
      slot[u] = __ldg(entry_slot + entry) + block * lu.plan.warp.work_stride;
    }
#pragma unroll
    for (int u = 0; u < in_flight; u++) {
      if (base + u * SMC_WARP >= total) continue;
      work[slot[u] & ~SMC_ON_DIAGONAL] =
          fma(input.scale, value[u], slot[u] & SMC_ON_DIAGONAL ? input.shift : real(0));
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

__device__ void run_steps(const smc_lu& lu, const team& t) {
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

/* Tests the growth that listed steps caused. */
__device__ bool pivots_are_safe(const smc_lu& lu, const team& t, const real* first_values) {
  const auto* start = lu.plan.warp.growth_start;
  const auto* pairs = read_as<uint32_t>(lu.plan.warp.growth_pairs);
  bool safe = true;
  for (int k = t.rank; k < lu.plan.n; k += t.size) {
    real growth = 0;
    const int end = __ldg(start + k + 1);
#pragma unroll 4
    for (int p = __ldg(start + k); p < end; p++) {
      const uint32_t pair = __ldg(pairs + p);
      growth = fma(smc_abs(t.work[pair & 0xffff]), smc_abs(t.work[pair >> 16]), growth);
    }
    safe &= smc_pivot_is_safe(growth, first_values[k], t.work[__ldg(lu.plan.warp.pivot_slot + k)]);
  }
  return safe;
}

constexpr int most_threads = 4 * SMC_WARP;

/* Thread blocks of most_threads that a multiprocessor's registers should hold. */
constexpr int wanted_residents(int tail) {
  return tail == 0 ? 7 : tail <= 16 ? 6 : tail <= 24 ? 5 : tail <= 32 ? 4 : tail <= 40 ? 3 : 2;
}

template <int Tail>
__global__ void __launch_bounds__(most_threads, wanted_residents(Tail))
    factor_kernel(const __grid_constant__ smc_lu lu, const __grid_constant__ smc_lu_input input,
                  divisor by_entries, smc_lu_outcome* outcome) {
  check_pattern(lu, input, outcome);
  const int lane = threadIdx.x % SMC_WARP;
  const int warp = threadIdx.x / SMC_WARP;
  const int lanes = Tail ? SMC_WARP : lu.plan.warp.lanes;
  const int lane_bits = __ffs(lanes) - 1;
  const int per_warp = SMC_WARP >> lane_bits;
  const int64_t first_block =
      (static_cast<int64_t>(blockIdx.x) * (blockDim.x / SMC_WARP) + warp) * per_warp;
  if (first_block >= lu.blocks) return;
  const int64_t block = first_block + (lane >> lane_bits);

  real* warp_work = shared_reals() + warp * per_warp * lu.plan.warp.work_stride;
  real* work = warp_work + (lane >> lane_bits) * lu.plan.warp.work_stride;
  real* first_values = work + lu.plan.tape + 1;
  const team t = {lane & (lanes - 1), lanes, work,
                  reinterpret_cast<int*>(first_values + lu.plan.n)};

  load_values<Tail>(lu, input, by_entries, first_block,
                    static_cast<int>(min(int64_t{per_warp}, lu.blocks - first_block)), warp_work);
#pragma unroll 4
  for (int i = t.rank; i < lu.plan.warp.empty_count; i += lanes) {
    work[__ldg(lu.plan.warp.empty_slots + i)] = 0;
  }
  __syncwarp();
  for (int k = t.rank; k < lu.plan.n; k += lanes) {
    first_values[k] = work[__ldg(lu.plan.warp.pivot_slot + k)];
  }
  if (lu.plan.single) find_exponents(lu, t, lu.plan.tape, [] { __syncwarp(); });
  __syncwarp();

  run_steps(lu, t);
  bool safe = true;
  if constexpr (Tail > 0) safe = tail_block<Tail>(lane).factor(lu, work, first_values);
  __syncwarp();
  safe &= pivots_are_safe(lu, t, first_values);

  const int packets = lu.plan.tape / lu.plan.taped.packet;
  const auto slot_of = [packets](int packet, int place) {
    __builtin_assume(packet >= 0 && packets > 0);
    return place * packets + packet;
  };
  if (block < lu.blocks) {
    safe &= lu.plan.single ? store_tape<float>(lu, t, block, slot_of)
                           : store_tape<real>(lu, t, block, slot_of);
  }
  const unsigned unsafe_lanes = __ballot_sync(full_warp, !safe) >> lane;
  if (t.rank == 0 && block < lu.blocks) {
    const bool rejected = unsafe_lanes & full_warp >> (SMC_WARP - lanes);
    lu.rejected[block] = rejected;
    if (rejected) outcome->any_rejected = 1;
  }
}

} // namespace

SUNErrCode factor_by_warps(const smc_exec* exec, const smc_lu& lu, const smc_lu_input& input,
                           smc_lu_outcome* outcome) {
  static constexpr decltype(&factor_kernel<0>) by_tail[] = {
      factor_kernel<0>,  nullptr,           factor_kernel<16>,          factor_kernel<24>,
      factor_kernel<32>, factor_kernel<40>, factor_kernel<SMC_MAX_TAIL>};
  const int per_warp = SMC_WARP / lu.plan.warp.lanes;
  const launch_shape shape = shape_for_warps((int64_t{lu.blocks} + per_warp - 1) / per_warp,
                                             sizeof(real) * per_warp * lu.plan.warp.work_stride);
  return launch(exec, by_tail[lu.plan.warp.tail / SMC_GRID_COLUMNS], shape, lu, input,
                divisor(lu.plan.entries), outcome);
}

} // namespace smc::lu
