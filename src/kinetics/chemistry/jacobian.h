/* The analytic Jacobian of the reactor equations for one tile, compiled as C and as CUDA. */
#ifndef KINETICS_JACOBIAN_H
#define KINETICS_JACOBIAN_H

#include "chemistry/rates.h"

/* The derivative of a slot product by the concentration of one species. */
KIN_INLINE double kin_slot_slope(kin_tile tile, int first_row, const int* slots, int species) {
  const double a = *kin_row(tile, first_row + slots[0]);
  const double b = *kin_row(tile, first_row + slots[1]);
  const double c = *kin_row(tile, first_row + slots[2]);
  return (slots[0] == species ? b * c : 0) + (slots[1] == species ? a * c : 0) +
         (slots[2] == species ? a * b : 0);
}

/* The derivative of kin_drive by one participant's concentration. The other factors are multiplied
 * out, because dividing by a concentration fails at zero. */
KIN_INLINE double kin_drive_slope(const kin_model* model, kin_tile tile,
                                  const kin_reaction* reaction, int varied,
                                  double inverse_equilibrium) {
  if (reaction->compact) {
    const int row = model->rows.concentration;
    const int species = model->mechanism.participants[varied].species;
    return kin_slot_slope(tile, row, reaction->reactants, species) -
           inverse_equilibrium * kin_slot_slope(tile, row, reaction->products, species);
  }
  const kin_range participants = reaction->participants;
  double forward = 1;
  double reverse = 1;
  for (int i = participants.first; i < participants.first + participants.count; i++) {
    const kin_participant* p = &model->mechanism.participants[i];
    const double c = *kin_row(tile, model->rows.concentration + p->species);
    forward *= i == varied ? kin_power_slope(c, p->forward_order) : kin_power(c, p->forward_order);
    reverse *= i == varied ? kin_power_slope(c, p->reverse_order) : kin_power(c, p->reverse_order);
  }
  return forward - inverse_equilibrium * reverse;
}

/* Fills the rows of reaction r. By van 't Hoff, d ln Kc / dT = (energy of reaction) / (R T^2). */
KIN_INLINE void kin_differentiate_reaction(const kin_model* model, kin_tile tile, int r,
                                           kin_temperature t, double volume) {
  const kin_rows* rows = &model->rows;
  const kin_reaction reaction = model->mechanism.reactions[r];
  const kin_coefficient k = kin_forward_coefficient(model, tile, &reaction, t);
  const kin_mass_action action = kin_mass_action_of(model, tile, &reaction);
  const double backward = action.inverse_equilibrium * action.reverse;
  const double drive = kin_drive(action);

  double energy = 0;
  const kin_range range = reaction.participants;
  for (int i = range.first; i < range.first + range.count; i++) {
    const kin_participant* p = &model->mechanism.participants[i];
    energy += p->net_coefficient * *kin_row(tile, rows->energy + p->species);
    *kin_row(tile, rows->by_participant + i) =
        k.value * kin_drive_slope(model, tile, &reaction, i, action.inverse_equilibrium);
  }
  *kin_row(tile, rows->progress + r) = k.value * drive;
  *kin_row(tile, rows->reaction_energy + r) = energy;
  *kin_row(tile, rows->by_temperature + r) =
      k.value * volume * (k.log_by_temperature * drive + backward * energy * t.inverse * t.inverse);
  if (reaction.kind != KIN_ARRHENIUS)
    *kin_row(tile, rows->by_collider + reaction.pressure_law) = k.by_collider * drive;
}

/* Entry j of the temperature row, from differentiating (dT/dt) sum C_k cv_k = -sum u_k w_k.
 * The state rows hold the production rates w_k. */
