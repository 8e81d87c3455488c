/* Follows a GPU plan's tables on the CPU, for one block. Threads that run at the same time all read
 * before any of them writes, and a slot that nothing has written holds NaN. The dense parts are
 * plain loops, so this checks the tables and not the kernels. */
#ifndef TEST_INTERNAL_INTERPRETER_H
#define TEST_INTERNAL_INTERPRETER_H

#include "lu/plan.h"

/* Factors I + scale * A into plan->tape values. Gives the largest ratio of a pivot's growth to its
 * first value. */
double interpret_factor(const smc_plan* plan, const double* values, double scale, double* tape);

void interpret_solve(const smc_plan* plan, const double* tape, const double* b, double* x);

/* The cycles that shared memory needs for a warp's slot list, over the fewest possible. */
double interpret_bank_conflicts(const uint16_t* list, int rounds);

#endif
