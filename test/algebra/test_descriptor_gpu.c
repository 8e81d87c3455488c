/* A user's own generic cuSPARSE calls on the storage of our matrix and vector. */
#include "sample.h"

static const cudaDataType real_type =
    sizeof(sunrealtype) == sizeof(double) ? CUDA_R_64F : CUDA_R_32F;

static cusparseDnMatDescr_t describe(SUNMatrix D, sunrealtype* columns) {
  cusparseDnMatDescr_t descr = NULL;
  CHECK_OK(cusparseCreateDnMat(&descr, SM_ROWS_D(D), SM_COLUMNS_D(D), SM_ROWS_D(D), columns,
                               real_type, CUSPARSE_ORDER_COL));
  return descr;
}

/* The stored entries of A become those of U V. */
static void sample_product(SUNMatrix U, SUNMatrix V, SUNMatrix A) {
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const sunrealtype one = 1;
  const sunrealtype zero = 0;
  cusparseHandle_t handle = NULL;
  CHECK_OK(cusparseCreate(&handle));
  sunrealtype* u = dense_upload(U, 0);
  sunrealtype* v = dense_upload(V, 0);
  cusparseDnMatDescr_t left = describe(U, u);
  cusparseDnMatDescr_t right = describe(V, v);
  cusparseSpMatDescr_t descr = SUNMatrix_cuSparse_SpMatDescr(A);
  size_t bytes = 0;
  CHECK(descr);
  CHECK_OK(cusparseSDDMM_bufferSize(handle, plain, plain, &one, left, right, &zero, descr,
                                    real_type, CUSPARSE_SDDMM_ALG_DEFAULT, &bytes));
  void* buffer = test_alloc(bytes + 1);
  CHECK_OK(cusparseSDDMM(handle, plain, plain, &one, left, right, &zero, descr, real_type,
                         CUSPARSE_SDDMM_ALG_DEFAULT, buffer));
  test_synchronize();
  test_free(buffer);
  test_free(u);
  test_free(v);
  CHECK_OK(cusparseDestroyDnMat(left));
  CHECK_OK(cusparseDestroyDnMat(right));
  CHECK_OK(cusparseDestroy(handle));
}

TEST(sddmm_writes_into_the_matrix) {
  sample a = sample_new((recipe){.rows = 45, .cols = 31, .density = 0.2, .spare = 5});
  SUNMatrix U = dense_random(a.rows, 6);
  SUNMatrix V = dense_random(6, a.cols);
  SUNMatrix expected = dense_product(U, V);
  for (int k = 0; k < a.rows * a.cols; k++) {
    if (SM_DATA_D(a.dense)[k] == 0) SM_DATA_D(expected)[k] = 0;
  }
  sample_product(U, V, a.matrix);
  check_values(a.matrix, expected);
  SUNMatDestroy(expected);
  SUNMatDestroy(U);
  SUNMatDestroy(V);
  sample_upload(&a);
  sample_free(&a);
}

TEST(gather_and_scatter_work_on_the_vector) {
  enum { LENGTH = 12, PICKED = 3 };
  const int indices[PICKED] = {1, 6, 11};
  sunrealtype entries[LENGTH];
  sunrealtype gathered[PICKED];
  for (int i = 0; i < LENGTH; i++) entries[i] = (sunrealtype)(10 + i);
  N_Vector v = N_VNew_Batch(4, 3, test_memtype(), NULL, test_context());
  CHECK(v);
  CHECK_OK(N_VCopyFromHost_Batch(v, entries));
  int* device_indices = test_alloc(sizeof indices);
  sunrealtype* picked = test_alloc(sizeof gathered);
  test_upload(device_indices, indices, sizeof indices);

  cusparseHandle_t handle = NULL;
  cusparseDnVecDescr_t dense = NULL;
  cusparseSpVecDescr_t sparse = NULL;
  CHECK_OK(cusparseCreate(&handle));
  CHECK_OK(cusparseCreateDnVec(&dense, LENGTH, N_VGetDeviceArrayPointer(v), real_type));
  CHECK_OK(cusparseCreateSpVec(&sparse, LENGTH, PICKED, device_indices, picked, CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_BASE_ZERO, real_type));
  CHECK_OK(cusparseGather(handle, dense, sparse));
  test_download(gathered, picked, sizeof gathered);
  for (int k = 0; k < PICKED; k++) CHECK(gathered[k] == entries[indices[k]]);

  N_VConst(-1, v);
  CHECK_OK(cusparseScatter(handle, sparse, dense));
  CHECK_OK(N_VCopyToHost_Batch(v, entries));
  for (int i = 0; i < LENGTH; i++) CHECK_EQ(entries[i], i % 5 == 1 ? 10 + i : -1);

  CHECK_OK(cusparseDestroySpVec(sparse));
  CHECK_OK(cusparseDestroyDnVec(dense));
  CHECK_OK(cusparseDestroy(handle));
  test_free(picked);
  test_free(device_indices);
  N_VDestroy(v);
}
