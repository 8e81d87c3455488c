/* The operations on a block matrix. */
#include <stdlib.h>

#include "operations.h"

typedef struct operands {
  const workload* load;
  SUNMatrix A;
  SUNMatrix B;
  SUNMatrix diagonal;
  N_Vector x;
  N_Vector y;
} operands;

/* With it, repeated updates neither overflow nor decay to zero. */
static const sunrealtype factor = -0.5;

static SUNMatrix new_matrix(const workload* load, const block_samples* samples) {
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(load->blocks, samples->rows, samples->rows,
                                                         samples->entries, load->memory, NULL, NULL,
                                                         load->context);
  if (!A) bench_die("cannot make a matrix");
  BENCH_REQUIRE(SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE));
  BENCH_REQUIRE(SUNMatrix_cuSparse_CopyToDevice(A, NULL, samples->row_pointers, samples->columns));
  return A;
}

static SUNMatrix filled_matrix(const workload* load, const block_samples* samples) {
  SUNMatrix A = new_matrix(load, samples);
  const size_t block_bytes = samples->entries * sizeof(double);
  bench_tile(load->memory, SUNMatrix_cuSparse_Data(A), load->blocks * block_bytes, samples->values,
             samples->count * block_bytes);
  return A;
}

/* A mass matrix's usual pattern, with any of the workload's values. */
static SUNMatrix diagonal_matrix(const workload* load) {
  const int n = load->samples.rows;
  int* indices = calloc((size_t)n + 1, sizeof *indices);
  if (!indices) bench_die("out of memory");
  for (int i = 0; i <= n; i++) indices[i] = i;
  SUNMatrix D =
      filled_matrix(load, &(block_samples){1, n, n, indices, indices, load->samples.values});
  free(indices);
  return D;
}

static bool zero(void* state) {
  return BENCH_OK(SUNMatZero(((operands*)state)->B));
}

static bool copy(void* state) {
  const operands* with = state;
  return BENCH_OK(SUNMatCopy(with->A, with->B));
}

static bool scale_add_identity(void* state) {
  return BENCH_OK(SUNMatScaleAddI(factor, ((operands*)state)->B));
}

static bool scale_add(void* state) {
  const operands* with = state;
  return BENCH_OK(SUNMatScaleAdd(factor, with->B, with->A));
}

static bool scale_add_diagonal(void* state) {
  const operands* with = state;
  return BENCH_OK(SUNMatScaleAdd(factor, with->B, with->diagonal));
}

static bool matvec(void* state) {
  const operands* with = state;
  return BENCH_OK(SUNMatMatvec(with->A, with->x, with->y));
}

#if SUNDIALS_VERSION_MAJOR > 7 || SUNDIALS_VERSION_MINOR >= 3
static bool matvec_transposed(void* state) {
  const operands* with = state;
  return BENCH_OK(SUNMatHermitianTransposeVec(with->A, with->x, with->y));
}
#endif

static bool create_upload_destroy(void* state) {
  const workload* load = ((operands*)state)->load;
  SUNMatDestroy(new_matrix(load, &load->samples));
  return true;
}

void measure_block_matrix(const workload* load) {
  operands with = {load,
                   filled_matrix(load, &load->samples),
                   filled_matrix(load, &load->samples),
                   diagonal_matrix(load),
                   new_vector(load, load->blocks),
                   new_vector(load, load->blocks)};
  const double values = (double)load->blocks * load->samples.entries;
  const double length = (double)load->blocks * load->samples.rows;
  report(load, "zero", values, zero, &with);
  report(load, "copy", 2 * values, copy, &with);
  report(load, "scale_add_identity", 2 * values, scale_add_identity, &with);
  report(load, "scale_add", 3 * values, scale_add, &with);
  report(load, "scale_add_diagonal", 2 * values + length, scale_add_diagonal, &with);
  report(load, "matvec", values + 2 * length, matvec, &with);
#if SUNDIALS_VERSION_MAJOR > 7 || SUNDIALS_VERSION_MINOR >= 3
  report(load, "matvec_transposed", values + 2 * length, matvec_transposed, &with);
#endif
  BENCH_REQUIRE(N_VSetLayout_Batch(with.x, SUNBATCH_SPECIES_MAJOR));
  BENCH_REQUIRE(N_VSetLayout_Batch(with.y, SUNBATCH_SPECIES_MAJOR));
  report(load, "matvec_species_major", values + 2 * length, matvec, &with);
  SUNMatDestroy(with.A);
  SUNMatDestroy(with.B);
  SUNMatDestroy(with.diagonal);
  N_VDestroy(with.x);
  N_VDestroy(with.y);
  report(load, "create_upload_destroy", values, create_upload_destroy, &with);
}
