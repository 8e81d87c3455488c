/* The tables of the warp kernel.
 *
 * The pivots before the tail are the head. Listed steps finish the head's rows and columns, and
 * apply the head's first pivots to the tail. Its last pivots, the border, reach the tail as dense
 * rank-one updates. Every entry gets its updates in pivot order, however the work is split. */
#include <stdlib.h>

#include "lu/planners.h"

typedef struct {
  const smc_symbolic* symbolic;
  const int* slot_of;
  smc_owned_plan* owned;
  int zero_slot;
  int tail_begin; /* negative if the tail is larger than the block */
  int border_begin;
} warp_planner;

/* Pivots before this one reach (i, j) by listed steps. */
static int listed_pivots(const warp_planner* w, int i, int j) {
  const int pivot = i < j ? i : j;
  return pivot < w->tail_begin ? pivot : w->border_begin;
}

static uint16_t slot_at(const warp_planner* w, int i, int j) {
  const int p = i < 0 || j < 0 ? SMC_NONE : smc_symbolic_find(w->symbolic, i, j);
  return (uint16_t)(p == SMC_NONE ? w->zero_slot : w->slot_of[p]);
}

/* Tasks are positions. An update needs l_ik and u_kj, a scaling its row's pivot, and an inversion
 * nothing. Only counts if `operations` is NULL. */
static int list_operations(const warp_planner* w, smc_operation* operations) {
  const smc_symbolic* s = w->symbolic;
  int count = 0;
  for (int i = 0; i < s->n; i++) {
    for (int p = s->start[i]; p < s->start[i + 1]; p++) {
      const int j = s->column[p];
      for (int left = s->start[i]; s->column[left] < listed_pivots(w, i, j); left++) {
        const int right = smc_symbolic_find(s, s->column[left], j);
        if (right == SMC_NONE) continue;
        if (operations) operations[count] = (smc_operation){p, {left, right}};
        count++;
      }
      if (j < i || i >= w->tail_begin) continue;
      const int pivot = j == i ? SMC_NONE : s->diagonal[i];
      if (operations) operations[count] = (smc_operation){p, {pivot, SMC_NONE}};
      count++;
    }
  }
  return count;
}

static void encode_step(const warp_planner* w, const smc_operation* operation, smc_turn turn,
                        smc_warp_step* step) {
  int flags = (turn.loads ? SMC_LOADS : 0) | (turn.stores ? SMC_STORES : 0);
  step->target = (uint16_t)w->slot_of[operation->task];
  if (operation->needs[0] == SMC_NONE) {
    flags |= SMC_INVERTS;
  } else if (operation->needs[1] == SMC_NONE) {
    flags |= SMC_SCALES;
    step->left = (uint16_t)w->slot_of[operation->needs[0]];
  } else {
    flags |= SMC_UPDATES;
    step->left = (uint16_t)w->slot_of[operation->needs[0]];
    step->right = (uint16_t)w->slot_of[operation->needs[1]];
  }
  step->flags = (uint16_t)flags;
}

static bool add_steps(const warp_planner* w) {
  smc_plan* plan = &w->owned->plan;
  const int lanes = plan->warp.lanes;
  smc_operation* operations = calloc((size_t)list_operations(w, NULL) + 1, sizeof *operations);
  smc_schedule schedule = {0};
  smc_warp_step* steps = NULL;
  if (operations &&
      smc_schedule_make(operations, list_operations(w, operations), plan->fill, lanes, &schedule)) {
    plan->warp.steps = (schedule.steps + SMC_STEP_GROUP - 1) / SMC_STEP_GROUP * SMC_STEP_GROUP;
    /* The kernel reads one group ahead. */
    steps = SMC_NEW_TABLE(w->owned, warp.program, (plan->warp.steps + SMC_STEP_GROUP) * lanes);
  }
  for (size_t i = 0; steps && i < (size_t)schedule.steps * lanes; i++) {
    const smc_turn turn = schedule.turns[i];
    if (turn.operation != SMC_NONE) encode_step(w, &operations[turn.operation], turn, steps + i);
  }
  free(operations);
  free(schedule.turns);
  return steps != NULL;
}

