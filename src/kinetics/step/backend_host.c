#include <string.h>

#include "step/backend.h"
#include "step/cell_kernels.h"

static bool switch_device(int device, int* previous) {
  *previous = device;
  return true;
}

static bool can_reach(const void* array, bool* reachable) {
  (void)array;
  *reachable = true;
  return true;
}

static bool copy(void* to, const void* from, size_t bytes, void* stream) {
  (void)stream;
  memcpy(to, from, bytes);
  return true;
}

static bool load(const kin_chunk* chunk, void* stream) {
  (void)stream;
  for (int cell = 0; cell < chunk->cells; cell++) kin_load_cell(chunk, cell);
  return true;
}

static bool store(const kin_chunk* chunk, void* stream) {
  (void)stream;
  for (int cell = 0; cell < chunk->cells; cell++) kin_store_cell(chunk, cell);
  return true;
}

static bool pack(kin_selection rows, const double* whole, double* packed, void* stream) {
  const size_t width = (size_t)rows.width;
  for (int r = 0; r < rows.count; r++)
    copy(packed + r * width, whole + rows.cells[r] * width, width * sizeof *whole, stream);
  return true;
}

static bool unpack(kin_selection rows, const double* packed, double* whole, void* stream) {
  const size_t width = (size_t)rows.width;
  for (int r = 0; r < rows.count; r++)
    copy(whole + rows.cells[r] * width, packed + r * width, width * sizeof *whole, stream);
  return true;
}

static bool scale(kin_selection rows, const double* factors, double* packed, void* stream) {
  (void)stream;
  for (int r = 0; r < rows.count; r++)
    for (int i = 0; i < rows.width; i++) *packed++ *= factors[rows.cells[r]];
  return true;
}

static bool error_weights(size_t count, double relative, double absolute, const double* states,
                          double* weights, void* stream) {
  (void)stream;
#pragma omp simd
  for (size_t i = 0; i < count; i++) weights[i] = 1 / (relative * fabs(states[i]) + absolute);
  return true;
}

const kin_backend* kin_host_backend(void) {
  static const kin_backend backend = {.memory = SUNMEMTYPE_HOST,
                                      .switch_device = switch_device,
                                      .can_reach = can_reach,
                                      .copy = copy,
                                      .load = load,
                                      .store = store,
                                      .pack = pack,
                                      .unpack = unpack,
                                      .scale = scale,
                                      .error_weights = error_weights};
  return &backend;
}
