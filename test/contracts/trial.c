#include "trial.h"

#include <string.h>

#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>

#define LENGTH_OF(array) ((int)(sizeof(array) / sizeof *(array)))

entries get(N_Vector v) {
  entries values = {.cells = (int)N_VGetLength(v) / N};
  if (N_VGetVectorID(v) == SUNDIALS_NVEC_SERIAL) {
    memcpy(values.at, NV_DATA_S(v), values.cells * sizeof *values.at);
  } else {
    CHECK_OK(N_VCopyToHost_Batch(v, (sunrealtype*)values.at));
  }
  return values;
}

int put(N_Vector v, entries values) {
  if (N_VGetVectorID(v) != SUNDIALS_NVEC_SERIAL) {
    return N_VCopyFromHost_Batch(v, (sunrealtype*)values.at);
  }
  memcpy(NV_DATA_S(v), values.at, values.cells * sizeof *values.at);
  return 0;
}

int put_blocks(SUNMatrix A, blocks values) {
  if (SUNMatGetID(A) != SUNMATRIX_DENSE) {
    return SUNMatrix_cuSparse_CopyToDevice(A, (sunrealtype*)values.at, NULL, NULL);
  }
  for (int row = 0; row < values.cells * N; row++) {
    for (int j = 0; j < N; j++)
      SM_ELEMENT_D(A, row, row - row % N + j) = values.at[row / N][row % N][j];
  }
  return 0;
}

static N_Vector keep(trial* run, N_Vector v) {
  CHECK(v && run->vector_count < LENGTH_OF(run->vectors));
  return run->vectors[run->vector_count++] = v;
}

static N_Vector make_vector(trial* run, bool ours, int cells, const sunrealtype block[N]) {
  N_Vector v = keep(run, ours ? N_VNew_Batch(cells, N, test_memtype(), NULL, test_context())
                              : N_VNew_Serial(cells * N, test_context()));
  entries values = {.cells = cells};
  for (int cell = 0; cell < cells; cell++) memcpy(values.at[cell], block, sizeof *values.at);
  CHECK_OK(put(v, values));
  return v;
}

N_Vector trial_vector(trial* run, int cells, const sunrealtype block[N]) {
  return make_vector(run, run->kind != STOCK, cells, block);
}

N_Vector trial_input(trial* run, const sunrealtype block[N]) {
  return make_vector(run, run->kind == OURS, CELLS, block);
}

N_Vector trial_clone(trial* run, N_Vector v, sunrealtype value) {
  N_Vector clone = keep(run, N_VClone(v));
  N_VConst(value, clone);
  return clone;
}

linear_system trial_system(trial* run, N_Vector v) {
  static const int rowptrs[] = {0, 3, 6, 9}, columns[] = {0, 1, 2, 0, 1, 2, 0, 1, 2};
  const int length = (int)N_VGetLength(v);
  linear_system made;
  if (run->kind == STOCK) {
    made.A = SUNDenseMatrix(length, length, test_context());
    made.solver = SUNLinSol_Dense(v, made.A, test_context());
  } else {
    made.A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(length / N, N, N, N * N, test_memtype(), NULL,
                                                      NULL, test_context());
    CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(made.A, NULL, rowptrs, columns));
    CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(made.A, SUNTRUE));
    made.solver = SUNLinSol_BatchLU(v, made.A, test_context());
  }
  CHECK(made.solver && run->system_count < LENGTH_OF(run->systems));
  return run->systems[run->system_count++] = made;
}

void record(trial* run, double value) {
  CHECK(isfinite(value) && run->record_count < LENGTH_OF(run->records));
  run->records[run->record_count++] = value;
}

void record_vector(trial* run, N_Vector v) {
  const entries values = get(v);
  for (int i = 0; i < values.cells * N; i++) record(run, values.at[i / N][i % N]);
}

