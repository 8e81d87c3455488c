/* Solve for factors stored as a tape: a warp for each tile, x in shared memory.
 *
 * A lane owns one schedule lane of one block. It reads its factors and steps a chunk ahead of the
 * arithmetic, in the order they are stored, so the kernel runs at the speed of memory. */
#include "cuda/lu.cuh"
#include "cuda/lu_loads.cuh"

#include <cuda_pipeline_primitives.h>

namespace smc::lu {
namespace {

/* A lane's next Steps steps. */
template <class Stored, int Steps> struct chunk {
  static constexpr int groups = Steps / SMC_STEP_GROUP;
  Stored factors[Steps];
  uint4 words[groups];

  /* Advances both sources. */
  __device__ void load(factor_reader reader, const Stored*& factor_source,
                       const uint4*& word_source, int lanes, int steps_left) {
#pragma unroll
    for (int step = 0; step < Steps; step += packet<Stored>::size) {
      reader.load(factor_source + step * SMC_WARP, step < steps_left, factors + step);
    }
    factor_source += Steps * SMC_WARP;
#pragma unroll
    for (int group = 0; group < groups; group++, word_source += lanes) {
      words[group] = load_now(word_source);
    }
  }

  __device__ void run(char* x, real& sum, int steps_left) const {
#pragma unroll
    for (int group = 0; group < groups; group++) {
      if (group * SMC_STEP_GROUP >= steps_left) return;
      const uint32_t word[] = {words[group].x, words[group].y, words[group].z, words[group].w};
      /* Decoded beforehand, to keep that work out of the chain of dependent steps. */
      real* target[SMC_STEP_GROUP];
      const real* source[SMC_STEP_GROUP];
#pragma unroll
      for (int s = 0; s < SMC_STEP_GROUP; s++) {
        constexpr int shrink = SMC_OFFSET_UNIT / sizeof(real);
        target[s] = reinterpret_cast<real*>(x + (word[s] & (0x10000 - SMC_OFFSET_UNIT)) / shrink);
        source[s] = reinterpret_cast<real*>(x + (word[s] >> 16) / shrink);
      }
#pragma unroll
      for (int s = 0; s < SMC_STEP_GROUP; s++) {
        const real factor = factors[group * SMC_STEP_GROUP + s];
        if (word[s] & SMC_LOADS) sum = *target[s];
        sum = word[s] & SMC_SUBTRACTS ? fma(-factor, *source[s], sum) : sum * factor;
        if (word[s] & SMC_STORES) *target[s] = sum;
        __syncwarp();
      }
    }
  }
};

/* A tile's entries, numbered so that adjacent lanes touch adjacent memory in either layout. */
struct tile_entries {
  const smc_lu& lu;
  divisor by_n;
  int64_t first_block;
  int blocks;

  /* Calls visit(block, entry) for this lane's share. */
  template <class Visit> __device__ void for_each(const smc_view& view, Visit visit) const {
    const int lane = threadIdx.x % SMC_WARP;
    if (view.entry_stride == 1) {
#pragma unroll 2
      for (int index = lane; index < blocks * lu.plan.n; index += SMC_WARP) {
        const int block = by_n.divide(index);
        visit(block, index - block * lu.plan.n);
      }
    } else if (const int block = lane & (lu.plan.tile - 1); block < blocks) {
#pragma unroll 2
      for (int entry = lane >> (__ffs(lu.plan.tile) - 1); entry < lu.plan.n;
           entry += lu.plan.taped.lanes) {
        visit(block, entry);
      }
    }
  }

  __device__ real* address(const smc_view& view, int block, int entry) const {
    return view.data + (first_block + block) * view.block_stride + entry * view.entry_stride;
  }

  /* Each block has 2 n exponents, by place in x: its rows', then its columns'. */
  __device__ const int16_t* exponents() const {
    return static_cast<const int16_t*>(lu.scales) + first_block * 2 * lu.plan.n;
  }

  __device__ void fetch_exponents() const {
    constexpr int sector = 32 / sizeof(int16_t);
    for (int i = threadIdx.x % SMC_WARP * sector; i < blocks * 2 * lu.plan.n;
         i += SMC_WARP * sector) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(exponents() + i));
    }
  }

  /* Multiplies x by 2^-exponent, starting at each block's exponent number `first`. */
  __device__ void rescale(real* x, int first) const {
    constexpr int in_flight = 8;
    const int n = lu.plan.n;
    for (int base = threadIdx.x % SMC_WARP; base < blocks * n; base += in_flight * SMC_WARP) {
      int exponent[in_flight];
#pragma unroll
      for (int u = 0; u < in_flight; u++) {
        const int index = min(base + u * SMC_WARP, blocks * n - 1);
        exponent[u] = __ldg(exponents() + by_n.divide(index) * n + first + index);
      }
#pragma unroll
      for (int u = 0; u < in_flight; u++) {
        const int index = base + u * SMC_WARP;
        if (index >= blocks * n) continue;
        x[by_n.divide(index) * (lu.plan.taped.x_stride - n) + index] *=
            __hiloint2double((1023 - exponent[u]) << 20, 0);
      }
    }
    __syncwarp();
  }
};

