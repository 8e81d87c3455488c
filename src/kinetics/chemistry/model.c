#include "chemistry/model.h"

#include <stdlib.h>

#include "io/support.h"

/* A term on its way into a sum, which is named by an equation and an unknown. */
typedef struct {
  int equation, unknown;
  kin_term term;
} placed_term;

typedef KIN_LIST(placed_term) term_list;

/* Marks an entry that belongs to the pattern even if no reaction contributes to it. */
enum { NO_ROW = -1 };

static bool place(term_list* list, int equation, int unknown, kin_term term) {
  const placed_term placed = {equation, unknown, term};
  bool ok = true;
  KIN_LIST_APPEND(list, placed, ok);
  return ok;
}

static int compare_placed(const void* left, const void* right) {
  const placed_term* a = left;
  const placed_term* b = right;
  if (a->equation != b->equation) return a->equation - b->equation;
  if (a->unknown != b->unknown) return a->unknown - b->unknown;
  if (a->term.row != b->term.row) return a->term.row - b->term.row;
  return (a->term.weight > b->term.weight) - (a->term.weight < b->term.weight);
}

static bool starts_sum(const term_list* list, int i) {
  return i == 0 || list->items[i].equation != list->items[i - 1].equation ||
         list->items[i].unknown != list->items[i - 1].unknown;
}

/* Sorts a list that is not empty, and makes one sum of each (equation, unknown) in it. */
static bool collect_sums(kin_sums* sums, term_list* list) {
  if (!list->items) return false;
  qsort(list->items, (size_t)list->count, sizeof *list->items, compare_placed);
  sums->starts = kin_allocate((size_t)list->count + 1, sizeof *sums->starts);
  sums->terms = kin_allocate((size_t)list->count, sizeof *sums->terms);
  if (!sums->starts || !sums->terms) return false;
  for (int i = 0; i < list->count; i++) {
    if (starts_sum(list, i)) sums->count++;
    if (list->items[i].term.row != NO_ROW) sums->terms[sums->term_count++] = list->items[i].term;
    sums->starts[sums->count] = sums->term_count;
  }
  return true;
}

static kin_rows lay_out_rows(const kin_mechanism* mechanism) {
  const int species = mechanism->species_count;
  const int reactions = mechanism->reaction_count;
  kin_rows rows = {.state = 0};
  rows.concentration = rows.state + species + 1;
  rows.activity = rows.concentration + species + 1;
  rows.mixture = rows.activity + species + 1;
  rows.progress = rows.mixture + KIN_MIXTURE_SUMS;
  rows.rhs_count = rows.progress + reactions;
  rows.energy = rows.rhs_count;
  rows.heat_capacity = rows.energy + species;
  rows.heat_capacity_slope = rows.heat_capacity + species;
  rows.reaction_energy = rows.heat_capacity_slope + species;
  rows.by_temperature = rows.reaction_energy + reactions;
  rows.by_collider = rows.by_temperature + reactions;
  rows.by_participant = rows.by_collider + mechanism->pressure_law_count;
  rows.jacobian_count = rows.by_participant + mechanism->participant_count;
  return rows;
}

static bool build_production(kin_model* model) {
  const kin_mechanism* mechanism = &model->mechanism;
  term_list list = {0};
  bool ok = true;
  for (int k = 0; ok && k < mechanism->species_count; k++)
    ok = place(&list, k, 0, (kin_term){.row = NO_ROW});
  for (int r = 0; ok && r < mechanism->reaction_count; r++) {
    const kin_range range = mechanism->reactions[r].participants;
    for (int p = range.first; ok && p < range.first + range.count; p++) {
      const kin_participant* participant = &mechanism->participants[p];
      const kin_term term = {participant->net_coefficient, model->rows.progress + r, r};
      if (term.weight != 0) ok = place(&list, participant->species, 0, term);
    }
  }
  ok = ok && collect_sums(&model->production, &list);
  free(list.items);
  return ok;
}

/* Threads of a warp that take neighbours in this order have sums of similar length. */
static bool rank_species(kin_model* model) {
  const int count = model->mechanism.species_count;
  const int* starts = model->production.starts;
  placed_term* ranked = kin_allocate((size_t)count, sizeof *ranked);
  model->busiest_species = kin_allocate((size_t)count, sizeof *model->busiest_species);
  const bool ok = ranked && model->busiest_species;
  if (ok) {
    for (int k = 0; k < count; k++)
      ranked[k] = (placed_term){.equation = starts[k] - starts[k + 1], .unknown = k};
    qsort(ranked, (size_t)count, sizeof *ranked, compare_placed);
    for (int k = 0; k < count; k++) model->busiest_species[k] = ranked[k].unknown;
  }
  free(ranked);
  return ok;
}

typedef struct {
  const kin_model* model;
  kin_jacobian_kind kind;
  term_list entries, heat;
} jacobian_builder;

