/* Analyses and their plans, shared by all solvers in the process. Codes that make a solver for each
 * mesh box then analyse their mechanism once. Everything here is safe across threads. */
#ifndef SMC_LU_ANALYSIS_H
#define SMC_LU_ANALYSIS_H

#include "lu/plan.h"

typedef struct smc_analysis smc_analysis;

/* Finds or makes the analysis; `row_of_column` is smc_symbolic_analyse's. If there is none,
 * *analysis is NULL and `refusal` has the figures that the status refers to. */
smc_symbolic_status smc_analysis_acquire(const smc_graph* pattern, const int* row_of_column,
                                         smc_analysis** analysis, bool* reused,
                                         smc_symbolic* refusal);

/* Accepts NULL. */
void smc_analysis_release(smc_analysis* analysis);

const smc_symbolic* smc_analysis_symbolic(const smc_analysis* analysis);

/* The plan lives as long as the analysis. NULL if memory ran out. */
const smc_owned_plan* smc_analysis_plan(smc_analysis* analysis, const smc_plan_request* request);

#endif
