/* The two benchmarks. Each prints CSV, and returns whether all went well. */
#ifndef BENCH_BENCHMARKS_H
#define BENCH_BENCHMARKS_H

#include "problem.h"

/* Setup and Solve of each chosen solver, and the floor that the memory's speed sets. */
bool compare_solvers(const problem* batch);

/* The cost of a first analysis and of making objects anew; memory over many such cycles; and
 * time and memory at ten times the batch. */
bool measure_life_cycle(const problem* batch);

#endif
