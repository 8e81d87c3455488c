#include "fixture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/test.h"

const char* fixture_path(const fixture* self, const char* suffix) {
  static char path[sizeof self->stem + 16];
  snprintf(path, sizeof path, "%s%s", self->stem, suffix);
  return path;
}

void fixture_open(fixture* self, const char* folder, const char* name, kin_jacobian_kind kind) {
  const char* location = getenv(folder);
  if (!location || access(location, F_OK) != 0) test_skip("no references; see docs/kinetics.md");
  snprintf(self->stem, sizeof self->stem, "%s/%s", location, name);
  CHECK(kin_case_read(&self->loaded, fixture_path(self, ".case")));
  CHECK(kin_model_build(&self->model, &self->loaded.mechanism, kind));
  self->evaluator = (test_on_gpu() ? kin_cuda_evaluator : kin_host_evaluator)(&self->model);
  CHECK(self->evaluator);
}

void fixture_close(fixture* self) {
  self->evaluator->destroy(self->evaluator);
  kin_model_free(&self->model);
  kin_case_free(&self->loaded);
}

static sunrealtype* uploaded(const sunrealtype* host, size_t count) {
  sunrealtype* memory = test_alloc(count * sizeof *memory);
  test_upload(memory, host, count * sizeof *memory);
  return memory;
}

/* The result starts as NaN, so that an entry left unwritten shows. */
static sunrealtype* evaluate(const fixture* self, kin_evaluate function, const kin_cells* cells,
                             int width) {
  const size_t count = (size_t)cells->count * width;
  sunrealtype* host = malloc(count * sizeof *host);
  CHECK(host);
  memset(host, 0xff, count * sizeof *host);
  sunrealtype* densities = uploaded(cells->densities, cells->count);
  sunrealtype* states = uploaded(cells->states, (size_t)cells->count * cells->unknowns);
  sunrealtype* result = uploaded(host, count);
  CHECK(function(self->evaluator, cells->count, densities, states, result));
  test_download(host, result, count * sizeof *host);
  test_free(densities);
  test_free(states);
  test_free(result);
  return host;
}

sunrealtype* fixture_rhs(const fixture* self, const kin_cells* cells) {
  return evaluate(self, self->evaluator->rhs, cells, self->model.unknowns);
}

sunrealtype* fixture_jacobian(const fixture* self, const kin_cells* cells) {
  return evaluate(self, self->evaluator->jacobian, cells, self->model.entries);
}
