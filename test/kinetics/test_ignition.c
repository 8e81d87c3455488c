/* Whole time steps at the default tolerances: every cell against a tightly converged Cantera. */
#include "fixture.h"
#include "support/test.h"

TEST(h2o2) {
  fixture_check_case(GENERATED, "h2o2");
}
TEST(gri30) {
  fixture_check_case(GENERATED, "gri30");
}
TEST(dodecane) {
  fixture_check_case(GENERATED, "dodecane");
}
TEST(kept_files_of_each_version) {
  fixture_check_case(KEPT, "version_1");
  fixture_check_case(KEPT, "version_2");
}

TEST_HOST(a_long_step_that_ends_in_mid_ignition) {
  fixture_check_case(GENERATED, "h2o2_long");
  fixture_check_case(GENERATED, "gri30_long");
}

TEST(exact_jacobian_after_the_sparse_one) {
  FOR_EACH_INTEGRATOR {
    fixture f;
    fixture_open(&f, GENERATED, "h2o2", integrator);
    fixture_check_step(&f, 1);
    const int64_t sparse = SUNKinetics_GetCount(f.reactors, SUNKINETICS_JACOBIAN_ENTRIES);
    CHECK_OK(SUNKinetics_SetExactJacobian(f.reactors, 1));
    CHECK(SUNKinetics_GetCount(f.reactors, SUNKINETICS_JACOBIAN_ENTRIES) > sparse);
    fixture_check_step(&f, 1);
    fixture_close(&f);
  }
}

TEST(single_precision_factors) {
  FOR_EACH_INTEGRATOR {
    fixture f;
    fixture_open(&f, GENERATED, "gri30", integrator);
    CHECK_OK(SUNKinetics_SetSinglePrecisionFactors(f.reactors, 1));
    fixture_check_step(&f, 1);
    fixture_close(&f);
  }
}

TEST(tighter_tolerances_cost_more_and_err_less) {
  FOR_EACH_INTEGRATOR {
    fixture f;
    fixture_open(&f, KEPT, "version_1", integrator);
    kin_cells expected = fixture_expected(&f);
    double errors[2];
    int64_t steps[2];
    for (int tight = 0; tight < 2; tight++) {
      kin_cells cells = fixture_cells(&f);
      CHECK_OK(SUNKinetics_SetTolerances(f.reactors, tight ? 1e-9 : 1e-4, tight ? 1e-15 : 1e-8));
      CHECK_OK(fixture_advance(&f, &cells));
      errors[tight] = kin_cells_deviation(&cells, &expected).temperature;
      steps[tight] = SUNKinetics_GetCount(f.reactors, SUNKINETICS_STEPS);
      kin_cells_free(&cells);
    }
    CHECK(errors[1] < errors[0] / 100 && steps[1] > 2 * steps[0]);
    kin_cells_free(&expected);
    fixture_close(&f);
  }
}
