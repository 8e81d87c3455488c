/* The choice among the kernels, and the tables that all of them need. */
#include "lu/planners.h"

#include <stdlib.h>
#include <string.h>

/* Solve's steps hold 16-bit offsets, and a few warps' x should fit in shared memory. */
enum { MAX_TAPED_ROWS = 4096 };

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

/* slot_of is NULL where slots are positions. */
static bool add_slot_places(const smc_symbolic* symbolic, const int* slot_of,
                            smc_owned_plan* owned) {
  if (!owned->plan.single) return true;
  const int slots = slot_of ? owned->plan.tape : symbolic->fill;
  uint32_t* place = SMC_NEW_TABLE(owned, slot_place, slots);
  for (int i = 0; place && i < symbolic->n; i++) {
    for (int p = symbolic->start[i]; p < symbolic->start[i + 1]; p++) {
      /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): positions are below the fill */
      place[slot_of ? slot_of[p] : p] = (uint32_t)i << 16 | (uint32_t)symbolic->column[p];
    }
  }
  return place != NULL;
}

/* A warp's work array is the tape with its packets transposed, so that lanes which gather
 * adjacent packets for writing read adjacent slots. Turns tape_of into those slots. */
static bool plan_warp(const smc_symbolic* symbolic, int* tape_of, smc_owned_plan* owned) {
  const int packet = owned->plan.taped.packet;
  const int packets = owned->plan.tape / packet;
  for (int p = 0; p < symbolic->fill; p++) {
    tape_of[p] = tape_of[p] % packet * packets + tape_of[p] / packet;
  }
  owned->plan.kind = SMC_PLAN_WARP;
  return smc_plan_warp_factor(symbolic, tape_of, owned) &&
         add_slot_places(symbolic, tape_of, owned);
}

/* The factors, two exponents a row for single precision, and the tail's pivot rows. */
static int staged_reals(const smc_symbolic* symbolic) {
  return symbolic->fill + 2 * symbolic->n + SMC_WIDE_TAIL_REALS;
}

static bool plan_staged(const smc_symbolic* symbolic, const int* tape_of, smc_owned_plan* owned) {
  owned->plan.kind = SMC_PLAN_STAGED;
  owned->plan.wide.work_stride = staged_reals(symbolic);
  const int tape = owned->plan.tape;
  int* position = SMC_NEW_TABLE(owned, wide.tape_position, tape);
  if (!position) return false;
  for (int index = 0; index < tape; index++) position[index] = SMC_NONE;
  for (int p = 0; p < symbolic->fill; p++) position[tape_of[p]] = p;
  return smc_plan_wide_factor(symbolic, owned) && add_slot_places(symbolic, NULL, owned);
}

static bool plan_on_chip(const smc_symbolic* symbolic, const smc_plan_request* request,
                         smc_owned_plan* owned) {
  owned->plan.single = request->single;
  int* tape_of = malloc((size_t)symbolic->fill * sizeof(int));
  bool done = tape_of && smc_plan_taped_solve(symbolic, request, owned, tape_of);
  if (done) {
    done = smc_plan_choose_warp(symbolic, request, &owned->plan)
               ? plan_warp(symbolic, tape_of, owned)
               : plan_staged(symbolic, tape_of, owned);
  }
  free(tape_of);
  return done;
}

bool smc_plan_make(const smc_symbolic* symbolic, const smc_plan_request* request,
                   smc_owned_plan* owned) {
  *owned = (smc_owned_plan){
      .plan = {.n = symbolic->n, .entries = symbolic->entries, .fill = symbolic->fill}};
  if (request->machine.multiprocessors == 0) return smc_plan_host(symbolic, request, owned);
  if (!add_permutations(symbolic, owned)) return false;
  if (symbolic->n <= MAX_TAPED_ROWS &&
      staged_reals(symbolic) * request->real_bytes <= request->machine.shared_per_block) {
    return plan_on_chip(symbolic, request, owned);
  }
  owned->plan.kind = SMC_PLAN_IN_PLACE;
  return smc_plan_gathered_solve(symbolic, request, owned) && smc_plan_wide_factor(symbolic, owned);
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
