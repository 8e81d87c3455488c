#include <cuda_runtime.h>

#include "io/support.h"
#include "step/backend.h"
#include "step/cell_kernels.h"

namespace {

constexpr size_t threads = 256;
constexpr size_t cell_threads = 64;
constexpr size_t weights_per_thread = 4;

__device__ size_t thread_index() {
  return size_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

/* A thread takes one cell. */
__global__ void load_cells(const __grid_constant__ kin_chunk chunk) {
  if (thread_index() < size_t(chunk.cells)) kin_load_cell(&chunk, int(thread_index()));
}

__global__ void store_cells(const __grid_constant__ kin_chunk chunk) {
  if (thread_index() < size_t(chunk.cells)) kin_store_cell(&chunk, int(thread_index()));
}

enum class row_work { pack, unpack, scale };

/* A thread takes one entry of the packed array. */
template <row_work Work>
__global__ void work_on_rows(kin_selection rows, const double* from, double* to) {
  const size_t entry = thread_index();
  const size_t row = entry / rows.width;
  if (row >= size_t(rows.count)) return;
  const size_t cell = rows.cells[row];
  const size_t in_whole = cell * rows.width + entry % rows.width;
  if (Work == row_work::pack) to[entry] = from[in_whole];
  if (Work == row_work::unpack) to[in_whole] = from[entry];
  if (Work == row_work::scale) to[entry] *= from[cell];
}

/* A thread takes weights_per_thread entries, a block's width apart, and loads them all first. */
__global__ void fill_error_weights(size_t count, double relative, double absolute,
                                   const double* states, double* weights) {
  const size_t first = size_t(blockIdx.x) * threads * weights_per_thread + threadIdx.x;
  double sizes[weights_per_thread];
  for (size_t i = 0; i < weights_per_thread; i++)
    sizes[i] = fabs(states[min(first + i * threads, count - 1)]);
  for (size_t i = 0; i < weights_per_thread; i++)
    if (first + i * threads < count)
      weights[first + i * threads] = 1 / (relative * sizes[i] + absolute);
}

bool succeeded(cudaError_t status, const char* action) {
  return status == cudaSuccess || kin_fail("cannot %s: %s", action, cudaGetErrorString(status));
}

bool launched() {
  return succeeded(cudaGetLastError(), "launch a kernel");
}

unsigned blocks_for(size_t count, size_t per_block) {
  return unsigned((count - 1) / per_block + 1);
}

bool switch_device(int device, int* previous) {
  return succeeded(cudaGetDevice(previous), "find the GPU") &&
         (device < 0 || device == *previous || succeeded(cudaSetDevice(device), "select a GPU"));
}

bool can_reach(const void* array, bool* reachable) {
  cudaPointerAttributes attributes;
  int device = 0;
  if (!succeeded(cudaPointerGetAttributes(&attributes, array), "locate an array") ||
      !succeeded(cudaGetDevice(&device), "find the GPU"))
    return false;
  *reachable = attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  return attributes.type != cudaMemoryTypeDevice || attributes.device == device ||
         kin_fail("an array is on GPU %d, but the reactors were made on GPU %d", attributes.device,
                  device);
}

bool copy(void* to, const void* from, size_t bytes, void* stream) {
  return succeeded(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStream_t(stream)),
                   "copy an array") &&
         succeeded(cudaStreamSynchronize(cudaStream_t(stream)), "finish the work on the GPU");
}

bool load(const kin_chunk* chunk, void* stream) {
  load_cells<<<blocks_for(chunk->cells, cell_threads), cell_threads, 0, cudaStream_t(stream)>>>(
      *chunk);
  return launched();
}

bool store(const kin_chunk* chunk, void* stream) {
  store_cells<<<blocks_for(chunk->cells, cell_threads), cell_threads, 0, cudaStream_t(stream)>>>(
      *chunk);
  return launched();
}

template <row_work Work>
bool on_rows(kin_selection rows, const double* from, double* to, void* stream) {
  const unsigned blocks = blocks_for(size_t(rows.count) * rows.width, threads);
  work_on_rows<Work><<<blocks, threads, 0, cudaStream_t(stream)>>>(rows, from, to);
  return launched();
}

bool error_weights(size_t count, double relative, double absolute, const double* states,
                   double* weights, void* stream) {
  const unsigned blocks = blocks_for(count, threads * weights_per_thread);
  fill_error_weights<<<blocks, threads, 0, cudaStream_t(stream)>>>(count, relative, absolute,
                                                                   states, weights);
  return launched();
}

} // namespace

const kin_backend* kin_cuda_backend() {
  static const kin_backend backend = {SUNMEMTYPE_DEVICE,
                                      switch_device,
                                      can_reach,
                                      copy,
                                      load,
                                      store,
                                      on_rows<row_work::pack>,
                                      on_rows<row_work::unpack>,
                                      on_rows<row_work::scale>,
                                      error_weights};
  return &backend;
}
