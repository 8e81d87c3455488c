/* The program behind scripts/bench. */
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "benchmarks.h"
#include "support/bench.h"

static void prepare_back_end(const options* chosen) {
  if (chosen->memory != SUNMEMTYPE_HOST) {
    fprintf(stderr, "back end: cuda, %s\n", bench_device_name());
    return;
  }
#ifdef _OPENMP
  omp_set_num_threads(chosen->threads);
#else
  if (chosen->threads > 1) bench_die("--threads needs a build with OpenMP");
#endif
  fprintf(stderr, "back end: host, %d thread(s)\n", chosen->threads);
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  options chosen = parse_options(argc, argv);
  block_samples samples = read_samples(&chosen);
  prepare_back_end(&chosen);
  fprintf(stderr, "%s: %d blocks of %d rows and %d entries\n", chosen.file, samples.count,
          samples.rows, samples.entries);

  problem batch = problem_create(&chosen, samples, chosen.blocks);
  bool good = chosen.cycles ? measure_life_cycle(&batch) : compare_solvers(&batch);
  problem_destroy(&batch);
  block_samples_free(&samples);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
