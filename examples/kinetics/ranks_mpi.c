/* MPI's default error handler aborts the job, so return codes need no checks here. */
#include <mpi.h>
#include <stdlib.h>

#include "batches.h"
#include "io/support.h"
#include "ranks.h"

kin_ranks kin_ranks_start(int* argc, char*** argv) {
  int threading = 0;
  MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &threading);
  kin_ranks ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &ranks.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, ranks.rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &ranks.on_node);
  MPI_Comm_free(&node);
  return ranks;
}

bool kin_ranks_collect(kin_ranks ranks, const kin_cells* cells, long counters[KIN_COUNTERS]) {
  int* counts = kin_allocate(2 * (size_t)ranks.count, sizeof *counts);
  if (!counts) return false;
  int* firsts = counts + ranks.count;
  for (int rank = 0; rank < ranks.count; rank++) {
    const kin_range share = kin_share(cells->count, rank, ranks.count);
    counts[rank] = share.count;
    firsts[rank] = share.first;
  }
  /* Counting in cells keeps large batches within MPI's int counts. */
  MPI_Datatype cell;
  MPI_Type_contiguous(cells->unknowns, MPI_DOUBLE, &cell);
  MPI_Type_commit(&cell);
  const bool root = ranks.rank == 0;
  const kin_cells own = kin_cells_slice(cells, firsts[ranks.rank], counts[ranks.rank]);
  MPI_Gatherv(root ? MPI_IN_PLACE : own.states, own.count, cell, cells->states, counts, firsts,
              cell, 0, MPI_COMM_WORLD);
  MPI_Reduce(root ? MPI_IN_PLACE : counters, root ? counters : NULL, KIN_COUNTERS, MPI_LONG,
             MPI_SUM, 0, MPI_COMM_WORLD);
  MPI_Type_free(&cell);
  free(counts);
  return true;
}

int kin_ranks_finish(kin_ranks ranks, bool ok) {
  if (!ok) {
    kin_fail("rank %d of %d failed, so all ranks stop", ranks.rank, ranks.count);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  MPI_Finalize();
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
