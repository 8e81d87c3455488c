#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "batchlu.h"
#include "benchmarks.h"
#include "solver.h"

/* Pivoting and QR are stable in norm only, so on badly scaled blocks their componentwise error is
 * far above rounding. An answer to the wrong system scores about 1. */
static const double wrong_above = 1e-2;

typedef struct {
  const char* name;
  const solver* method;    /* NULL for the floor */
  const char* unavailable; /* why it cannot run, or NULL */
} contender;

typedef enum { MEASURED, COULD_NOT_RUN, WRONG } outcome;

enum { CONTENDERS = 8 };

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
#define ON_GPU(method) (&(method))
#else
#define ON_GPU(method) NULL
#endif

static void list_contenders(const options* chosen, contender all[CONTENDERS]) {
  const char* gpu_only = chosen->memory == SUNMEMTYPE_HOST ? "needs --backend cuda" : NULL;
  *all++ = (contender){"batchlu", &batchlu_solver, NULL};
  *all++ = (contender){"floor", NULL, NULL};
  *all++ = (contender){"interleaved", ON_GPU(interleaved_solver), gpu_only};
  *all++ = (contender){"cublas", ON_GPU(cublas_solver), gpu_only};
#ifdef SMC_HAVE_CUSOLVERSP
  *all++ = (contender){"qr", &qr_solver, gpu_only};
#else
  *all++ = (contender){"qr", NULL, "is not in this CUDA Toolkit"};
#endif
  *all++ = (contender){"magma", ON_GPU(magma_solver),
                       chosen->magma ? gpu_only : "needs --magma LIBRARY"};
  *all++ = (contender){"cudss", ON_GPU(cudss_solver),
                       chosen->cudss ? gpu_only : "needs --cudss LIBRARY"};
#ifdef BENCH_HAVE_KLU
  *all = (contender){"klu", &klu_solver, gpu_only ? NULL : "needs --backend host"};
#else
  *all = (contender){"klu", NULL, "is not in this build of SUNDIALS"};
#endif
}

/* Marks the contenders that --solvers names, or else all that can run. */
static void select_contenders(const char* names, const contender all[CONTENDERS],
                              bool selected[CONTENDERS]) {
  for (int i = 0; i < CONTENDERS; i++) selected[i] = !names && !all[i].unavailable;
  while (names) {
    size_t length = strcspn(names, ",");
    int i = 0;
    while (i < CONTENDERS &&
           (strlen(all[i].name) != length || strncmp(all[i].name, names, length) != 0))
      i++;
    if (i == CONTENDERS)
      bench_die("there is no solver '%.*s'; --help lists them", (int)length, names);
    if (all[i].unavailable) bench_die("the solver %s %s", all[i].name, all[i].unavailable);
    selected[i] = true;
    names = names[length] ? names + length + 1 : NULL;
  }
}

static void describe_batchlu(const batchlu_objects* objects) {
  batchlu_statistics found = batchlu_get_statistics(objects);
  fprintf(
      stderr,
      "batchlu: %ld entries of L+U, %.4g MB (%.3f doubles for each), %ld analyses, %ld fallbacks\n",
      found.fill, 1e-6 * (double)found.bytes,
      (double)found.bytes / sizeof(double) / (double)found.fill / objects->batch->blocks,
      found.analyses, found.fallbacks);
}

static outcome measure_created(const problem* batch, const contender* who, void* state) {
  const solver* method = who->method;
  SUNMemoryType type = batch->options.memory;
  bench_task setup = {method->before_setup, method->setup, state};
  bench_task solve = {method->before_solve, method->solve, state};
  double setup_us = method->setup ? bench_median_us(type, setup, batch->options.seconds) : 0;
  if (isnan(setup_us)) return COULD_NOT_RUN;
  double solve_us = bench_median_us(type, solve, batch->options.seconds);
  if (isnan(solve_us)) return COULD_NOT_RUN;

  double* x = allocate(SUNMEMTYPE_HOST, batch->length, sizeof *x);
  method->solution(state, x);
  double error = backward_error(batch, x);
  free(x);
  if (method == &batchlu_solver) describe_batchlu(state);
  print_row_start(batch);
  printf("%s,%.2f,%.2f,%.2e\n", who->name, setup_us, solve_us, error);
  return error <= wrong_above ? MEASURED : WRONG;
}

static outcome measure(const problem* batch, const contender* who) {
  void* state = calloc(1, who->method->state_size);
  if (!state) bench_die("out of memory");
  outcome result =
      who->method->create(state, batch) ? measure_created(batch, who, state) : COULD_NOT_RUN;
  who->method->destroy(state);
  free(state);
  return result;
}

/* Setup reads A and writes the factors. Solve reads the factors and b, and writes x. */
static outcome measure_floor(const problem* batch) {
  batchlu_objects objects;
  bool factored = batchlu_solver.create(&objects, batch) && batchlu_solver.setup(&objects);
  long fill = factored ? batchlu_get_statistics(&objects).fill : 0;
  batchlu_solver.destroy(&objects);
  if (!factored) return COULD_NOT_RUN;

  double bandwidth = bench_copy_bandwidth(batch->options.memory);
  fprintf(stderr, "floor: a copy moves %.4g GB/s\n", 1e-3 * bandwidth);
  double factor_bytes =
      (double)fill * (batch->options.single_precision ? sizeof(float) : sizeof(double));
  double setup_bytes = factor_bytes + (double)batch->samples.entries * sizeof(double);
  double solve_bytes = factor_bytes + 2.0 * batch->samples.rows * sizeof(double);
  print_row_start(batch);
  printf("floor,%.2f,%.2f,\n", batch->blocks * setup_bytes / bandwidth,
         batch->blocks * solve_bytes / bandwidth);
  return MEASURED;
}

bool compare_solvers(const problem* batch) {
  contender all[CONTENDERS];
  bool selected[CONTENDERS];
  list_contenders(&batch->options, all);
  select_contenders(batch->options.solvers, all, selected);

  puts("workload,blocks,solver,setup_us,solve_us,backward_error");
  bool good = true;
  for (int i = 0; i < CONTENDERS; i++) {
    if (!selected[i]) continue;
    outcome result = all[i].method ? measure(batch, &all[i]) : measure_floor(batch);
    if (result == MEASURED) continue;
    fprintf(stderr, "error: %s %s\n", all[i].name,
            result == WRONG ? "gave a wrong answer" : "could not run");
    good = false;
  }
  return good;
}
