/* The chemistry step of a reacting-flow code: reads a case file, advances its cells in batches on
 * the GPU or the host, and writes their new states. See docs/kinetics.md. */
#include <stdio.h>
#include <sunmemory/sunmemory_batch.h>

#include "batches.h"
#include "case_file.h"
#include "io/support.h"
#include "options.h"
#include "ranks.h"
#include "result_file.h"

static kin_evaluator* choose_evaluator(const kin_model* model, kin_backend backend,
                                       kin_ranks ranks) {
  char rank[32] = "";
  if (ranks.count > 1) snprintf(rank, sizeof rank, " of rank %d", ranks.rank);
  if (backend != KIN_BACKEND_HOST && SUNBatch_DeviceAvailable()) {
    char device[320];
    if (!kin_cuda_select(ranks.on_node, device, sizeof device)) return NULL;
    printf("Back end%s: cuda (%s)\n", rank, device);
    return kin_cuda_evaluator(model);
  }
  if (backend == KIN_BACKEND_CUDA) {
    kin_fail("--backend cuda needs a GPU and its driver, and none was found; try --backend host");
    return NULL;
  }
  printf("Back end%s: host%s\n", rank, backend == KIN_BACKEND_AUTO ? " (no GPU was found)" : "");
  return kin_host_evaluator(model);
}

static void report(const kin_case* loaded, double seconds, const long counters[KIN_COUNTERS]) {
  printf("Advanced %d cells by %g s in %.3f s: %.0f cells per second\n", loaded->cells.count,
         loaded->time_step, seconds, loaded->cells.count / seconds);
  printf("CVODE, summed over batches: %ld steps, %ld right-hand sides, %ld Jacobians, %ld setups,\n"
         "  %ld Newton iterations, %ld Newton failures, %ld error test failures\n",
         counters[KIN_STEPS], counters[KIN_RHS_CALLS], counters[KIN_JACOBIANS],
         counters[KIN_SETUPS], counters[KIN_NEWTON_ITERATIONS], counters[KIN_NEWTON_FAILURES],
         counters[KIN_ERROR_TEST_FAILURES]);
}

static bool run_case(const kin_options* options, const kin_case* loaded, const kin_model* model,
                     kin_ranks ranks) {
  if (ranks.rank == 0)
    printf("Case: %d species, %d reactions, %d Jacobian entries per cell, %d cells\n",
           model->mechanism.species_count, model->mechanism.reaction_count, model->entries,
           loaded->cells.count);
  kin_evaluator* evaluator = choose_evaluator(model, options->backend, ranks);
  if (!evaluator) return false;
  long counters[KIN_COUNTERS] = {0};
  const double start = kin_seconds();
  const kin_range share = kin_share(loaded->cells.count, ranks.rank, ranks.count);
  const bool ok =
      kin_advance_in_batches(evaluator, options, loaded, share, ranks.rank == 0, counters) &&
      kin_ranks_collect(ranks, &loaded->cells, counters);
  const double seconds = kin_seconds() - start;
  evaluator->destroy(evaluator);
  if (!ok || ranks.rank != 0) return ok;
  report(loaded, seconds, counters);
  return kin_result_write(&loaded->cells, options->result_path);
}

static bool run(const kin_options* options, kin_ranks ranks) {
  if (ranks.rank == 0 && !kin_result_can_write(options->result_path)) return false;
  kin_case loaded;
  kin_model model = {0};
  const bool ok = kin_case_read(&loaded, options->case_path) &&
                  kin_model_build(&model, &loaded.mechanism, options->jacobian) &&
                  run_case(options, &loaded, &model, ranks);
  kin_model_free(&model);
  kin_case_free(&loaded);
  return ok;
}

int main(int argc, char** argv) {
  const kin_ranks ranks = kin_ranks_start(&argc, &argv);
  setvbuf(stdout, NULL, _IOLBF, 0);
  kin_options options;
  if (!kin_options_parse(&options, argc, argv)) return kin_ranks_finish(ranks, false);
  if (options.help && ranks.rank == 0) fputs(kin_usage, stdout);
  return kin_ranks_finish(ranks, options.help || run(&options, ranks));
}
