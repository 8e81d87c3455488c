/* Work in different streams is ordered. Each case holds one stream back, so that work which does
 * not wait for it sees old data. */
#include <initializer_list>
#include <unistd.h>

#include "matrix/sample.h"

namespace {

constexpr int blocks = 500;
constexpr int rows = 2;
const int diagonal[] = {0, 1, 2};

struct stream {
  cudaStream_t id = nullptr;

  stream() { CHECK_OK(cudaStreamCreateWithFlags(&id, cudaStreamNonBlocking)); }
  ~stream() { cudaStreamDestroy(id); }

  void hold_back() const {
    CHECK_OK(cudaLaunchHostFunc(id, [](void*) { usleep(30000); }, nullptr));
  }
};

SUNMatrix identity(int nblocks, cusparseHandle_t handle) {
  SUNMatrix A = nblocks > 1 ? SUNMatrix_cuSparse_NewBlockCSR(nblocks, rows, rows, rows, handle,
                                                             test_context())
                            : SUNMatrix_cuSparse_NewCSR(rows, rows, rows, handle, test_context());
  CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE));
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, nullptr, diagonal, diagonal));
  CHECK_OK(SUNMatScaleAddI(0, A));
  return A;
}

N_Vector ones_in(int nblocks, const stream& where) {
  N_Vector v = constant_vector(nblocks, rows, 1);
  CHECK_OK(N_VSetStream_Batch(v, where.id));
  return v;
}

/* Whether A's work is queued behind that of the stream. */
bool runs_in(SUNMatrix A, const stream& where) {
  const sunrealtype mark = 5;
  sunrealtype* first = SUNMatrix_cuSparse_Data(A);
  sunrealtype* source = static_cast<sunrealtype*>(test_alloc(sizeof mark));
  test_upload(source, &mark, sizeof mark);
  CHECK_OK(SUNMatZero(A));
  test_synchronize();
  where.hold_back();
  CHECK_OK(cudaMemcpyAsync(first, source, sizeof mark, cudaMemcpyDefault, where.id));
  CHECK_OK(SUNMatZero(A));
  sunrealtype found = 0;
  test_download(&found, first, sizeof found);
  test_free(source);
  return found == 0;
}

} // namespace

TEST_GPU(a_product_is_ordered_against_its_vectors_streams) {
  const stream of_matrix, of_x, of_y;
  for (int nblocks : {1, blocks}) {
    SUNMatrix A = identity(nblocks, nullptr);
    CHECK_OK(SUNMatrix_cuSparse_SetStream(A, of_matrix.id));
    N_Vector x = ones_in(nblocks, of_x), y = ones_in(nblocks, of_y);
    sunrealtype value = 1;
    for (const stream* late : {&of_matrix, &of_matrix, &of_x, &of_y}) {
      late->hold_back();
      N_VConst(++value, x);
      N_VConst(0, y);
      CHECK_OK(SUNMatMatvec(A, x, y));
      N_VConst(-1, x);
      CHECK(N_VMin(y) == value);
    }
    SUNMatDestroy(A), N_VDestroy(x), N_VDestroy(y);
  }
}

TEST_GPU(unrelated_vectors_in_two_streams) {
  const stream of_x, of_z;
  N_Vector x = ones_in(blocks, of_x), z = ones_in(blocks, of_z);
  sunrealtype value = 1;
  for (const stream* late : {&of_z, &of_x, &of_z}) {
    late->hold_back();
    N_VConst(++value, x);
    N_VScale(2, x, z);
    N_VConst(-1, x);
    CHECK(N_VMin(z) == 2 * value);
  }
  N_VDestroy(x), N_VDestroy(z);
}

TEST_GPU(a_copy_between_two_streams) {
  const stream of_source, of_target;
  SUNMatrix A = identity(blocks, nullptr), B = identity(blocks, nullptr);
  CHECK_OK(SUNMatrix_cuSparse_SetStream(A, of_source.id));
  CHECK_OK(SUNMatrix_cuSparse_SetStream(B, of_target.id));
  sunrealtype values[blocks * rows];
  of_target.hold_back();
  CHECK_OK(SUNMatCopy(A, B));
  CHECK_OK(SUNMatZero(A));
  CHECK_OK(SUNMatrix_cuSparse_CopyFromDevice(B, values, nullptr, nullptr));
  CHECK(values[0] == 1);

  CHECK_OK(SUNMatScaleAddI(0, A));
  of_source.hold_back();
  CHECK_OK(SUNMatZero(A));
  CHECK_OK(SUNMatCopy(A, B));
  CHECK_OK(SUNMatrix_cuSparse_CopyFromDevice(B, values, nullptr, nullptr));
  CHECK(values[0] == 0);
  SUNMatDestroy(A), SUNMatDestroy(B);
}

TEST_GPU(the_stream_comes_from_the_handle_and_reaches_clones) {
  const stream first, second;
  cusparseHandle_t handle = nullptr;
  CHECK_OK(cusparseCreate(&handle));
  CHECK_OK(cusparseSetStream(handle, first.id));
  SUNMatrix A = identity(1, handle), clone = SUNMatClone(A);
  CHECK(runs_in(A, first) && runs_in(clone, first));
  CHECK_OK(SUNMatrix_cuSparse_SetStream(A, second.id));
  CHECK(runs_in(A, second) && runs_in(clone, second));

  CHECK_OK(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
  N_Vector x = ones_in(1, second), y = N_VClone(x);
  CHECK_OK(SUNMatScaleAddI(0, A));
  CHECK_OK(SUNMatMatvec(A, x, y));
  CHECK(N_VMin(y) == 1);
  cudaStream_t stream_after = nullptr;
  cusparsePointerMode_t mode_after = CUSPARSE_POINTER_MODE_HOST;
  CHECK_OK(cusparseGetStream(handle, &stream_after));
  CHECK_OK(cusparseGetPointerMode(handle, &mode_after));
  CHECK(stream_after == first.id && mode_after == CUSPARSE_POINTER_MODE_DEVICE);

  CHECK_OK(SUNMatrix_cuSparse_SetKernelExecPolicy(A, nullptr));
  CHECK(runs_in(A, first));
  CHECK_OK(cusparseDestroy(handle));
  SUNMatDestroy(A), SUNMatDestroy(clone), N_VDestroy(x), N_VDestroy(y);
}

TEST_GPU(an_execution_policy_gives_the_stream) {
#ifdef SMC_HAVE_CUDA_POLICY
  const stream where;
  SUNMatrix A = identity(blocks, nullptr);
  {
    SUNCudaGridStrideExecPolicy policy(1, 1, where.id);
    CHECK_OK(SUNMatrix_cuSparse_SetKernelExecPolicy(A, &policy));
  }
  SUNMatrix clone = SUNMatClone(A);
  CHECK(runs_in(A, where));
  SUNMatDestroy(A);
  CHECK(runs_in(clone, where));
  CHECK(*static_cast<SUNMatrix_Content_cuSparse>(clone->content)->exec_policy->stream() ==
        where.id);
  SUNMatDestroy(clone);
#else
  test_skip("this SUNDIALS has no policy class");
#endif
}