static trial run_with(objects kind, void (*feature)(trial* run)) {
  trial run = {.kind = kind, .p = {1, 4}};
  run.y = trial_vector(&run, CELLS, (sunrealtype[]){0.8, 0.15, 0.05});
  run.system = trial_system(&run, run.y);
  feature(&run);
  CHECK_MSG(!test_last_error()[0], "an error was reported");
  for (int k = 0; k < run.system_count; k++) {
    SUNLinSolFree(run.systems[k].solver);
    SUNMatDestroy(run.systems[k].A);
  }
  for (int k = 0; k < run.vector_count; k++) N_VDestroy(run.vectors[k]);
  return run;
}

void compare(void (*feature)(trial* run)) {
  const trial expected = run_with(STOCK, feature);
  CHECK(expected.record_count > 0);
  for (int kind = OURS; kind <= (test_on_gpu() ? OURS : STOCK_INPUTS); kind++) {
    const trial actual = run_with(kind, feature);
    CHECK_EQ(actual.record_count, expected.record_count);
    for (int k = 0; k < expected.record_count; k++) {
      CHECK_CLOSE(actual.records[k], expected.records[k], AGREEMENT);
    }
  }
}

static sunrealtype first_rate(const trial* run, int cell) {
  return (1 + 10 * cell) * run->p[0];
}

entries model_rates(const trial* run, N_Vector y) {
  const entries state = get(y);
  entries f = {.cells = state.cells};
  for (int cell = 0; cell < f.cells; cell++) {
    const sunrealtype* u = state.at[cell];
    f.at[cell][0] = -first_rate(run, cell) * u[0] + run->p[1] * u[1] * u[2];
    f.at[cell][2] = 3 * u[1] * u[1];
    f.at[cell][1] = -f.at[cell][0] - f.at[cell][2];
  }
  return f;
}

blocks model_derivatives(const trial* run, N_Vector y) {
  const entries state = get(y);
  blocks J = {.cells = state.cells};
  for (int cell = 0; cell < J.cells; cell++) {
    const sunrealtype* u = state.at[cell];
    J.at[cell][0][0] = -first_rate(run, cell);
    J.at[cell][0][1] = run->p[1] * u[2];
    J.at[cell][0][2] = run->p[1] * u[1];
    J.at[cell][2][1] = 6 * u[1];
    for (int j = 0; j < N; j++) J.at[cell][1][j] = -J.at[cell][0][j] - J.at[cell][2][j];
  }
  return J;
}

blocks model_transposed(const trial* run, N_Vector y, sunrealtype scale) {
  const blocks J = model_derivatives(run, y);
  blocks result = {.cells = J.cells};
  for (int cell = 0; cell < J.cells; cell++) {
    for (int k = 0; k < N * N; k++)
      result.at[cell][k / N][k % N] = scale * J.at[cell][k % N][k / N];
  }
  return result;
}

entries model_transposed_product(const trial* run, N_Vector y, sunrealtype scale, N_Vector v) {
  const blocks T = model_transposed(run, y, scale);
  const entries x = get(v);
  entries product = {.cells = T.cells};
  for (int cell = 0; cell < T.cells; cell++) {
    for (int k = 0; k < N * N; k++)
      product.at[cell][k / N] += T.at[cell][k / N][k % N] * x.at[cell][k % N];
  }
  return product;
}

int model_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* run) {
  (void)t;
  return put(ydot, model_rates(run, y));
}

int model_jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* run, N_Vector tmp1,
                   N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  return put_blocks(J, model_derivatives(run, y));
}

int model_root(sunrealtype t, N_Vector y, sunrealtype* g, void* run) {
  (void)t, (void)run;
  g[0] = get(y).at[1][0] - SUN_RCONST(0.5);
  return 0;
}

void check_statistics(int (*print)(void*, FILE*, SUNOutputFormat), void* memory, const char* name) {
  char text[8192] = "";
  FILE* file = fmemopen(text, sizeof text - 1, "w");
  CHECK(file);
  const int status = print(memory, file, SUN_OUTPUTFORMAT_TABLE);
  CHECK_OK(fclose(file));
  CHECK_OK(status);
  CHECK_MSG(strstr(text, name), "the statistics are: %s", text);
}
