#include <stdlib.h>

#include "ranks.h"

kin_ranks kin_ranks_start(int* argc, char*** argv) {
  (void)argc, (void)argv;
  return (kin_ranks){.count = 1};
}

bool kin_ranks_collect(kin_ranks ranks, const kin_cells* cells, long counters[KIN_COUNTERS]) {
  (void)ranks, (void)cells, (void)counters;
  return true;
}

int kin_ranks_finish(kin_ranks ranks, bool ok) {
  (void)ranks;
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
