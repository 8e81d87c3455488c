/* Difference-quotient Jacobians, against the model's derivatives. */
#include <math.h>
#include <stdlib.h>

#include <kinsol/kinsol.h>
#include <nvector/nvector_serial.h>

#include "box.h"
#include "reference.h"

#define ROOT_ROUNDOFF sqrt(SUN_UNIT_ROUNDOFF)
#define CJ 50

typedef struct fixture {
  pattern pattern;
  model model;
  SUNMatrix J;
  N_Vector y;
  N_Vector* work; /* three for the callback, then f and y' */
} fixture;

static void set_up(fixture* f, int n, bool (*keep)(int, int), int cells, SUNBatchLayout layout) {
  f->pattern = require_pattern(n, keep);
  f->model = require_model(&f->pattern, cells);
  f->model.layout = layout;
  f->y = model_new_state(&f->model, NULL, test_context());
  f->J = model_new_matrix(&f->model, NULL, test_context());
  CHECK(f->y && f->J);
  f->work = N_VCloneVectorArray(5, f->y);
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(f->J, NULL, f->pattern.rowptrs, f->pattern.colind));
}

static void tear_down(fixture* f) {
  N_VDestroyVectorArray(f->work, 5);
  N_VDestroy(f->y);
  SUNMatDestroy(f->J);
  model_free(&f->model);
  pattern_free(&f->pattern);
}

/* An integrator's part, so that the callbacks can be called directly. */
static int tight_weights(void* integrator, N_Vector weights) {
  (void)integrator;
  N_VConst(1 / SUN_UNIT_ROUNDOFF, weights);
  return 0;
}

static int tiny_step(void* integrator, sunrealtype* step) {
  (void)integrator;
  *step = SUN_UNIT_ROUNDOFF;
  return 0;
}

static int call_system(fixture* f) {
  CHECK_OK(model_system(f->y, f->work[3], &f->model));
  return SUNMatrix_cuSparse_DQJacSys(f->y, f->work[3], f->J, &f->model, f->work[0], f->work[1]);
}

static int call_ode(fixture* f) {
  N_Vector* work = f->work;
  CHECK_OK(model_rhs(0, f->y, work[3], &f->model));
  return SUNMatrix_cuSparse_DQJacODE(0, f->y, work[3], f->J, &f->model, work[0], work[1], work[2]);
}

static int call_dae(fixture* f) {
  N_Vector* work = f->work;
  N_VScale(-1, f->y, work[4]);
  CHECK_OK(model_residual(0, f->y, work[4], work[3], &f->model));
  return SUNMatrix_cuSparse_DQJacDAE(0, CJ, f->y, work[4], work[3], f->J, &f->model, work[0],
                                     work[1], work[2]);
}

/* J is sign df/dy + cj m, to a few square roots of roundoff beside the diagonal, and y is intact.
 */
static void check_values(const fixture* f, double sign, double cj) {
  const model* m = &f->model;
  sunrealtype* values = require_values(f->J);
  sunrealtype* y = require_entries(f->y);
  for (int cell = 0; cell < m->cells; cell++) {
    const sunrealtype* block = values + (size_t)cell * SUNMatrix_cuSparse_BlockNNZ(f->J);
    for (int row = 0; row < m->host.n; row++) {
      CHECK(y[model_index(m, cell, row)] == model_initial_value(m, cell, row));
      const double scale = fabs(model_derivative(m, cell, row, row, 1)) + cj + 1;
      for (int k = m->host.rowptrs[row]; k < m->host.rowptrs[row + 1]; k++) {
        const int column = m->host.colind[k];
        const double expected =
            sign * model_derivative(m, cell, row, column, y[model_index(m, cell, column)]) +
            (row == column && model_is_differential(row) ? cj : 0);
        CHECK_CLOSE(block[k] / scale, expected / scale, 10 * ROOT_ROUNDOFF);
      }
    }
  }
  free(y);
  free(values);
}

static int colors_of(SUNMatrix J) {
  int colors = 0;
  CHECK_OK(SUNMatrix_cuSparse_GetDQStats(J, &colors, NULL));
  return colors;
}

static void check_all_forms(int n, bool (*keep)(int, int), int cells, int expected_colors) {
  for (int layout = 0; layout < 2; layout++) {
    fixture f;
    set_up(&f, n, keep, cells, (SUNBatchLayout)layout);
    CHECK_OK(SUNMatrix_cuSparse_SetDQSysFn(f.J, model_system, NULL));
    CHECK_OK(call_system(&f));
    check_values(&f, 1, 0);
    CHECK_OK(SUNMatrix_cuSparse_SetDQResFn(f.J, model_residual, &f, tight_weights, tiny_step));
    CHECK_OK(call_dae(&f));
    check_values(&f, -1, CJ);
    CHECK_OK(SUNMatrix_cuSparse_SetDQRhsFn(f.J, model_rhs, &f, tight_weights, tiny_step));
    CHECK_OK(call_ode(&f));
    check_values(&f, 1, 0);
    if (expected_colors) CHECK_EQ(colors_of(f.J), expected_colors);
    tear_down(&f);
  }
}

