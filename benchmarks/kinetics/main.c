/* The whole chemistry step under each linear solver, with the same cells, right-hand side, Jacobian
 * and tolerances. Prints CSV, and fails if any answer disagrees with Cantera's. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sunlinsol/sunlinsol_batchlu.h>
#ifdef SMC_HAVE_CUSOLVERSP
#include <sunlinsol/sunlinsol_cusolversp_batchqr.h>
#endif

#include "case_file.h"
#include "dense_lu.h"
#include "profile.h"
#include "result_file.h"
#include "support/bench.h"

static const char usage[] =
    "usage: bench_kinetics CASE RESULT [--cells N] [--backend cuda|host] [--solver NAME]...\n"
    "make_case.py writes CASE and RESULT. N is a multiple of the case's cells (65536).\n"
    "Solvers: batchlu, batchlu-plain, batchlu-single, cublas, qr (all that the back end has).";

static SUNLinearSolver new_single_precision_lu(N_Vector y, SUNMatrix A, SUNContext context) {
  SUNLinearSolver solver = SUNLinSol_BatchLU(y, A, context);
  if (solver) BENCH_REQUIRE(SUNLinSol_BatchLU_SetSinglePrecisionFactors(solver, SUNTRUE));
  return solver;
}

#ifdef SMC_HAVE_CUSOLVERSP
static SUNLinearSolver new_batch_qr(N_Vector y, SUNMatrix A, SUNContext context) {
  static cusolverSpHandle_t handle; /* lives as long as the program */
  if (!handle) BENCH_REQUIRE(cusolverSpCreate(&handle));
  return SUNLinSol_cuSolverSp_batchQR(y, A, handle, context);
}
#endif

typedef struct {
  const char* name;
  SUNLinearSolver (*new_solver)(N_Vector, SUNMatrix, SUNContext);
  bool fused, gpu_only;
} contender;

static const contender contenders[] = {
    {"batchlu", SUNLinSol_BatchLU, .fused = true},
    {"batchlu-plain", SUNLinSol_BatchLU, .fused = false},
    {"batchlu-single", new_single_precision_lu, .fused = true},
    {"cublas", dense_lu_new, .gpu_only = true},
#ifdef SMC_HAVE_CUSOLVERSP
    {"qr", new_batch_qr, .gpu_only = true},
#endif
};
enum { CONTENDERS = sizeof contenders / sizeof *contenders };

typedef struct {
  const char *case_path, *result_path, *backend;
  int cells;
  unsigned chosen; /* one bit for each contender; none means all */
} options;

static unsigned contender_bit(const char* name) {
  for (int i = 0; i < CONTENDERS; i++)
    if (strcmp(name, contenders[i].name) == 0) return 1U << i;
  bench_die("there is no solver '%s'\n%s", name, usage);
}

static options parse_options(int argc, char** argv) {
  static const struct option known[] = {{"cells", required_argument, NULL, 'n'},
                                        {"backend", required_argument, NULL, 'b'},
                                        {"solver", required_argument, NULL, 's'},
                                        {NULL, 0, NULL, 0}};
  options given = {.backend = "cuda", .cells = 65536};
  for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
    if (option == 'n') given.cells = bench_count("--cells", optarg);
    if (option == 'b') given.backend = optarg;
    if (option == 's') given.chosen |= contender_bit(optarg);
    if (option == '?') bench_die("%s", usage);
  }
  if (argc - optind != 2) bench_die("%s", usage);
  given.case_path = argv[optind];
  given.result_path = argv[optind + 1];
  return given;
}

/* `other` is CVODE's vector operations, the matrix operations, and set-up and tear-down. */
static void print_row(const char* solver, int cells, const profile* run, kin_deviation deviation) {
  printf("%s,%d,%.4f,%.0f", solver, cells, run->total_seconds, cells / run->total_seconds);
  double other = run->total_seconds;
  for (int part = 0; part < PARTS; part++) {
    printf(",%.4f", run->part_seconds[part]);
    other -= run->part_seconds[part];
  }
  printf(",%.4f", other);
  for (int counter = 0; counter < KIN_COUNTERS; counter++) printf(",%ld", run->counters[counter]);
  printf(",%.2e,%.2e\n", deviation.temperature, deviation.mass_fraction);
  fflush(stdout);
}

/* A vanishingly short step first loads the kernels and libraries that the solver needs. */
static bool measure(const contender* solver, kin_evaluator* evaluator, const kin_case* loaded,
                    const kin_cells* expected, int count) {
  kin_settings settings = kin_default_settings();
  settings.new_solver = solver->new_solver;
  settings.fused = solver->fused;
  kin_cells cells = {0};
  profile run;
  const double time_steps[] = {1e-20, loaded->time_step};
  for (int i = 0; i < 2; i++) {
    kin_cells_free(&cells);
    if (!kin_cells_spread(&cells, &loaded->cells, count) ||
        !profile_advance(evaluator, settings, time_steps[i], &cells, &run))
      bench_die("%s failed", solver->name);
  }
  const kin_deviation deviation = kin_cells_deviation(&cells, expected);
  print_row(solver->name, count, &run, deviation);
  kin_cells_free(&cells);
  return kin_deviation_acceptable(deviation);
}

int main(int argc, char** argv) {
  const options given = parse_options(argc, argv);
  const bool on_host = bench_backend(given.backend) == SUNMEMTYPE_HOST;
  kin_case loaded;
  kin_cells expected;
  kin_model model;
  if (!kin_case_read(&loaded, given.case_path) ||
      !kin_result_read(&expected, given.result_path, loaded.mechanism.species_count) ||
      !kin_model_build(&model, &loaded.mechanism, KIN_JACOBIAN_SPARSE))
    bench_die("cannot load the case");
  if (expected.count != loaded.cells.count || given.cells % expected.count != 0)
    bench_die("the result must have the case's %d cells, and --cells a multiple of that",
              loaded.cells.count);
  kin_evaluator* evaluator = on_host ? kin_host_evaluator(&model) : kin_cuda_evaluator(&model);
  if (!evaluator) bench_die("cannot prepare the mechanism");

  puts("solver,cells,seconds,cells_per_second,rhs_s,jacobian_s,setup_s,solve_s,other_s,steps,"
       "rhs_calls,jacobians,setups,newton_iterations,newton_failures,error_test_failures,"
       "temperature_error,mass_fraction_error");
  bool agree = true;
  for (int i = 0; i < CONTENDERS; i++) {
    const bool available = !(on_host && contenders[i].gpu_only);
    if (given.chosen ? !(given.chosen >> i & 1) : !available) continue;
    if (!available) bench_die("%s needs the GPU", contenders[i].name);
    agree = measure(&contenders[i], evaluator, &loaded, &expected, given.cells) && agree;
  }
  evaluator->destroy(evaluator);
  kin_model_free(&model);
  kin_cells_free(&expected);
  kin_case_free(&loaded);
  if (!agree) bench_die("a result differs from Cantera's by more than 0.5 K or 1e-4");
  return EXIT_SUCCESS;
}
