/* Memory and streams: failed allocations, what a reused plan allocates, and ordering. */
#include <sunmemory/sunmemory_batch.h>

#include "sample.h"
#include "support/ledger.h"

enum { ROWS = 12, COUNT = 2 };

/* x = T^-1 (A A)^T b by way of every kind of operation, T being the pruned A's lower triangle. */
static SUNErrCode run_everything(SUNMatrix D, SUNMemoryHelper helper, cusparseHandle_t handle,
                                 const sunrealtype* b, sunrealtype* x) {
  enum { A, SQUARE, TRANSPOSE, PLAIN, PRUNED, MATRICES };
  SUNMatrix m[MATRICES] = {NULL};
  SUNProductPlan product = NULL;
  SUNTriangularPlan triangle = NULL;
  SUNErrCode status = SUNMatrix_cuSparse_FromDense(D, test_memtype(), helper, handle, &m[A]);
  if (!status) status = SUNMatrix_cuSparse_Multiply(m[A], m[A], &m[SQUARE], &product);
  if (!status) status = SUNMatrix_cuSparse_Transpose(m[SQUARE], &m[TRANSPOSE]);
  if (!status) status = SUNMatrix_cuSparse_ToCSR(m[TRANSPOSE], &m[PLAIN]);
  if (!status) status = SUNMatrix_cuSparse_Prune(m[A], 9, &m[PRUNED]);
  if (!status) status = SUNMatrix_cuSparse_TriangularSetup(m[PRUNED], 0, COUNT, &triangle);
  if (!status) status = SUNMatrix_cuSparse_MultiplyVectors(m[PLAIN], COUNT, b, x);
  if (!status) status = SUNMatrix_cuSparse_TriangularSolve(triangle, x, x);
  for (int k = 0; k < MATRICES; k++) {
    if (m[k]) SUNMatDestroy(m[k]);
  }
  SUNMatrix_cuSparse_DestroyProductPlan(&product);
  SUNMatrix_cuSparse_DestroyTriangularPlan(&triangle);
  return status;
}

/* Pruning leaves the diagonal alone. */
static void check_everything(SUNMatrix D, SUNMatrix B, const sunrealtype* x) {
  sunrealtype actual[COUNT][ROWS];
  test_download(actual, x, sizeof actual);
  SUNMatrix transpose = dense_transpose(D);
  SUNMatrix once = dense_product(transpose, B);
  SUNMatrix twice = dense_product(transpose, once);
  for (int k = 0; k < COUNT; k++) {
    for (int i = 0; i < ROWS; i++) {
      CHECK_CLOSE(actual[k][i], SM_ELEMENT_D(twice, i, k) / SM_ELEMENT_D(D, i, i),
                  10 * SUN_UNIT_ROUNDOFF);
    }
  }
  SUNMatDestroy(transpose);
  SUNMatDestroy(once);
  SUNMatDestroy(twice);
}

static const recipe dominant = {.rows = ROWS, .cols = ROWS, .density = 0.3, .diagonal = 1};

TEST(survives_each_failed_allocation) {
  SUNMemoryHelper helper = ledger_open(SUNMemoryHelper_Batch(test_context()));
  sample a = sample_new(dominant);
  SUNMatrix B = dense_random(ROWS, COUNT);
  sunrealtype* b = dense_upload(B, 0);
  sunrealtype* x = dense_upload(B, 0);
  for (ledger.failing = 1; run_everything(a.dense, helper, NULL, b, x); ledger.failing++) {
    CHECK_ERROR("out of");
    CHECK_EQ(ledger.live, 0);
    CHECK(ledger.allocations >= ledger.failing);
    ledger.allocations = 0;
    test_clear_error();
  }
  CHECK(ledger.failing > 15 && ledger.allocations < ledger.failing);
  check_everything(a.dense, B, x);
  test_free(b);
  test_free(x);
  SUNMatDestroy(B);
  sample_free(&a);
  ledger_close(helper);
}

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
TEST_GPU(works_in_the_stream_of_a_borrowed_handle_and_leaves_it_as_it_was) {
  cudaStream_t stream = NULL;
  cusparseHandle_t handle = NULL;
  CHECK_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK_OK(cusparseCreate(&handle));
  CHECK_OK(cusparseSetStream(handle, stream));
  CHECK_OK(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
  sample a = sample_new(dominant);
  SUNMatrix B = dense_random(ROWS, COUNT);
  sunrealtype* b = dense_upload(B, 0);
  sunrealtype* x = dense_upload(B, 0);
  CHECK_OK(run_everything(a.dense, NULL, handle, b, x));
  check_everything(a.dense, B, x);

  cusparsePointerMode_t mode = CUSPARSE_POINTER_MODE_HOST;
  CHECK_OK(cusparseGetPointerMode(handle, &mode));
  CHECK_EQ(mode, CUSPARSE_POINTER_MODE_DEVICE);
  test_free(b);
  test_free(x);
  SUNMatDestroy(B);
  sample_free(&a);
  CHECK_OK(cusparseDestroy(handle));
  CHECK_OK(cudaStreamDestroy(stream));
}
#endif

/* Every analysis allocates. */
TEST(reused_plans_take_nothing_from_the_helper) {
  SUNMemoryHelper helper = ledger_open(SUNMemoryHelper_Batch(test_context()));
  sample a = sample_new(dominant);
  sample c = sample_new((recipe){.rows = ROWS, .cols = ROWS, .density = 1, .unsorted = 1});
  sunrealtype* x = dense_upload(a.dense, 0);
  SUNMatrix A = NULL;
  SUNProductPlan product = NULL;
  SUNTriangularPlan triangle = NULL;
  CHECK_OK(SUNMatrix_cuSparse_FromDense(a.dense, test_memtype(), helper, NULL, &A));
  for (int round = 0; round < 3; round++) {
    const long at_first = ledger.allocations;
    CHECK_OK(SUNMatrix_cuSparse_Multiply(A, A, &c.matrix, &product));
    const long after_product = ledger.allocations;
    CHECK_EQ(after_product > at_first, round == 0);
    CHECK_OK(SUNMatrix_cuSparse_TriangularSetup(A, SUNMAT_CUSPARSE_UNIT_DIAGONAL, 1, &triangle));
    CHECK_OK(SUNMatrix_cuSparse_TriangularSolve(triangle, x, x));
    CHECK_EQ(ledger.allocations > after_product, round == 0);
  }
  SUNMatrix_cuSparse_DestroyProductPlan(&product);
  SUNMatrix_cuSparse_DestroyTriangularPlan(&triangle);
  SUNMatDestroy(A);
  test_free(x);
  sample_upload(&c);
  sample_free(&c);
  sample_free(&a);
  ledger_close(helper);
}
