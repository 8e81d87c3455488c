/* The host evaluator: OpenMP threads share out the cells, and each has one scratch table. */
#include <stdlib.h>

#include "chemistry/evaluator.h"
#include "chemistry/jacobian.h"
#include "io/support.h"

enum { FEWEST_FOR_THREADS = 32 };

static kin_tile single_cell(double* table, int cell) {
  return (kin_tile){
      .table = table, .pitch = 1, .lanes = 1, .workers = 1, .first_cell = cell, .cells = 1};
}

static bool evaluate(const kin_model* model, bool jacobian, int cells, const sunrealtype* densities,
                     const sunrealtype* states, sunrealtype* result) {
  const int rows = jacobian ? model->rows.jacobian_count : model->rows.rhs_count;
  int failures = 0;
#pragma omp parallel reduction(+ : failures) if (cells >= FEWEST_FOR_THREADS)
  {
    double* table = kin_allocate((size_t)rows, sizeof *table);
    failures += !table;
#pragma omp for schedule(static) nowait
    for (int cell = 0; cell < cells; cell++) {
      if (!table) continue;
      if (jacobian) {
        kin_jacobian_tile(model, single_cell(table, cell), densities, states, result);
      } else {
        kin_rhs_tile(model, single_cell(table, cell), densities, states, result);
      }
    }
    free(table);
  }
  return failures == 0;
}

static bool rhs(kin_evaluator* self, int cells, const sunrealtype* densities,
                const sunrealtype* states, sunrealtype* result) {
  return evaluate(self->model, false, cells, densities, states, result);
}

static bool jacobian(kin_evaluator* self, int cells, const sunrealtype* densities,
                     const sunrealtype* states, sunrealtype* result) {
  return evaluate(self->model, true, cells, densities, states, result);
}

static bool error_weights(size_t count, double relative, double absolute, const sunrealtype* states,
                          sunrealtype* weights) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) weights[i] = 1 / (relative * fabs(states[i]) + absolute);
  return true;
}

static void destroy(kin_evaluator* self) {
  free(self);
}

kin_evaluator* kin_host_evaluator(const kin_model* model) {
  kin_evaluator* self = kin_allocate(1, sizeof *self);
  if (self)
    *self = (kin_evaluator){.model = model,
                            .memory = SUNMEMTYPE_HOST,
                            .rhs = rhs,
                            .jacobian = jacobian,
                            .error_weights = error_weights,
                            .destroy = destroy};
  return self;
}
