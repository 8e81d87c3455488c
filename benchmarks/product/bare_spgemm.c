#include "bare_spgemm.h"

#include "support/bench.h"

typedef struct bare_product {
  cusparseHandle_t handle;
  cusparseSpMatDescr_t a;
  SUNMatrix C;
  void* buffers[2]; /* allocated by the warm-up run */
} bare_product;

static bool multiply(void* state) {
  bare_product* p = state;
  const cudaDataType type = sizeof(sunrealtype) == sizeof(double) ? CUDA_R_64F : CUDA_R_32F;
  const sunrealtype one = 1;
  const sunrealtype zero = 0;
  const int rows = SUNMatrix_cuSparse_Rows(p->C);
  int* rowptrs = SUNMatrix_cuSparse_IndexPointers(p->C);
  cusparseSpMatDescr_t c = NULL;
  cusparseSpGEMMDescr_t descr = NULL;
  BENCH_REQUIRE(cusparseCreateCsr(&c, rows, rows, 0, rowptrs, NULL, NULL, CUSPARSE_INDEX_32I,
                                  CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
  BENCH_REQUIRE(cusparseSpGEMM_createDescr(&descr));
#define ARGUMENTS                                                                                  \
  p->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, p->a, p->a, \
      &zero, c, type, CUSPARSE_SPGEMM_DEFAULT, descr
  for (int k = 0; k < 2; k++) {
    __typeof__(&cusparseSpGEMM_compute) phase =
        k == 0 ? cusparseSpGEMM_workEstimation : cusparseSpGEMM_compute;
    size_t bytes = 0;
    BENCH_REQUIRE(phase(ARGUMENTS, &bytes, NULL));
    if (!p->buffers[k]) p->buffers[k] = bench_alloc(SUNMEMTYPE_DEVICE, bytes);
    if (!p->buffers[k]) bench_die("no room for cusparseSpGEMM");
    BENCH_REQUIRE(phase(ARGUMENTS, &bytes, p->buffers[k]));
  }
  BENCH_REQUIRE(cusparseCsrSetPointers(c, rowptrs, SUNMatrix_cuSparse_IndexValues(p->C),
                                       SUNMatrix_cuSparse_Data(p->C)));
  BENCH_REQUIRE(cusparseSpGEMM_copy(ARGUMENTS));
#undef ARGUMENTS
  return BENCH_OK(cusparseSpGEMM_destroyDescr(descr)) && BENCH_OK(cusparseDestroySpMat(c));
}

double bare_spgemm_us(SUNMatrix A, SUNMatrix C, double seconds) {
  bare_product p = {.a = SUNMatrix_cuSparse_SpMatDescr(A), .C = C};
  BENCH_REQUIRE(cusparseCreate(&p.handle));
  const double time = bench_median_us(SUNMEMTYPE_DEVICE, (bench_task){NULL, multiply, &p}, seconds);
  for (int k = 0; k < 2; k++) bench_free(SUNMEMTYPE_DEVICE, p.buffers[k]);
  BENCH_REQUIRE(cusparseDestroy(p.handle));
  return time;
}
