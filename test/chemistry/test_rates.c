/* The right-hand side against Cantera's production rates. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "support/test.h"

/* Relative to the terms that add up to a derivative, since those cancel near equilibrium. */
static const double tolerance = 1e-11;
static const double underflow = 1e-250;

static void check_rates(const char* folder, const char* name) {
  fixture f;
  fixture_open(&f, folder, name, KIN_JACOBIAN_SPARSE);
  const kin_cells* cells = &f.loaded.cells;
  sunrealtype* ours = fixture_rhs(&f, cells);
  FILE* file = fopen(fixture_path(&f, ".rates"), "r");
  CHECK(file);
  kin_scanner scanner = kin_scanner_on(file, name);
  double largest = 0;
  for (int i = 0; i < cells->count * cells->unknowns; i++) {
    const double expected = kin_scan_number(&scanner, "a derivative");
    const double scale = kin_scan_nonnegative(&scanner, "its scale");
    CHECK_MSG(fabs(ours[i] - expected) <= tolerance * scale + underflow,
              "%s, cell %d, unknown %d: %.17g, but Cantera has %.17g", name, i / cells->unknowns,
              i % cells->unknowns, (double)ours[i], expected);
    largest = fmax(largest, fabs(expected));
  }
  kin_scan_end(&scanner);
  CHECK(scanner.ok && largest > 0);
  fclose(file);
  free(ours);
  fixture_close(&f);
}

TEST(version_1_file_with_every_rate_type) {
  check_rates(KEPT, "version_1");
}

TEST(every_rate_type_alone) {
  fixture all;
  fixture_open(&all, GENERATED, "rate_types", KIN_JACOBIAN_SPARSE);
  for (int r = 1; r <= all.model.mechanism.reaction_count; r++) {
    char name[32];
    snprintf(name, sizeof name, "reaction_%d", r);
    check_rates(GENERATED, name);
  }
  fixture_close(&all);
}

TEST(along_ignitions) {
  check_rates(GENERATED, "h2o2");
  check_rates(GENERATED, "gri30");
  check_rates(GENERATED, "dodecane");
}

TEST(from_200_to_3000_kelvin) {
  check_rates(GENERATED, "h2o2_random");
  check_rates(GENERATED, "gri30_random");
  check_rates(GENERATED, "dodecane_random");
  check_rates(GENERATED, "ammonia");
}

TEST(hexane_with_1268_species) {
  check_rates(GENERATED, "hexane");
}

/* Enough cells for thread blocks to take several tiles each, and for a last tile that is ragged. */
TEST(a_cell_gives_the_same_bits_anywhere_in_a_batch) {
  fixture f;
  fixture_open(&f, KEPT, "version_1", KIN_JACOBIAN_SPARSE);
  const kin_cells* given = &f.loaded.cells;
  const int repeats = test_on_gpu() ? 20001 : 21;
  kin_cells many;
  CHECK(kin_cells_spread(&many, given, repeats * given->count));
  sunrealtype* few[] = {fixture_rhs(&f, given), fixture_jacobian(&f, given)};
  sunrealtype* all[] = {fixture_rhs(&f, &many), fixture_jacobian(&f, &many)};
  const int widths[] = {f.model.unknowns, f.model.entries};
  for (int kind = 0; kind < 2; kind++) {
    const int width = widths[kind];
    for (int i = 0; i < given->count * width; i++)
      CHECK(few[kind][i] == all[kind][i / width * repeats * width + i % width]);
    for (int i = 0; i < many.count * width; i++) CHECK(!isnan(all[kind][i]));
    free(few[kind]);
    free(all[kind]);
  }
  kin_cells_free(&many);
  fixture_close(&f);
}
