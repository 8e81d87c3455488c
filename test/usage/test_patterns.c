/* The ways in which programs get their pattern into the matrix. In all of them the solver is made
 * before there is a pattern, and freed after the matrix. */
#include <stdlib.h>
#include <string.h>

#include "box.h"
#include "reference.h"

enum { CELLS = 37, N = 9 };

static void check_one_analysis(CVLsJacFn jacobian, int (*prepare)(const model*, SUNMatrix)) {
  pattern p = require_pattern(N, scattered);
  model m = require_model(&p, CELLS);
  box b;
  CHECK_OK(box_create(&b, &m, NULL, test_context()));
  if (prepare) CHECK_OK(prepare(&m, b.A));
  CHECK_OK(box_start(&b, jacobian));
  CHECK_OK(box_advance(&b, END_TIME));
  check_against_dense_cvode(&m, b.y, END_TIME);
  CHECK(require_jacobians(&b) > 2);
  CHECK_EQ(require_analyses(b.solver), 1);

  int rowptrs[N + 1];
  int colind[N * N];
  CHECK_OK(SUNMatrix_cuSparse_CopyFromDevice(b.A, NULL, rowptrs, colind));
  CHECK(memcmp(rowptrs, p.rowptrs, sizeof rowptrs) == 0);
  CHECK(memcmp(colind, p.colind, p.nnz * sizeof(int)) == 0);
  box_destroy(&b);
  model_free(&m);
  pattern_free(&p);
}

TEST(uploaded_once_and_read_by_the_jacobian_kernel) {
  check_one_analysis(model_jacobian, model_fix_pattern);
}

static int jacobian_from_the_stack(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J,
                                   void* user_data, N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  const model* m = user_data;
  sunrealtype state[CELLS][N];
  struct {
    sunrealtype values[CELLS * N * N];
    int rowptrs[N + 1];
    int colind[N * N];
  } stack;
  if (N_VCopyToHost_Batch(y, (sunrealtype*)state)) return -1;
  memcpy(stack.rowptrs, m->host.rowptrs, sizeof stack.rowptrs);
  memcpy(stack.colind, m->host.colind, m->host.nnz * sizeof(int));
  for (int cell = 0, next = 0; cell < CELLS; cell++) {
    for (int row = 0; row < N; row++) {
      for (int k = stack.rowptrs[row]; k < stack.rowptrs[row + 1]; k++) {
        const int column = stack.colind[k];
        stack.values[next++] = model_derivative(m, cell, row, column, state[cell][column]);
      }
    }
  }
  const int status = model_stall(m) ||
                     SUNMatrix_cuSparse_CopyToDevice(J, stack.values, stack.rowptrs, stack.colind);
  explicit_bzero(&stack, sizeof stack);
  return -status;
}

TEST(uploaded_with_every_jacobian_from_buffers_that_die) {
  check_one_analysis(jacobian_from_the_stack, NULL);
}

static int copy_pattern(const model* m, SUNMatrix A) {
  test_upload(SUNMatrix_cuSparse_IndexPointers(A), m->host.rowptrs, (N + 1) * sizeof(int));
  test_upload(SUNMatrix_cuSparse_IndexValues(A), m->host.colind, m->host.nnz * sizeof(int));
  return 0;
}

static int copy_once(const model* m, SUNMatrix A) {
  return SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE) || copy_pattern(m, A);
}

static int write_once(const model* m, SUNMatrix A) {
  return SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE) || model_write_pattern(m, A);
}

static int jacobian_that_copies(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* m,
                                N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  return -(copy_pattern(m, J) || model_jacobian(t, y, fy, J, m, tmp1, tmp2, tmp3));
}

static int jacobian_that_writes(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* m,
                                N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  return -(model_write_pattern(m, J) || model_jacobian(t, y, fy, J, m, tmp1, tmp2, tmp3));
}

TEST(copied_through_the_index_pointers_once) {
  check_one_analysis(model_jacobian, copy_once);
}

TEST(written_by_a_kernel_once) {
  check_one_analysis(model_jacobian, write_once);
}

TEST(copied_through_the_index_pointers_every_time) {
  check_one_analysis(jacobian_that_copies, NULL);
}

TEST(written_by_a_kernel_every_time) {
  check_one_analysis(jacobian_that_writes, NULL);
}

static bool cycle_of_one(int row, int column) {
  return row == column || column == (row + 1) % N;
}

static bool cycle_of_two(int row, int column) {
  return row == column || column == (row + 2) % N;
}

/* The two patterns differ in their columns alone, and the library is never told of the change. */
TEST(a_change_is_noticed_by_its_content) {
  pattern first = require_pattern(N, cycle_of_one);
  pattern second = require_pattern(N, cycle_of_two);
  model m = require_model(&first, CELLS);
  box b;
  CHECK_OK(box_create(&b, &m, NULL, test_context()));
  int* colind = SUNMatrix_cuSparse_IndexValues(b.A);
  CHECK_OK(box_run(&b));
  CHECK_EQ(require_analyses(b.solver), 1);

  model_free(&m);
  m = require_model(&second, CELLS);
  test_upload(colind, second.colind, second.nnz * sizeof(int));
  CHECK_OK(model_reset_state(&m, b.y));
  CHECK_OK(CVodeReInit(b.cvode, 0, b.y));
  CHECK_OK(box_advance(&b, END_TIME));
  check_against_dense_cvode(&m, b.y, END_TIME);
  CHECK_EQ(require_analyses(b.solver), 2);

  /* Newton's method would forgive stale factors; a direct comparison does not. */
  N_Vector x = N_VClone(b.y);
  CHECK_OK(SUNLinSolSetup(b.solver, b.A));
  CHECK_OK(SUNLinSolSolve(b.solver, b.A, x, b.y, 0));
  check_against_dense_solve(&m, b.A, x, b.y);
  CHECK_EQ(require_analyses(b.solver), 2);
  N_VDestroy(x);
  box_destroy(&b);
  model_free(&m);
  pattern_free(&second);
  pattern_free(&first);
}

TEST(a_pattern_that_cvode_wipes_stops_the_run) {
  pattern p = require_pattern(N, scattered);
  model m = require_model(&p, CELLS);
  box b;
  CHECK_OK(box_create(&b, &m, NULL, test_context()));
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(b.A, NULL, p.rowptrs, p.colind));
  CHECK_OK(box_start(&b, model_jacobian));
  CHECK_EQ(box_advance(&b, END_TIME), CV_LSETUP_FAIL);
  CHECK(SUNLinSolSetup(b.solver, b.A) != 0);
  box_destroy(&b);
  model_free(&m);
  pattern_free(&p);
}
