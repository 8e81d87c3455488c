/* The processes that share the cells: one (ranks_single.c), or MPI's (ranks_mpi.c). */
#ifndef KINETICS_RANKS_H
#define KINETICS_RANKS_H

#include "advance.h"

typedef struct {
  int rank, count;
  int on_node; /* this rank's number among those of its node */
} kin_ranks;

kin_ranks kin_ranks_start(int* argc, char*** argv);

/* Gives rank 0 every rank's kin_share of the states, and the sums of the counters. */
bool kin_ranks_collect(kin_ranks ranks, const kin_cells* cells, long counters[KIN_COUNTERS]);

/* Returns the exit status. If `ok` is false, stops all other ranks too. */
int kin_ranks_finish(kin_ranks ranks, bool ok);

#endif
