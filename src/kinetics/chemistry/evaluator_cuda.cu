/* The GPU evaluator: a thread block takes one tile at a time (see tile.h). Many cells get wide
 * tiles, which load each parameter least often. A few cells get narrow tiles, with a worker for
 * each reaction, which finish soonest. The kernel is the same, so the results are too. */
#include <algorithm>
#include <cuda_runtime.h>
#include <stdlib.h>

#include "chemistry/evaluator.h"
#include "chemistry/jacobian.h"
#include "chemistry/rates.h"
#include "io/support.h"

namespace {

constexpr int warp_size = 32;
constexpr int most_threads = 512;
#ifndef KIN_RHS_REGISTERS
#define KIN_RHS_REGISTERS 80
#endif
#ifndef KIN_JACOBIAN_REGISTERS
#define KIN_JACOBIAN_REGISTERS 128
#endif
constexpr int rhs_registers = KIN_RHS_REGISTERS;
constexpr int jacobian_registers = KIN_JACOBIAN_REGISTERS;
constexpr size_t array_alignment = 16;

struct tile_shape {
  int log_lanes;
  size_t table_bytes;
  char* global_tables; /* one for each block, if a table does not fit on chip */
};

using tile_kernel = void (*)(kin_model, kin_call, tile_shape);

/* The launch for many cells. */
struct launch_plan {
  tile_kernel kernel;
  int rows, log_lanes, threads;
  char* global_tables;
};

struct cuda_evaluator {
  kin_evaluator base;
  kin_model on_device;
  char* arrays; /* all those of on_device */
  int multiprocessors;
  launch_plan rhs, jacobian;
};

template <bool Jacobian, bool OnChip>
__global__ void __maxnreg__(Jacobian ? jacobian_registers : rhs_registers)
    evaluate_tiles(const __grid_constant__ kin_model model, const __grid_constant__ kin_call call,
                   const tile_shape shape) {
  extern __shared__ kin_real shared_table[];
  const int lanes = 1 << shape.log_lanes;
  const int lane = int(threadIdx.x) & (lanes - 1);
  kin_tile tile;
  tile.table = OnChip ? reinterpret_cast<char*>(shared_table)
                      : shape.global_tables + blockIdx.x * shape.table_bytes;
  tile.table += lane * sizeof(kin_real);
  tile.pitch = lanes * int(sizeof(kin_real));
  tile.worker = int(threadIdx.x) >> shape.log_lanes;
  tile.workers = int(blockDim.x) >> shape.log_lanes;
  tile.warp_workers = warp_size >> shape.log_lanes;
  const unsigned cells = lanes * KIN_WIDTH;
  for (unsigned first = blockIdx.x * cells; first < unsigned(call.count);
       first += gridDim.x * cells) {
    tile.turn = 0;
    kin_place_lane(&tile, int(first) + lane * KIN_WIDTH, call.count);
    if (Jacobian) {
      kin_jacobian_tile(&model, &tile, &call);
    } else {
      kin_rhs_tile(&model, &tile, &call);
    }
    if (OnChip) break; /* each tile has a block of its own */
    __syncthreads();
  }
}

bool succeeded(cudaError_t status, const char* action) {
  return status == cudaSuccess || kin_fail("cannot %s: %s", action, cudaGetErrorString(status));
}

bool allocate(char*& array, size_t bytes) {
  return succeeded(cudaMalloc(&array, bytes), "allocate GPU memory");
}

/* Calls visit(array, count) for each array that the kernels read. */
template <typename Visit> void visit_arrays(kin_model& model, Visit visit) {
  const auto visit_sums = [&](kin_sums& sums) {
    visit(sums.sums, sums.count + 1);
    visit(sums.pairs, sums.pair_count);
    visit(sums.cofactors, sums.cofactors ? 2 * sums.pair_count : 0);
  };
  kin_mechanism& mechanism = model.mechanism;
  const kin_range last_laws = model.law_groups[KIN_LAW_GROUPS - 1];
  visit(model.components, mechanism.species_count);
  visit(model.polynomials, mechanism.fit_count);
  visit(model.exponentials, model.exponential_count);
  visit_sums(model.mixtures);
  visit(model.law_tasks, last_laws.first + last_laws.count);
  visit(mechanism.laws, mechanism.law_count);
  visit(mechanism.levels, mechanism.level_count);
  visit(mechanism.level_terms, mechanism.level_term_count);
  visit(mechanism.coefficients, mechanism.coefficient_count);
  visit(mechanism.partners, mechanism.partner_count);
  visit(model.steps, mechanism.reaction_count);
  visit_sums(model.production);
  visit(model.details, mechanism.reaction_count);
  visit(model.row_starts, model.unknowns + 1);
  visit_sums(model.heat_columns);
  visit_sums(model.species_entries);
  visit(mechanism.participants, mechanism.participant_count);
}

size_t padded(size_t bytes) {
  return (bytes + array_alignment - 1) / array_alignment * array_alignment;
}

/* Copies the arrays into one allocation. The copy is complete on return, for any stream. */
bool upload_model(cuda_evaluator* self) {
  size_t bytes = 0;
  visit_arrays(self->on_device,
               [&](auto*& array, int count) { bytes += padded(size_t(count) * sizeof *array); });
  char* staged = static_cast<char*>(kin_allocate(bytes, 1));
  bool ok = staged && allocate(self->arrays, bytes);
  if (ok) {
    size_t offset = 0;
    visit_arrays(self->on_device, [&](auto*& array, int count) {
      using pointer = std::remove_reference_t<decltype(array)>;
      std::copy_n(array, count, reinterpret_cast<pointer>(staged + offset));
      array = reinterpret_cast<pointer>(self->arrays + offset);
      offset += padded(size_t(count) * sizeof *array);
    });
    const char* action = "copy the mechanism to the GPU";
    ok = succeeded(cudaMemcpyAsync(self->arrays, staged, bytes, cudaMemcpyHostToDevice,
                                   cudaStreamPerThread),
                   action) &&
         succeeded(cudaStreamSynchronize(cudaStreamPerThread), action);
  }
  free(staged);
  return ok;
}

size_t table_bytes(int rows, int log_lanes) {
  return (sizeof(kin_real) * rows) << log_lanes;
}

struct device_limits {
  int multiprocessors, registers, shared, shared_per_block, reserved_per_block;
};

bool query_device(device_limits& limits) {
  int device = 0;
  const auto query = [&](int& value, cudaDeviceAttr attribute) {
    return succeeded(cudaDeviceGetAttribute(&value, attribute, device), "query the GPU");
  };
  return succeeded(cudaGetDevice(&device), "find the GPU") &&
         query(limits.multiprocessors, cudaDevAttrMultiProcessorCount) &&
         query(limits.registers, cudaDevAttrMaxRegistersPerMultiprocessor) &&
         query(limits.shared, cudaDevAttrMaxSharedMemoryPerMultiprocessor) &&
         query(limits.shared_per_block, cudaDevAttrMaxSharedMemoryPerBlockOptin) &&
         query(limits.reserved_per_block, cudaDevAttrReservedSharedMemoryPerBlock);
}

/* Takes the widest tile of which a multiprocessor holds several, so that one computes while another
 * waits at a barrier. Those tiles share the threads that its registers allow. */
template <bool Jacobian>
bool plan_launch(launch_plan& plan, int rows, const device_limits& limits) {
  const auto tiles_held = [&](int log_lanes) {
    return int(limits.shared / (table_bytes(rows, log_lanes) + limits.reserved_per_block));
  };
  const int tiles_wanted[] = {1, 1, 1, 2, 3, 3};
  plan.rows = rows;
  plan.log_lanes = 5;
  while (plan.log_lanes > 0 && tiles_held(plan.log_lanes) < tiles_wanted[plan.log_lanes])
    plan.log_lanes--;
  plan.threads = most_threads;
  if (table_bytes(rows, plan.log_lanes) > size_t(limits.shared_per_block)) {
    plan.kernel = evaluate_tiles<Jacobian, false>;
    plan.log_lanes = 1; /* one memory sector per row */
    return allocate(plan.global_tables, table_bytes(rows, plan.log_lanes) * limits.multiprocessors);
  }
  plan.kernel = evaluate_tiles<Jacobian, true>;
  const int threads_held = limits.registers / (Jacobian ? jacobian_registers : rhs_registers);
  while (plan.threads > 4 * warp_size && plan.threads * tiles_held(plan.log_lanes) > threads_held)
    plan.threads /= 2;
  return succeeded(cudaFuncSetAttribute(plan.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        limits.shared_per_block),
                   "reserve shared memory");
}

int tiles_for(int count, int log_lanes) {
  return (count - 1) / (KIN_WIDTH << log_lanes) + 1;
}

template <launch_plan cuda_evaluator::* Plan>
bool launch(kin_evaluator* base, const kin_call* call) {
  if (call->count < 1) return true;
  const auto* self = reinterpret_cast<cuda_evaluator*>(base);
  const launch_plan& plan = self->*Plan;
  int log_lanes = plan.log_lanes;
  while (log_lanes > 0 && tiles_for(call->count, log_lanes - 1) <= self->multiprocessors)
    log_lanes--;
  const tile_shape shape = {log_lanes, table_bytes(plan.rows, log_lanes), plan.global_tables};
  const int tiles = tiles_for(call->count, log_lanes);
  const int blocks = plan.global_tables ? std::min(tiles, self->multiprocessors) : tiles;
  const int threads = tiles <= self->multiprocessors ? most_threads : plan.threads;
  plan.kernel<<<blocks, threads, plan.global_tables ? 0 : shape.table_bytes,
                static_cast<cudaStream_t>(call->stream)>>>(self->on_device, *call, shape);
  return succeeded(cudaGetLastError(), "launch a chemistry kernel");
}

void destroy(kin_evaluator* base) {
  auto* self = reinterpret_cast<cuda_evaluator*>(base);
  for (char* array : {self->arrays, self->rhs.global_tables, self->jacobian.global_tables})
    if (array) succeeded(cudaFree(array), "free GPU memory");
  free(self);
}

} // namespace

kin_evaluator* kin_cuda_evaluator(const kin_model* model) {
  auto* self = static_cast<cuda_evaluator*>(kin_allocate(1, sizeof(cuda_evaluator)));
  if (!self) return nullptr;
  self->base = {model, SUNMEMTYPE_DEVICE, launch<&cuda_evaluator::rhs>,
                launch<&cuda_evaluator::jacobian>, destroy};
  self->on_device = *model;
  device_limits limits;
  if (query_device(limits) && upload_model(self) &&
      plan_launch<false>(self->rhs, model->rows.rhs_count, limits) &&
      plan_launch<true>(self->jacobian, model->rows.jacobian_count, limits)) {
    self->multiprocessors = limits.multiprocessors;
    return &self->base;
  }
  destroy(&self->base);
  return nullptr;
}
