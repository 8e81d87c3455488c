/* The analytic Jacobian against central differences of the right-hand side. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "support/test.h"

static double increment(const kin_cells* cell, int j) {
  return (j == cell->unknowns - 1 ? 1e-6 : 1e-4) * cell->states[j];
}

/* Cells 2j and 2j + 1 have unknown j raised and lowered. */
static sunrealtype* perturbed_rhs(const fixture* f, const kin_cells* cell) {
  const int n = cell->unknowns;
  kin_cells batch;
  CHECK(kin_cells_spread(&batch, cell, 2 * n));
  for (int j = 0; j < n; j++) {
    batch.states[2 * j * n + j] += increment(cell, j);
    batch.states[(2 * j + 1) * n + j] -= increment(cell, j);
  }
  sunrealtype* rhs = fixture_rhs(f, &batch);
  kin_cells_free(&batch);
  return rhs;
}

/* Compares y_j df_i/dy_j, so that a row's entries share their unit. An entry may be off by a
 * millionth of itself, plus the rounding noise of differencing its row. Entries outside the pattern
 * count as zeros. */
static void check_cell(const fixture* f, const kin_cells* cell) {
  const int n = cell->unknowns;
  sunrealtype* values = fixture_jacobian(f, cell);
  sunrealtype* rhs = perturbed_rhs(f, cell);
  double* row = malloc(n * sizeof *row);
  CHECK(row);
  for (int i = 0; i < n; i++) {
    memset(row, 0, n * sizeof *row);
    double scale = 0;
    for (int e = f->model.row_starts[i]; e < f->model.row_starts[i + 1]; e++) {
      const int j = f->model.columns[e];
      row[j] = values[e] * cell->states[j];
      scale += fabs(row[j]);
    }
    for (int j = 0; j < n; j++) {
      const double expected = (rhs[2 * j * n + i] - rhs[(2 * j + 1) * n + i]) * cell->states[j] /
                              (2 * increment(cell, j));
      CHECK_MSG(fabs(row[j] - expected) <= 1e-6 * fabs(expected) + 1e-8 * scale,
                "%s at %g K, entry (%d, %d): %.12g, but differences give %.12g", f->stem,
                (double)cell->states[n - 1], i, j, row[j], expected);
    }
  }
  free(row);
  free(rhs);
  free(values);
}

static bool has_every_species(const kin_cells* cell) {
  for (int k = 0; k < cell->unknowns; k++)
    if (cell->states[k] <= 0) return false;
  return true;
}

static void check_exact_jacobian(const char* folder, const char* name, int first_cell) {
  fixture f;
  fixture_open(&f, folder, name, KIN_JACOBIAN_EXACT);
  int checked = 0;
  for (int c = first_cell; c < f.loaded.cells.count; c++) {
    const kin_cells cell = kin_cells_slice(&f.loaded.cells, c, 1);
    if (!has_every_species(&cell)) continue;
    check_cell(&f, &cell);
    checked++;
  }
  CHECK(checked > 0);
  fixture_close(&f);
}

TEST(all_rate_types_together) {
  check_exact_jacobian(KEPT, "version_1", 0);
}

TEST(every_rate_type_alone) {
  fixture all;
  fixture_open(&all, GENERATED, "rate_types", KIN_JACOBIAN_EXACT);
  for (int r = 1; r <= all.model.mechanism.reaction_count; r++) {
    char name[32];
    snprintf(name, sizeof name, "reaction_%d", r);
    check_exact_jacobian(GENERATED, name, 0);
  }
  fixture_close(&all);
}

TEST(real_mechanisms) {
  check_exact_jacobian(GENERATED, "gri30_random", 0);
  check_exact_jacobian(GENERATED, "dodecane_random", 0);
  check_exact_jacobian(GENERATED, "ammonia", 0);
}

TEST(hexane_whose_table_does_not_fit_on_chip) {
  check_exact_jacobian(GENERATED, "hexane", 4);
}

/* At zero a whole order has a one-sided derivative, which dividing by the concentration misses. */
TEST(absent_species) {
  fixture f;
  fixture_open(&f, GENERATED, "gri30_random", KIN_JACOBIAN_EXACT);
  const kin_cells cell = kin_cells_slice(&f.loaded.cells, 5, 1);
  CHECK(!has_every_species(&cell));
  kin_cells nearby;
  CHECK(kin_cells_spread(&nearby, &cell, 1));
  for (int k = 0; k < cell.unknowns; k++) nearby.states[k] = fmax(cell.states[k], 1e-30);
  sunrealtype* at_zero = fixture_jacobian(&f, &cell);
  sunrealtype* above_zero = fixture_jacobian(&f, &nearby);
  for (int e = 0; e < f.model.entries; e++) CHECK_CLOSE(at_zero[e], above_zero[e], 1e-9);
  free(at_zero);
  free(above_zero);
  kin_cells_free(&nearby);
  fixture_close(&f);
}

/* Cantera can leave out the same derivatives, in the species' rows and columns. */
TEST(sparse_kind_holds_open_third_bodies_fixed) {
  fixture f;
  fixture_open(&f, GENERATED, "open_third_bodies", KIN_JACOBIAN_SPARSE);
  const int species = f.model.mechanism.species_count;
  CHECK(f.model.entries < species * species / 2);
  sunrealtype* values = fixture_jacobian(&f, &f.loaded.cells);
  FILE* file = fopen(fixture_path(&f, ".jacobian"), "r");
  CHECK(file);
  kin_scanner scanner = kin_scanner_on(file, f.stem);
  for (int i = 0; i < species; i++) {
    int e = f.model.row_starts[i];
    for (int j = 0; j < species; j++) {
      const bool stored = e < f.model.row_starts[i + 1] && f.model.columns[e] == j;
      const double ours = stored ? values[e++] : 0;
      CHECK_CLOSE(ours, kin_scan_number(&scanner, "an entry"), 1e-9);
    }
  }
  CHECK(scanner.ok);
  fclose(file);
  free(values);
  fixture_close(&f);
}
