#include "sample.h"

#include <stdlib.h>

#include "support/test.h"

const smc_machine h100 = {132, 228 * 1024, 227 * 1024, 50 << 20};
const smc_machine turing = {40, 64 * 1024, 64 * 1024, 4 << 20};

typedef struct {
  int reach, shift, busy;
  double density;
} recipe;

static sample* analyse(int n, recipe r) {
  sample* s = calloc(1, sizeof *s);
  CHECK(s != NULL);
  s->start = calloc((size_t)n + 1, sizeof(int));
  s->column = malloc((size_t)n * (2 * r.reach + 1 < n ? 2 * r.reach + 1 : n) * sizeof(int));
  CHECK(s->start && s->column);
  int count = 0;
  for (int i = 0; i < n; i++) {
    for (int j = i > r.reach ? i - r.reach : 0; j < n && j <= i + r.reach; j++) {
      const double density = i < r.busy || j < r.busy ? n / 2.0 : r.density;
      if (test_random_real(0, n) <= density || j == (i + r.shift) % n) s->column[count++] = j;
    }
    s->start[i + 1] = count;
  }
  const smc_graph graph = {n, s->start, s->column};
  CHECK_EQ(smc_symbolic_analyse(&graph, NULL, &s->symbolic), SMC_SYMBOLIC_OK);
  return s;
}

sample* analyse_random(int n, double density, int diagonal_shift) {
  return analyse(n, (recipe){.reach = n, .shift = diagonal_shift, .density = density});
}

sample* analyse_band(int n, int reach) {
  return analyse(n, (recipe){.reach = reach, .density = n});
}

sample* analyse_network(int n, int one_in) {
  return analyse(n, (recipe){.reach = n, .busy = n / one_in, .density = 2});
}

void free_sample(sample* s) {
  smc_symbolic_free(&s->symbolic);
  free(s->start);
  free(s->column);
  free(s);
}

smc_owned_plan plan_sample(const sample* s, smc_machine machine, int blocks, bool single) {
  const smc_plan_request request = {machine, blocks, sizeof(double), single};
  smc_owned_plan owned;
  CHECK(smc_plan_make(&s->symbolic, &request, &owned));
  return owned;
}
