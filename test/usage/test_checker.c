/* The Jacobian checker: it names every planted fault, and accuses nothing else. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reference.h"

enum { CELLS = 50, N = 8 };

static bool without_5_4(int row, int column) {
  return tridiagonal(row, column) && (row != 5 || column != 4);
}

static void scale_value(SUNMatrix J, int block, int position, sunrealtype factor) {
  sunrealtype* value = SUNMatrix_cuSparse_BlockData(J, block) + position;
  sunrealtype host = 0;
  test_download(&host, value, sizeof host);
  host *= factor;
  test_upload(value, &host, sizeof host);
}

static void check_sign_and_hole(SUNBatchLayout layout) {
  pattern truth = require_pattern(N, tridiagonal);
  pattern declared = require_pattern(N, without_5_4);
  model m = require_model(&truth, CELLS);
  m.layout = layout;
  N_Vector y = model_new_state(&m, NULL, test_context());
  SUNMatrix J = SUNMatrix_cuSparse_NewBlockCSRWithMemory(CELLS, N, N, declared.nnz, test_memtype(),
                                                         NULL, NULL, test_context());
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(J, NULL, declared.rowptrs, declared.colind));
  CHECK_OK(model_jacobian(0, y, NULL, J, &m, NULL, NULL, NULL));
  scale_value(J, 17, declared.rowptrs[2], -1);

  char text[512] = "";
  SUNJacMismatch found[4];
  SUNJacCheck check = {.log = fmemopen(text, sizeof text, "w"), .mismatches = found, .capacity = 4};
  CHECK_OK(SUNMatrix_cuSparse_CheckJacODE(J, model_rhs, 0, y, &m, &check));
  CHECK_OK(fclose(check.log));
  CHECK_EQ(check.count, 2);

  const double slope = model_derivative(&m, 17, 2, 1, model_initial_value(&m, 17, 1));
  CHECK(found[0].block == 17 && found[0].row == 2 && found[0].column == 1);
  CHECK(!found[0].missing && found[0].blocks_affected == 1);
  CHECK_RELATIVE(found[0].stored, -slope, 10 * SUN_UNIT_ROUNDOFF);
  CHECK_RELATIVE(found[0].estimate, slope, 1e-3);
  CHECK(strstr(text, "block 17, row 2, column 1: stored as -"));

  const int block = found[1].block;
  CHECK(found[1].row == 5 && found[1].column == 4);
  CHECK(found[1].missing && found[1].blocks_affected == CELLS);
  CHECK_RELATIVE(found[1].estimate,
                 model_derivative(&m, block, 5, 4, model_initial_value(&m, block, 4)), 1e-3);
  CHECK(strstr(text, "row 5, column 4: missing from the pattern"));

  check = (SUNJacCheck){.mismatches = found, .capacity = 1};
  found[1].row = -1;
  CHECK_OK(SUNMatrix_cuSparse_CheckJacSys(J, model_system, y, &m, &check));
  CHECK(check.count == 2 && found[1].row == -1);
  SUNMatDestroy(J);
  N_VDestroy(y);
  model_free(&m);
  pattern_free(&declared);
  pattern_free(&truth);
}

TEST(names_a_wrong_sign_and_a_missing_entry) {
  check_sign_and_hole(SUNBATCH_CELL_MAJOR);
  check_sign_and_hole(SUNBATCH_SPECIES_MAJOR);
}

static long dae_faults(SUNMatrix J, sunrealtype cj, N_Vector y, model* m, sunrealtype tolerance) {
  SUNJacCheck check = {.tolerance = tolerance};
  CHECK_OK(SUNMatrix_cuSparse_CheckJacDAE(J, model_residual, 0, cj, y, y, m, &check));
  return check.count;
}

TEST(checks_a_dae_to_the_tolerance_given) {
  pattern p = require_pattern(N, scattered);
  model m = require_model(&p, CELLS);
  N_Vector y = model_new_state(&m, NULL, test_context());
  SUNMatrix J = model_new_matrix(&m, NULL, test_context());
  CHECK_OK(model_fix_pattern(&m, J));
  CHECK_OK(model_dae_jacobian(0, 30, y, y, NULL, J, &m, NULL, NULL, NULL));
  CHECK_EQ(dae_faults(J, 30, y, &m, 0), 0);
  CHECK_EQ(dae_faults(J, 60, y, &m, 0), 5); /* the differential rows */
  scale_value(J, 3, 0, SUN_RCONST(1.125));
  CHECK_EQ(dae_faults(J, 30, y, &m, 0), 1);
  CHECK_EQ(dae_faults(J, 30, y, &m, SUN_RCONST(0.25)), 0);
  scale_value(J, 3, 0, NAN);
  CHECK_EQ(dae_faults(J, 30, y, &m, SUN_RCONST(0.25)), 1);

  SUNJacCheck check = {.tolerance = -1};
  CHECK(SUNMatrix_cuSparse_CheckJacSys(J, model_system, y, &m, &check) < 0);
  CHECK_ERROR("tolerance");
  CHECK(SUNMatrix_cuSparse_CheckJacSys(J, model_system, y, &m, NULL) < 0);
  CHECK_ERROR("check is NULL");
  check.tolerance = 0;
  N_VConst(NAN, y);
  CHECK(SUNMatrix_cuSparse_CheckJacSys(J, model_system, y, &m, &check) < 0);
  CHECK_ERROR("not finite in block 0, row 0");
  SUNMatDestroy(J);
  N_VDestroy(y);
  model_free(&m);
  pattern_free(&p);
}

