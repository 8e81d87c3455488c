/* Making a plan, and the tables that several kernels need. */
#include "lu/planners.h"

#include <stdlib.h>
#include <string.h>

void* smc_plan_new_table(smc_owned_plan* owned, size_t field, size_t count, size_t element_bytes) {
  if (count == 0) count = 1;
  void* data = calloc(count, element_bytes);
  if (!data) return NULL;
  memcpy((char*)&owned->plan + field, (const void*)&data, sizeof data);
  owned->tables[owned->count].data = data;
  owned->tables[owned->count].bytes = count * element_bytes;
  owned->tables[owned->count++].field = field;
  return data;
}

bool smc_plan_copy_table(smc_owned_plan* owned, size_t field, const int* source, int count) {
  int* copy = smc_plan_new_table(owned, field, (size_t)count, sizeof(int));
  if (copy) memcpy(copy, source, (size_t)count * sizeof(int));
  return copy != NULL;
}

int smc_plan_skewed_stride(int reals, int lanes) {
  if (lanes >= SMC_WARP / 2) return reals;
  return (reals + lanes - 1) / (2 * lanes) * (2 * lanes) + lanes;
}

static bool add_permutations(const smc_symbolic* symbolic, smc_owned_plan* owned) {
  const int n = symbolic->n;
  if (!SMC_COPY_TABLE(owned, row_of, symbolic->row_of, n)) return false;
  if (memcmp(symbolic->row_of, symbolic->column_of, (size_t)n * sizeof(int)) == 0) return true;
  int* home = SMC_NEW_TABLE(owned, home_of_column, n);
  for (int k = 0; home && k < n; k++) home[symbolic->column_of[k]] = symbolic->row_of[k];
  return home != NULL;
}

int smc_plan_tape_quads(const smc_plan* plan, int threads) {
  const int packets = plan->tape / plan->taped.packet;
  return smc_plan_quads((packets + threads - 1) / threads * plan->taped.packet, 1);
}

uint16_t* smc_plan_tape_slots(const smc_planner* planner, int threads, int zero_slot) {
  const smc_symbolic* s = planner->symbolic;
  smc_owned_plan* owned = planner->owned;
  const int packet = owned->plan.taped.packet;
  const int count = smc_plan_tape_quads(&owned->plan, threads) * threads * SMC_QUAD;
  uint16_t* slots = SMC_NEW_TABLE(owned, tape_slots, count);
  uint32_t* places = owned->plan.single ? SMC_NEW_TABLE(owned, tape_places, count) : NULL;
  if (!slots || (owned->plan.single && !places)) return NULL;
  for (int index = 0; index < count; index++) slots[index] = (uint16_t)zero_slot;
  for (int i = 0; i < s->n; i++) {
    for (int p = s->start[i]; p < s->start[i + 1]; p++) {
      const int in_packet = planner->tape_of[p] % packet;
      const int number = planner->tape_of[p] / packet;
      const int index =
          smc_list_index(number / threads * packet + in_packet, number % threads, threads);
      slots[index] = (uint16_t)planner->slot_of[p];
      if (places) places[index] = (uint32_t)i << 16 | (uint32_t)s->column[p];
    }
  }
  return slots;
}

bool smc_plan_pivot_slots(const smc_planner* planner) {
  const smc_symbolic* s = planner->symbolic;
  uint16_t* slots = SMC_NEW_TABLE(planner->owned, pivot_slot, s->n);
  for (int k = 0; slots && k < s->n; k++) slots[k] = (uint16_t)planner->slot_of[s->diagonal[k]];
  return slots != NULL;
}

bool smc_plan_sources(const smc_planner* planner, int slots) {
  const smc_symbolic* s = planner->symbolic;
  int* source = SMC_NEW_TABLE(planner->owned, source, slots);
  if (!source) return false;
  for (int slot = 0; slot < slots; slot++) source[slot] = SMC_NONE;
  for (int i = 0; i < s->n; i++) {
    for (int e = s->pattern.start[i]; e < s->pattern.start[i + 1]; e++) {
      source[planner->slot_of[s->position_of_entry[e]]] = 2 * e + (s->pattern.column[e] == i);
    }
  }
  return true;
}

static bool make_tables(const smc_planner* planner) {
  smc_plan* plan = &planner->owned->plan;
  if (plan->kind == SMC_PLAN_WARP) {
    plan->single = planner->request->single;
    return smc_plan_taped_solve(planner) && smc_plan_warp_factor(planner);
  }
  /* This may find that it has to leave the pattern to the searching kernel. */
  if (plan->kind != SMC_PLAN_SEARCHED && !smc_plan_wide_factor(planner)) return false;
  if (plan->kind == SMC_PLAN_SEARCHED) {
    plan->wide = (smc_wide_plan){0};
    plan->tape = plan->fill;
    return smc_plan_searched_factor(planner) && smc_plan_gathered_solve(planner);
  }
  if (plan->kind == SMC_PLAN_IN_PLACE) {
    plan->tape = plan->wide.slots;
    return smc_plan_gathered_solve(planner);
  }
  plan->single = planner->request->single;
  return smc_plan_taped_solve(planner) && smc_plan_pivot_slots(planner) &&
         smc_plan_tape_slots(planner, plan->wide.threads, 0);
}

bool smc_plan_make(const smc_symbolic* symbolic, const smc_plan_request* request,
                   smc_owned_plan* owned) {
  *owned = (smc_owned_plan){
      .plan = {.n = symbolic->n, .entries = symbolic->entries, .fill = symbolic->fill}};
  if (request->machine.multiprocessors == 0) return smc_plan_host(symbolic, request, owned);
  int* maps = calloc(2 * (size_t)symbolic->fill, sizeof(int));
  if (!maps) return false;
  const smc_planner planner = {symbolic, request, owned, maps, maps + symbolic->fill};
  const bool done = smc_plan_choose(symbolic, request, &owned->plan) &&
                    add_permutations(symbolic, owned) && make_tables(&planner);
  free(maps);
  return done;
}

void smc_plan_free(smc_owned_plan* owned) {
  for (int t = 0; t < owned->count; t++) free(owned->tables[t].data);
  *owned = (smc_owned_plan){0};
}

size_t smc_plan_packed_bytes(const smc_owned_plan* owned) {
  size_t bytes = 0;
  for (int t = 0; t < owned->count; t++) bytes += smc_table_aligned(owned->tables[t].bytes);
  return bytes;
}

smc_plan smc_plan_pack(const smc_owned_plan* owned, char* buffer, const char* destination) {
  smc_plan plan = owned->plan;
  size_t offset = 0;
  for (int t = 0; t < owned->count; t++) {
    const char* moved = destination + offset;
    memcpy(buffer + offset, owned->tables[t].data, owned->tables[t].bytes);
    memcpy((char*)&plan + owned->tables[t].field, (const void*)&moved, sizeof moved);
    offset += smc_table_aligned(owned->tables[t].bytes);
  }
  return plan;
}
