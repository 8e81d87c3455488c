/* The right-hand side of the reactor equations for one tile, compiled as C and as CUDA. */
#ifndef KINETICS_RATES_H
#define KINETICS_RATES_H

#include "chemistry/tile.h"

/* Fills the concentration and activity rows of species k. */
KIN_INLINE kin_thermo kin_prepare_species(const kin_model* model, kin_tile tile, int k,
                                          kin_temperature t, double density) {
  const kin_thermo thermo = kin_thermo_of(&model->mechanism, k, t);
  *kin_row(tile, model->rows.concentration + k) =
      *kin_row(tile, model->rows.state + k) * density * model->mechanism.species[k].inverse_weight;
  *kin_row(tile, model->rows.activity + k) = thermo.activity;
  return thermo;
}

/* Completes what the reactions read, once all concentrations are there. */
KIN_INLINE void kin_prepare_mixture(const kin_model* model, kin_tile tile) {
  const int species = model->mechanism.species_count;
  *kin_row(tile, model->rows.mixture + KIN_MIXTURE_CONCENTRATION) =
      kin_sum_rows(tile, model->rows.concentration, species);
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

KIN_INLINE double kin_slot_product(kin_tile tile, int first_row, const int* slots) {
  return *kin_row(tile, first_row + slots[0]) * *kin_row(tile, first_row + slots[1]) *
         *kin_row(tile, first_row + slots[2]);
}

KIN_INLINE kin_mass_action kin_mass_action_of(const kin_model* model, kin_tile tile,
                                              const kin_reaction* reaction) {
  const kin_rows* rows = &model->rows;
  kin_mass_action action = {1, 1, 0};
  double consumed = 1;
  double produced = 1;
  if (reaction->compact) {
    action.forward = kin_slot_product(tile, rows->concentration, reaction->reactants);
    action.reverse = kin_slot_product(tile, rows->concentration, reaction->products);
    consumed = kin_slot_product(tile, rows->activity, reaction->reactants);
    produced = kin_slot_product(tile, rows->activity, reaction->products);
  } else {
    for (int i = 0; i < reaction->participants.count; i++) {
      const kin_participant* p = &model->mechanism.participants[reaction->participants.first + i];
      const double concentration = *kin_row(tile, rows->concentration + p->species);
      action.forward *= kin_power(concentration, p->forward_order);
      action.reverse *= kin_power(concentration, p->reverse_order);
      produced *= kin_power(*kin_row(tile, rows->activity + p->species), p->net_coefficient);
    }
  }
  if (reaction->reversible)
    action.inverse_equilibrium = kin_inverse_equilibrium(produced / consumed);
  return action;
}

KIN_INLINE void kin_rhs_tile(const kin_model* model, kin_tile tile, const sunrealtype* densities,
                             const sunrealtype* states, sunrealtype* derivatives) {
  const kin_rows* rows = &model->rows;
  const int species = model->mechanism.species_count;
  const double density = densities[kin_cell_of(tile, tile.lane)];
  kin_load_states(model, tile, states);
  kin_barrier();

  /* A species' state row holds its heat capacity until its derivative is known. */
  const kin_temperature t = kin_temperature_of(*kin_row(tile, rows->state + species));
  for (int k = tile.worker; k < species; k += tile.workers) {
    const kin_thermo thermo = kin_prepare_species(model, tile, k, t, density);
    *kin_row(tile, rows->state + k) = thermo.heat_capacity;
  }
  kin_barrier();

  if (tile.worker == 0) kin_prepare_mixture(model, tile);
  if (tile.worker == tile.workers - 1)
    *kin_row(tile, rows->mixture + KIN_MIXTURE_HEAT_CAPACITY) =
        kin_dot_rows(tile, rows->concentration, rows->state, species);
  kin_barrier();

  for (int r = tile.worker; r < model->mechanism.reaction_count; r += tile.workers) {
    const kin_reaction reaction = model->mechanism.reactions[r];
    const kin_mass_action action = kin_mass_action_of(model, tile, &reaction);
    const double drive = action.forward - action.inverse_equilibrium * action.reverse;
    *kin_row(tile, rows->progress + r) =
        kin_forward_coefficient(model, tile, &reaction, t).value * drive;
  }
  kin_barrier();

  /* The activity rows are free now, and take each species' heat release. */
  const double volume = 1 / density;
  for (int i = tile.worker; i < species; i += tile.workers) {
    const int k = model->busiest_species[i];
    const double production = kin_weighted_sum(tile, &model->production, k);
    *kin_row(tile, rows->state + k) = production * model->mechanism.species[k].weight * volume;
    *kin_row(tile, rows->activity + k) =
        -production * kin_thermo_of(&model->mechanism, k, t).energy;
  }
  kin_barrier();

  if (tile.worker == 0)
    *kin_row(tile, rows->state + species) =
        kin_sum_rows(tile, rows->activity, species) /
        *kin_row(tile, rows->mixture + KIN_MIXTURE_HEAT_CAPACITY);
  kin_barrier();
  kin_store_states(model, tile, derivatives);
}

#endif
