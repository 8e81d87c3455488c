/* The product's main job at its full size. */
#include "fixture.h"
#include "support/test.h"

TEST_GPU(gri30_in_65536_distinct_cells) {
  fixture f;
  fixture_open(&f, GENERATED, "gri30", SUNKINETICS_BDF);
  fixture_check_step(&f, 1024);
  fixture_close(&f);
}

TEST_GPU(h2o2_in_several_chunks) {
  fixture f;
  fixture_open(&f, GENERATED, "h2o2", SUNKINETICS_BDF);
  fixture_check_step(&f, 33000);
  fixture_close(&f);
}
