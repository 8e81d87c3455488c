/* The product's main job at its full size. */
#include "fixture.h"
#include "support/test.h"

TEST_GPU(gri30_in_65536_distinct_cells) {
  fixture_check_step(GENERATED, "gri30", KIN_JACOBIAN_SPARSE, kin_default_settings(), 1024);
}
