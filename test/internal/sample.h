/* Analysed patterns, and their plans for a GPU. */
#ifndef TEST_INTERNAL_SAMPLE_H
#define TEST_INTERNAL_SAMPLE_H

#include "lu/plan.h"

extern const smc_machine h100, turing;

typedef struct {
  int* start;
  int* column;
  smc_symbolic symbolic;
} sample;

/* A permutation's entries, so that the pattern is not singular, and about `density` more in each
 * row. */
sample* analyse_random(int n, double density, int diagonal_shift);
/* All entries within `reach` of the diagonal. */
sample* analyse_band(int n, int reach);
/* Like a reaction network: one species in `one_in` reacts with half of the others. */
sample* analyse_network(int n, int one_in);
void free_sample(sample* s);

/* The caller frees it. */
smc_owned_plan plan_sample(const sample* s, smc_machine machine, int blocks, bool single);

#endif
