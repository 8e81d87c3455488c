/* The GPU evaluator: a thread block takes one tile at a time (see tile.h). */
#include <algorithm>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#include "chemistry/evaluator.h"
#include "chemistry/jacobian.h"
#include "io/support.h"

namespace {

constexpr int max_threads = 1024;
constexpr int max_arrays = 16;
constexpr size_t weight_threads = 256;
constexpr size_t weights_per_thread = 4;

using tile_kernel = void (*)(kin_model, int, int, int, int, double*, const sunrealtype*,
                             const sunrealtype*, sunrealtype*);

struct launch_plan {
  tile_kernel kernel;
  int lanes, pitch, threads;
  int resident_blocks;
  int table_size;        /* in doubles */
  size_t shared_bytes;   /* zero if the table does not fit on chip, */
  double* global_tables; /* in which case each resident block has one of these */
};

struct cuda_evaluator {
  kin_evaluator base;
  kin_model on_device;
  launch_plan rhs, jacobian;
  void* arrays[max_arrays];
  int array_count;
};

template <bool Jacobian, bool OnChip>
__global__ void __launch_bounds__(max_threads)
    evaluate_tiles(const __grid_constant__ kin_model model, int cells, int lanes, int pitch,
                   int table_size, double* global_tables, const sunrealtype* densities,
                   const sunrealtype* states, sunrealtype* result) {
  extern __shared__ double shared_table[];
  kin_tile tile;
  tile.table = OnChip ? shared_table : global_tables + size_t(blockIdx.x) * table_size;
  tile.pitch = pitch;
  tile.lanes = lanes;
  tile.lane = int(threadIdx.x) % lanes;
  tile.workers = int(blockDim.x) / lanes;
  tile.worker = int(threadIdx.x) / lanes;
  for (int first = int(blockIdx.x) * lanes; first < cells; first += int(gridDim.x) * lanes) {
    tile.first_cell = first;
    tile.cells = min(lanes, cells - first);
    if (Jacobian) {
      kin_jacobian_tile(&model, tile, densities, states, result);
    } else {
      kin_rhs_tile(&model, tile, densities, states, result);
    }
    __syncthreads();
  }
}

/* A thread takes weights_per_thread entries, a block's width apart, and loads them all first. */
__global__ void fill_error_weights(size_t count, double relative, double absolute,
                                   const sunrealtype* states, sunrealtype* weights) {
  const size_t first = size_t(blockIdx.x) * weight_threads * weights_per_thread + threadIdx.x;
  double sizes[weights_per_thread];
  for (size_t i = 0; i < weights_per_thread; i++)
    sizes[i] = fabs(states[min(first + i * weight_threads, count - 1)]);
  for (size_t i = 0; i < weights_per_thread; i++)
    if (first + i * weight_threads < count)
      weights[first + i * weight_threads] = 1 / (relative * sizes[i] + absolute);
}

bool succeeded(cudaError_t status, const char* action) {
  return status == cudaSuccess || kin_fail("cannot %s: %s", action, cudaGetErrorString(status));
}

bool allocate(cuda_evaluator* self, void** array, size_t bytes) {
  if (!succeeded(cudaMalloc(array, bytes), "allocate GPU memory")) return false;
  self->arrays[self->array_count++] = *array;
  return true;
}

/* Replaces a host array by a copy on the device. */
template <typename Item> bool upload(cuda_evaluator* self, Item*& array, int count) {
  const Item* source = array;
  const size_t bytes = size_t(count) * sizeof(Item);
  array = nullptr;
  return count == 0 || (allocate(self, reinterpret_cast<void**>(&array), bytes) &&
                        succeeded(cudaMemcpy(array, source, bytes, cudaMemcpyHostToDevice),
                                  "copy the mechanism to the GPU"));
}

bool upload_sums(cuda_evaluator* self, kin_sums& sums) {
  return upload(self, sums.starts, sums.count + 1) && upload(self, sums.terms, sums.term_count);
}

bool upload_model(cuda_evaluator* self) {
  kin_model& model = self->on_device;
  kin_mechanism& mechanism = model.mechanism;
  model.row_starts = model.columns = nullptr;
  return upload(self, mechanism.species, mechanism.species_count) &&
         upload(self, mechanism.reactions, mechanism.reaction_count) &&
         upload(self, mechanism.participants, mechanism.participant_count) &&
         upload(self, mechanism.pressure_laws, mechanism.pressure_law_count) &&
         upload(self, mechanism.colliders, mechanism.collider_count) &&
         upload(self, mechanism.plog_terms, mechanism.plog_term_count) &&
         upload(self, model.busiest_species, mechanism.species_count) &&
         upload_sums(self, model.production) && upload_sums(self, model.species_entries) &&
         upload_sums(self, model.heat_columns);
}

/* An odd pitch spreads one lane's rows over the banks while states are transposed. */
int pitch_for(int lanes) {
  return lanes >= 16 ? lanes + 1 : lanes;
}

/* Takes the widest tile of which a multiprocessor holds two, so that one computes while the other
 * waits at a barrier. Below eight lanes a warp's workers diverge too much for that to pay. The
 * tiles that a multiprocessor holds share all the threads that its registers allow. */
template <bool Jacobian>
bool plan_launch(cuda_evaluator* self, launch_plan& plan, int rows, const cudaDeviceProp& device) {
  const auto bytes_for = [rows](int lanes) { return sizeof(double) * rows * pitch_for(lanes); };
  const auto tiles_held = [&](int lanes) {
    return int(device.sharedMemPerMultiprocessor /
               (bytes_for(lanes) + device.reservedSharedMemPerBlock));
  };
  plan.lanes = 32;
  while (plan.lanes > 1 && tiles_held(plan.lanes) < (plan.lanes > 8 ? 2 : 1)) plan.lanes /= 2;
  const bool on_chip = bytes_for(plan.lanes) <= device.sharedMemPerBlockOptin;
  if (!on_chip) plan.lanes = 4; /* one memory sector per row */
  const int tiles = on_chip ? std::clamp(tiles_held(plan.lanes), 1, 8) : 1;
  plan.kernel = on_chip ? evaluate_tiles<Jacobian, true> : evaluate_tiles<Jacobian, false>;
  plan.pitch = pitch_for(plan.lanes);
  plan.threads = max_threads / tiles / 32 * 32;
  plan.resident_blocks = tiles * device.multiProcessorCount;
  plan.table_size = rows * plan.pitch;
  if (!on_chip)
    return allocate(self, reinterpret_cast<void**>(&plan.global_tables),
                    bytes_for(plan.lanes) * plan.resident_blocks);
  plan.shared_bytes = bytes_for(plan.lanes);
  return succeeded(cudaFuncSetAttribute(plan.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        int(device.sharedMemPerBlockOptin)),
                   "reserve shared memory");
}

template <launch_plan cuda_evaluator::* Plan>
bool launch(kin_evaluator* base, int cells, const sunrealtype* densities, const sunrealtype* states,
            sunrealtype* result) {
  const auto* self = reinterpret_cast<cuda_evaluator*>(base);
  const launch_plan& plan = self->*Plan;
  const int blocks = std::min((cells - 1) / plan.lanes + 1, plan.resident_blocks);
  plan.kernel<<<blocks, plan.threads, plan.shared_bytes>>>(
      self->on_device, cells, plan.lanes, plan.pitch, plan.table_size, plan.global_tables,
      densities, states, result);
  return succeeded(cudaGetLastError(), "launch a chemistry kernel");
}

bool error_weights(size_t count, double relative, double absolute, const sunrealtype* states,
                   sunrealtype* weights) {
  const auto blocks = unsigned((count - 1) / (weight_threads * weights_per_thread) + 1);
  fill_error_weights<<<blocks, weight_threads>>>(count, relative, absolute, states, weights);
  return succeeded(cudaGetLastError(), "launch the kernel for error weights");
}

void destroy(kin_evaluator* base) {
  auto* self = reinterpret_cast<cuda_evaluator*>(base);
  for (int i = 0; i < self->array_count; i++)
    succeeded(cudaFree(self->arrays[i]), "free GPU memory");
  free(self);
}

bool current_device(cudaDeviceProp& device) {
  int index = 0;
  return succeeded(cudaGetDevice(&index), "find the GPU") &&
         succeeded(cudaGetDeviceProperties(&device, index), "query the GPU");
}

} // namespace

kin_evaluator* kin_cuda_evaluator(const kin_model* model) {
  auto* self = static_cast<cuda_evaluator*>(kin_allocate(1, sizeof(cuda_evaluator)));
  if (!self) return nullptr;
  self->base = {model,
                SUNMEMTYPE_DEVICE,
                launch<&cuda_evaluator::rhs>,
                launch<&cuda_evaluator::jacobian>,
                error_weights,
                destroy};
  self->on_device = *model;
  cudaDeviceProp device;
  if (current_device(device) && upload_model(self) &&
      plan_launch<false>(self, self->rhs, model->rows.rhs_count, device) &&
      plan_launch<true>(self, self->jacobian, model->rows.jacobian_count, device))
    return &self->base;
  destroy(&self->base);
  return nullptr;
}

bool kin_cuda_select(int index, char* description, size_t size) {
  int count = 0;
  cudaDeviceProp device;
  if (!succeeded(cudaGetDeviceCount(&count), "find a GPU") ||
      !succeeded(cudaSetDevice(index % count), "select a GPU") || !current_device(device))
    return false;
  snprintf(description, size, "GPU %d, %s", index % count, device.name);
  return true;
}
