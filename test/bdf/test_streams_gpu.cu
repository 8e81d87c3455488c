/* Callbacks that only launch kernels, in a stream that nothing else waits for, on far more cells
 * than a working set holds. */
#include <cmath>
#include <vector>

#include <sunbatch/sunbatch_bdf.h>
#include <sunmatrix/sunmatrix_cusparse.h>

#include "support/test.h"

namespace {

constexpr int kinds = 101, threads = 128;

/* Component i is drawn towards cos t at a rate that depends on the cell, and starts there. */
__device__ sunrealtype pull(int cell, int i) {
  return exp10(0.05 * (cell % kinds)) * (1 + i);
}

__global__ void rhs_kernel(SUNBatchRows rows, int n, const sunrealtype* y, sunrealtype* ydot) {
  const int at = blockIdx.x * threads + threadIdx.x;
  if (at >= rows.count * n) return;
  const bool cell_major = rows.layout == SUNBATCH_CELL_MAJOR;
  const int row = cell_major ? at / n : at % rows.count, i = cell_major ? at % n : at / rows.count;
  ydot[at] = pull(rows.cells[row], i) * (cos(rows.t[row]) - y[at]) - sin(rows.t[row]);
}

int rhs(const SUNBatchRows* rows, const sunrealtype* y, sunrealtype* ydot, void* data) {
  const int n = *static_cast<const int*>(data);
  rhs_kernel<<<(rows->count * n + threads - 1) / threads, threads, 0, rows->stream>>>(*rows, n, y,
                                                                                      ydot);
  return cudaGetLastError();
}

void check_many_cells(int cells, int n, int working_cells, SUNBatchLayout layout) {
  SUNContext sunctx = test_context();
  cudaStream_t stream = nullptr;
  CHECK_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  std::vector<int> indices(n + 1);
  for (int i = 0; i <= n; i++) indices[i] = i;
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(1, n, n, n, SUNMEMTYPE_DEVICE, nullptr,
                                                         nullptr, sunctx);
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, nullptr, indices.data(), indices.data()));
  SUNBatchBDF bdf = SUNBatchBDF_Create(rhs, A, sunctx);
  CHECK_OK(SUNBatchBDF_SetUserData(bdf, &n));
  CHECK_OK(SUNBatchBDF_SStolerances(bdf, 1e-5, 1e-6));
  CHECK_OK(SUNBatchBDF_SetWorkingCells(bdf, working_cells));

  N_Vector y = N_VNew_Batch(cells, n, SUNMEMTYPE_DEVICE, nullptr, sunctx);
  CHECK_OK(N_VSetLayout_Batch(y, layout));
  CHECK_OK(N_VSetStream_Batch(y, stream));
  N_VConst(1, y);
  CHECK_OK(SUNBatchBDF_Advance(bdf, y, 0, 1));
  CHECK_OK(cudaStreamQuery(stream));

  std::vector<sunrealtype> result(size_t{1} * cells * n);
  CHECK_OK(N_VCopyToHost_Batch(y, result.data()));
  const auto at = [&](size_t cell, size_t i) {
    return result[layout == SUNBATCH_CELL_MAJOR ? cell * n + i : i * cells + cell];
  };
  for (int cell = 0; cell < cells; cell++) {
    for (int i = 0; i < n; i++) {
      if (cell < kinds) CHECK_CLOSE(at(cell, i), std::cos(1.0), 1e-4);
      CHECK(at(cell, i) == at(cell % kinds, i));
    }
  }
  int64_t bytes = 0;
  CHECK_OK(SUNBatchBDF_GetCounter(bdf, SUNBATCH_WORKSPACE_BYTES, &bytes));
  CHECK(bytes < 2.2 * (1 << 30));

  SUNBatchBDF_Free(&bdf);
  N_VDestroy(y);
  SUNMatDestroy(A);
  CHECK_OK(cudaStreamDestroy(stream));
}

} // namespace

TEST_GPU(teams_of_every_size_in_a_small_working_set) {
  for (const int n : {1, 5, 9, 17, 33, 65, 150}) {
    check_many_cells(3000, n, 1100, n % 4 == 1 ? SUNBATCH_CELL_MAJOR : SUNBATCH_SPECIES_MAJOR);
  }
}

TEST_GPU(large_batches_pass_through_the_default_working_set) {
  check_many_cells(1300000, 2, 0, SUNBATCH_SPECIES_MAJOR);
  check_many_cells(400000, 54, 0, SUNBATCH_CELL_MAJOR);
}