/* A temperature beside traces: an Arrhenius rate, a quadratic sink, a saturating uptake with a
 * small constant, and a source that cancels a loss. Negative amounts are refused. */
enum { STATES = 400, UNKNOWNS = 4 };
#define SATURATION (1e6 * SUN_UNIT_ROUNDOFF)

static int harsh_system(N_Vector u, N_Vector f, void* user_data) {
  (void)user_data;
  static sunrealtype state[STATES][UNKNOWNS];
  static sunrealtype rate[STATES][UNKNOWNS];
  if (N_VMin(u) < 0 || N_VCopyToHost_Batch(u, (sunrealtype*)state)) return 1;
  for (int c = 0; c < STATES; c++) {
    const sunrealtype* y = state[c];
    const double burning = 1e9 * exp(-15000 / y[0]) * y[1];
    rate[c][0] = 2000 * burning - (y[0] - 300);
    rate[c][1] = 1e4 * y[2] * y[3] - burning;
    rate[c][2] = burning - 3e7 * y[2] * y[2];
    rate[c][3] = 1 - y[3] / (SATURATION + y[3]);
  }
  return N_VCopyFromHost_Batch(f, (sunrealtype*)rate);
}

static void harsh_jacobian(const sunrealtype* y, sunrealtype* entries) {
  const double k = 1e9 * exp(-15000 / y[0]);
  const double by_temperature = k * y[1] * 15000 / (y[0] * y[0]);
  const double values[] = {2000 * by_temperature - 1,
                           2000 * k,
                           -by_temperature,
                           -k,
                           1e4 * y[3],
                           1e4 * y[2],
                           by_temperature,
                           k,
                           -6e7 * y[2],
                           -SATURATION / pow(SATURATION + y[3], 2)};
  for (int i = 0; i < 10; i++) entries[i] = (sunrealtype)values[i];
}

/* f = u / (K + u) with K = 1e-25, for u >= 0. */
static int abrupt_system(N_Vector u, N_Vector f, void* user_data) {
  (void)user_data;
  N_VAddConst(u, SUN_RCONST(1e-25), f);
  N_VDiv(u, f, f);
  return 0;
}

TEST(does_not_judge_a_bend_that_is_sharper_than_its_steps) {
  N_Vector u = N_VNew_Batch(1, 1, test_memtype(), NULL, test_context());
  SUNMatrix J =
      SUNMatrix_cuSparse_NewCSRWithMemory(1, 1, 1, test_memtype(), NULL, NULL, test_context());
  N_VConst(0, u);
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(J, (sunrealtype[]){SUN_RCONST(1e25)}, (int[]){0, 1},
                                           (int[]){0}));
  SUNJacCheck check = {.log = stdout};
  CHECK_OK(SUNMatrix_cuSparse_CheckJacSys(J, abrupt_system, u, NULL, &check));
  CHECK_EQ(check.count, 0);
  SUNMatDestroy(J);
  N_VDestroy(u);
}

TEST(is_right_on_states_that_span_thirty_decades) {
  static const int rowptrs[] = {0, 2, 6, 9, 10};
  static const int colind[] = {0, 1, 0, 1, 2, 3, 0, 1, 2, 3};
  static sunrealtype state[STATES][UNKNOWNS];
  static sunrealtype values[STATES][10];
  for (int c = 0; c < STATES; c++) {
    state[c][0] = test_random_real(300, 3000);
    for (int i = 1; i < UNKNOWNS; i++) {
      state[c][i] = test_random_int(0, 4) ? pow(10, test_random_real(-30, 0)) : 0;
    }
    harsh_jacobian(state[c], values[c]);
  }
  N_Vector u = N_VNew_Batch(STATES, UNKNOWNS, test_memtype(), NULL, test_context());
  SUNMatrix J = SUNMatrix_cuSparse_NewBlockCSRWithMemory(
      STATES, UNKNOWNS, UNKNOWNS, 10, test_memtype(), NULL, NULL, test_context());
  CHECK_OK(N_VCopyFromHost_Batch(u, (sunrealtype*)state));
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(J, (sunrealtype*)values, rowptrs, colind));
  SUNJacMismatch found;
  SUNJacCheck check = {.log = stdout, .mismatches = &found, .capacity = 1};
  CHECK_OK(SUNMatrix_cuSparse_CheckJacSys(J, harsh_system, u, NULL, &check));
  CHECK_EQ(check.count, 0);

  check.log = NULL;
  for (int k = 0; k < 10; k++) {
    for (int c = 0; c < STATES; c++) values[c][k] *= 2;
    CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(J, (sunrealtype*)values, NULL, NULL));
    CHECK_OK(SUNMatrix_cuSparse_CheckJacSys(J, harsh_system, u, NULL, &check));
    CHECK_EQ(check.count, 1);
    CHECK(found.column == colind[k] && rowptrs[found.row] <= k && k < rowptrs[found.row + 1]);
    for (int c = 0; c < STATES; c++) values[c][k] /= 2;
  }

  N_VScale(-1, u, u);
  CHECK_EQ(SUNMatrix_cuSparse_CheckJacSys(J, harsh_system, u, NULL, &check), SUN_ERR_USER_FCN_FAIL);
  CHECK_ERROR("returned 1 at the state");
  SUNMatDestroy(J);
  N_VDestroy(u);
}
