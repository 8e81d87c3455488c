/* Three problems of the Test Set for IVP Solvers (F. Mazzia and C. Magherini, University of Bari),
 * written as networks of reactions, with the end values that it publishes. */
#ifndef TEST_BDF_NETWORKS_H
#define TEST_BDF_NETWORKS_H

#include "batch.h"

/* Species count from 1, and 0 is none. */
typedef struct reaction {
  double rate;
  int from[2], to[3];
} reaction;

typedef struct network {
  const char* name;
  int n, reaction_count;
  const reaction* reactions;
  double end;
  double atol_share; /* of rtol, so that the smallest component that matters is resolved */
  double start[MAX_COMPONENTS], published[MAX_COMPONENTS];
} network;

extern const network hires, rober, pollu;

/* Cell 0 is the published problem, and the others have other rate constants. */
equations equations_of(const network* net);

/* Cells at the network's start, with its tolerances. */
batch* network_batch(const network* net, int cells, SUNBatchLayout layout, double rtol);

/* One real CVODE with a dense solver, for one cell. Returns its right-hand sides. */
long cvode_alone(const network* net, int cell, double rtol, double* y);

#endif