/* Records that q_r depends on an unknown, with the derivative `weight * row` by that species'
 * concentration, or by the temperature. Since dC_j/dY_j = rho / W_j, the density cancels. */
static bool add_dependence(jacobian_builder* builder, int r, int unknown, int row, double weight) {
  const kin_mechanism* mechanism = &builder->model->mechanism;
  if (unknown < mechanism->species_count) weight *= mechanism->species[unknown].inverse_weight;
  bool ok = place(&builder->heat, 0, unknown, (kin_term){weight, row, r});
  const kin_range range = mechanism->reactions[r].participants;
  for (int p = range.first; ok && p < range.first + range.count; p++) {
    const kin_participant* changed = &mechanism->participants[p];
    const double mass = changed->net_coefficient * mechanism->species[changed->species].weight;
    if (mass != 0)
      ok = place(&builder->entries, changed->species, unknown, (kin_term){mass * weight, row, r});
  }
  return ok;
}

static bool add_colliders(jacobian_builder* builder, int r) {
  const kin_mechanism* mechanism = &builder->model->mechanism;
  const int index = mechanism->reactions[r].pressure_law;
  const kin_pressure_law* law = &mechanism->pressure_laws[index];
  const int row = builder->model->rows.by_collider + index;
  bool ok = true;
  if (law->default_efficiency != 0) {
    if (builder->kind == KIN_JACOBIAN_SPARSE) return true;
    for (int k = 0; ok && k < mechanism->species_count; k++)
      ok = add_dependence(builder, r, k, row, law->default_efficiency);
  }
  for (int i = 0; ok && i < law->colliders.count; i++) {
    const kin_collider* collider = &mechanism->colliders[law->colliders.first + i];
    ok = add_dependence(builder, r, collider->species, row, collider->excess);
  }
  return ok;
}

static bool add_reaction(jacobian_builder* builder, int r) {
  const kin_mechanism* mechanism = &builder->model->mechanism;
  const kin_rows* rows = &builder->model->rows;
  const kin_range range = mechanism->reactions[r].participants;
  bool ok = add_dependence(builder, r, mechanism->species_count, rows->by_temperature + r, 1);
  for (int p = range.first; ok && p < range.first + range.count; p++) {
    const kin_participant* participant = &mechanism->participants[p];
    if (participant->forward_order != 0 || participant->reverse_order != 0)
      ok = add_dependence(builder, r, participant->species, rows->by_participant + p, 1);
  }
  return ok && (mechanism->reactions[r].kind == KIN_ARRHENIUS || add_colliders(builder, r));
}

/* The species rows come from the sorted terms; the temperature row is full. */
static bool build_pattern(kin_model* model, const term_list* sorted) {
  model->row_starts = kin_allocate((size_t)model->unknowns + 1, sizeof(int));
  model->columns =
      kin_allocate((size_t)model->species_entries.count + (size_t)model->unknowns, sizeof(int));
  if (!model->row_starts || !model->columns) return false;
  for (int i = 0; i < sorted->count; i++) {
    if (!starts_sum(sorted, i)) continue;
    model->columns[model->entries++] = sorted->items[i].unknown;
    model->row_starts[sorted->items[i].equation + 1] = model->entries;
  }
  for (int j = 0; j < model->unknowns; j++) model->columns[model->entries++] = j;
  model->row_starts[model->unknowns] = model->entries;
  return true;
}

static bool build_jacobian(kin_model* model, kin_jacobian_kind kind) {
  jacobian_builder builder = {.model = model, .kind = kind};
  const kin_term placeholder = {.row = NO_ROW};
  bool ok = true;
  for (int j = 0; ok && j < model->unknowns; j++) ok = place(&builder.heat, 0, j, placeholder);
  for (int k = 0; ok && k < model->mechanism.species_count; k++)
    ok = place(&builder.entries, k, k, placeholder);
  for (int r = 0; ok && r < model->mechanism.reaction_count; r++) ok = add_reaction(&builder, r);
  ok = ok && collect_sums(&model->species_entries, &builder.entries) &&
       collect_sums(&model->heat_columns, &builder.heat) && build_pattern(model, &builder.entries);
  free(builder.entries.items);
  free(builder.heat.items);
  return ok;
}

bool kin_model_build(kin_model* model, const kin_mechanism* mechanism, kin_jacobian_kind kind) {
  *model = (kin_model){.mechanism = *mechanism,
                       .rows = lay_out_rows(mechanism),
                       .unknowns = mechanism->species_count + 1};
  return build_production(model) && rank_species(model) && build_jacobian(model, kind);
}

static void free_sums(kin_sums* sums) {
  free(sums->starts);
  free(sums->terms);
}

void kin_model_free(kin_model* model) {
  free_sums(&model->production);
  free_sums(&model->species_entries);
  free_sums(&model->heat_columns);
  free(model->busiest_species);
  free(model->row_starts);
  free(model->columns);
  *model = (kin_model){0};
}
