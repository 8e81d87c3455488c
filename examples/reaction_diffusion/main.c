/* Integrates a 2-D reaction-diffusion problem with CVODE once for each linear solver, and prints
 * their times and iteration counts. It fails if a solver's result is not that of the first. */
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sunmemory/sunmemory_batch.h>

#include "integrate.h"
#include "picture.h"

/* KLU's fill makes it too slow to run unasked on a larger grid than KLU_SIZE. */
enum { SKIPPED = 77, KLU_SIZE = 128, WARM_UP_SIZE = 8, LARGEST_SIZE = 10000 };

static const double agreement = 1e-2;

static const solver_choice solvers[] = {
    {.name = "klu", .family = STOCK_KLU},
    {.name = "gmres-matrix-free", .family = STOCK_GMRES},
    {"gmres", SPARSE_KRYLOV, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_NONE, false},
    {"gmres-jacobi", SPARSE_KRYLOV, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_JACOBI, false},
    {"gmres-batchlu", SPARSE_KRYLOV, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_BATCHLU, false},
    {"gmres-ilu0-colored", SPARSE_KRYLOV, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0, true},
    {"gmres-ilu0", SPARSE_KRYLOV, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0, false},
    {"bicgstab-batchlu", SPARSE_KRYLOV, SUNKRYLOV_BICGSTAB, SUNKRYLOV_PREC_BATCHLU, false},
    {"cg", SPARSE_KRYLOV, SUNKRYLOV_CG, SUNKRYLOV_PREC_NONE, false},
    {"cg-ic0-colored", SPARSE_KRYLOV, SUNKRYLOV_CG, SUNKRYLOV_PREC_IC0, true},
    {"cg-ic0", SPARSE_KRYLOV, SUNKRYLOV_CG, SUNKRYLOV_PREC_IC0, false},
};

enum { SOLVER_COUNT = sizeof solvers / sizeof *solvers };

typedef struct options {
  SUNMemoryType memory;
  reaction kind;
  int size;
  double end;
  const char* picture;
  bool chosen[SOLVER_COUNT];
} options;

__attribute__((noreturn)) static void refuse(const char* problem, const char* text) {
  fprintf(
      stderr,
      "%s%s\nusage: reaction_diffusion host|cuda [--model oregonator|allen-cahn] [--size CELLS]\n"
      "       [--time END] [--picture FILE.ppm] [--solver NAME]...\nsolvers:",
      problem, text);
  for (int k = 0; k < SOLVER_COUNT; k++) fprintf(stderr, " %s", solvers[k].name);
  fprintf(stderr, "\n");
  exit(EXIT_FAILURE);
}

static double read_positive(const char* text) {
  char* end = NULL;
  const double value = strtod(text, &end);
  if (*end || !(value > 0) || isinf(value)) refuse("not a positive number: ", text);
  return value;
}

static int read_size(const char* text) {
  const double size = read_positive(text);
  if (size != floor(size) || size > LARGEST_SIZE) refuse("not a size from 1 to 10000: ", text);
  return (int)size;
}

static reaction read_model(const char* name) {
  if (strcmp(name, "allen-cahn") == 0) return ALLEN_CAHN;
  if (strcmp(name, "oregonator") != 0) refuse("unknown model: ", name);
  return OREGONATOR;
}

static int read_solver(const char* name) {
  for (int k = 0; k < SOLVER_COUNT; k++) {
    if (strcmp(name, solvers[k].name) == 0) return k;
  }
  refuse("unknown solver: ", name);
}

/* Over a million unknowns on the GPU, a grid that suits KLU on the host, and every solver that
 * applies. */
static void fill_defaults(options* o) {
  const bool symmetric = o->kind == ALLEN_CAHN;
  if (o->size == 0) o->size = o->memory == SUNMEMTYPE_HOST ? 64 : symmetric ? 1024 : 600;
  if (o->end == 0) o->end = symmetric ? 10 : 0.1;
  bool any_chosen = false;
  for (int k = 0; k < SOLVER_COUNT; k++) {
    const bool applies = symmetric || solvers[k].method != SUNKRYLOV_CG;
    if (o->chosen[k] && !applies) refuse("the Oregonator is not symmetric: ", solvers[k].name);
    any_chosen |= o->chosen[k];
  }
  for (int k = 0; k < SOLVER_COUNT && !any_chosen; k++) {
    o->chosen[k] = solvers[k].family == STOCK_KLU ? o->size <= KLU_SIZE
                                                  : symmetric || solvers[k].method != SUNKRYLOV_CG;
  }
}

