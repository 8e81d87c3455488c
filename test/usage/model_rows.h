/* The model's mathematics, written for one row. It compiles as C and as CUDA. */
#ifndef USAGE_MODEL_ROWS_H
#define USAGE_MODEL_ROWS_H

#include "model.h"

#ifdef __CUDACC__
#define ROW_FUNCTION static __device__ inline
#else
#define ROW_FUNCTION static inline
#endif

typedef enum row_task { FUNCTION_ROW, JACOBIAN_ROW, PATTERN_ROW } row_task;

typedef struct row_work {
  row_task task;
  const sunrealtype* y;
  const sunrealtype* yp;
  sunrealtype* result; /* the function's values, or the matrix's */
  pattern stored;      /* the matrix's index arrays */
  sunrealtype sign;
  sunrealtype cj;
} row_work;

ROW_FUNCTION size_t index_of(const model* m, int cell, int row) {
  if (m->layout == SUNBATCH_SPECIES_MAJOR) return (size_t)row * m->cells + cell;
  return (size_t)cell * m->local.n + row;
}

ROW_FUNCTION sunrealtype mass_of(int row) {
  return row % 3 == 1 ? 0 : 1;
}

/* d w_ij */
ROW_FUNCTION sunrealtype weight_of(const model* m, const pattern* p, int cell, int row,
                                   int column) {
  const sunrealtype stiffness = 1 + 7 * ((m->first_cell + cell) % 13);
  if (row == column) return -stiffness * (p->rowptrs[row + 1] - p->rowptrs[row]);
  return stiffness * (3 + (row + 2 * column) % 7) / 10;
}

/* f, or the residual if there is a yp. */
ROW_FUNCTION void function_row(const model* m, const row_work* work, int cell, int row) {
  sunrealtype f = 1;
  for (int k = m->local.rowptrs[row]; k < m->local.rowptrs[row + 1]; k++) {
    const int column = m->local.colind[k];
    const sunrealtype value = work->y[index_of(m, cell, column)];
    f += weight_of(m, &m->local, cell, row, column) * (value + value * value / 4);
  }
  const size_t i = index_of(m, cell, row);
  work->result[i] = work->yp ? mass_of(row) * work->yp[i] - f : f;
}

/* sign df/dy + cj m, in the pattern that the matrix holds. */
ROW_FUNCTION void jacobian_row(const model* m, const row_work* work, int cell, int row) {
  for (int k = work->stored.rowptrs[row]; k < work->stored.rowptrs[row + 1]; k++) {
    const int column = work->stored.colind[k];
    const sunrealtype slope = 1 + work->y[index_of(m, cell, column)] / 2;
    work->result[(size_t)cell * work->stored.nnz + k] =
        work->sign * weight_of(m, &m->local, cell, row, column) * slope +
        (row == column ? work->cj * mass_of(row) : 0);
  }
}

ROW_FUNCTION void pattern_row(const model* m, const pattern* stored, int row) {
  if (row == 0) stored->rowptrs[0] = 0;
  stored->rowptrs[row + 1] = m->local.rowptrs[row + 1];
  for (int k = m->local.rowptrs[row]; k < m->local.rowptrs[row + 1]; k++) {
    stored->colind[k] = m->local.colind[k];
  }
}

ROW_FUNCTION void do_row(const model* m, const row_work* work, int cell, int row) {
  if (work->task == FUNCTION_ROW) function_row(m, work, cell, row);
  if (work->task == JACOBIAN_ROW) jacobian_row(m, work, cell, row);
  if (work->task == PATTERN_ROW && cell == 0) pattern_row(m, &work->stored, row);
}

#ifdef __cplusplus
extern "C" {
#endif

/* In the model's stream. Both return 0 on success. */
int launch_rows(const model* m, const row_work* work);
int launch_stall(const model* m);

#ifdef __cplusplus
}
#endif

#endif
