#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "batchlu.h"
#include "benchmarks.h"
#include "solver.h"

static void report(const problem* batch, const char* quantity, double value) {
  if (isnan(value)) bench_die("could not measure %s", quantity);
  print_row_start(batch);
  printf("%s,%.10g\n", quantity, round(value * 1000) / 1000);
}

static double resident_bytes(void) {
  char line[256], *rest = NULL;
  FILE* file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(line, sizeof line, file)) bench_die("cannot read /proc/self/statm");
  fclose(file);
  (void)strtod(line, &rest); /* the virtual size comes first */
  return strtod(rest, NULL) * (double)sysconf(_SC_PAGESIZE);
}

static double device_room(SUNMemoryType type) {
  return type == SUNMEMTYPE_HOST ? 0 : (double)bench_device_room();
}

/* How much longer a new solver's first Setup takes than its later ones. */
static double first_setup_extra_us(const problem* batch) {
  SUNMemoryType type = batch->options.memory;
  batchlu_objects objects;
  if (!batchlu_solver.create(&objects, batch)) return NAN;
  bench_task setup = {.run = batchlu_solver.setup, .state = &objects};
  double first = bench_once_us(type, setup);
  double later = bench_median_us(type, setup, batch->options.seconds);
  batchlu_solver.destroy(&objects);
  return first - later;
}

/* The same blocks with their unknowns in reverse order: a new pattern that needs the same work. */
static block_samples reversed(const block_samples* samples) {
  block_samples result = *samples;
  int rows = samples->rows, entries = samples->entries;
  size_t values = (size_t)samples->count * entries;
  result.row_pointers = allocate(SUNMEMTYPE_HOST, (size_t)rows + 1, sizeof(int));
  result.columns = allocate(SUNMEMTYPE_HOST, entries, sizeof(int));
  result.values = allocate(SUNMEMTYPE_HOST, values, sizeof(double));
  for (int i = 0; i <= rows; i++)
    result.row_pointers[i] = entries - samples->row_pointers[rows - i];
  for (int k = 0; k < entries; k++)
    result.columns[k] = rows - 1 - samples->columns[entries - 1 - k];
  for (size_t k = 0; k < values; k++) result.values[k] = samples->values[values - 1 - k];
  return result;
}

/* The process's first Setup also loads the kernels and fills the memory pool. */
static void measure_analysis(const problem* batch) {
  report(batch, "first_setup_extra_us", first_setup_extra_us(batch));
  block_samples samples = reversed(&batch->samples);
  problem other = problem_create(&batch->options, samples, batch->blocks);
  report(batch, "new_pattern_extra_us", first_setup_extra_us(&other));
  problem_destroy(&other);
  block_samples_free(&samples);
  report(batch, "known_pattern_extra_us", first_setup_extra_us(batch));
}

static bool create_upload_destroy(void* batch) {
  batchlu_objects objects;
  bool good = batchlu_create_empty(&objects, batch);
  batchlu_solver.destroy(&objects);
  return good;
}

static bool create_solve_destroy(void* batch) {
  batchlu_objects objects;
  bool good = batchlu_solver.create(&objects, batch) && batchlu_solver.setup(&objects) &&
              batchlu_solver.solve(&objects);
  batchlu_solver.destroy(&objects);
  return good;
}

static void measure_cycles(problem batch) {
  SUNMemoryType type = batch.options.memory;
  bench_task empty = {.run = create_upload_destroy, .state = &batch};
  bench_task whole = {.run = create_solve_destroy, .state = &batch};
  report(&batch, "create_upload_destroy_us", bench_median_us(type, empty, batch.options.seconds));
  report(&batch, "create_solve_destroy_us", bench_median_us(type, whole, batch.options.seconds));

  double host = resident_bytes(), room = device_room(type);
  for (int cycle = 0; cycle < batch.options.cycles; cycle++)
    if (isnan(bench_once_us(type, whole))) bench_die("cycle %d failed", cycle);
  report(&batch, "cycles", batch.options.cycles);
  report(&batch, "host_growth_bytes", resident_bytes() - host);
  if (type != SUNMEMTYPE_HOST) report(&batch, "device_growth_bytes", room - device_room(type));
}

static void measure_size(const problem* batch) {
  SUNMemoryType type = batch->options.memory;
  batchlu_objects objects;
  if (!batchlu_solver.create(&objects, batch)) bench_die("%d blocks do not fit", batch->blocks);
  bench_task setup = {.run = batchlu_solver.setup, .state = &objects};
  bench_task solve = {.run = batchlu_solver.solve, .state = &objects};
  report(batch, "setup_us", bench_median_us(type, setup, batch->options.seconds));
  report(batch, "solve_us", bench_median_us(type, solve, batch->options.seconds));
  batchlu_statistics found = batchlu_get_statistics(&objects);
  report(batch, "solver_bytes", (double)found.bytes);
  report(batch, "solver_doubles_per_factor_entry",
         (double)found.bytes / sizeof(double) / (double)found.fill / batch->blocks);
  batchlu_solver.destroy(&objects);
}

bool measure_life_cycle(const problem* batch) {
  if (batch->blocks > INT_MAX / 10) bench_die("ten times %d blocks are too many", batch->blocks);
  puts("workload,blocks,quantity,value");
  measure_analysis(batch);
  measure_cycles(*batch);
  measure_size(batch);
  problem larger = problem_create(&batch->options, batch->samples, 10 * batch->blocks);
  measure_size(&larger);
  problem_destroy(&larger);
  return true;
}
