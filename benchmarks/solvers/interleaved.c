/* What atmospheric chemistry codes do: a thread for each block, and no test of the pivots. Their
 * callers keep the matrix filled in, ordered and interleaved, so none of that is timed. */
#include <stdlib.h>
#include <string.h>

#include "interleaved_kernels.h"
#include "solver.h"
#include "symbolic/symbolic.h"

static const double most_products = 1e8;

typedef struct {
  const problem* batch;
  smc_symbolic symbolic;
  interleaved_batch device;
  double* matrix; /* on the device: what Setup and Solve overwrite */
  double* b;
} interleaved_state;

static size_t place(size_t block, int count, int index) {
  return (block / INTERLEAVED_GROUP * count + index) * INTERLEAVED_GROUP +
         block % INTERLEAVED_GROUP;
}

static size_t bytes_of(const interleaved_state* self, int count) {
  return sizeof(double) * self->device.groups * INTERLEAVED_GROUP * count;
}

static double* zeros_on_host(size_t bytes) {
  return memset(allocate(SUNMEMTYPE_HOST, bytes, 1), 0, bytes);
}

static int* upload_ints(const int* source, size_t count) {
  return upload(SUNMEMTYPE_DEVICE, source, count, sizeof(int));
}

/* Only counts if there are no arrays to fill. */
static size_t list_products(const smc_symbolic* s, int* start, int* products) {
  size_t count = 0;
  for (int i = 0; i < s->n; i++) {
    for (int p = s->start[i]; p < s->start[i + 1]; p++) {
      for (int left = s->start[i]; left < p && left < s->diagonal[i]; left++) {
        const int right = smc_symbolic_find(s, s->column[left], s->column[p]);
        if (right < 0) continue;
        if (products) memcpy(products + 2 * count, (int[]){left, right}, 2 * sizeof(int));
        count++;
      }
      if (start) start[p + 1] = (int)count;
    }
  }
  return count;
}

static void upload_pattern(const smc_symbolic* s, interleaved_batch* device) {
  const size_t numbers = 2 * list_products(s, NULL, NULL) + 1;
  int* start = allocate(SUNMEMTYPE_HOST, (size_t)s->fill + 1, sizeof(int));
  int* products = allocate(SUNMEMTYPE_HOST, numbers, sizeof(int));
  start[0] = products[numbers - 1] = 0;
  list_products(s, start, products);
  device->start = upload_ints(s->start, (size_t)s->n + 1);
  device->column = upload_ints(s->column, s->fill);
  device->diagonal = upload_ints(s->diagonal, s->n);
  device->product_start = upload_ints(start, (size_t)s->fill + 1);
  device->products = upload_ints(products, numbers);
  free(start);
  free(products);
}

/* The groups repeat after as many of them as there are samples. */
static void upload_matrix(const interleaved_state* self) {
  const block_samples* samples = &self->batch->samples;
  const smc_symbolic* s = &self->symbolic;
  const int groups = samples->count < self->device.groups ? samples->count : self->device.groups;
  const size_t blocks = (size_t)groups * INTERLEAVED_GROUP;
  const size_t bytes = sizeof(double) * blocks * s->fill;
  double* values = zeros_on_host(bytes);
  for (size_t block = 0; block < blocks; block++) {
    const double* sample = samples->values + block % samples->count * samples->entries;
    for (int e = 0; e < s->entries; e++) {
      values[place(block, s->fill, s->position_of_entry[e])] = sample[e];
    }
  }
  bench_tile(SUNMEMTYPE_DEVICE, self->matrix, bytes_of(self, s->fill), values, bytes);
  free(values);
}

static void upload_right_side(interleaved_state* self) {
  const int n = self->symbolic.n;
  double* b = zeros_on_host(bytes_of(self, n));
  for (size_t block = 0; block < (size_t)self->batch->blocks; block++) {
    for (int k = 0; k < n; k++) {
      b[place(block, n, k)] = self->batch->host_b[block * n + self->symbolic.row_of[k]];
    }
  }
  self->b = upload(SUNMEMTYPE_DEVICE, b, bytes_of(self, n), 1);
  free(b);
}

static bool create(void* state, const problem* batch) {
  interleaved_state* self = state;
  const block_samples* samples = &batch->samples;
  const smc_graph pattern = {samples->rows, samples->row_pointers, samples->columns};
  self->batch = batch;
  if (!BENCH_OK(smc_symbolic_analyse(&pattern, NULL, &self->symbolic))) return false;
  if (self->symbolic.multiply_adds > most_products) {
    fprintf(stderr, "interleaved: more than %g products are too many to list\n", most_products);
    return false;
  }
  interleaved_batch* device = &self->device;
  device->groups = (batch->blocks - 1) / INTERLEAVED_GROUP + 1;
  device->n = self->symbolic.n;
  device->fill = self->symbolic.fill;
  self->matrix = bench_alloc(SUNMEMTYPE_DEVICE, bytes_of(self, device->fill));
  device->values = bench_alloc(SUNMEMTYPE_DEVICE, bytes_of(self, device->fill));
  device->x = bench_alloc(SUNMEMTYPE_DEVICE, bytes_of(self, device->n));
  if (!self->matrix || !device->values || !device->x) return false;
  upload_pattern(&self->symbolic, device);
  upload_matrix(self);
  upload_right_side(self);
  return true;
}

static bool restore_matrix(void* state) {
  const interleaved_state* self = state;
  bench_device_copy(self->device.values, self->matrix, bytes_of(self, self->device.fill));
  return true;
}

static bool setup(void* state) {
  const interleaved_state* self = state;
  return BENCH_OK(interleaved_factor(&self->device));
}

static bool restore_right_side(void* state) {
  const interleaved_state* self = state;
  bench_device_copy(self->device.x, self->b, bytes_of(self, self->device.n));
  return true;
}

static bool solve(void* state) {
  const interleaved_state* self = state;
  return BENCH_OK(interleaved_solve(&self->device));
}

static void solution(void* state, double* x) {
  const interleaved_state* self = state;
  const int n = self->symbolic.n;
  double* mixed = allocate(SUNMEMTYPE_HOST, bytes_of(self, n), 1);
  bench_device_copy(mixed, self->device.x, bytes_of(self, n));
  for (size_t block = 0; block < (size_t)self->batch->blocks; block++) {
    for (int k = 0; k < n; k++)
      x[block * n + self->symbolic.column_of[k]] = mixed[place(block, n, k)];
  }
  free(mixed);
}

static void destroy(void* state) {
  interleaved_state* self = state;
  const interleaved_batch* d = &self->device;
  void* arrays[] = {d->start,  d->column, d->diagonal,  d->product_start, d->products,
                    d->values, d->x,      self->matrix, self->b};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) bench_device_free(arrays[i]);
  smc_symbolic_free(&self->symbolic);
}

const solver interleaved_solver = {.state_size = sizeof(interleaved_state),
                                   .create = create,
                                   .before_setup = restore_matrix,
                                   .setup = setup,
                                   .before_solve = restore_right_side,
                                   .solve = solve,
                                   .solution = solution,
                                   .destroy = destroy};
