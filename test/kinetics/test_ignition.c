/* Whole time steps at the default tolerances: every cell against a tightly converged Cantera. */
#include <math.h>
#include <string.h>
#include <sunlinsol/sunlinsol_batchlu.h>

#include "advance.h"
#include "fixture.h"
#include "support/test.h"

/* Advances `copies` times the case's cells in one batch; the others lie between those. */
static void check_step(const char* folder, const char* name, kin_jacobian_kind kind,
                       kin_settings settings, int copies) {
  fixture f;
  fixture_open(&f, folder, name, kind);
  kin_cells expected;
  kin_cells cells;
  CHECK(kin_cells_read(&expected, fixture_path(&f, ".result"), f.model.mechanism.species_count));
  CHECK(kin_cells_spread(&cells, &f.loaded.cells, copies * expected.count));
  CHECK(!kin_deviation_acceptable(kin_cells_deviation(&cells, &expected)));

  long counters[KIN_COUNTERS] = {0};
  CHECK(kin_advance(f.evaluator, &settings, f.loaded.time_step, &cells, counters));
  const kin_deviation deviation = kin_cells_deviation(&cells, &expected);
  printf("%s, %d cells: %ld steps, within %.2g K and %.2g\n", name, cells.count,
         counters[KIN_STEPS], deviation.temperature, deviation.mass_fraction);
  CHECK(deviation.temperature <= 0.5);
  CHECK(deviation.mass_fraction <= 1e-4);
  kin_cells_free(&cells);
  kin_cells_free(&expected);
  fixture_close(&f);
}

static void check_defaults(const char* folder, const char* name, int copies) {
  check_step(folder, name, KIN_JACOBIAN_SPARSE, kin_default_settings(), copies);
}

TEST(h2o2) {
  check_defaults(GENERATED, "h2o2", 1);
}
TEST(gri30) {
  check_defaults(GENERATED, "gri30", 1);
}
TEST(dodecane) {
  check_defaults(GENERATED, "dodecane", 1);
}
TEST(version_1_file) {
  check_defaults(KEPT, "version_1", 1);
}
TEST_GPU(full_batch_of_65536_gri30_cells) {
  check_defaults(GENERATED, "gri30", 1024);
}

TEST(exact_jacobian) {
  check_step(GENERATED, "h2o2", KIN_JACOBIAN_EXACT, kin_default_settings(), 1);
}

TEST(plain_path) {
  kin_settings settings = kin_default_settings();
  settings.fused = false;
  check_step(GENERATED, "h2o2", KIN_JACOBIAN_SPARSE, settings, 1);
}

static SUNLinearSolver single_precision_lu(N_Vector y, SUNMatrix A, SUNContext context) {
  SUNLinearSolver solver = SUNLinSol_BatchLU(y, A, context);
  CHECK_OK(SUNLinSol_BatchLU_SetSinglePrecisionFactors(solver, SUNTRUE));
  return solver;
}

TEST(single_precision_factors) {
  kin_settings settings = kin_default_settings();
  settings.new_solver = single_precision_lu;
  check_step(GENERATED, "gri30", KIN_JACOBIAN_SPARSE, settings, 1);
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
