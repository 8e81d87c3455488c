/* Solve for factors stored as a stream: a warp for each tile, x in shared memory.
 *
 * A lane owns one schedule lane of one block. It reads its factors and steps a chunk ahead of the
 * arithmetic, in the order they are stored, so the kernel runs at the speed of memory. */
#include "cuda/lu.cuh"

namespace smc::lu {
namespace {

template <class Stored> struct alignas(sizeof(uint32_t) * packet<Stored>::size) step_packet {
  uint32_t word[packet<Stored>::size];
};

template <class Stored, int Depth> struct chunk {
  packet<Stored> factors[Depth];
  step_packet<Stored> steps[Depth];

  /* Factors are read once, so they bypass L1 and leave it to the steps. */
  __device__ void load(const int4* factor_source, const step_packet<Stored>* step_source, int lanes,
                       int packets_left) {
#pragma unroll
    for (int d = 0; d < Depth; d++) {
      if (d >= packets_left) continue;
      const int4 bits = __ldcg(factor_source + d * SMC_WARP);
      memcpy(&factors[d], &bits, sizeof bits);
      steps[d] = step_source[d * lanes];
    }
  }

  __device__ void run(char* x, real& sum, int packets_left) const {
#pragma unroll
    for (int d = 0; d < Depth; d++) {
      if (d >= packets_left) continue;
#pragma unroll
      for (int v = 0; v < packet<Stored>::size; v++) {
        const uint32_t step = steps[d].word[v];
        const real factor = factors[d].value[v];
        real* target = reinterpret_cast<real*>(x + (step & 0xfffc));
        const real* source = reinterpret_cast<real*>(x + (step >> 16 & 0xfffc));
        if (step & SMC_LOADS) sum = *target;
        sum = step & SMC_SUBTRACTS ? fma(-factor, *source, sum) : sum * factor;
        if (step & SMC_STORES) *target = sum;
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

  __device__ int count() const { return lu.shape.tile * lu.shape.n; }

  /* False if there is no such entry. */
  __device__ bool locate(const smc_view& view, int index, int& block, int& entry) const {
    if (view.entry_stride == 1) {
      block = by_n.divide(index);
      entry = index - block * lu.shape.n;
    } else {
      block = index & (lu.shape.tile - 1);
      entry = index >> (__ffs(lu.shape.tile) - 1);
    }
    return index < count() && block < blocks;
  }

  __device__ real* address(const smc_view& view, int block, int entry) const {
    return view.data + (first_block + block) * view.block_stride + entry * view.entry_stride;
  }

  /* Rows' exponents come first, then columns'. */
  __device__ int exponent(int block, int index) const {
    return __ldg(static_cast<const int16_t*>(lu.scales) + (first_block + block) * 2 * lu.shape.n +
                 index);
  }
};

constexpr int in_flight = 4;

template <bool Rounded>
__device__ void load_right_side(const tile_entries& tile, const smc_view& b, real* x) {
  for (int base = threadIdx.x % SMC_WARP; base < tile.count(); base += in_flight * SMC_WARP) {
    real value[in_flight];
    int place[in_flight];
    int exponent[in_flight];
#pragma unroll
    for (int u = 0; u < in_flight; u++) {
      int block = 0;
      int entry = 0;
      place[u] = SMC_NONE;
      if (!tile.locate(b, base + u * SMC_WARP, block, entry)) continue;
      value[u] = __ldcg(tile.address(b, block, entry));
      place[u] = block * tile.lu.shape.x_stride + entry;
      if (Rounded) exponent[u] = tile.exponent(block, entry);
    }
#pragma unroll
    for (int u = 0; u < in_flight; u++) {
      if (place[u] != SMC_NONE) x[place[u]] = Rounded ? scalbn(value[u], -exponent[u]) : value[u];
    }
  }
  __syncwarp();
}

template <bool Rounded>
__device__ void store_solution(const tile_entries& tile, const smc_lu_system& system,
                               const real* x) {
  const int* home = table<int>(tile.lu, SMC_HOME_OF_COLUMN);
#pragma unroll 4
  for (int index = threadIdx.x % SMC_WARP; index < tile.count(); index += SMC_WARP) {
    int block = 0;
    int entry = 0;
    if (!tile.locate(system.x, index, block, entry)) continue;
    if (system.skip_rejected && tile.lu.rejected[tile.first_block + block]) continue;
    const real value = x[block * tile.lu.shape.x_stride + (home ? home[entry] : entry)];
    *tile.address(system.x, block, entry) =
        Rounded ? scalbn(value, -tile.exponent(block, tile.lu.shape.n + entry)) : value;
  }
}

template <class Stored, int Depth>
__global__ void __launch_bounds__(4 * SMC_WARP)
    solve_kernel(const __grid_constant__ smc_lu lu, const __grid_constant__ smc_lu_system system,
                 divisor by_n, int tiles) {
  constexpr bool rounded = sizeof(Stored) < sizeof(real);
  const int lane = threadIdx.x % SMC_WARP;
  const int warp = threadIdx.x / SMC_WARP;
  const unsigned turn = blockIdx.x * (blockDim.x / SMC_WARP) + warp;
  if (turn >= tiles) return;
  const int64_t index = system.backwards ? tiles - 1 - turn : turn;
  const int64_t first_block = index * lu.shape.tile;
  const tile_entries tile = {
      lu, by_n, first_block,
      static_cast<int>(min(int64_t{lu.shape.tile}, lu.blocks - first_block))};

  const int lanes = lu.shape.solve_lanes;
  const int block = lane >> (__ffs(lanes) - 1);
  int packets_left = lu.shape.solve_steps / packet<Stored>::size;
  /* A lane past the end of the batch reads the first block's factors, and its result is dropped. */
  const int4* factors = static_cast<const int4*>(lu.factors) + index * packets_left * SMC_WARP +
                        (block < tile.blocks ? lane : 0);
  const auto* steps = table<step_packet<Stored>>(lu, SMC_SOLVE_STEPS) + (lane & (lanes - 1));
  real* x = shared_reals() + warp * lu.shape.tile * lu.shape.x_stride;
  char* own_x = reinterpret_cast<char*>(x + block * lu.shape.x_stride);

  chunk<Stored, Depth> even;
  chunk<Stored, Depth> odd;
  even.load(factors, steps, lanes, packets_left);
  load_right_side<rounded>(tile, system.b, x);
  real sum = 0;
  for (; packets_left > 0; packets_left -= 2 * Depth) {
    odd.load(factors + Depth * SMC_WARP, steps + Depth * lanes, lanes, packets_left - Depth);
    even.run(own_x, sum, packets_left);
    factors += 2 * Depth * SMC_WARP;
    steps += 2 * Depth * lanes;
    even.load(factors, steps, lanes, packets_left - 2 * Depth);
    odd.run(own_x, sum, packets_left - Depth);
  }
  store_solution<rounded>(tile, system, x);
}

} // namespace

SUNErrCode solve_streamed(const smc_exec* exec, const smc_lu& lu, const smc_lu_system& system) {
  const int tiles = (lu.blocks - 1) / lu.shape.tile + 1;
  const launch_shape shape =
      shape_for_warps(tiles, sizeof(real) * lu.shape.tile * lu.shape.x_stride);
  auto kernel = lu.shape.single ? solve_kernel<float, 4> : solve_kernel<real, 4>;
  return launch(exec, kernel, shape, lu, system, divisor(lu.shape.n), tiles);
}

} // namespace smc::lu
