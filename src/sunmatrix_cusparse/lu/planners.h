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

/* The quads of a slot list that has that many slots. */
static inline int smc_plan_quads(int slots, int threads) {
  return (slots + SMC_QUAD * threads - 1) / (SMC_QUAD * threads);
}

/* The longest program of a thread block, which then takes 32 MB. */
enum { SMC_MOST_WIDE_STEPS = 1 << 16 };

/* Sets the kind, and the sizes in plan->warp or plan->wide that the tables follow from. */
bool smc_plan_choose(const smc_symbolic* symbolic, const smc_plan_request* request, smc_plan* plan);

typedef struct smc_planner {
  const smc_symbolic* symbolic;
  const smc_plan_request* request;
  smc_owned_plan* owned;
  int* slot_of; /* by position; set by the plan of Factor */
  int* tape_of; /* by position; set by smc_plan_taped_solve */
} smc_planner;

bool smc_plan_taped_solve(const smc_planner* planner);
bool smc_plan_gathered_solve(const smc_planner* planner);
bool smc_plan_warp_factor(const smc_planner* planner);
bool smc_plan_wide_factor(const smc_planner* planner);
bool smc_plan_searched_factor(const smc_planner* planner);
bool smc_plan_host(const smc_symbolic* symbolic, const smc_plan_request* request,
                   smc_owned_plan* owned);

/* These make the plan's tables of the same names. */
bool smc_plan_sources(const smc_planner* planner, int slots);
bool smc_plan_pivot_slots(const smc_planner* planner);
uint16_t* smc_plan_tape_slots(const smc_planner* planner, int threads, int zero_slot);
int smc_plan_tape_quads(const smc_plan* plan, int threads);

/* A slot list, and how often a kernel follows it. */
typedef struct smc_slot_list {
  uint16_t* slots;
  int quads;
  int places; /* of each quad that are slots */
  int weight;
} smc_slot_list;

/* The most slots that `count` of them may take once they are spread. */
int smc_plan_spread_room(int count);

/* Renumbers `count` slots from `first` on, in all lists, so that those of one round lie in
 * different banks of shared memory as far as possible. moved[s] becomes the new number of slot
 * first + s. */
bool smc_plan_spread(const smc_slot_list* lists, int list_count, int lanes, int first, int count,
                     int* moved);

#endif
