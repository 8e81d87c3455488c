/* The benchmark's cells: spread from those of a case file, ordered, and kept on the back end. */
#ifndef BENCH_KINETICS_WORKLOAD_H
#define BENCH_KINETICS_WORKLOAD_H

#include <sundials/sundials_memory.h>
#include <sunkinetics/sunkinetics.h>

#include "case_file.h"

/* Shuffled is as a mesh mixes cells. Identical cells are copies of the middle one. */
typedef enum { ORDER_SORTED, ORDER_SHUFFLED, ORDER_IDENTICAL, ORDERS } workload_order;

typedef struct {
  kin_case loaded;
  kin_cells expected; /* Cantera's results, for evenly spaced cells */
  SUNMemoryType memory;
  int* origins;      /* each cell's place in sorted order */
  kin_cells start;   /* on the host */
  kin_cells working; /* on the back end */
} workload;

/* All of these exit after an error. */
void workload_open(workload* self, const char* case_path, const char* result_path, int cells,
                   workload_order order, SUNMemoryType memory);
void workload_close(workload* self);

SUNKinetics workload_reactors(const workload* self);

typedef struct {
  double wall, cpu;
} workload_seconds;

/* Puts the first states back, and then times one step. */
workload_seconds workload_advance(const workload* self, SUNKinetics reactors, double dt);

/* The present states, for the caller to free. */
kin_cells workload_states(const workload* self);
kin_deviation workload_error(const workload* self, const kin_cells* states);

#endif
