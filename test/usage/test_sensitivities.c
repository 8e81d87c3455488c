/* Forward sensitivities, which solve many times with one factorisation. */
#include <math.h>
#include <stdlib.h>

#include <idas/idas.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>

#include "box.h"
#include "reference.h"

enum { CELLS = 5, N = 6, DIRECTIONS = 60 };

static struct {
  int (*setup)(SUNLinearSolver, SUNMatrix);
  int (*solve)(SUNLinearSolver, SUNMatrix, N_Vector, N_Vector, sunrealtype);
  long setups;
  long solves;
} spy;

/* Once the values are NaN, only the stored factors can give an answer. */
static int setup_and_poison(SUNLinearSolver solver, SUNMatrix A) {
  sunrealtype poison[CELLS * N * N];
  for (int k = 0; k < CELLS * N * N; k++) poison[k] = NAN;
  spy.setups++;
  const int status = spy.setup(solver, A);
  return status ? status : SUNMatrix_cuSparse_CopyToDevice(A, poison, NULL, NULL);
}

static int counted_solve(SUNLinearSolver solver, SUNMatrix A, N_Vector x, N_Vector b,
                         sunrealtype tolerance) {
  spy.solves++;
  return spy.solve(solver, A, x, b, tolerance);
}

/* The sensitivities to changes of the initial state in many directions. The model has no
 * parameters, but CVODES wants some to perturb. */
static N_Vector* advance_directions(box* b, void (*set)(N_Vector, const sunrealtype*), int cells) {
  static sunrealtype unused[DIRECTIONS];
  N_Vector* directions = N_VCloneVectorArray(DIRECTIONS, b->y);
  for (int k = 0; k < DIRECTIONS; k++) {
    sunrealtype entries[CELLS * N];
    for (int i = 0; i < cells * N; i++) entries[i] = (sunrealtype)cos(k * (1 + i % N));
    set(directions[k], entries);
  }
  sunrealtype t = 0;
  CHECK_OK(CVodeSensInit1(b->cvode, DIRECTIONS, CV_STAGGERED, NULL, directions));
  CHECK_OK(CVodeSetSensParams(b->cvode, unused, NULL, NULL));
  CHECK_OK(CVodeSensEEtolerances(b->cvode));
  CHECK_OK(CVodeSetSensErrCon(b->cvode, SUNTRUE));
  CHECK_OK(box_advance(b, END_TIME));
  CHECK_OK(CVodeGetSens(b->cvode, &t, directions));
  return directions;
}

static void set_batch(N_Vector v, const sunrealtype* entries) {
  CHECK_OK(N_VCopyFromHost_Batch(v, entries));
}

static void set_serial(N_Vector v, const sunrealtype* entries) {
  for (int i = 0; i < N; i++) NV_Ith_S(v, i) = entries[i];
}

static void check_directions(const model* m, N_Vector* directions, int cell) {
  model single = model_of_cell(m, cell);
  box dense = {.model = &single,
               .y = require_serial_state(&single),
               .A = SUNDenseMatrix(N, N, test_context())};
  dense.solver = SUNLinSol_Dense(dense.y, dense.A, test_context());
  CHECK_OK(box_start(&dense, NULL));
  N_Vector* expected = advance_directions(&dense, set_serial, 1);
  for (int k = 0; k < DIRECTIONS; k++) {
    sunrealtype* entries = require_entries(directions[k]);
    for (int i = 0; i < N; i++) {
      CHECK_CLOSE(entries[cell * N + i], NV_Ith_S(expected[k], i), AGREEMENT);
    }
    free(entries);
  }
  N_VDestroyVectorArray(expected, DIRECTIONS);
  box_destroy(&dense);
}

TEST(cvodes_solves_hundreds_of_times_with_each_factorisation) {
  pattern p = require_pattern(N, tridiagonal);
  model m = require_model(&p, CELLS);
  box b;
  CHECK_OK(box_create(&b, &m, NULL, test_context()));
  spy.setup = b.solver->ops->setup;
  spy.solve = b.solver->ops->solve;
  b.solver->ops->setup = setup_and_poison;
  b.solver->ops->solve = counted_solve;
  CHECK_OK(model_fix_pattern(&m, b.A));
  CHECK_OK(box_start(&b, model_jacobian));
  N_Vector* directions = advance_directions(&b, set_batch, CELLS);
  CHECK(spy.setups > 0 && spy.solves > 200 * spy.setups);
  for (int cell = 0; cell < CELLS; cell++) check_directions(&m, directions, cell);
  N_VDestroyVectorArray(directions, DIRECTIONS);
  box_destroy(&b);
  model_free(&m);
  pattern_free(&p);
}

