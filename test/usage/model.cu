/* The model's mathematics. Each function is written for one row, and runs on either back end. */
#include "model.h"

namespace {

constexpr int kThreads = 128;

__host__ __device__ size_t index_of(const model& m, int cell, int row) {
  if (m.layout == SUNBATCH_SPECIES_MAJOR) return static_cast<size_t>(row) * m.cells + cell;
  return static_cast<size_t>(cell) * m.local.n + row;
}

__host__ __device__ sunrealtype mass(int row) {
  return row % 3 == 1 ? 0 : 1;
}

/* d w_ij */
__host__ __device__ sunrealtype weight(const model& m, const pattern& p, int cell, int row,
                                       int column) {
  const sunrealtype stiffness = 1 + 7 * ((m.first_cell + cell) % 13);
  if (row == column) return -stiffness * (p.rowptrs[row + 1] - p.rowptrs[row]);
  return stiffness * (3 + (row + 2 * column) % 7) / 10;
}

/* f, or the residual if there is a yp. */
struct function_row {
  const sunrealtype* y;
  const sunrealtype* yp;
  sunrealtype* result;

  __host__ __device__ void operator()(const model& m, int cell, int row) const {
    sunrealtype f = 1;
    for (int k = m.local.rowptrs[row]; k < m.local.rowptrs[row + 1]; k++) {
      const int column = m.local.colind[k];
      const sunrealtype value = y[index_of(m, cell, column)];
      f += weight(m, m.local, cell, row, column) * (value + value * value / 4);
    }
    const size_t i = index_of(m, cell, row);
    result[i] = yp ? mass(row) * yp[i] - f : f;
  }
};

/* sign df/dy + cj m, in the pattern that the matrix holds. */
struct jacobian_row {
  const sunrealtype* y;
  pattern stored;
  sunrealtype* values;
  sunrealtype sign;
  sunrealtype cj;

  __host__ __device__ void operator()(const model& m, int cell, int row) const {
    for (int k = stored.rowptrs[row]; k < stored.rowptrs[row + 1]; k++) {
      const int column = stored.colind[k];
      const sunrealtype slope = 1 + y[index_of(m, cell, column)] / 2;
      values[static_cast<size_t>(cell) * stored.nnz + k] =
          sign * weight(m, m.local, cell, row, column) * slope +
          (row == column ? cj * mass(row) : 0);
    }
  }
};

struct pattern_row {
  pattern stored;

  __host__ __device__ void operator()(const model& m, int cell, int row) const {
    if (cell > 0) return;
    if (row == 0) stored.rowptrs[0] = 0;
    stored.rowptrs[row + 1] = m.local.rowptrs[row + 1];
    for (int k = m.local.rowptrs[row]; k < m.local.rowptrs[row + 1]; k++) {
      stored.colind[k] = m.local.colind[k];
    }
  }
};

template <class Row> __global__ void rows_kernel(const model m, const Row work) {
  const int i = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  if (i < m.cells * m.local.n) work(m, i / m.local.n, i % m.local.n);
}

__global__ void stall_kernel() {
  for (int i = 0; i < 20; i++) __nanosleep(500000);
}

template <class Row> int for_each_row(const model& m, const Row& work) {
  if (m.on_gpu) {
    rows_kernel<<<(m.cells * m.local.n + kThreads - 1) / kThreads, kThreads, 0, m.stream>>>(m,
                                                                                            work);
    return cudaGetLastError() == cudaSuccess ? 0 : -1;
  }
  for (int cell = 0; cell < m.cells; cell++) {
    for (int row = 0; row < m.local.n; row++) work(m, cell, row);
  }
  return 0;
}

sunrealtype* data_of(const model& m, N_Vector v) {
  if (!v) return nullptr;
  return m.on_gpu ? N_VGetDeviceArrayPointer(v) : N_VGetArrayPointer(v);
}

pattern pattern_of(SUNMatrix A) {
  return {SUNMatrix_cuSparse_BlockRows(A), SUNMatrix_cuSparse_BlockNNZ(A),
          SUNMatrix_cuSparse_IndexPointers(A), SUNMatrix_cuSparse_IndexValues(A)};
}

int fill_jacobian(const model& m, N_Vector y, SUNMatrix J, sunrealtype sign, sunrealtype cj) {
  return for_each_row(
      m, jacobian_row{data_of(m, y), pattern_of(J), SUNMatrix_cuSparse_Data(J), sign, cj});
}

} // namespace

size_t model_index(const model* m, int cell, int row) {
  return index_of(*m, cell, row);
}

bool model_is_differential(int row) {
  return mass(row) != 0;
}

sunrealtype model_derivative(const model* m, int cell, int row, int column, sunrealtype y_column) {
  return weight(*m, m->host, cell, row, column) * (1 + y_column / 2);
}

int model_residual(sunrealtype, N_Vector y, N_Vector yp, N_Vector result, void* user_data) {
  model& m = *static_cast<model*>(user_data);
  m.rhs_calls++;
  return for_each_row(m, function_row{data_of(m, y), data_of(m, yp), data_of(m, result)});
}

int model_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data) {
  return model_residual(t, y, nullptr, ydot, user_data);
}

int model_system(N_Vector y, N_Vector f, void* user_data) {
  return model_rhs(0, y, f, user_data);
}

int model_jacobian(sunrealtype, N_Vector y, N_Vector, SUNMatrix J, void* user_data, N_Vector,
                   N_Vector, N_Vector) {
  return fill_jacobian(*static_cast<model*>(user_data), y, J, 1, 0);
}

int model_dae_jacobian(sunrealtype, sunrealtype cj, N_Vector y, N_Vector, N_Vector, SUNMatrix J,
                       void* user_data, N_Vector, N_Vector, N_Vector) {
  return fill_jacobian(*static_cast<model*>(user_data), y, J, -1, cj);
}

int model_write_pattern(const model* m, SUNMatrix A) {
  return for_each_row(*m, pattern_row{pattern_of(A)});
}

int model_stall(const model* m) {
  if (!m->on_gpu) return 0;
  stall_kernel<<<1, 1, 0, m->stream>>>();
  return cudaGetLastError() == cudaSuccess ? 0 : -1;
}
