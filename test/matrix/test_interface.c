/* Constructors, accessors, and operands that do not go together. */
#include "matrix/sample.h"

static SUNMatrix new_blocks(int nblocks, int rows, int cols, int nnz) {
  return SUNMatrix_cuSparse_NewBlockCSRWithMemory(nblocks, rows, cols, nnz, test_memtype(), NULL,
                                                  NULL, test_context());
}

static SUNMatrix new_csr(int rows, int cols, int nnz) {
  return SUNMatrix_cuSparse_NewCSRWithMemory(rows, cols, nnz, test_memtype(), NULL, NULL,
                                             test_context());
}

TEST(refuses_bad_sizes) {
  CHECK(!new_csr(0, 3, 1) && !new_csr(3, -1, 1) && !new_csr(3, 3, -1) && !new_blocks(0, 3, 3, 9));
  CHECK_ERROR("blocks (0)");
  CHECK(!new_blocks(2, 3, 5, 9));
  CHECK_ERROR("square");
  CHECK(!new_blocks(2000000000, 3, 3, 2000000000));
  CHECK_ERROR("too many");
}

TEST(accessors) {
  SUNMatrix A = new_blocks(5, 3, 3, 7), C = new_csr(3, 5, 4);
  CHECK_EQ(SUNMatGetID(A), SUNMATRIX_CUSPARSE);
  CHECK_EQ(SUNMatrix_cuSparse_SparseType(A), SUNMAT_CUSPARSE_BCSR);
  CHECK(SUNMatrix_cuSparse_Rows(A) == 15 && SUNMatrix_cuSparse_Columns(A) == 15);
  CHECK(SUNMatrix_cuSparse_NNZ(A) == 35 && SUNMatrix_cuSparse_BlockNNZ(A) == 7);
  CHECK(SUNMatrix_cuSparse_BlockData(A, 4) == SUNMatrix_cuSparse_Data(A) + 28);
  CHECK(!SUNMatrix_cuSparse_BlockData(A, 5) && !SUNMatrix_cuSparse_BlockData(A, -1));

  CHECK_EQ(SUNMatrix_cuSparse_SparseType(C), SUNMAT_CUSPARSE_CSR);
  CHECK(SUNMatrix_cuSparse_NumBlocks(C) == 1 && SUNMatrix_cuSparse_BlockNNZ(C) == 4);
  CHECK(SUNMatrix_cuSparse_BlockRows(C) == 3 && SUNMatrix_cuSparse_BlockColumns(C) == 5);

  SUNMatrix_Content_cuSparse content = A->content;
  CHECK(content->M == 15 && content->NNZ == 35 && content->nblocks == 5 && content->mem_helper);
  CHECK(content->data->ptr == SUNMatrix_cuSparse_Data(A));
  CHECK(content->rowptrs->ptr == SUNMatrix_cuSparse_IndexPointers(A));
  CHECK(content->colind->ptr == SUNMatrix_cuSparse_IndexValues(A));
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, NULL, NULL, NULL));
  CHECK_OK(SUNMatrix_cuSparse_SetKernelExecPolicy(A, NULL));
  SUNMatDestroy(A), SUNMatDestroy(C);
}

TEST(a_total_too_large_for_int_is_an_error) {
  SUNMatrix A = new_blocks(65536, 32768, 32768, 0);
  CHECK(SUNMatrix_cuSparse_Rows(A) < 0);
  CHECK_ERROR("2147483648 rows");
  CHECK_OK(SUNMatrix_cuSparse_SetActiveBlocks(A, 65535));
  CHECK_EQ(SUNMatrix_cuSparse_Columns(A), 65535LL * 32768);
  SUNMatDestroy(A);
}

TEST(a_clone_keeps_the_settings_and_outlives_its_source) {
  const sample a = sample_random((sample_options){.nblocks = 4, .rows = 5, .density = 0.5});
  SUNMatrix A = sample_matrix(a);
  CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE));
  SUNMatrix B = SUNMatClone(A), C = SUNMatClone(B);
  CHECK_OK(SUNMatZero(B));
  CHECK_OK(SUNMatCopy(A, C));
  SUNMatDestroy(A), SUNMatDestroy(B);
  CHECK(((SUNMatrix_Content_cuSparse)C->content)->fixed_pattern);
  CHECK_OK(SUNMatrix_cuSparse_SetActiveBlocks(C, 4));
  check_product(C, a, SUNBATCH_CELL_MAJOR, HAVE_TRANSPOSED_PRODUCT);
  SUNMatDestroy(C), sample_free(a);
}

static SUNMatrix_ID cusparse_id(SUNMatrix A) {
  (void)A;
  return SUNMATRIX_CUSPARSE;
}

TEST(refuses_other_matrices_even_with_our_id) {
  SUNMatrix A = new_csr(3, 3, 3), dense = SUNDenseMatrix(3, 3, test_context());
  CHECK_EQ(SUNMatCopy(A, dense), SUN_ERR_ARG_WRONGTYPE);
  CHECK_ERROR("not a sunmatrix_cusparse matrix");
  CHECK(!SUNMatrix_cuSparse_Data(dense) && SUNMatrix_cuSparse_Rows(dense) < 0);

  SUNMatrix foreign = SUNMatNewEmpty(test_context()); /* no content to be read */
  foreign->ops->getid = cusparse_id;
  CHECK_EQ(SUNMatScaleAdd(1, A, foreign), SUN_ERR_ARG_WRONGTYPE);
  CHECK_ERROR("SUNDIALS' own cuSPARSE module");
  SUNMatDestroy(A), SUNMatDestroy(dense), SUNMatFreeEmpty(foreign);
}

