#include "dense_lu.h"

#include <algorithm>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <sunmatrix/sunmatrix_cusparse.h>
#include <vector>

extern "C" {
#include "support/bench.h"
}

namespace {

constexpr int threads = 256;

struct dense_lu {
  int blocks, rows;
  cublasHandle_t cublas;
  sunrealtype* factors; /* column-major, block after block */
  sunrealtype **factor_pointers, **solution_pointers;
  const sunrealtype* solution; /* where solution_pointers point */
  int *pivots, *statuses;
};

__global__ void point_at_blocks(sunrealtype** pointers, sunrealtype* first, size_t stride,
                                int count) {
  const int block = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (block < count) pointers[block] = first + block * stride;
}

/* One thread block per matrix block, one warp per row. The zeros are still in the cache when the
 * entries replace them. */
__global__ void expand_blocks(int rows, const int* row_starts, const int* columns,
                              const sunrealtype* values, sunrealtype* dense) {
  values += size_t(blockIdx.x) * row_starts[rows];
  dense += size_t(blockIdx.x) * rows * rows;
  const int thread = int(threadIdx.x);
  for (int i = thread; i < rows * rows; i += threads) dense[i] = 0;
  __syncthreads();
  for (int row = thread / 32; row < rows; row += threads / 32)
    for (int e = row_starts[row] + thread % 32; e < row_starts[row + 1]; e += 32)
      dense[columns[e] * rows + row] = values[e];
}

bool point_at(sunrealtype** pointers, sunrealtype* first, size_t stride, int count) {
  point_at_blocks<<<(count - 1) / threads + 1, threads>>>(pointers, first, stride, count);
  return BENCH_OK(cudaGetLastError());
}

int setup(SUNLinearSolver solver, SUNMatrix A) {
  const auto* self = static_cast<dense_lu*>(solver->content);
  expand_blocks<<<self->blocks, threads>>>(self->rows, SUNMatrix_cuSparse_IndexPointers(A),
                                           SUNMatrix_cuSparse_IndexValues(A),
                                           SUNMatrix_cuSparse_Data(A), self->factors);
  std::vector<int> statuses(self->blocks);
  if (!BENCH_OK(cudaGetLastError()) ||
      !BENCH_OK(cublasDgetrfBatched(self->cublas, self->rows, self->factor_pointers, self->rows,
                                    self->pivots, self->statuses, self->blocks)) ||
      !BENCH_OK(cudaMemcpy(statuses.data(), self->statuses, statuses.size() * sizeof(int),
                           cudaMemcpyDeviceToHost)))
    return SUN_ERR_EXT_FAIL;
  return std::count(statuses.begin(), statuses.end(), 0) == self->blocks ? 0 : SUNLS_LUFACT_FAIL;
}

int solve(SUNLinearSolver solver, SUNMatrix, N_Vector x, N_Vector b, sunrealtype) {
  auto* self = static_cast<dense_lu*>(solver->content);
  sunrealtype* solution = N_VGetDeviceArrayPointer(x);
  if (solution != self->solution &&
      !point_at(self->solution_pointers, solution, self->rows, self->blocks))
    return SUN_ERR_EXT_FAIL;
  self->solution = solution;
  N_VScale(1, b, x);
  int status = 0;
  const bool ok = BENCH_OK(cublasDgetrsBatched(
      self->cublas, CUBLAS_OP_N, self->rows, 1, self->factor_pointers, self->rows, self->pivots,
      self->solution_pointers, self->rows, &status, self->blocks));
  return ok && status == 0 ? 0 : SUN_ERR_EXT_FAIL;
}

SUNErrCode destroy(SUNLinearSolver solver) {
  auto* self = static_cast<dense_lu*>(solver->content);
  if (self->cublas) BENCH_OK(cublasDestroy(self->cublas));
  void* const arrays[] = {self->factors, static_cast<void*>(self->factor_pointers),
                          static_cast<void*>(self->solution_pointers), self->pivots,
                          self->statuses};
  for (void* array : arrays) BENCH_OK(cudaFree(array));
  delete self;
  SUNLinSolFreeEmpty(solver);
  return SUN_SUCCESS;
}

template <typename Item> bool allocate(Item*& array, size_t count) {
  return BENCH_OK(cudaMalloc(&array, count * sizeof(Item)));
}

} // namespace

SUNLinearSolver dense_lu_new(N_Vector, SUNMatrix A, SUNContext context) {
  SUNLinearSolver solver = SUNLinSolNewEmpty(context);
  if (!solver) return nullptr;
  auto* self = new dense_lu{};
  solver->content = self;
  solver->ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
  solver->ops->setup = setup;
  solver->ops->solve = solve;
  solver->ops->free = destroy;

  self->blocks = SUNMatrix_cuSparse_NumBlocks(A);
  self->rows = SUNMatrix_cuSparse_BlockRows(A);
  const size_t blocks = self->blocks;
  const size_t block_size = size_t(self->rows) * self->rows;
  if (BENCH_OK(cublasCreate(&self->cublas)) && allocate(self->factors, blocks * block_size) &&
      allocate(self->factor_pointers, blocks) && allocate(self->solution_pointers, blocks) &&
      allocate(self->pivots, blocks * self->rows) && allocate(self->statuses, blocks) &&
      point_at(self->factor_pointers, self->factors, block_size, self->blocks))
    return solver;
  destroy(solver);
  return nullptr;
}