static bool add_load_tables(const warp_planner* w) {
  const smc_symbolic* s = w->symbolic;
  smc_plan* plan = &w->owned->plan;
  plan->warp.empty_count = w->zero_slot + 1 - s->entries;
  uint16_t* entry_slot = SMC_NEW_TABLE(w->owned, warp.entry_slot, s->entries);
  uint16_t* pivot_slot = SMC_NEW_TABLE(w->owned, warp.pivot_slot, s->n);
  uint16_t* empty = SMC_NEW_TABLE(w->owned, warp.empty_slots, plan->warp.empty_count);
  enum { EMPTY, FILLED };
  char* state = calloc((size_t)w->zero_slot + 1, 1);
  bool* on_diagonal = calloc((size_t)s->fill, sizeof(bool));
  const bool allocated = entry_slot && pivot_slot && empty && state && on_diagonal;
  for (int i = 0; allocated && i < s->n; i++) {
    pivot_slot[i] = (uint16_t)w->slot_of[s->diagonal[i]];
    for (int p = s->start[i]; p < s->start[i + 1]; p++) {
      on_diagonal[p] = s->row_of[i] == s->column_of[s->column[p]];
    }
  }
  for (int e = 0; allocated && e < s->entries; e++) {
    const int p = s->position_of_entry[e];
    entry_slot[e] = (uint16_t)(w->slot_of[p] + (on_diagonal[p] ? SMC_ON_DIAGONAL : 0));
    state[w->slot_of[p]] = FILLED;
  }
  for (int slot = 0; allocated && slot <= w->zero_slot; slot++) {
    if (state[slot] == EMPTY) *empty++ = (uint16_t)slot;
  }
  free(state);
  free(on_diagonal);
  return allocated;
}

/* Lane 8 r + c holds rows 4 i + r and columns 8 j + c of the tail, in register i * tail / 8 + j. */
static bool add_tail_tables(const warp_planner* w) {
  const int tail = w->owned->plan.warp.tail;
  const int border = w->owned->plan.warp.border;
  /* The kernel reads one pivot ahead. */
  uint16_t* borders = SMC_NEW_TABLE(w->owned, warp.border_slots, (border + 1) * SMC_BORDER_STRIDE);
  uint16_t* slots = SMC_NEW_TABLE(w->owned, warp.tail_slots, tail * tail);
  if (!borders || !slots) return false;
  for (int i = 0; i < tail; i++) {
    for (int j = 0; j < tail; j++) {
      const int lane = i % SMC_GRID_ROWS * SMC_GRID_COLUMNS + j % SMC_GRID_COLUMNS;
      const int reg = i / SMC_GRID_ROWS * (tail / SMC_GRID_COLUMNS) + j / SMC_GRID_COLUMNS;
      slots[(reg / 2 * SMC_WARP + lane) * 2 + reg % 2] =
          slot_at(w, w->tail_begin + i, w->tail_begin + j);
    }
  }
  for (int k = w->border_begin; k < w->tail_begin; k++, borders += SMC_BORDER_STRIDE) {
    uint16_t* in_row = borders + (ptrdiff_t)SMC_GRID_ROWS * SMC_BORDER_ROW_SLOTS;
    for (int i = 0; i < tail; i++) {
      borders[i % SMC_GRID_ROWS * SMC_BORDER_ROW_SLOTS + i / SMC_GRID_ROWS] =
          slot_at(w, w->tail_begin + i, k);
      in_row[i % SMC_GRID_COLUMNS * SMC_BORDER_COLUMN_SLOTS + i / SMC_GRID_COLUMNS] =
          slot_at(w, k, w->tail_begin + i);
    }
  }
  return true;
}

static bool add_growth_pairs(const warp_planner* w) {
  const smc_symbolic* s = w->symbolic;
  uint16_t* start = SMC_NEW_TABLE(w->owned, warp.growth_start, s->n + 1);
  uint16_t* pairs = SMC_NEW_TABLE(w->owned, warp.growth_pairs, s->fill);
  if (!start || !pairs) return false;
  for (int k = 0; k < s->n; k++) {
    start[k + 1] = start[k];
    for (int p = s->start[k]; s->column[p] < listed_pivots(w, k, k); p++) {
      if (s->mirror[p] == SMC_NONE) continue;
      *pairs++ = (uint16_t)w->slot_of[p];
      *pairs++ = (uint16_t)w->slot_of[s->mirror[p]];
      start[k + 1]++;
    }
  }
  return true;
}

bool smc_plan_warp_factor(const smc_symbolic* symbolic, const int* slot_of, smc_owned_plan* owned) {
  const warp_planner w = {.symbolic = symbolic,
                          .slot_of = slot_of,
                          .owned = owned,
                          .zero_slot = owned->plan.tape,
                          .tail_begin = symbolic->n - owned->plan.warp.tail,
                          .border_begin =
                              symbolic->n - owned->plan.warp.tail - owned->plan.warp.border};
  return add_load_tables(&w) && add_steps(&w) && add_tail_tables(&w) && add_growth_pairs(&w);
}
