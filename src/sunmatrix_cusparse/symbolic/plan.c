/* The choice among the kernels, and the tables that all of them need. */
#include "symbolic/plan.h"

#include <stdlib.h>
#include <string.h>

/* Solve's steps hold 16-bit offsets, and a few warps' x should fit in shared memory. */
enum { MAX_STREAMED_ROWS = 4096 };

void* smc_plan_new_table(smc_plan* plan, smc_plan_table table, size_t count, size_t element_bytes) {
  if (count == 0) count = 1;
  plan->table_bytes[table] = count * element_bytes;
  plan->table[table] = calloc(count, element_bytes);
  return plan->table[table];
}

bool smc_plan_copy_table(smc_plan* plan, smc_plan_table table, const int* source, int count) {
  int* copy = smc_plan_new_table(plan, table, (size_t)count, sizeof(int));
  if (copy) memcpy(copy, source, (size_t)count * sizeof(int));
  return copy != NULL;
}

int smc_plan_skewed_stride(int reals, int lanes) {
  if (lanes >= SMC_WARP / 2) return reals;
  return (reals + lanes - 1) / (2 * lanes) * (2 * lanes) + lanes;
}

static bool add_permutations(const smc_symbolic* symbolic, smc_plan* plan) {
  const int n = symbolic->n;
  if (!smc_plan_copy_table(plan, SMC_ROW_OF, symbolic->row_of, n)) return false;
  if (memcmp(symbolic->row_of, symbolic->column_of, (size_t)n * sizeof(int)) == 0) return true;
  int* home = smc_plan_new_table(plan, SMC_HOME_OF_COLUMN, (size_t)n, sizeof(int));
  for (int k = 0; home && k < n; k++) home[symbolic->column_of[k]] = symbolic->row_of[k];
  return home != NULL;
}

/* slot_of is NULL where slots are positions. */
static bool add_slot_places(const smc_symbolic* symbolic, const int* slot_of, smc_plan* plan) {
  if (!plan->shape.single) return true;
  const int slots = slot_of ? plan->shape.stream : symbolic->fill;
  uint32_t* place = smc_plan_new_table(plan, SMC_SLOT_PLACE, (size_t)slots, sizeof *place);
  for (int i = 0; place && i < symbolic->n; i++) {
    for (int p = symbolic->start[i]; p < symbolic->start[i + 1]; p++) {
      /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): positions are below the fill */
      place[slot_of ? slot_of[p] : p] = (uint32_t)i << 16 | (uint32_t)symbolic->column[p];
    }
  }
  return place != NULL;
}

/* A warp's work array is the stream with its packets transposed, so that lanes which gather
 * adjacent packets for writing read adjacent slots. Turns stream_of into those slots. */
static bool plan_warp(const smc_symbolic* symbolic, int* stream_of, smc_plan* plan) {
  const int packet = plan->shape.packet;
  const int packets = plan->shape.stream / packet;
  for (int p = 0; p < symbolic->fill; p++) {
    stream_of[p] = stream_of[p] % packet * packets + stream_of[p] / packet;
  }
  plan->shape.kind = SMC_PLAN_WARP;
  return smc_plan_warp_factor(symbolic, stream_of, plan) &&
         add_slot_places(symbolic, stream_of, plan);
}

/* The factors, two exponents a row for single precision, and the tail's pivot rows. */
static int staged_reals(const smc_symbolic* symbolic) {
  return symbolic->fill + 2 * symbolic->n + SMC_WIDE_TAIL_REALS;
}

static bool plan_staged(const smc_symbolic* symbolic, const int* stream_of, smc_plan* plan) {
  plan->shape.kind = SMC_PLAN_STAGED;
  plan->shape.work_stride = staged_reals(symbolic);
  const int stream = plan->shape.stream;
  int* position = smc_plan_new_table(plan, SMC_STREAM_POSITION, (size_t)stream, sizeof(int));
  if (!position) return false;
  for (int index = 0; index < stream; index++) position[index] = SMC_NONE;
  for (int p = 0; p < symbolic->fill; p++) position[stream_of[p]] = p;
  return smc_plan_wide_factor(symbolic, plan) && add_slot_places(symbolic, NULL, plan);
}

static bool plan_on_chip(const smc_symbolic* symbolic, const smc_plan_request* request,
                         smc_plan* plan) {
  plan->shape.single = request->single;
  int* stream_of = malloc((size_t)symbolic->fill * sizeof(int));
  bool done = stream_of && smc_plan_streamed_solve(symbolic, request, plan, stream_of);
  if (done) {
    done = smc_plan_choose_warp(symbolic, request, &plan->shape)
               ? plan_warp(symbolic, stream_of, plan)
               : plan_staged(symbolic, stream_of, plan);
  }
  free(stream_of);
  return done;
}

bool smc_plan_make(const smc_symbolic* symbolic, const smc_plan_request* request, smc_plan* plan) {
  *plan =
      (smc_plan){.shape = {.n = symbolic->n, .entries = symbolic->entries, .fill = symbolic->fill}};
  if (request->machine.multiprocessors == 0) return smc_plan_host(symbolic, request, plan);
  if (!add_permutations(symbolic, plan)) return false;
  if (symbolic->n <= MAX_STREAMED_ROWS &&
      staged_reals(symbolic) * request->real_bytes <= request->machine.shared_per_block) {
    return plan_on_chip(symbolic, request, plan);
  }
  plan->shape.kind = SMC_PLAN_IN_PLACE;
  return smc_plan_gathered_solve(symbolic, request, plan) && smc_plan_wide_factor(symbolic, plan);
}

void smc_plan_free(smc_plan* plan) {
  for (int table = 0; table < SMC_PLAN_TABLES; table++) free(plan->table[table]);
  *plan = (smc_plan){0};
}
