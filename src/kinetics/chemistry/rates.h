/* The right-hand side of the reactor equations for one tile, compiled as C and as CUDA. */
#ifndef KINETICS_RATES_H
#define KINETICS_RATES_H

#include "chemistry/tile.h"

/* Fills the rows of species k. Its inverse activity replaces its mass fraction, and saves each of
 * its reactions a division. */
KIN_INLINE kin_thermo kin_prepare_species(const kin_model* model, kin_tile tile, int k,
                                          kin_temperature t, double density) {
  const kin_thermo thermo = kin_thermo_of(&model->mechanism, k, t);
  double* state = kin_row(tile, model->rows.state + k);
  *kin_row(tile, model->rows.concentration + k) =
      *state * density * model->mechanism.species[k].inverse_weight;
  *kin_row(tile, model->rows.activity + k) = thermo.activity;
  *state = 1 / thermo.activity;
  return thermo;
}

/* Completes what the reactions read, once all concentrations are there and all have read T. */
KIN_INLINE void kin_prepare_mixture(const kin_model* model, kin_tile tile) {
  const int species = model->mechanism.species_count;
  *kin_row(tile, model->rows.mixture + KIN_MIXTURE_CONCENTRATION) =
      kin_sum_rows(tile, model->rows.concentration, species);
  *kin_row(tile, model->rows.state + species) = 1;
  *kin_row(tile, model->rows.concentration + species) = 1;
  *kin_row(tile, model->rows.activity + species) = 1;
}

KIN_INLINE kin_coefficient kin_forward_coefficient(const kin_model* model, kin_tile tile,
                                                   const kin_reaction* reaction,
                                                   kin_temperature t) {
  double collider = 0;
  if (reaction->kind != KIN_ARRHENIUS) {
    const kin_pressure_law* law = &model->mechanism.pressure_laws[reaction->pressure_law];
    const kin_collider* colliders = model->mechanism.colliders + law->colliders.first;
    collider =
        law->default_efficiency * *kin_row(tile, model->rows.mixture + KIN_MIXTURE_CONCENTRATION);
    for (int i = 0; i < law->colliders.count; i++)
      collider +=
          colliders[i].excess * *kin_row(tile, model->rows.concentration + colliders[i].species);
  }
  return kin_coefficient_of(&model->mechanism, reaction, t, collider);
}

/* q = k (forward - inverse_equilibrium * reverse) */
typedef struct {
  double forward, reverse, inverse_equilibrium;
} kin_mass_action;

KIN_INLINE double kin_slot_product(kin_tile tile, int first_row, const int* slots, int count) {
  const double* rows = kin_row(tile, first_row);
  const double pair =
      rows[(ptrdiff_t)(slots[0] * tile.pitch)] * rows[(ptrdiff_t)(slots[1] * tile.pitch)];
  return count == 2 ? pair : pair * rows[(ptrdiff_t)(slots[2] * tile.pitch)];
}

/* For a compact reaction that uses `slots` slots a side at most. */
KIN_INLINE kin_mass_action kin_slot_action(const kin_rows* rows, kin_tile tile,
                                           const kin_reaction* reaction, int slots) {
  const double ratio = kin_slot_product(tile, rows->activity, reaction->products, slots) *
                       kin_slot_product(tile, rows->state, reaction->reactants, slots);
  const kin_mass_action action = {
      kin_slot_product(tile, rows->concentration, reaction->reactants, slots),
      kin_slot_product(tile, rows->concentration, reaction->products, slots),
      reaction->reversible ? kin_inverse_equilibrium(ratio) : 0};
  return action;
}

KIN_INLINE kin_mass_action kin_mass_action_of(const kin_model* model, kin_tile tile,
                                              const kin_reaction* reaction) {
  const kin_rows* rows = &model->rows;
  if (reaction->compact) return kin_slot_action(rows, tile, reaction, KIN_SLOTS);
  kin_mass_action action = {1, 1, 0};
  double ratio = 1;
  for (int i = 0; i < reaction->participants.count; i++) {
    const kin_participant* p = &model->mechanism.participants[reaction->participants.first + i];
    const double concentration = *kin_row(tile, rows->concentration + p->species);
    action.forward *= kin_power(concentration, p->forward_order);
    action.reverse *= kin_power(concentration, p->reverse_order);
    ratio *= kin_power(*kin_row(tile, rows->activity + p->species), p->net_coefficient);
  }
  if (reaction->reversible) action.inverse_equilibrium = kin_inverse_equilibrium(ratio);
  return action;
}

KIN_INLINE double kin_drive(kin_mass_action action) {
  return action.forward - action.inverse_equilibrium * action.reverse;
}

/* Fills the rates of progress. The simple reactions have a loop of their own, free of branches on
 * the kind of rate. */
KIN_INLINE void kin_react(const kin_model* model, kin_tile tile, kin_temperature t) {
  const kin_mechanism* mechanism = &model->mechanism;
  int r = tile.worker;
  for (; r < mechanism->first_simple_reaction; r += tile.workers) {
    const kin_reaction* reaction = &mechanism->reactions[r];
    const double k = kin_forward_coefficient(model, tile, reaction, t).value;
    *kin_row(tile, model->rows.progress + r) =
        k * kin_drive(kin_mass_action_of(model, tile, reaction));
  }
  for (; r < mechanism->reaction_count; r += tile.workers) {
    const kin_reaction reaction = mechanism->reactions[r];
    const double drive = kin_drive(kin_slot_action(&model->rows, tile, &reaction, 2));
    *kin_row(tile, model->rows.progress + r) = kin_arrhenius_value(&reaction.rate, t) * drive;
  }
}

KIN_INLINE void kin_rhs_tile(const kin_model* model, kin_tile tile, const sunrealtype* densities,
                             const sunrealtype* states, sunrealtype* derivatives) {
  const kin_rows* rows = &model->rows;
  const int species = model->mechanism.species_count;
  const double density = densities[kin_cell_of(tile, tile.lane)];
  kin_load_states(model, tile, states);
  kin_barrier();

  const kin_temperature t = kin_temperature_of(*kin_row(tile, rows->state + species));
  for (int k = tile.worker; k < species; k += tile.workers)
    kin_prepare_species(model, tile, k, t, density);
  kin_barrier();

  if (tile.worker == 0) kin_prepare_mixture(model, tile);
  kin_barrier();

  kin_react(model, tile, t);
  kin_barrier();

  /* A species' other two rows are free now, and take its heat release and its heat capacity. */
  const double volume = 1 / density;
  for (int i = tile.worker; i < species; i += tile.workers) {
    const int k = model->busiest_species[i];
    const double production = kin_weighted_sum(tile, &model->production, k);
    const kin_thermo thermo = kin_thermo_of(&model->mechanism, k, t);
    *kin_row(tile, rows->state + k) = production * model->mechanism.species[k].weight * volume;
    *kin_row(tile, rows->activity + k) = -production * thermo.energy;
    *kin_row(tile, rows->concentration + k) *= thermo.heat_capacity;
  }
  kin_barrier();

  if (tile.worker == 0)
    *kin_row(tile, rows->state + species) =
        kin_quotient_of_sums(tile, rows->activity, rows->concentration, species);
  kin_barrier();
  kin_store_states(model, tile, derivatives);
}

#endif
