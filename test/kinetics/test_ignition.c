/* Whole time steps at the default tolerances: every cell against a tightly converged Cantera. */
#include <sunlinsol/sunlinsol_batchlu.h>

#include "advance.h"
#include "fixture.h"
#include "support/test.h"

static void check_defaults(const char* folder, const char* name) {
  fixture_check_step(folder, name, KIN_JACOBIAN_SPARSE, kin_default_settings(), 1);
}

TEST(h2o2) {
  check_defaults(GENERATED, "h2o2");
}
TEST(gri30) {
  check_defaults(GENERATED, "gri30");
}
TEST(dodecane) {
  check_defaults(GENERATED, "dodecane");
}
TEST(version_1_file) {
  check_defaults(KEPT, "version_1");
}

TEST_HOST(a_long_step_that_ends_in_mid_ignition) {
  check_defaults(GENERATED, "h2o2_long");
  check_defaults(GENERATED, "gri30_long");
}

TEST(exact_jacobian) {
  fixture_check_step(GENERATED, "h2o2", KIN_JACOBIAN_EXACT, kin_default_settings(), 1);
}

TEST(plain_path) {
  kin_settings settings = kin_default_settings();
  settings.fused = false;
  fixture_check_step(GENERATED, "h2o2", KIN_JACOBIAN_SPARSE, settings, 1);
}

static SUNLinearSolver single_precision_lu(N_Vector y, SUNMatrix A, SUNContext context) {
  SUNLinearSolver solver = SUNLinSol_BatchLU(y, A, context);
  CHECK_OK(SUNLinSol_BatchLU_SetSinglePrecisionFactors(solver, SUNTRUE));
  return solver;
}

TEST(single_precision_factors) {
  kin_settings settings = kin_default_settings();
  settings.new_solver = single_precision_lu;
  fixture_check_step(GENERATED, "gri30", KIN_JACOBIAN_SPARSE, settings, 1);
}

TEST(one_hopeless_cell_fails_the_batch_and_changes_no_state) {
  fixture f;
  fixture_open(&f, KEPT, "version_1", KIN_JACOBIAN_SPARSE);
  kin_cells* given = &f.loaded.cells;
  given->states[3 * given->unknowns - 1] = SUN_RCONST(1e30);
  kin_cells cells;
  CHECK(kin_cells_spread(&cells, given, given->count));
  const kin_settings settings = kin_default_settings();
  long counters[KIN_COUNTERS] = {0};
  CHECK(!kin_advance(f.evaluator, &settings, f.loaded.time_step, &cells, counters));
  for (int i = 0; i < given->count * given->unknowns; i++)
    CHECK(cells.states[i] == given->states[i]);
  kin_cells_free(&cells);
  fixture_close(&f);
}