KIN_INLINE double kin_temperature_entry(const kin_model* model, kin_tile tile, int j,
                                        double density) {
  const kin_rows* rows = &model->rows;
  const kin_sums* sums = &model->heat_columns;
  const int species = model->mechanism.species_count;
  double absorbed = 0;
  const int end = sums->starts[j + 1];
  KIN_UNROLL_SUM
  for (int i = sums->starts[j]; i < end; i++) {
    const kin_term term = sums->terms[i];
    absorbed += term.weight * *kin_row(tile, term.row) *
                *kin_row(tile, rows->reaction_energy + term.reaction);
  }
  absorbed *= density;

  const double heating = *kin_row(tile, rows->mixture + KIN_MIXTURE_HEATING);
  if (j < species) {
    absorbed += heating * density * model->mechanism.species[j].inverse_weight *
                *kin_row(tile, rows->heat_capacity + j);
  } else {
    absorbed += heating * *kin_row(tile, rows->mixture + KIN_MIXTURE_HEAT_CAPACITY_SLOPE) +
                kin_dot_rows(tile, rows->heat_capacity, rows->state, species);
  }
  return -absorbed / *kin_row(tile, rows->mixture + KIN_MIXTURE_HEAT_CAPACITY);
}

KIN_INLINE void kin_prepare_derivatives(const kin_model* model, kin_tile tile, kin_temperature t,
                                        double density) {
  const kin_rows* rows = &model->rows;
  const int species = model->mechanism.species_count;
  for (int k = tile.worker; k < species; k += tile.workers) {
    const kin_thermo thermo = kin_prepare_species(model, tile, k, t, density);
    *kin_row(tile, rows->energy + k) = thermo.energy;
    *kin_row(tile, rows->heat_capacity + k) = thermo.heat_capacity;
    *kin_row(tile, rows->heat_capacity_slope + k) = thermo.heat_capacity_slope;
  }
  kin_barrier();

  if (tile.worker == 0) kin_prepare_mixture(model, tile);
  if (tile.worker == tile.workers / 2)
    *kin_row(tile, rows->mixture + KIN_MIXTURE_HEAT_CAPACITY) =
        kin_dot_rows(tile, rows->concentration, rows->heat_capacity, species);
  if (tile.worker == tile.workers - 1)
    *kin_row(tile, rows->mixture + KIN_MIXTURE_HEAT_CAPACITY_SLOPE) =
        kin_dot_rows(tile, rows->concentration, rows->heat_capacity_slope, species);
  kin_barrier();

  const double volume = 1 / density;
  for (int r = tile.worker; r < model->mechanism.reaction_count; r += tile.workers)
    kin_differentiate_reaction(model, tile, r, t, volume);
}

/* Writes every entry of the tile's blocks in `values`, which lie block after block. */
KIN_INLINE void kin_jacobian_tile(const kin_model* model, kin_tile tile,
                                  const sunrealtype* densities, const sunrealtype* states,
                                  sunrealtype* values) {
  const kin_rows* rows = &model->rows;
  const int species = model->mechanism.species_count;
  const int cell = kin_cell_of(tile, tile.lane);
  const double density = densities[cell];
  const bool stores = tile.lane < tile.cells;
  sunrealtype* block = values + (size_t)cell * model->entries;
  kin_load_states(model, tile, states);
  kin_barrier();

  kin_prepare_derivatives(model, tile, kin_temperature_of(*kin_row(tile, rows->state + species)),
                          density);
  kin_barrier();

  for (int i = tile.worker; i < species; i += tile.workers) {
    const int k = model->busiest_species[i];
    *kin_row(tile, rows->state + k) = kin_weighted_sum(tile, &model->production, k);
  }
  for (int e = tile.worker; stores && e < model->species_entries.count; e += tile.workers)
    block[e] = (sunrealtype)kin_weighted_sum(tile, &model->species_entries, e);
  kin_barrier();

  if (tile.worker == 0)
    *kin_row(tile, rows->mixture + KIN_MIXTURE_HEATING) =
        -kin_dot_rows(tile, rows->energy, rows->state, species) /
        *kin_row(tile, rows->mixture + KIN_MIXTURE_HEAT_CAPACITY);
  kin_barrier();

  for (int j = tile.worker; stores && j <= species; j += tile.workers)
    block[model->species_entries.count + j] =
        (sunrealtype)kin_temperature_entry(model, tile, j, density);
}

#endif