/* The unknowns are (r, a), with a' + r = 0 and r = p k a^2, where k is 1 + the cell's number. */
static int decay_residual(sunrealtype t, N_Vector y, N_Vector yp, N_Vector result, void* p) {
  (void)t;
  sunrealtype state[CELLS][2];
  sunrealtype slope[CELLS][2];
  sunrealtype defect[CELLS][2];
  if (N_VCopyToHost_Batch(y, (sunrealtype*)state) || N_VCopyToHost_Batch(yp, (sunrealtype*)slope)) {
    return -1;
  }
  for (int c = 0; c < CELLS; c++) {
    defect[c][0] = slope[c][1] + state[c][0];
    defect[c][1] = state[c][0] - *(sunrealtype*)p * (1 + c) * state[c][1] * state[c][1];
  }
  return N_VCopyFromHost_Batch(result, (sunrealtype*)defect);
}

/* The derivative of that residual with respect to p, at p = 1. */
static int decay_sensitivity(int count, sunrealtype t, N_Vector y, N_Vector yp, N_Vector residual,
                             N_Vector* s, N_Vector* sp, N_Vector* result, void* p, N_Vector tmp1,
                             N_Vector tmp2, N_Vector tmp3) {
  (void)count, (void)t, (void)yp, (void)residual, (void)p, (void)tmp1, (void)tmp2, (void)tmp3;
  sunrealtype state[CELLS][2];
  sunrealtype by_p[CELLS][2];
  sunrealtype slope[CELLS][2];
  sunrealtype defect[CELLS][2];
  if (N_VCopyToHost_Batch(y, (sunrealtype*)state) || N_VCopyToHost_Batch(*s, (sunrealtype*)by_p) ||
      N_VCopyToHost_Batch(*sp, (sunrealtype*)slope)) {
    return -1;
  }
  for (int c = 0; c < CELLS; c++) {
    defect[c][0] = slope[c][1] + by_p[c][0];
    defect[c][1] = by_p[c][0] - (1 + c) * state[c][1] * (state[c][1] + 2 * by_p[c][1]);
  }
  return N_VCopyFromHost_Batch(*result, (sunrealtype*)defect);
}

/* Entry i of cell c is factor[i] k^power[i]. */
static N_Vector new_powers(const int factor[2], const int power[2]) {
  sunrealtype entries[CELLS * 2];
  for (int i = 0; i < CELLS * 2; i++) {
    const int k = 1 + i / 2;
    entries[i] = (sunrealtype)(factor[i % 2] * pow(k, power[i % 2]));
  }
  N_Vector v = N_VNew_Batch(CELLS, 2, test_memtype(), NULL, test_context());
  set_batch(v, entries);
  return v;
}

/* a = 1 / (1 + p k t), so at p = 1:  da/dp = -k t a^2  and  dr/dp = k a^2 (1 - 2 k t a). */
TEST(idas_matches_the_closed_form) {
  sunrealtype p = 1;
  N_Vector y = new_powers((int[]){1, 1}, (int[]){1, 0});
  N_Vector yp = new_powers((int[]){-2, -1}, (int[]){2, 1});
  N_Vector s = new_powers((int[]){1, 0}, (int[]){1, 0});
  N_Vector sp = new_powers((int[]){-4, -1}, (int[]){2, 1});
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(CELLS, 2, 2, 4, test_memtype(), NULL, NULL,
                                                         test_context());
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, NULL, (int[]){0, 2, 4}, (int[]){0, 1, 0, 1}));
  SUNLinearSolver solver = SUNLinSol_BatchLU(y, A, test_context());
  void* ida = IDACreate(test_context());
  CHECK_OK(IDAInit(ida, decay_residual, 0, y, yp));
  CHECK_OK(IDASetUserData(ida, &p));
  CHECK_OK(IDASStolerances(ida, STEP_TOLERANCE, STEP_TOLERANCE));
  CHECK_OK(IDASetLinearSolver(ida, solver, A));
  CHECK_OK(
      SUNMatrix_cuSparse_SetDQResFn(A, decay_residual, ida, IDAGetErrWeights, IDAGetCurrentStep));
  CHECK_OK(IDASetJacFn(ida, SUNMatrix_cuSparse_DQJacDAE));
  CHECK_OK(IDASensInit(ida, 1, IDA_STAGGERED, decay_sensitivity, &s, &sp));
  CHECK_OK(IDASensEEtolerances(ida));
  CHECK_OK(IDASetSensErrCon(ida, SUNTRUE));

  sunrealtype t = 0;
  CHECK_OK(IDASolve(ida, 1, &t, y, yp, IDA_NORMAL));
  CHECK_OK(IDAGetSens(ida, &t, &s));
  sunrealtype by_p[CELLS][2];
  CHECK_OK(N_VCopyToHost_Batch(s, (sunrealtype*)by_p));
  for (int c = 0; c < CELLS; c++) {
    const double k = 1 + c;
    const double a = 1 / (1 + k * t);
    CHECK_CLOSE(by_p[c][0], k * a * a * (1 - 2 * k * t * a), AGREEMENT);
    CHECK_CLOSE(by_p[c][1], -k * t * a * a, AGREEMENT);
  }
  IDAFree(&ida);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_Vector vectors[] = {y, yp, s, sp};
  for (int k = 0; k < 4; k++) N_VDestroy(vectors[k]);
}