static options read_options(int argc, char** argv) {
  static const struct option names[] = {
      {"model", required_argument, NULL, 'm'},  {"size", required_argument, NULL, 'n'},
      {"time", required_argument, NULL, 't'},   {"picture", required_argument, NULL, 'p'},
      {"solver", required_argument, NULL, 's'}, {0}};
  options o = {.kind = OREGONATOR};
  for (int option; (option = getopt_long(argc, argv, "", names, NULL)) != -1;) {
    if (option == 'm') o.kind = read_model(optarg);
    if (option == 'n') o.size = read_size(optarg);
    if (option == 't') o.end = read_positive(optarg);
    if (option == 'p') o.picture = optarg;
    if (option == 's') o.chosen[read_solver(optarg)] = true;
    if (option == '?') refuse("", "");
  }
  if (optind != argc - 1) refuse("name one back end", "");
  const bool on_host = strcmp(argv[optind], "host") == 0;
  if (!on_host && strcmp(argv[optind], "cuda") != 0) refuse("unknown back end: ", argv[optind]);
  o.memory = on_host ? SUNMEMTYPE_HOST : SUNMEMTYPE_DEVICE;
  fill_defaults(&o);
  return o;
}

/* The largest of the species' relative differences in the 2-norm. NaN stays NaN. */
static double difference(const equations* e, const double* y, const double* reference) {
  double largest = 0;
  for (int species = 0; species < e->species; species++) {
    double squared_error = 0;
    double squared_size = 0;
    for (int row = species; row < e->rows; row += e->species) {
      squared_error += (y[row] - reference[row]) * (y[row] - reference[row]);
      squared_size += reference[row] * reference[row];
    }
    const double relative = sqrt(squared_error / squared_size);
    if (relative > largest || isnan(relative)) largest = relative;
  }
  return largest;
}

/* A tiny run first keeps the loading of libraries and kernels out of the time. */
static bool warm_up(const options* o, const solver_choice* solver) {
  model tiny;
  double result[WARM_UP_SIZE * WARM_UP_SIZE * 3];
  statistics unused;
  const bool ok = model_create(&tiny, o->kind, WARM_UP_SIZE) &&
                  integrate(&tiny, solver, o->memory, 1e-4, result, &unused);
  model_destroy(&tiny);
  return ok;
}

/* The first solver's result is left in `reference`. */
static bool compare_solvers(const options* o, model* m, double* reference, double* other) {
  printf("%d x %d cells, %d unknowns, t = 0 to %g, on the %s\n", o->size, o->size, m->e.rows,
         o->end, o->memory == SUNMEMTYPE_HOST ? "host" : "GPU (KLU on the host)");
  printf("%-20s %9s %7s %7s %8s %8s %11s\n", "solver", "seconds", "steps", "setups", "Newton",
         "linear", "difference");
  bool all_agree = true;
  double* result = reference;
  for (int k = 0; k < SOLVER_COUNT; k++) {
    statistics s;
    if (!o->chosen[k]) continue;
    if (!warm_up(o, &solvers[k]) || !integrate(m, &solvers[k], o->memory, o->end, result, &s)) {
      fprintf(stderr, "%s failed\n", solvers[k].name);
      return false;
    }
    const double distance = difference(&m->e, result, reference);
    printf("%-20s %9.3f %7ld %7ld %8ld %8ld %11.1e\n", solvers[k].name, s.seconds, s.steps,
           s.setups, s.newton_iterations, s.linear_iterations, distance);
    fflush(stdout);
    all_agree &= distance <= agreement;
    result = other;
  }
  if (!all_agree) fprintf(stderr, "the results differ by more than %g\n", agreement);
  return all_agree;
}

int main(int argc, char** argv) {
  const options o = read_options(argc, argv);
  if (o.memory == SUNMEMTYPE_DEVICE && !SUNBatch_DeviceAvailable()) {
    fprintf(stderr, "there is no CUDA device\n");
    return SKIPPED;
  }
  model m;
  double* results =
      model_create(&m, o.kind, o.size) ? malloc(2 * (size_t)m.e.rows * sizeof(double)) : NULL;
  if (!results) fprintf(stderr, "out of memory\n");
  bool ok = results && compare_solvers(&o, &m, results, results + m.e.rows);
  if (ok && o.picture && !write_picture(o.picture, &m.e, results)) {
    perror(o.picture);
    ok = false;
  }
  free(results);
  model_destroy(&m);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
