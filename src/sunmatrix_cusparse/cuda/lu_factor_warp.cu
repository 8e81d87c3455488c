/* Factor for blocks that a warp can keep in shared memory. Small blocks share a warp. Warps never
 * wait for each other, so some load while others compute. */
#include "cuda/lu_store.cuh"
#include "cuda/lu_tail.cuh"

namespace smc::lu {
namespace {

/* The lanes that share a block. All crews of a warp keep in step. */
struct warp_crew {
  int rank, size;

  __device__ void sync() const { __syncwarp(); }
  __device__ bool any_in_step(bool flag) const { return __any_sync(full_warp, flag); }
  __device__ bool any(bool flag) const {
    const unsigned own = full_warp >> (SMC_WARP - size) << (threadIdx.x % SMC_WARP - rank);
    return __ballot_sync(full_warp, flag) & own;
  }
};

/* Reads the block's values in their order, Depth quads at a time, and scatters them to their slots.
 * A whole warp uses all that it reads at once, and leaves the L1 cache to the tables. */
template <int Depth, bool WholeWarp>
__device__ void load_values(const smc_lu_arrays& lu, const smc_lu_input& input,
                            const warp_crew& crew, int block, work_array work) {
  constexpr int rounds = Depth * SMC_QUAD;
  constexpr unsigned flags = SMC_ON_DIAGONAL * 0x10001U;
  const real scale = smc_scale_of(&input, block);
  const real shift = input.shift;
  const real* values = input.values + int64_t{block} * input.stride;
  if (WholeWarp) {
    prefetch_values(values + rounds * SMC_WARP, lu.plan.entries - rounds * SMC_WARP, crew.rank,
                    SMC_WARP);
  }
  values += crew.rank;
  const quad* list = read_as<quad>(lu.plan.warp.entry_slots) + crew.rank;
#pragma unroll 1
  for (int done = 0; done <= lu.plan.fill; done += rounds * crew.size) {
    const int entries = lu.plan.entries - done - crew.rank;
    const int places = lu.plan.fill + 1 - done - crew.rank;
    real value[rounds];
    quad slots[Depth];
#pragma unroll
    for (int v = 0; v < rounds; v++) {
      const real* source = values + v * crew.size;
      value[v] = v * crew.size >= entries ? 0 : WholeWarp ? __ldcg(source) : load_now(source);
    }
#pragma unroll
    for (int d = 0; d < Depth; d++) {
      slots[d] = d * SMC_QUAD * crew.size < places ? load_now(list + d * crew.size) : quad{};
    }
    __syncwarp(); /* or the compiler would wait for some loads before it starts others */
#pragma unroll
    for (int v = 0; v < rounds; v++) {
      const quad& marked = slots[v / SMC_QUAD];
      const bool on_diagonal = (v & 2 ? marked.y : marked.x) & flags & 0xffffU << v % 2 * 16;
      const real result = fma(scale, value[v], on_diagonal ? shift : real(0));
      real& target = work.at({marked.x & ~flags, marked.y & ~flags}, v % SMC_QUAD);
      if (v * crew.size < places) target = result;
    }
    values += rounds * crew.size;
    list += Depth * crew.size;
  }
  __syncwarp();
}

/* Calls visit(k, pivot k's slot) for this lane's share, with the loads of a few under way at once.
 */
template <class Visit>
__device__ void for_each_pivot(const smc_lu_arrays& lu, const warp_crew& crew, work_array work,
                               Visit visit) {
  constexpr int depth = 3;
#pragma unroll 1
  for (int done = 0; done < lu.plan.n; done += depth * crew.size) {
    const int first = done + crew.rank;
    real value[depth];
#pragma unroll
    for (int d = 0; d < depth; d++) {
      value[d] = work[__ldg(lu.plan.pivot_slot + min(first + d * crew.size, lu.plan.n - 1))];
    }
#pragma unroll
    for (int d = 0; d < depth; d++) {
      if (first + d * crew.size < lu.plan.n) visit(first + d * crew.size, value[d]);
    }
  }
  __syncwarp();
}

__device__ void run_step(const quad& step, work_array work, real& value) {
  const unsigned flags = step.y >> 16;
  real& target = work.at(step, SMC_TARGET);
  const real left = work.at(step, SMC_LEFT);
  const real right = work.at(step, SMC_RIGHT);
  if (flags & SMC_LOADS) value = target;
  /* Selected, not branched to, since the lanes of a step differ. */
  const real scaled = value * left;
  const real grown = fma(smc_abs(left), smc_abs(right), value);
  value = fma(-left, right, value);
  value = flags & SMC_GROWS ? grown : value;
  value = flags & SMC_SCALES ? scaled : value;
  if (__any_sync(full_warp, flags & SMC_INVERTS)) {
    const real inverse = inverse_of(value);
    if (flags & SMC_INVERTS) value = inverse;
  }
  if (flags & SMC_STORES) target = value;
  __syncwarp();
}

__device__ void run_steps(const smc_lu_arrays& lu, const warp_crew& crew, work_array work) {
  constexpr int depth = 4;
  real value = 0;
  follow_list<depth>(lu.plan.warp.program, lu.plan.warp.steps, crew,
                     [&](int, const quad(&steps)[depth]) {
#pragma unroll
                       for (const quad& step : steps) run_step(step, work, value);
                     });
}

constexpr int most_threads = 4 * SMC_WARP;

/* Thread blocks of most_threads that a multiprocessor's registers should hold, and the quads of
 * values that a lane then has room for. Without a tail, the plan says how many lanes a block has.
 */
template <int Lanes, int Tail> struct budget {
  static constexpr int held = Tail * Tail / Lanes;
  static constexpr int residents = held <= 9    ? 7
                                   : held <= 16 ? 5
                                   : held <= 36 ? 4
                                   : held <= 50 ? 3
                                                : 2;
  static constexpr int quads = held <= 9 ? 3 : held <= 16 ? 5 : held <= 36 ? 8 : 11;
};

template <int Lanes, int Tail>
__global__ void __launch_bounds__(most_threads, budget<Lanes, Tail>::residents)
    factor_kernel(const __grid_constant__ smc_lu_arrays lu,
                  const __grid_constant__ smc_factor_job job, smc_lu_outcome* outcome) {
  check_pattern(job, outcome);
  const int lanes = Tail ? Lanes : lu.plan.warp.lanes;
  const int lane_bits = __ffs(lanes) - 1;
  const warp_crew crew = {static_cast<int>(threadIdx.x) & (lanes - 1), lanes};
  const unsigned number = threadIdx.x >> lane_bits;
  const unsigned item = blockIdx.x * (blockDim.x >> lane_bits) + number;
  int block =
      item < static_cast<unsigned>(job.subset.count) ? smc_block_of(job.subset, item) : SMC_NONE;
  /* A crew without a block repeats another's, and stores the same. */
  if (__all_sync(full_warp, block < 0)) return;
  const unsigned busy = __ballot_sync(full_warp, block >= 0);
  const int spare = __shfl_sync(full_warp, block, __ffs(busy) - 1);
  if (block < 0) block = spare;

  const int n = lu.plan.n;
  const work_array work(shared_reals() + number * lu.plan.warp.work_stride);
  constexpr bool whole_warp = Tail > 0 && Lanes == SMC_WARP;
  load_values<budget<Lanes, Tail>::quads, whole_warp>(lu, job.input, crew, block, work);
  for_each_pivot(lu, crew, work, [&](int k, real first) {
    work[k] = first;
    work[n + k] = 0;
  });
  if constexpr (Lanes == SMC_WARP) run_steps(lu, crew, work);
  if constexpr (Tail > 0) tail_block<Lanes, Tail>().factor(lu, crew, work);
  findings found;
  for_each_pivot(lu, crew, work, [&](int k, real inverse) {
    found.judge(job.bounds, work[n + k], work[k], inverse);
  });
  store_block(lu, crew, work, 0, block, found, outcome);
}

} // namespace

SUNErrCode factor_by_warps(const smc_exec* exec, const smc_lu_arrays& lu, const smc_factor_job& job,
                           smc_lu_outcome* outcome) {
  const smc_warp_plan& plan = lu.plan.warp;
  auto kernel = factor_kernel<SMC_WARP, 0>;
#define SMC_PICK(Lanes, Tail)                                                                      \
  if (plan.lanes == (Lanes) && plan.tail == (Tail)) kernel = factor_kernel<Lanes, Tail>;
  SMC_FOR_EACH_TAIL(SMC_PICK)
#undef SMC_PICK
  const int per_warp = SMC_WARP / plan.lanes;
  const launch_shape shape = shape_for_warps(groups_of(job.subset.count, per_warp),
                                             sizeof(real) * per_warp * plan.work_stride);
  return launch(exec, kernel, shape, lu, job, outcome);
}

} // namespace smc::lu
