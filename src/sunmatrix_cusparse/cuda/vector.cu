/* The batch vector's kernels.
 *
 * With several tasks in one launch, the task is the fastest index of the grid. Thread blocks that
 * run together then cover the same entries, and an operand they share is read from memory once. */
#include <sundials/sundials_math.h>

#include "cuda/reduce.cuh"

namespace {

using namespace smc;

constexpr int threads = reduce_threads;

/* Loads that a thread has in flight for each operand: 32 bytes, a thread block's width apart. */
constexpr int depth = 32 / sizeof(sunrealtype);
constexpr int stretch = threads * depth;

template <smc_map_op Op>
__global__ void __launch_bounds__(threads) map_kernel(const __grid_constant__ smc_map map) {
  const smc_map_task& task = map.tasks[blockIdx.x % map.count];
  const int64_t first = int64_t{blockIdx.x / map.count} * stretch + threadIdx.x;
  const int64_t left = map.length - first;
  sunrealtype x[depth] = {};
  sunrealtype y[depth] = {};
#pragma unroll
  for (int d = 0; d < depth; d++) {
    if (smc_map_inputs(Op) > 0 && d * threads < left) x[d] = task.x[first + d * threads];
    if (smc_map_inputs(Op) > 1 && d * threads < left) y[d] = task.y[first + d * threads];
  }
#pragma unroll
  for (int d = 0; d < depth; d++) {
    if (d * threads < left) {
      task.z[first + d * threads] = smc_map_entry(Op, task.a, x[d], task.b, y[d]);
    }
  }
}

SUNErrCode map(const smc_exec* exec, smc_map_op op, const smc_map* tasks) {
#define MAP_KERNEL(op) map_kernel<op>,
  static void (*const kernels[])(smc_map) = {SMC_MAP_OPS(MAP_KERNEL)};
  const unsigned blocks = groups_of(tasks->length, stretch) * tasks->count;
  kernels[op]<<<blocks, threads, 0, exec->stream>>>(*tasks);
  return SMC_CUDA_LAUNCHED(exec);
}

__global__ void __launch_bounds__(threads)
    combine_kernel(const __grid_constant__ smc_combination terms) {
  const int64_t first = int64_t{blockIdx.x} * stretch + threadIdx.x;
  const int64_t left = terms.length - first;
  sunrealtype sum[depth] = {};
#pragma unroll 2
  for (int k = 0; k < terms.count; k++) {
    sunrealtype x[depth];
#pragma unroll
    for (int d = 0; d < depth; d++) x[d] = d * threads < left ? terms.x[k][first + d * threads] : 0;
#pragma unroll
    for (int d = 0; d < depth; d++) sum[d] += terms.c[k] * x[d];
  }
#pragma unroll
  for (int d = 0; d < depth; d++) {
    if (d * threads < left) terms.z[first + d * threads] = sum[d];
  }
}

SUNErrCode combine(const smc_exec* exec, const smc_combination* terms) {
  combine_kernel<<<groups_of(terms->length, stretch), threads, 0, exec->stream>>>(*terms);
  return SMC_CUDA_LAUNCHED(exec);
}

/* Where a thread block of a reduction stands. */
struct position {
  int task;
  int block;
  int blocks;

