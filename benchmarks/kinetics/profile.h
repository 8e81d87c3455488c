/* Splits the time of a step among its parts, by wrapping the evaluator's and the solver's calls.
 * Each wrapper waits for the device before and after its call. */
#ifndef BENCH_KINETICS_PROFILE_H
#define BENCH_KINETICS_PROFILE_H

#include "advance.h"

typedef enum { PART_RHS, PART_JACOBIAN, PART_SETUP, PART_SOLVE, PARTS } profile_part;

typedef struct {
  double total_seconds, part_seconds[PARTS];
  long counters[KIN_COUNTERS];
} profile;

/* kin_advance with a stopwatch. The total includes creating and destroying all objects, and
 * copying the states to the device and back. */
bool profile_advance(kin_evaluator* evaluator, kin_settings settings, double time_step,
                     const kin_cells* cells, profile* result);

#endif
