/* The vector operations. One vector of a usual batch fits in the cache, so calls take turns among
 * many. Inputs are never written, which keeps their values in range. */
#include <math.h>
#include <string.h>

#include "operations.h"

enum { POOL = 12, TERMS = 4 };

typedef struct pool {
  N_Vector inputs[POOL];
  N_Vector outputs[POOL];
  int next_input;
  int next_output;
} pool;

/* The next `count` vectors, for a count that divides POOL. */
static N_Vector* take(N_Vector* vectors, int* next, int count) {
  const int first = (*next + count - 1) / count * count % POOL;
  *next = first + count;
  return vectors + first;
}

static N_Vector* inputs(pool* from, int count) {
  return take(from->inputs, &from->next_input, count);
}

static N_Vector* outputs(pool* from, int count) {
  return take(from->outputs, &from->next_output, count);
}

static sunrealtype coefficients[TERMS] = {0.5, -1.5, 2.5, 0.25};

static bool constant(void* state) {
  N_VConst(coefficients[0], *outputs(state, 1));
  return true;
}

/* What one launch can reach at this size, which is short of the floor for a small vector. */
static bool bare_copy(void* state) {
  N_Vector x = *inputs(state, 1);
  sunrealtype* z = N_VGetData_Batch(*outputs(state, 1));
  const size_t bytes = N_VGetLength(x) * sizeof *z;
  if (N_VGetArrayPointer(x)) return memcpy(z, N_VGetData_Batch(x), bytes) == z;
  return BENCH_OK(cudaMemcpyAsync(z, N_VGetData_Batch(x), bytes, cudaMemcpyDeviceToDevice, NULL));
}

static bool scale(void* state) {
  N_VScale(coefficients[0], *inputs(state, 1), *outputs(state, 1));
  return true;
}

static bool linear_sum(void* state) {
  N_Vector* x = inputs(state, 2);
  N_VLinearSum(coefficients[0], x[0], coefficients[1], x[1], *outputs(state, 1));
  return true;
}

static bool quotient(void* state) {
  N_Vector* x = inputs(state, 2);
  N_VDiv(x[0], x[1], *outputs(state, 1));
  return true;
}

static bool linear_combination(void* state) {
  return BENCH_OK(
      N_VLinearCombination(TERMS, coefficients, inputs(state, TERMS), *outputs(state, 1)));
}

static bool scale_add_multi(void* state) {
  N_Vector* z = outputs(state, TERMS);
  return BENCH_OK(N_VScaleAddMulti(TERMS, coefficients, *inputs(state, 1), z, z));
}

static bool dot(void* state) {
  N_Vector* x = inputs(state, 2);
  return isfinite(N_VDotProd(x[0], x[1]));
}

static bool wrms_norm(void* state) {
  N_Vector* x = inputs(state, 2);
  return isfinite(N_VWrmsNorm(x[0], x[1]));
}

void measure_vector(const workload* load) {
  pool vectors = {0};
  for (int k = 0; k < POOL; k++) {
    vectors.inputs[k] = new_vector(load, load->blocks);
    vectors.outputs[k] = new_vector(load, load->blocks);
  }
  const double length = (double)load->blocks * load->samples.rows;
  report(load, "bare_vector_copy", 2 * length, bare_copy, &vectors);
  report(load, "vector_const", length, constant, &vectors);
  report(load, "vector_scale", 2 * length, scale, &vectors);
  report(load, "vector_linear_sum", 3 * length, linear_sum, &vectors);
  report(load, "vector_div", 3 * length, quotient, &vectors);
  report(load, "vector_linear_combination", (TERMS + 1) * length, linear_combination, &vectors);
  report(load, "vector_scale_add_multi", (2 * TERMS + 1) * length, scale_add_multi, &vectors);
  report(load, "vector_dot", 2 * length, dot, &vectors);
  report(load, "vector_wrms_norm", 2 * length, wrms_norm, &vectors);
  for (int k = 0; k < POOL; k++) {
    BENCH_REQUIRE(N_VSetLayout_Batch(vectors.inputs[k], SUNBATCH_SPECIES_MAJOR));
  }
  report(load, "vector_wrms_norm_species_major", 2 * length, wrms_norm, &vectors);
  for (int k = 0; k < POOL; k++) {
    N_VDestroy(vectors.inputs[k]);
    N_VDestroy(vectors.outputs[k]);
  }
}