  __device__ explicit position(int tasks)
      : task(blockIdx.x % tasks), block(blockIdx.x / tasks), blocks(gridDim.x / tasks) {}
};

/* Joins the terms at first + i * step, for the i below `depth` whose i * unit is below `left`. All
 * loads are issued before the first is used. */
template <smc_reduce_op Op>
__device__ __forceinline__ sunrealtype gather(const smc_reduction& tasks, int task, int64_t first,
                                              int64_t step, int unit, int64_t left) {
  const bool masked = Op == SMC_REDUCE_SQUARES && tasks.mask;
  sunrealtype x[depth];
  sunrealtype y[depth];
  bool counts[depth];
#pragma unroll
  for (int d = 0; d < depth; d++) {
    counts[d] = d * unit < left;
    x[d] = counts[d] ? __ldg(tasks.x[task] + first + d * step) : 0;
    y[d] = counts[d] && smc_reduce_inputs(Op) > 1 ? __ldg(tasks.y[task] + first + d * step) : 0;
  }
  if (masked) {
#pragma unroll
    for (int d = 0; d < depth; d++) counts[d] = counts[d] && tasks.mask[first + d * step] > 0;
  }
  sunrealtype result = smc_reduce_identity(Op);
#pragma unroll
  for (int d = 0; d < depth; d++) {
    if (counts[d]) result = smc_reduce_join(Op, result, smc_reduce_term(Op, x[d], y[d]));
  }
  return result;
}

template <smc_reduce_op Op>
__global__ void __launch_bounds__(threads)
    reduce_kernel(const __grid_constant__ smc_reduction tasks, reduce_mailbox box) {
  const position at(tasks.count);
  sunrealtype result = smc_reduce_identity(Op);
  for (int64_t i = int64_t{at.block} * stretch + threadIdx.x; i < tasks.length;
       i += int64_t{at.blocks} * stretch) {
    const sunrealtype part = gather<Op>(tasks, at.task, i, threads, threads, tasks.length - i);
    result = smc_reduce_join(Op, result, part);
  }
  if (reduce_grid<Op>(box, at.task, at.block, at.blocks, result)) post(box, at.task, result);
}

/* `lanes` threads share each cell, and a thread block takes threads / lanes cells at a time. */
struct cell_shape {
  int64_t cells;
  int blocksize;
  int lanes;
};

/* Neighbouring threads read neighbouring addresses: they share a cell if it is cell-major, and have
 * neighbouring cells if it is species-major. */
template <bool CellMajor>
__global__ void __launch_bounds__(threads)
    largest_block_sum_kernel(const __grid_constant__ smc_reduction tasks, cell_shape shape,
                             reduce_mailbox box) {
  __shared__ sunrealtype sums[threads];
  const position at(tasks.count);
  const int width = threads / shape.lanes;
  const int lane = CellMajor ? threadIdx.x % shape.lanes : threadIdx.x / width;
  const int column = CellMajor ? threadIdx.x / shape.lanes : threadIdx.x % width;
  const int64_t entry_stride = CellMajor ? 1 : shape.cells;
  sunrealtype largest = 0;
  for (int64_t first = int64_t{at.block} * width; first < shape.cells;
       first += int64_t{at.blocks} * width) {
    const int64_t start = (first + column) * (CellMajor ? shape.blocksize : 1);
    const int entries = first + column < shape.cells ? shape.blocksize : 0;
    sunrealtype sum = 0;
    for (int64_t s = lane; s < entries; s += depth * shape.lanes) {
      sum += gather<SMC_REDUCE_SQUARES>(tasks, at.task, start + s * entry_stride,
                                        shape.lanes * entry_stride, shape.lanes, entries - s);
    }
    if (CellMajor && shape.lanes <= warp_size) {
      for (int offset = shape.lanes / 2; offset > 0; offset /= 2) {
        sum += __shfl_xor_sync(full_warp, sum, offset);
      }
    } else if (shape.lanes > 1) {
      sums[threadIdx.x] = sum;
      __syncthreads();
      for (int other = 1; lane == 0 && other < shape.lanes; other++) {
        sum += sums[threadIdx.x + other * (CellMajor ? 1 : width)];
      }
      __syncthreads();
    }
    /* Another lane's partial sum never exceeds its cell's. */
    largest = smc_reduce_join(SMC_REDUCE_MAX_ABS, largest, sum);
  }
  if (reduce_grid<SMC_REDUCE_MAX_ABS>(box, at.task, at.block, at.blocks, largest)) {
    post(box, at.task, largest);
  }
}

/* Launches enough thread blocks to fill the device, but no more than a task has stretches. */
template <typename... Parameters, typename... Extra>
SUNErrCode run_reduction(const smc_exec* exec, void (*kernel)(Parameters...),
                         const smc_reduction* tasks, int64_t stretches, sunrealtype* results,
                         Extra... extra) {
  constexpr int blocks_per_multiprocessor = 4;
  const smc_cuda_device* device = nullptr;
  SMC_TRY(SMC_CUDA(exec, smc_cuda_current_device(&device)));
  const int most = SUNMIN(device->multiprocessors * blocks_per_multiprocessor, max_reduce_blocks);
  const unsigned blocks = SUNMIN(stretches, most) * tasks->count;
  smc_cuda_mailbox* mailbox = nullptr;
  SMC_TRY(smc_cuda_mailbox_take(exec, &mailbox));
  kernel<<<blocks, threads, 0, exec->stream>>>(*tasks, extra...,
                                               open_mailbox(mailbox, tasks->count));
  SUNErrCode status = SMC_CUDA_LAUNCHED(exec);
  if (status == SUN_SUCCESS) status = await_results(exec, mailbox, tasks->count, results);
  smc_cuda_mailbox_return(mailbox);
  return status;
}

SUNErrCode reduce(const smc_exec* exec, smc_reduce_op op, const smc_reduction* tasks,
                  sunrealtype* results) {
#define REDUCE_KERNEL(op) reduce_kernel<op>,
  static void (*const kernels[])(smc_reduction, reduce_mailbox) = {SMC_REDUCE_OPS(REDUCE_KERNEL)};
  return run_reduction(exec, kernels[op], tasks, groups_of(tasks->length, stretch), results);
}

/* The lanes depend on the block size alone, so a block has the same norm in any batch. */
int lanes_for(int blocksize, SUNBatchLayout layout) {
  const bool large = blocksize > threads * depth;
  const int most = layout == SUNBATCH_CELL_MAJOR ? (large ? threads : warp_size)
                                                 : (large ? threads / 4 : threads / warp_size);
  int lanes = 1;
  while (lanes < most && lanes * depth < blocksize) lanes *= 2;
  return lanes;
}

SUNErrCode largest_block_sum(const smc_exec* exec, const smc_reduction* tasks, int blocksize,
                             SUNBatchLayout layout, sunrealtype* results) {
  const cell_shape shape = {tasks->length / blocksize, blocksize, lanes_for(blocksize, layout)};
  return run_reduction(exec,
                       layout == SUNBATCH_CELL_MAJOR ? largest_block_sum_kernel<true>
                                                     : largest_block_sum_kernel<false>,
                       tasks, groups_of(shape.cells, threads / shape.lanes), results, shape);
}

/* `lanes` neighbouring threads, a power of two, share a block. */
__global__ void __launch_bounds__(threads)
    copy_blocks_kernel(const __grid_constant__ smc_block_copy copy, int lane_bits) {
  const int64_t i = thread_index() >> lane_bits;
  if (i >= copy.count) return;
  const int from = copy.sources ? copy.sources[i] : i;
  const int to = copy.targets ? copy.targets[i] : i;
  if (from < 0 || to < 0) return;
  const int lanes = 1 << lane_bits;
  for (int first = threadIdx.x & (lanes - 1); first < copy.entries; first += depth * lanes) {
    sunrealtype values[depth];
#pragma unroll
    for (int d = 0; d < depth; d++) {
      values[d] = *smc_at(&copy.source, from, min(first + d * lanes, copy.entries - 1));
    }
#pragma unroll
    for (int d = 0; d < depth; d++) {
      if (first + d * lanes < copy.entries)
        *smc_at(&copy.target, to, first + d * lanes) = values[d];
    }
  }
}

/* Between layouts, a warp takes eight blocks, so that both sides use whole sectors of memory. */
SUNErrCode copy_blocks(const smc_exec* exec, const smc_block_copy* copy) {
  const bool strided = copy->source.entry_stride != 1 || copy->target.entry_stride != 1;
  const int most = strided && copy->count >= threads ? 4 : threads;
  int lane_bits = 0;
  while (1 << lane_bits < most && depth << lane_bits < copy->entries) lane_bits++;
  copy_blocks_kernel<<<grid_for(int64_t{copy->count} << lane_bits), threads, 0, exec->stream>>>(
      *copy, lane_bits);
  return SMC_CUDA_LAUNCHED(exec);
}

} // namespace

extern "C" const smc_vector_kernels smc_cuda_vector = {map, combine, reduce, largest_block_sum,
                                                       copy_blocks};
