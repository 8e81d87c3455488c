/* Fails each of the chemistry library's own allocations in turn. The sanitizers find what leaks. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "support/test.h"

static long countdown; /* the allocation that fails, or 0 for none */
static long allocations;

#ifdef WRAPS_ALLOCATIONS
void* __real_calloc(size_t count, size_t size);
void* __real_realloc(void* memory, size_t size);

static bool fails(void) {
  return __atomic_add_fetch(&allocations, 1, __ATOMIC_RELAXED) == countdown;
}

void* __wrap_calloc(size_t count, size_t size) {
  return fails() ? NULL : __real_calloc(count, size);
}

void* __wrap_realloc(void* memory, size_t size) {
  return fails() ? NULL : __real_realloc(memory, size);
}
#endif

static void need_wrapping(void) {
#ifndef WRAPS_ALLOCATIONS
  test_skip("the linker cannot wrap functions");
#endif
}

/* A whole life, in which a failed Advance is tried again. Returns whether it got that far. */
static bool live(const kin_case* loaded, int integrator, const kin_cells* cells) {
  SUNKineticsMechanism mechanism =
      SUNKineticsMechanism_Parse(loaded->mechanism_text, (int64_t)loaded->mechanism_length, NULL);
  SUNKinetics reactors = SUNKinetics_Create(mechanism, SUNKINETICS_BACKEND_HOST);
  SUNKineticsMechanism_Destroy(mechanism);
  if (!reactors) return false;
  CHECK_OK(SUNKinetics_SetIntegrator(reactors, integrator));
  CHECK_OK(SUNKinetics_SetStrides(reactors, SUNKINETICS_TEMPERATURES, cells->unknowns, 0));
  CHECK_OK(SUNKinetics_SetStrides(reactors, SUNKINETICS_MASS_FRACTIONS, cells->unknowns, 1));
  for (int attempt = 0;; attempt++) {
    const int code =
        SUNKinetics_Advance(reactors, cells->count, loaded->time_step,
                            cells->states + cells->unknowns - 1, cells->densities, cells->states);
    if (code == SUNKINETICS_SUCCESS) break;
    CHECK(attempt == 0 && code == SUNKINETICS_SYSTEM_FAIL);
    CHECK(strstr(SUNKinetics_LastError(), "out of memory"));
    for (int cell = 0; cell < cells->count; cell++) CHECK(same_cell(cells, &loaded->cells, cell));
  }
  SUNKinetics_Destroy(reactors);
  return true;
}

TEST_HOST(a_failure_is_reported_and_loses_nothing) {
  need_wrapping();
  FOR_EACH_INTEGRATOR {
    fixture f;
    fixture_open(&f, KEPT, "version_1", integrator);
    kin_cells expected = fixture_expected(&f);
    bool failed = true;
    long turn = 1;
    for (; failed; turn++) {
      kin_cells cells = fixture_cells(&f);
      allocations = 0;
      countdown = turn;
      const bool lived = live(&f.loaded, integrator, &cells);
      failed = allocations >= countdown;
      countdown = 0;
      CHECK(lived ? kin_deviation_acceptable(kin_cells_deviation(&cells, &expected))
                  : failed && strstr(SUNKinetics_LastError(), "out of memory"));
      kin_cells_free(&cells);
    }
    CHECK(turn > 10);
    kin_cells_free(&expected);
    fixture_close(&f);
  }
}
