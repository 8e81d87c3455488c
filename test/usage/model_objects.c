/* Patterns, models, and the vectors and matrices that go with them. */
#include "model.h"

#include <stdlib.h>

bool tridiagonal(int row, int column) {
  return abs(row - column) <= 1;
}

bool full(int row, int column) {
  (void)row, (void)column;
  return true;
}

bool scattered(int row, int column) {
  return row == column || (5 * row + 3 * column + row * column) % 7 == 0;
}

pattern require_pattern(int n, bool (*keep)(int row, int column)) {
  pattern p = {.n = n, .rowptrs = calloc(n + 1, sizeof(int))};
  CHECK(p.rowptrs);
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < n; column++) p.nnz += keep(row, column);
    p.rowptrs[row + 1] = p.nnz;
  }
  p.colind = calloc(p.nnz + 1, sizeof(int));
  CHECK(p.colind);
  for (int row = 0, k = 0; row < n; row++) {
    for (int column = 0; column < n; column++) {
      if (keep(row, column)) p.colind[k++] = column;
    }
  }
  return p;
}

void pattern_free(pattern* p) {
  free(p->rowptrs);
  free(p->colind);
}

static int* local_copy(const int* source, int count) {
  int* copy = test_alloc(count * sizeof(int));
  test_upload(copy, source, count * sizeof(int));
  return copy;
}

model require_model(const pattern* p, int cells) {
  const pattern local = {p->n, p->nnz, local_copy(p->rowptrs, p->n + 1),
                         local_copy(p->colind, p->nnz)};
  return (model){.host = *p, .local = local, .cells = cells, .on_gpu = test_on_gpu()};
}

void model_free(model* m) {
  test_free(m->local.rowptrs);
  test_free(m->local.colind);
}

model model_of_cell(const model* m, int cell) {
  return (model){.host = m->host, .local = m->host, .cells = 1, .first_cell = m->first_cell + cell};
}

sunrealtype model_initial_value(const model* m, int cell, int row) {
  return (sunrealtype)(8 + (m->first_cell + cell + 3 * row) % 5) / 16;
}

int model_reset_state(const model* m, N_Vector y) {
  sunrealtype* values = calloc((size_t)m->cells * m->host.n, sizeof *values);
  if (!values) return -1;
  for (int cell = 0; cell < m->cells; cell++) {
    for (int row = 0; row < m->host.n; row++) {
      values[model_index(m, cell, row)] = model_initial_value(m, cell, row);
    }
  }
  const int status = N_VCopyFromHost_Batch(y, values);
  free(values);
  return status;
}

static SUNMemoryType memory_of(const model* m) {
  return m->on_gpu ? SUNMEMTYPE_DEVICE : SUNMEMTYPE_HOST;
}

N_Vector model_new_state(const model* m, SUNMemoryHelper helper, SUNContext ctx) {
  N_Vector y = N_VNew_Batch(m->cells, m->host.n, memory_of(m), helper, ctx);
  if (y && !N_VSetLayout_Batch(y, m->layout) && !N_VSetStream_Batch(y, m->stream) &&
      !model_reset_state(m, y)) {
    return y;
  }
  N_VDestroy(y);
  return NULL;
}

SUNMatrix model_new_matrix(const model* m, SUNMemoryHelper helper, SUNContext ctx) {
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(
      m->cells, m->host.n, m->host.n, m->host.nnz, memory_of(m), helper, NULL, ctx);
  if (A && !SUNMatrix_cuSparse_SetStream(A, m->stream)) return A;
  SUNMatDestroy(A);
  return NULL;
}

int model_fix_pattern(const model* m, SUNMatrix A) {
  return SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE) ||
         SUNMatrix_cuSparse_CopyToDevice(A, NULL, m->host.rowptrs, m->host.colind);
}
