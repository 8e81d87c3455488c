/* The model's callbacks, which run its rows on either back end. */
#include "model_rows.h"

static int for_each_row(const model* m, row_work work) {
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (m->on_gpu) return launch_rows(m, &work);
#endif
  for (int cell = 0; cell < m->cells; cell++) {
    for (int row = 0; row < m->local.n; row++) do_row(m, &work, cell, row);
  }
  return 0;
}

static sunrealtype* data_of(const model* m, N_Vector v) {
  if (!v) return NULL;
  return m->on_gpu ? N_VGetDeviceArrayPointer(v) : N_VGetArrayPointer(v);
}

static pattern pattern_of(SUNMatrix A) {
  return (pattern){SUNMatrix_cuSparse_BlockRows(A), SUNMatrix_cuSparse_BlockNNZ(A),
                   SUNMatrix_cuSparse_IndexPointers(A), SUNMatrix_cuSparse_IndexValues(A)};
}

static int fill_jacobian(const model* m, N_Vector y, SUNMatrix J, sunrealtype sign,
                         sunrealtype cj) {
  return for_each_row(m, (row_work){.task = JACOBIAN_ROW,
                                    .y = data_of(m, y),
                                    .result = SUNMatrix_cuSparse_Data(J),
                                    .stored = pattern_of(J),
                                    .sign = sign,
                                    .cj = cj});
}

size_t model_index(const model* m, int cell, int row) {
  return index_of(m, cell, row);
}

bool model_is_differential(int row) {
  return mass_of(row) != 0;
}

sunrealtype model_derivative(const model* m, int cell, int row, int column, sunrealtype y_column) {
  return weight_of(m, &m->host, cell, row, column) * (1 + y_column / 2);
}

int model_residual(sunrealtype t, N_Vector y, N_Vector yp, N_Vector result, void* user_data) {
  (void)t;
  model* m = user_data;
  m->rhs_calls++;
  return for_each_row(m, (row_work){.task = FUNCTION_ROW,
                                    .y = data_of(m, y),
                                    .yp = data_of(m, yp),
                                    .result = data_of(m, result)});
}

int model_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data) {
  return model_residual(t, y, NULL, ydot, user_data);
}

int model_system(N_Vector y, N_Vector f, void* user_data) {
  return model_rhs(0, y, f, user_data);
}

int model_jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* user_data,
                   N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  return fill_jacobian(user_data, y, J, 1, 0);
}

int model_dae_jacobian(sunrealtype t, sunrealtype cj, N_Vector y, N_Vector yp, N_Vector residual,
                       SUNMatrix J, void* user_data, N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)yp, (void)residual, (void)tmp1, (void)tmp2, (void)tmp3;
  return fill_jacobian(user_data, y, J, -1, cj);
}

int model_write_pattern(const model* m, SUNMatrix A) {
  return for_each_row(m, (row_work){.task = PATTERN_ROW, .stored = pattern_of(A)});
}

int model_stall(const model* m) {
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (m->on_gpu) return launch_stall(m);
#endif
  (void)m;
  return 0;
}
