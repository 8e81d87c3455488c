/* The product of a block matrix. Several neighbouring lanes share a row, so that they read its
 * values side by side, and join their sums by shuffles. */
#include "cuda/matvec.h"

#include <sundials/sundials_math.h>

#include "cuda/reduce.cuh"

namespace {

using smc::full_warp;
using smc::warp_size;

constexpr int threads = 256;

/* Blocks whose same row one thread works on, with one load of each index. */
constexpr int group = 4;

constexpr size_t shared_limit = 48 * 1024;

/* A thread block takes `chunk_rows` rows of `groups * group` neighbouring blocks. */
struct tiling {
  int lanes;
  int groups;
  int chunk_rows;
  int chunks;
  int prefetch;

  __host__ __device__ int blocks() const { return groups * group; }
};

__device__ sunrealtype sum_lanes(sunrealtype sum, int lanes) {
  for (int offset = lanes / 2; offset > 0; offset /= 2)
    sum += __shfl_xor_sync(full_warp, sum, offset);
  return sum;
}

/* Visits `entries` entries of `blocks` blocks, in the order that the vector stores them. */
template <typename Visit>
__device__ void for_tile(const smc_view& view, int blocks, int entries, Visit visit) {
  const bool cell_major = view.entry_stride == 1;
  const unsigned run = cell_major ? entries : blocks;
#pragma unroll 4
  for (unsigned i = threadIdx.x; i < unsigned(blocks * entries); i += threads) {
    const int outer = i / run;
    const int inner = i % run;
    visit(cell_major ? outer : inner, cell_major ? inner : outer);
  }
}

/* x and y pass through shared memory, a block's entries together at an odd pitch, so both layouts
 * are read and written in whole sectors. */
__global__ void __launch_bounds__(threads)
    tile_kernel(const __grid_constant__ smc_product job, tiling tile, const int* gate) {
  extern __shared__ sunrealtype x_tile[];
  if (gate && !__ldg(gate)) return;
  const int x_pitch = job.cols | 1;
  const int y_pitch = tile.chunk_rows | 1;
  sunrealtype* y_tile = x_tile + tile.blocks() * x_pitch;
  const int64_t first_block = int64_t{blockIdx.x / tile.chunks} * tile.blocks();
  const int blocks = min(int64_t{tile.blocks()}, job.nblocks - first_block);
  const int first_row = blockIdx.x % tile.chunks * tile.chunk_rows;
  const int rows = min(tile.chunk_rows, job.rows - first_row);
  const sunrealtype* values = job.values + first_block * job.stride;

  if (tile.prefetch && tile.chunks == 1) {
    for (int64_t i = threadIdx.x * 16; i < blocks * job.stride; i += threads * 16) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(values + i));
    }
  }
  const sunrealtype* x = job.x.data + first_block * job.x.block_stride;
  for_tile(job.x, blocks, job.cols, [&](int b, int i) {
    x_tile[b * x_pitch + i] = __ldg(x + b * job.x.block_stride + i * job.x.entry_stride);
  });
  __syncthreads();

  const int lane = threadIdx.x % tile.lanes;
  const int items = tile.groups * rows;
  for (int first = 0; first < items; first += threads / tile.lanes) {
    const int item = first + threadIdx.x / tile.lanes;
    const int row = item % rows;
    const int end = item < items ? __ldg(job.rowptrs + first_row + row + 1) : 0;
    int block[group]; /* past the batch's end, the last block is done again */
    sunrealtype sums[group] = {};
#pragma unroll
    for (int g = 0; g < group; g++) block[g] = min(item / rows + g * tile.groups, blocks - 1);
#pragma unroll 2
    for (int e = __ldg(job.rowptrs + first_row + row) + lane; e < end; e += tile.lanes) {
      const int column = __ldg(job.colind + e);
      const int place = job.source ? __ldg(job.source + e) : e;
#pragma unroll
      for (int g = 0; g < group; g++) {
        sums[g] +=
            __ldg(values + block[g] * job.stride + place) * x_tile[block[g] * x_pitch + column];
      }
    }
#pragma unroll
    for (int g = 0; g < group; g++) {
      const sunrealtype sum = sum_lanes(sums[g], tile.lanes);
      if (lane == 0 && item < items) y_tile[(item / rows + g * tile.groups) * y_pitch + row] = sum;
    }
  }
  __syncthreads();

  sunrealtype* y = job.y.data + first_block * job.y.block_stride + first_row * job.y.entry_stride;
  for_tile(job.y, blocks, rows, [&](int b, int i) {
    y[b * job.y.block_stride + i * job.y.entry_stride] = y_tile[b * y_pitch + i];
  });
}

/* For blocks too wide for shared memory: the lanes of one row of one block read x where it is. */
__global__ void __launch_bounds__(threads)
    row_kernel(const __grid_constant__ smc_product job, int lanes, const int* gate) {
  if (gate && !__ldg(gate)) return;
  const int64_t item = int64_t{blockIdx.x} * (threads / lanes) + threadIdx.x / lanes;
  const int64_t block = item / job.rows;
  const int row = item % job.rows;
  const int end = block < job.nblocks ? job.rowptrs[row + 1] : 0;
  const sunrealtype* values = job.values + block * job.stride;
  const sunrealtype* x = job.x.data + block * job.x.block_stride;
  sunrealtype sum = 0;
  for (int64_t e = int64_t{job.rowptrs[row]} + threadIdx.x % lanes; e < end; e += lanes) {
    sum += values[job.source ? job.source[e] : e] * x[job.colind[e] * job.x.entry_stride];
  }
  sum = sum_lanes(sum, lanes);
  if (block < job.nblocks && threadIdx.x % lanes == 0) {
    job.y.data[block * job.y.block_stride + row * job.y.entry_stride] = sum;
  }
}

size_t shared_bytes(const smc_product* job, const tiling& tile) {
  return tile.blocks() * (size_t(job->cols | 1) + (tile.chunk_rows | 1)) * sizeof(sunrealtype);
}

tiling choose_tiling(const smc_product* job) {
  constexpr int entries_per_lane = 3;
  constexpr int tile_entries = 8192;
  constexpr int most_chunk_rows = 256;
  tiling tile = {1, 1, job->rows, 1, 0};
  while (tile.lanes < warp_size && int64_t{job->rows} * tile.lanes * entries_per_lane < job->nnz) {
    tile.lanes *= 2;
  }
  tile.chunks = (job->rows - 1) / most_chunk_rows + 1;
  tile.chunk_rows = (job->rows - 1) / tile.chunks + 1;
  const int64_t block_work = int64_t{job->nnz} + job->rows + job->cols;
  while (2 * tile.blocks() * block_work <= tile_entries &&
         2 * shared_bytes(job, tile) <= shared_limit / 2) {
    tile.groups *= 2;
  }
  return tile;
}

} // namespace

SUNErrCode smc_cuda_multiply(const smc_exec* exec, const smc_product* job, const int* gate) {
  const tiling tile = choose_tiling(job);
  const size_t bytes = shared_bytes(job, tile);
  if (bytes <= shared_limit) {
    const unsigned blocks = ((job->nblocks - 1) / tile.blocks() + 1) * tile.chunks;
    tile_kernel<<<blocks, threads, bytes, exec->stream>>>(*job, tile, gate);
  } else {
    const unsigned blocks = (int64_t{job->nblocks} * job->rows - 1) / (threads / tile.lanes) + 1;
    row_kernel<<<blocks, threads, 0, exec->stream>>>(*job, tile.lanes, gate);
  }
  return SMC_CUDA_LAUNCHED(exec);
}