static bool diagonal(int row, int column) {
  return row == column;
}

static bool arrow(int row, int column) {
  return row == 0 || column == 0 || row == column;
}

/* Row 1 and column 4 are empty. */
static bool with_holes(int row, int column) {
  return row != 1 && column != 4 && tridiagonal(row, column);
}

TEST(a_band_takes_its_width_in_colours) {
  check_all_forms(1, diagonal, 70, 1);
  check_all_forms(50, diagonal, 31, 1);
  check_all_forms(100, tridiagonal, 33, 3);
  check_all_forms(3000, tridiagonal, 1, 3);
}

TEST(colours_may_fill_several_groups) {
  check_all_forms(16, full, 32, 16);
  check_all_forms(17, full, 65, 17);
  check_all_forms(40, arrow, 100, 40);
  check_all_forms(61, scattered, 45, 0);
}

TEST(rows_and_columns_may_be_empty) {
  check_all_forms(7, with_holes, 5, 3);
}

TEST(a_new_pattern_with_unsorted_columns_and_spare_room_is_coloured_again) {
  fixture f;
  set_up(&f, 12, full, 40, SUNBATCH_CELL_MAJOR);
  CHECK_OK(SUNMatrix_cuSparse_SetDQSysFn(f.J, model_system, NULL));
  CHECK_OK(call_system(&f));
  CHECK_EQ(colors_of(f.J), 12);

  model_free(&f.model);
  pattern_free(&f.pattern);
  f.pattern = require_pattern(12, tridiagonal);
  for (int row = 0; row < 12; row++) {
    int* columns = f.pattern.colind + f.pattern.rowptrs[row];
    const int first = columns[0];
    columns[0] = columns[1];
    columns[1] = first;
  }
  f.model = require_model(&f.pattern, 40);
  CHECK_OK(model_write_pattern(&f.model, f.J));
  CHECK_OK(call_system(&f));
  CHECK_EQ(colors_of(f.J), 3);
  check_values(&f, 1, 0);
  tear_down(&f);
}

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
TEST_GPU(the_matrix_may_be_in_another_stream) {
  fixture f;
  set_up(&f, 20, full, 3000, SUNBATCH_CELL_MAJOR);
  CHECK_OK(cudaStreamCreateWithFlags(&f.model.stream, cudaStreamNonBlocking));
  CHECK_OK(N_VSetStream_Batch(f.y, f.model.stream));
  CHECK_OK(SUNMatrix_cuSparse_SetDQSysFn(f.J, model_system, NULL));
  for (int round = 0; round < 2; round++) {
    CHECK_OK(SUNMatZero(f.J));
    CHECK_OK(model_stall(&f.model));
    CHECK_OK(call_system(&f));
    check_values(&f, 1, 0);
  }
  CHECK_OK(cudaStreamDestroy(f.model.stream));
  tear_down(&f);
}
#endif

static void check_three_calls_per_jacobian(int cells) {
  pattern p = require_pattern(100, tridiagonal);
  model m = require_model(&p, cells);
  box b;
  CHECK_OK(box_create(&b, &m, NULL, test_context()));
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(b.A, NULL, p.rowptrs, p.colind));
  CHECK_OK(box_start(&b, SUNMatrix_cuSparse_DQJacODE));
  CHECK_OK(SUNMatrix_cuSparse_SetDQRhsFn(b.A, model_rhs, b.cvode, CVodeGetErrWeights,
                                         CVodeGetCurrentStep));
  CHECK_OK(box_advance(&b, END_TIME));
  long by_cvode = 0;
  long by_us = 0;
  CHECK_OK(CVodeGetNumRhsEvals(b.cvode, &by_cvode));
  CHECK_OK(SUNMatrix_cuSparse_GetDQStats(b.A, NULL, &by_us));
  CHECK(require_jacobians(&b) > 1);
  CHECK_EQ(m.rhs_calls - by_cvode, 3 * require_jacobians(&b));
  CHECK_EQ(by_us, 3 * require_jacobians(&b));
  check_against_dense_cvode(&m, b.y, END_TIME);
  box_destroy(&b);
  model_free(&m);
  pattern_free(&p);
}

TEST(tridiagonal_blocks_take_three_calls_whatever_the_batch) {
  check_three_calls_per_jacobian(2);
  check_three_calls_per_jacobian(1000);
}

