/* A stiff nonlinear system on any pattern, with functions that run where the data lives:
 *
 *   f_i = 1 + d sum_j w_ij (y_j + y_j^2 / 4),   over the pattern's entries of row i.
 *
 * The stiffness d depends on the cell. The weights are unsymmetric and diagonally dominant. As a
 * DAE the residual is m_i y'_i - f_i, with m_i = 0 in every third row and 1 elsewhere.
 *
 * Only the functions named check_* or require_* end a test; the others return 0 on success, and
 * so may be called from any thread. */
#ifndef USAGE_MODEL_H
#define USAGE_MODEL_H

#include <stdbool.h>

#include <sunlinsol/sunlinsol_batchlu.h>
#include <sunmatrix/sunmatrix_cusparse_dq.h>

#include "support/test.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For the integrators, and for comparing two of their results. */
#ifdef SUNDIALS_SINGLE_PRECISION
#define STEP_TOLERANCE 1e-4F
#else
#define STEP_TOLERANCE 1e-8
#endif
#define AGREEMENT (100 * STEP_TOLERANCE)

typedef struct pattern {
  int n;
  int nnz;
  int* rowptrs;
  int* colind;
} pattern;

/* The n by n pattern of the entries that `keep` accepts. */
pattern require_pattern(int n, bool (*keep)(int row, int column));
bool tridiagonal(int row, int column);
bool full(int row, int column);
/* Irregular and unsymmetric, with a full diagonal. */
bool scattered(int row, int column);
void pattern_free(pattern* p);

typedef struct model {
  pattern host;  /* borrowed */
  pattern local; /* a copy where the data lives */
  int cells;
  int first_cell; /* the number of block 0, which sets its stiffness and initial state */
  SUNBatchLayout layout;
  bool on_gpu;
  cudaStream_t stream;
  long rhs_calls;
} model;

/* A cell-major model on the back end under test. */
model require_model(const pattern* p, int cells);
void model_free(model* m);

/* One cell of m, for SUNDIALS' serial vectors. It needs no freeing. */
model model_of_cell(const model* m, int cell);

size_t model_index(const model* m, int cell, int row);
sunrealtype model_initial_value(const model* m, int cell, int row);
bool model_is_differential(int row);
/* df_row / dy_column, for an entry of the pattern. */
sunrealtype model_derivative(const model* m, int cell, int row, int column, sunrealtype y_column);

/* A batch vector that holds the initial state, and a block matrix without a pattern. Both are in
 * the model's stream. NULL after an error. */
N_Vector model_new_state(const model* m, SUNMemoryHelper helper, SUNContext ctx);
SUNMatrix model_new_matrix(const model* m, SUNMemoryHelper helper, SUNContext ctx);
int model_reset_state(const model* m, N_Vector y);
int model_fix_pattern(const model* m, SUNMatrix A);

/* Callbacks; user_data is the model. The Jacobians read the matrix's own index arrays. */
int model_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data);
int model_system(N_Vector y, N_Vector f, void* user_data);
int model_residual(sunrealtype t, N_Vector y, N_Vector yp, N_Vector result, void* user_data);
int model_jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* user_data,
                   N_Vector tmp1, N_Vector tmp2, N_Vector tmp3);
int model_dae_jacobian(sunrealtype t, sunrealtype cj, N_Vector y, N_Vector yp, N_Vector residual,
                       SUNMatrix J, void* user_data, N_Vector tmp1, N_Vector tmp2, N_Vector tmp3);

/* Writes the model's pattern through the matrix's index pointers, by a kernel on the GPU. */
int model_write_pattern(const model* m, SUNMatrix A);

/* Keeps the model's stream busy for some milliseconds. */
int model_stall(const model* m);

#ifdef __cplusplus
}
#endif

#endif