/* Frees B. */
static void check_copy_refused(SUNMatrix A, SUNMatrix B, const char* message) {
  const sample before = sample_download(B);
  CHECK_EQ(SUNMatCopy(A, B), SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_ERROR(message);
  check_unchanged(B, before);
  SUNMatDestroy(B), sample_free(before);
}

TEST(refuses_matrices_that_do_not_match) {
  const sample a = sample_random((sample_options){.nblocks = 4, .rows = 3, .density = 1});
  SUNMatrix A = sample_matrix(a), smaller = new_csr(12, 11, 0);
  check_copy_refused(A, new_csr(12, 12, 36), "formats");
  check_copy_refused(A, new_blocks(3, 4, 4, 16), "shapes differ");
  check_copy_refused(A, new_blocks(4, 3, 3, 8), "room for 8");
  if (test_on_gpu()) {
    check_copy_refused(A,
                       SUNMatrix_cuSparse_NewBlockCSRWithMemory(4, 3, 3, 9, SUNMEMTYPE_HOST, NULL,
                                                                NULL, test_context()),
                       "host memory");
  }
  CHECK_EQ(SUNMatScaleAdd(2, A, smaller), SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_ERROR("B is 12 by 11");
  check_unchanged(A, a);
  SUNMatDestroy(A), SUNMatDestroy(smaller), sample_free(a);
}

TEST(refuses_vectors_that_do_not_match) {
  SUNMatrix A = new_blocks(4, 3, 3, 9);
  N_Vector x = constant_vector(4, 3, 1), longer = constant_vector(5, 3, 1);
  N_Vector other_blocks = constant_vector(3, 4, 1), serial = N_VNew_Serial(12, test_context());
  CHECK_EQ(SUNMatMatvec(A, longer, x), SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_ERROR("x has length 15, but the matrix needs 12");
  CHECK_EQ(SUNMatMatvec(A, x, x), SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_ERROR("overlap");
  CHECK_OK(N_VSetLayout_Batch(other_blocks, SUNBATCH_SPECIES_MAJOR));
  CHECK_EQ(SUNMatMatvec(A, x, other_blocks), SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_ERROR("y has 3 blocks");
  if (test_on_gpu()) {
    CHECK_EQ(SUNMatMatvec(A, x, serial), SUN_ERR_ARG_INCOMPATIBLE);
    CHECK_ERROR("y is in host memory");
  }
  SUNMatDestroy(A), N_VDestroy(x), N_VDestroy(longer), N_VDestroy(other_blocks), N_VDestroy(serial);
}

TEST_HOST(a_host_matrix_has_no_descriptors) {
  SUNMatrix A = new_csr(3, 3, 3);
  CHECK(!SUNMatrix_cuSparse_MatDescr(A) && !SUNMatrix_cuSparse_SpMatDescr(A));
  CHECK_ERROR("host memory");
  SUNMatDestroy(A);
}

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
TEST_GPU(wraps_and_describes_the_callers_arrays) {
  const sample a =
      sample_random((sample_options){.rows = 9, .cols = 7, .density = 0.5, .spare = 2});
  int* rowptrs = test_alloc(10 * sizeof(int));
  int* colind = test_alloc(a.room * sizeof(int));
  sunrealtype* data = test_alloc(a.room * sizeof *data);
  cusparseHandle_t handle = NULL;
  cusparseMatDescr_t descr = NULL;
  CHECK_OK(cusparseCreate(&handle));
  CHECK_OK(cusparseCreateMatDescr(&descr));
  SUNContext context = test_context();
  SUNMatrix A =
      SUNMatrix_cuSparse_MakeCSR(descr, 9, 7, a.room, rowptrs, colind, data, handle, context);
  CHECK(SUNMatrix_cuSparse_Data(A) == data && SUNMatrix_cuSparse_MatDescr(A) == descr);
  sample_upload(a, A);
  check_product(A, a, SUNBATCH_CELL_MAJOR, 0);

  int64_t rows = 0, cols = 0, nnz = 0;
  void* values = NULL;
  CHECK_OK(cusparseSpMatGetSize(SUNMatrix_cuSparse_SpMatDescr(A), &rows, &cols, &nnz));
  CHECK_OK(cusparseSpMatGetValues(SUNMatrix_cuSparse_SpMatDescr(A), &values));
  CHECK(rows == 9 && cols == 7 && nnz == a.room - 2 && values == data);
  SUNMatDestroy(A);

  CHECK(!SUNMatrix_cuSparse_MakeCSR(descr, 9, 7, a.room, rowptrs, NULL, data, handle, context));
  CHECK_ERROR("colind is NULL");
  CHECK_OK(cusparseSetMatIndexBase(descr, CUSPARSE_INDEX_BASE_ONE));
  CHECK(!SUNMatrix_cuSparse_MakeCSR(descr, 9, 7, a.room, rowptrs, colind, data, handle, context));
  CHECK_ERROR("zero-based");
  CHECK_OK(cusparseDestroyMatDescr(descr));
  CHECK_OK(cusparseDestroy(handle));
  test_free(rowptrs), test_free(colind), test_free(data), sample_free(a);
}
#endif