/* The copies are asynchronous, so that all of them are under way at once. */
template <bool Rounded>
__device__ void load_right_side(const tile_entries& tile, const smc_view& b, real* x) {
  tile.for_each(b, [&](int block, int entry) {
    __pipeline_memcpy_async(x + block * tile.lu.plan.taped.x_stride + entry,
                            tile.address(b, block, entry), sizeof(real));
  });
  __pipeline_commit();
  if (Rounded) tile.fetch_exponents();
  __pipeline_wait_prior(0);
  __syncwarp();
  if (Rounded) tile.rescale(x, 0);
}

template <bool Rounded>
__device__ void store_solution(const tile_entries& tile, const smc_lu_system& system, real* x) {
  if (Rounded) tile.rescale(x, tile.lu.plan.n);
  const int* home = tile.lu.plan.home_of_column;
  tile.for_each(system.x, [&](int block, int entry) {
    if (system.skip_rejected && tile.lu.rejected[tile.first_block + block]) return;
    *tile.address(system.x, block, entry) =
        x[block * tile.lu.plan.taped.x_stride + (home ? home[entry] : entry)];
  });
}

template <class Stored, int Steps>
__global__ void __launch_bounds__(4 * SMC_WARP, Steps * sizeof(Stored) <= 32 ? 8 : 1)
    solve_kernel(const __grid_constant__ smc_lu lu, const __grid_constant__ smc_lu_system system,
                 divisor by_n, int tiles) {
  constexpr bool rounded = sizeof(Stored) < sizeof(real);
  const int lane = threadIdx.x % SMC_WARP;
  const int warp = threadIdx.x / SMC_WARP;
  const unsigned turn = blockIdx.x * (blockDim.x / SMC_WARP) + warp;
  if (turn >= tiles) return;
  const int64_t index = system.backwards ? tiles - 1 - turn : turn;
  const int64_t first_block = index * lu.plan.tile;
  const tile_entries tile = {lu, by_n, first_block,
                             static_cast<int>(min(int64_t{lu.plan.tile}, lu.blocks - first_block))};

  const int lanes = lu.plan.taped.lanes;
  const int block = lane >> (__ffs(lanes) - 1);
  /* A lane past the end of the batch reads the first block's factors, and its result is dropped. */
  const Stored* factors = static_cast<const Stored*>(lu.factors) + first_block * lu.plan.tape +
                          (block < tile.blocks ? lane : 0) * packet<Stored>::size;
  const uint4* words = read_as<uint4>(lu.plan.taped.program) + (lane & (lanes - 1));
  real* x = shared_reals() + warp * lu.plan.tile * lu.plan.taped.x_stride;
  char* own_x = reinterpret_cast<char*>(x + block * lu.plan.taped.x_stride);

  static_assert(2 * Steps <= SMC_SOLVE_READ_AHEAD);
  const factor_reader reader(__shfl_sync(full_warp, static_cast<int>(index), 0) <
                             lu.plan.taped.cached_tiles);
  chunk<Stored, Steps> even;
  chunk<Stored, Steps> odd;
  even.load(reader, factors, words, lanes, lu.plan.taped.steps);
  odd.load(reader, factors, words, lanes, lu.plan.taped.steps - Steps);
  load_right_side<rounded>(tile, system.b, x);
  real sum = 0;
#pragma unroll 1
  for (int left = lu.plan.taped.steps;; left -= 2 * Steps) {
    even.run(own_x, sum, left);
    if (left <= Steps) break;
    even.load(reader, factors, words, lanes, left - 2 * Steps);
    odd.run(own_x, sum, left - Steps);
    if (left <= 2 * Steps) break;
    odd.load(reader, factors, words, lanes, left - 3 * Steps);
  }
  store_solution<rounded>(tile, system, x);
}

} // namespace

SUNErrCode solve_taped(const smc_exec* exec, const smc_lu& lu, const smc_lu_system& system) {
  const int tiles = (lu.blocks - 1) / lu.plan.tile + 1;
  const launch_shape shape =
      shape_for_warps(tiles, sizeof(real) * lu.plan.tile * lu.plan.taped.x_stride);
  /* Few warps keep memory busy only by reading further ahead; many need the registers. */
  const bool deep = lu.plan.taped.few_warps;
  auto kernel = lu.plan.single
                    ? (deep ? solve_kernel<float, 16> : solve_kernel<float, 8>)
                    : (deep ? solve_kernel<real, 16> : solve_kernel<real, 2 * packet<real>::size>);
  return launch(exec, kernel, shape, lu, system, divisor(lu.plan.n), tiles);
}

} // namespace smc::lu
