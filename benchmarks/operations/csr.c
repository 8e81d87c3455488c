/* The product of the batch stored as plain CSR, beside a bare cusparseSpMV on the same arrays. */
#include <stdlib.h>

#include <sundials/sundials_math.h>

#include "operations.h"

/* Several times any cache, and quick to assemble. */
enum { MOST_ENTRIES = 1 << 24 };

typedef struct operands {
  SUNMatrix A;
  N_Vector x;
  N_Vector y;
  cusparseHandle_t handle;
  cusparseSpMatDescr_t a_descr;
  cusparseDnVecDescr_t x_descr;
  cusparseDnVecDescr_t y_descr;
  void* buffer;
} operands;

static const double one = 1;
static const double zero = 0;

static SUNMatrix expand(const workload* load, int blocks, cusparseHandle_t handle) {
  const block_samples* block = &load->samples;
  const int rows = blocks * block->rows;
  const int entries = blocks * block->entries;
  SUNMatrix A = SUNMatrix_cuSparse_NewCSRWithMemory(rows, rows, entries, load->memory, NULL, handle,
                                                    load->context);
  int* rowptrs = calloc((size_t)rows + 1 + entries, sizeof *rowptrs);
  if (!A || !rowptrs) bench_die("cannot make a matrix");
  int* colind = rowptrs + rows + 1;
  for (int b = 0; b < blocks; b++) {
    for (int row = 1; row <= block->rows; row++) {
      rowptrs[b * block->rows + row] = b * block->entries + block->row_pointers[row];
    }
    for (int e = 0; e < block->entries; e++) {
      colind[b * block->entries + e] = b * block->rows + block->columns[e];
    }
  }
  BENCH_REQUIRE(SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, colind));
  free(rowptrs);
  bench_tile(load->memory, SUNMatrix_cuSparse_Data(A), entries * sizeof(double), block->values,
             (size_t)block->count * block->entries * sizeof(double));
  return A;
}

static bool matvec(void* state) {
  const operands* with = state;
  return BENCH_OK(SUNMatMatvec(with->A, with->x, with->y));
}

static bool bare_spmv(void* state) {
  const operands* with = state;
  return BENCH_OK(cusparseSpMV(with->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, with->a_descr,
                               with->x_descr, &zero, with->y_descr, CUDA_R_64F,
                               CUSPARSE_SPMV_ALG_DEFAULT, with->buffer));
}

static void measure_bare(const workload* load, operands* with, double traffic) {
  const int rows = SUNMatrix_cuSparse_Rows(with->A);
  size_t bytes = 0;
  with->a_descr = SUNMatrix_cuSparse_SpMatDescr(with->A);
  BENCH_REQUIRE(cusparseCreateDnVec(&with->x_descr, rows, N_VGetData_Batch(with->x), CUDA_R_64F));
  BENCH_REQUIRE(cusparseCreateDnVec(&with->y_descr, rows, N_VGetData_Batch(with->y), CUDA_R_64F));
  BENCH_REQUIRE(cusparseSpMV_bufferSize(with->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                                        with->a_descr, with->x_descr, &zero, with->y_descr,
                                        CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  with->buffer = bench_alloc(load->memory, bytes + 1);
  report(load, "bare_cusparse_spmv", traffic, bare_spmv, with);
  bench_free(load->memory, with->buffer);
  BENCH_REQUIRE(cusparseDestroyDnVec(with->x_descr));
  BENCH_REQUIRE(cusparseDestroyDnVec(with->y_descr));
}

void measure_csr_product(const workload* load) {
  const int blocks = SUNMAX(SUNMIN(load->blocks, MOST_ENTRIES / load->samples.entries), 1);
  operands with = {.x = new_vector(load, blocks), .y = new_vector(load, blocks)};
  if (load->memory != SUNMEMTYPE_HOST) BENCH_REQUIRE(cusparseCreate(&with.handle));
  with.A = expand(load, blocks, with.handle);
  /* An index counts as half a value. */
  const double traffic = blocks * (1.5 * load->samples.entries + 2.5 * load->samples.rows);
  report(load, "csr_matvec", traffic, matvec, &with);
  BENCH_REQUIRE(SUNMatrix_cuSparse_SetFixedPattern(with.A, SUNTRUE));
  report(load, "csr_matvec_fixed_pattern", traffic, matvec, &with);
  if (with.handle) measure_bare(load, &with, traffic);
  SUNMatDestroy(with.A);
  N_VDestroy(with.x);
  N_VDestroy(with.y);
  if (with.handle) BENCH_REQUIRE(cusparseDestroy(with.handle));
}
