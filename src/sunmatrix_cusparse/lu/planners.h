/* The parts of smc_plan_make. All return false, or NULL, if memory ran out. */
#ifndef SMC_LU_PLANNERS_H
#define SMC_LU_PLANNERS_H

#include "lu/plan.h"

/* Points a field of the plan at a new zeroed table of at least one element, and evaluates to it. */
#define SMC_NEW_TABLE(owned, field, count)                                                         \
  smc_plan_new_table(owned, offsetof(smc_plan, field), (size_t)(count), sizeof *(owned)->plan.field)
void* smc_plan_new_table(smc_owned_plan* owned, size_t field, size_t count, size_t element_bytes);

/* The same for a copy of some ints. */
#define SMC_COPY_TABLE(owned, field, source, count)                                                \
  smc_plan_copy_table(owned, offsetof(smc_plan, field), source, count)
bool smc_plan_copy_table(smc_owned_plan* owned, size_t field, const int* source, int count);

/* The least stride from `reals` on that puts the lanes of neighbouring blocks in distinct banks. */
int smc_plan_skewed_stride(int reals, int lanes);

/* Chooses the lanes, and makes the steps. tape_of gets each position's tape index. */
bool smc_plan_taped_solve(const smc_symbolic* symbolic, const smc_plan_request* request,
                          smc_owned_plan* owned, int* tape_of);
bool smc_plan_gathered_solve(const smc_symbolic* symbolic, const smc_plan_request* request,
                             smc_owned_plan* owned);

/* Sets the sizes in plan->warp, and says whether that kernel suits. */
bool smc_plan_choose_warp(const smc_symbolic* symbolic, const smc_plan_request* request,
                          smc_plan* plan);
bool smc_plan_warp_factor(const smc_symbolic* symbolic, const int* slot_of, smc_owned_plan* owned);
bool smc_plan_wide_factor(const smc_symbolic* symbolic, smc_owned_plan* owned);
bool smc_plan_host(const smc_symbolic* symbolic, const smc_plan_request* request,
                   smc_owned_plan* owned);

#endif