/* After a long time the ODE is at its steady state. */
TEST(kinsol_finds_the_steady_state_with_species_major_vectors) {
  fixture f;
  set_up(&f, 15, scattered, 40, SUNBATCH_SPECIES_MAJOR);
  N_Vector scale = f.work[0];
  N_VConst(SUN_RCONST(0.125), scale);
  SUNLinearSolver solver = SUNLinSol_BatchLU(f.y, f.J, test_context());
  void* kinsol = KINCreate(test_context());
  CHECK_OK(KINInit(kinsol, model_system, f.y));
  CHECK_OK(KINSetUserData(kinsol, &f.model));
  CHECK_OK(KINSetFuncNormTol(kinsol, STEP_TOLERANCE));
  CHECK_OK(KINSetLinearSolver(kinsol, solver, f.J));
  CHECK_OK(SUNMatrix_cuSparse_SetDQSysFn(f.J, model_system, scale));
  CHECK_OK(KINSetJacFn(kinsol, SUNMatrix_cuSparse_DQJacSys));
  CHECK(KINSol(kinsol, f.y, KIN_LINESEARCH, scale, scale) >= 0);
  check_against_dense_cvode(&f.model, f.y, 100);
  KINFree(&kinsol);
  SUNLinSolFree(solver);
  tear_down(&f);
}

TEST_HOST(serial_vectors_serve_in_either_layout) {
  for (int layout = 0; layout < 2; layout++) {
    fixture f;
    set_up(&f, 9, scattered, 11, (SUNBatchLayout)layout);
    N_Vector y = N_VMake_Serial(99, N_VGetData_Batch(f.y), test_context());
    N_Vector* work = N_VCloneVectorArray(3, y);
    CHECK_OK(SUNMatrix_cuSparse_SetVectorLayout(f.J, (SUNBatchLayout)layout));
    CHECK_OK(SUNMatrix_cuSparse_SetDQSysFn(f.J, model_system, NULL));
    CHECK_OK(model_system(y, work[0], &f.model));
    CHECK_OK(SUNMatrix_cuSparse_DQJacSys(y, work[0], f.J, &f.model, work[1], work[2]));
    check_values(&f, 1, 0);
    N_VDestroyVectorArray(work, 3);
    N_VDestroy(y);
    tear_down(&f);
  }
}

/* f = u, defined only for u <= 0. */
static int nonpositive_identity(N_Vector u, N_Vector f, void* user_data) {
  (void)user_data;
  N_VScale(-1, u, f);
  if (N_VMin(f) < 0) return 7;
  N_VScale(1, u, f);
  return 0;
}

TEST(increments_respect_constraints_and_failures_are_passed_on) {
  fixture f;
  set_up(&f, 4, diagonal, 3, SUNBATCH_CELL_MAJOR);
  N_Vector* work = f.work;
  N_VConst(0, f.y);
  N_VConst(0, work[3]);
  N_VConst(-1, work[4]);
  CHECK_OK(SUNMatrix_cuSparse_SetDQSysFn(f.J, nonpositive_identity, NULL));
  CHECK_EQ(SUNMatrix_cuSparse_DQJacSys(f.y, work[3], f.J, NULL, work[0], work[1]), 7);
  CHECK_OK(SUNMatrix_cuSparse_SetDQConstraints(f.J, work[4]));
  CHECK_OK(SUNMatrix_cuSparse_DQJacSys(f.y, work[3], f.J, NULL, work[0], work[1]));
  sunrealtype* values = require_values(f.J);
  for (int k = 0; k < 12; k++) CHECK(values[k] == 1);
  free(values);
  tear_down(&f);
}

TEST(misuse_is_refused_by_name) {
  fixture f;
  set_up(&f, 5, tridiagonal, 4, SUNBATCH_CELL_MAJOR);
  CHECK(call_ode(&f) < 0);
  CHECK_ERROR("SetDQRhsFn");
  CHECK(SUNMatrix_cuSparse_SetDQRhsFn(f.J, NULL, &f, tight_weights, tiny_step) < 0);
  CHECK_ERROR("function to differentiate is NULL");
  CHECK(SUNMatrix_cuSparse_SetDQRhsFn(f.J, model_rhs, &f, NULL, tiny_step) < 0);
  CHECK_ERROR("CVodeGetErrWeights");

  N_Vector scale = N_VNew_Batch(4, 5, test_memtype(), NULL, test_context());
  CHECK_OK(N_VSetLayout_Batch(scale, SUNBATCH_SPECIES_MAJOR));
  CHECK_OK(SUNMatrix_cuSparse_SetDQSysFn(f.J, model_system, scale));
  CHECK(call_dae(&f) < 0);
  CHECK_ERROR("SetDQResFn");
  CHECK(call_system(&f) < 0);
  CHECK_ERROR("different layouts");
  N_VDestroy(scale);

  SUNMatDestroy(f.J);
  f.J = model_new_matrix(&f.model, NULL, test_context());
  CHECK_OK(SUNMatrix_cuSparse_SetDQSysFn(f.J, model_system, NULL));
  CHECK(call_system(&f) < 0);
  CHECK_ERROR("need the pattern");

  SUNMatrix wide =
      SUNMatrix_cuSparse_NewCSRWithMemory(3, 5, 4, test_memtype(), NULL, NULL, test_context());
  CHECK(SUNMatrix_cuSparse_SetDQSysFn(wide, model_system, NULL) < 0);
  CHECK_ERROR("3 by 5");
  SUNMatDestroy(wide);
  tear_down(&f);
}
