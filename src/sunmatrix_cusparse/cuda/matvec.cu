/* The product of a block matrix. A thread takes one smc_row_slot: the lanes of a row read its
 * values side by side, straight from memory, and join their sums by shuffles. */
#include "cuda/matvec.h"

#include <cuda_pipeline_primitives.h>

#include "cuda/launch.cuh"

namespace {

using namespace smc;

/* Blocks whose same slot one thread works on, with one load of each index. */
constexpr int group = 4;

constexpr int most_threads = 512;

/* A slot whose thread only takes part in the shuffles if `wanted` is false. */
__device__ smc_row_slot load_slot(const smc_product& job, int64_t index, bool wanted) {
  const int4 words = __ldg(reinterpret_cast<const int4*>(job.slots + index));
  return {words.x, wanted ? words.y : 0, wanted ? words.z : -1, words.w};
}

/* sums[b] = the slot's row of values[b] times x[b]. The whole warp must call it. */
template <int Blocks, typename Stride>
__device__ __forceinline__ void
multiply_row(const smc_product& job, smc_row_slot slot, const sunrealtype* const (&values)[Blocks],
             const sunrealtype* const (&x)[Blocks], Stride x_stride, sunrealtype (&sums)[Blocks]) {
  constexpr int depth = 2; /* entries whose loads are all issued before the first is used */
  const unsigned end = slot.end;
  for (unsigned first = slot.first; first < end; first += depth * slot.lanes) {
    int columns[depth];
    sunrealtype entries[depth][Blocks];
#pragma unroll
    for (int d = 0; d < depth; d++) {
      const unsigned e = first + d * slot.lanes;
      columns[d] = e < end ? __ldg(job.colind + e) : -1;
      const unsigned place = job.source && e < end ? __ldg(job.source + e) : e;
#pragma unroll
      for (int b = 0; b < Blocks; b++) entries[d][b] = e < end ? __ldg(values[b] + place) : 0;
    }
#pragma unroll
    for (int d = 0; d < depth; d++) {
#pragma unroll
      for (int b = 0; b < Blocks; b++) {
        if (columns[d] >= 0) sums[b] += entries[d][b] * x[b][columns[d] * x_stride];
      }
    }
  }
  for (int offset = 1; __any_sync(full_warp, offset < slot.lanes); offset *= 2) {
#pragma unroll
    for (int b = 0; b < Blocks; b++) {
      const sunrealtype other = __shfl_xor_sync(full_warp, sums[b], offset);
      if (offset < slot.lanes) sums[b] += other;
    }
  }
}

/* Visits (block, entry) for all of a tile, in the order that the vector stores them. */
template <typename Visit>
__device__ void for_tile(const smc_view& view, int blocks, int entries, Visit visit) {
  const bool cell_major = view.entry_stride == 1;
  const unsigned run = cell_major ? entries : blocks;
  const unsigned runs = cell_major ? blocks : entries;
  const unsigned outer_step = blockDim.x / run;
  const unsigned inner_step = blockDim.x % run;
  for (unsigned outer = threadIdx.x / run, inner = threadIdx.x % run; outer < runs;) {
    visit(cell_major ? outer : inner, cell_major ? inner : outer);
    outer += outer_step;
    inner += inner_step;
    if (inner >= run) {
      inner -= run;
      outer++;
    }
  }
}

/* A thread block takes a tile of `groups * group` neighbouring blocks. Their x and y pass through
 * shared memory, at an odd pitch, so that both layouts are read and written in whole sectors. */
__global__ void __launch_bounds__(most_threads, 2)
    tile_kernel(const __grid_constant__ smc_product job, int groups, const int* gate) {
  extern __shared__ sunrealtype x_tile[];
  const int x_pitch = job.cols | 1;
  const int y_pitch = job.rows | 1;
  sunrealtype* y_tile = x_tile + groups * group * x_pitch;
  const int64_t first_block = int64_t{blockIdx.x} * groups * group;
  const int blocks = min(int64_t{groups} * group, job.nblocks - first_block);

  const sunrealtype* x = job.x.data + first_block * job.x.block_stride;
  for_tile(job.x, blocks, job.cols, [&](int b, int i) {
    __pipeline_memcpy_async(x_tile + b * x_pitch + i,
                            x + b * job.x.block_stride + i * job.x.entry_stride, sizeof *x);
  });
  __pipeline_commit();
  const bool open = !gate || __ldg(gate);
  __pipeline_wait_prior(0);
  if (!open) return;
  __syncthreads();

  const unsigned slots = job.slot_count;
  const unsigned items = groups * slots;
  for (unsigned item = threadIdx.x; item / warp_size * warp_size < items; item += blockDim.x) {
    const int first = item / slots;
    const smc_row_slot slot = load_slot(job, item - first * slots, item < items);
    const sunrealtype* values[group];
    const sunrealtype* block_x[group];
    sunrealtype sums[group] = {};
#pragma unroll
    for (int g = 0; g < group; g++) {
      const int b = min(first + g * groups, blocks - 1); /* past the end, the last one again */
      values[g] = job.values + (first_block + b) * job.stride;
      block_x[g] = x_tile + b * x_pitch;
    }
    multiply_row(job, slot, values, block_x, 1, sums);
#pragma unroll
    for (int g = 0; g < group; g++) {
      if (slot.row >= 0) y_tile[(first + g * groups) * y_pitch + slot.row] = sums[g];
    }
  }
  __syncthreads();

  sunrealtype* y = job.y.data + first_block * job.y.block_stride;
  for_tile(job.y, blocks, job.rows, [&](int b, int i) {
    y[b * job.y.block_stride + i * job.y.entry_stride] = y_tile[b * y_pitch + i];
  });
}

/* For blocks that are too wide for shared memory, or too few: one slot of one block per thread. */
__global__ void __launch_bounds__(most_threads)
    slot_kernel(const __grid_constant__ smc_product job, const int* gate) {
  if (gate && !__ldg(gate)) return;
  const int64_t item = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int64_t block = item / job.slot_count;
  const smc_row_slot slot = load_slot(job, item % job.slot_count, block < job.nblocks);
  const sunrealtype* values[1] = {job.values + block * job.stride};
  const sunrealtype* x[1] = {job.x.data + block * job.x.block_stride};
  sunrealtype sum[1] = {};
  multiply_row(job, slot, values, x, job.x.entry_stride, sum);
  if (slot.row >= 0)
    job.y.data[block * job.y.block_stride + slot.row * job.y.entry_stride] = sum[0];
}

struct tiling {
  int groups;
  int threads;
  unsigned tiles;
  size_t shared_bytes;
};

/* Small thread blocks, with some 30 to 60 numbers for each thread, overlap their phases best. */
tiling choose_tiling(const smc_product* job) {
  constexpr int tile_numbers = 4096;
  constexpr int most_numbers_per_thread = 64;
  const int64_t group_numbers = group * (int64_t{job->nnz} + job->rows + job->cols);
  tiling tile = {1, 128, 0, 0};
  while (2 * tile.groups * group_numbers <= tile_numbers) tile.groups *= 2;
  while (tile.threads < most_threads && group_numbers > tile.threads * most_numbers_per_thread) {
    tile.threads *= 2;
  }
  tile.tiles = groups_of(job->nblocks, tile.groups * group);
  tile.shared_bytes =
      tile.groups * group * (size_t(job->cols | 1) + (job->rows | 1)) * sizeof(sunrealtype);
  return tile;
}

} // namespace

SUNErrCode smc_cuda_multiply(const smc_exec* exec, const smc_product* job, const int* gate) {
  const smc_cuda_device* device = nullptr;
  SMC_TRY(SMC_CUDA(exec, smc_cuda_current_device(&device)));
  const tiling tile = choose_tiling(job);
  const bool too_few =
      tile.threads == most_threads && int(tile.tiles) < device->multiprocessors / 2;
  if (too_few || tile.shared_bytes > size_t(device->shared_per_block)) {
    const unsigned blocks = groups_of(job->nblocks * job->slot_count, most_threads);
    slot_kernel<<<blocks, most_threads, 0, exec->stream>>>(*job, gate);
    return SMC_CUDA_LAUNCHED(exec);
  }
  return launch(exec, tile_kernel, {tile.tiles, tile.threads, tile.shared_bytes}, *job, tile.groups,
                gate);
}
