/* Loads and stores one cell of a chunk. Compiled as C and as CUDA, with a thread for each cell. */
#ifndef KINETICS_CELL_KERNELS_H
#define KINETICS_CELL_KERNELS_H

#include <math.h>
#include <stddef.h>

#include "step/chunk.h"
#include "step/energy.h"

/* How far the given mass fractions may be below zero, and their sum from one. */
#define KIN_INPUT_SLACK 0.01
/* A sum this close to one is left alone, so that a cell without reactions keeps its bits. */
#define KIN_ROUNDING 1e-14

KIN_CELL_FUNCTION double* kin_given(const kin_chunk* chunk, int array, int cell, int item) {
  const kin_view* view = &chunk->arrays[array];
  return view->data + cell * view->cell_stride + item * view->item_stride;
}

KIN_CELL_FUNCTION double kin_given_or(const kin_chunk* chunk, int array, int cell, int item,
                                      double otherwise) {
  return chunk->arrays[array].data ? *kin_given(chunk, array, cell, item) : otherwise;
}

KIN_CELL_FUNCTION bool kin_is_positive(double x) {
  return x > 0 && isfinite(x);
}

KIN_CELL_FUNCTION double* kin_state_of(const kin_chunk* chunk, int cell) {
  return chunk->states + (size_t)cell * (size_t)(chunk->species + 1);
}

KIN_CELL_FUNCTION double* kin_snapshot_of(const kin_chunk* chunk, int output, int cell) {
  return chunk->snapshots +
         ((size_t)output * (size_t)chunk->cells + (size_t)cell) * (size_t)(chunk->species + 1);
}

KIN_CELL_FUNCTION double* kin_sources_of(const kin_chunk* chunk, int cell) {
  return chunk->sources + (size_t)cell * (size_t)(chunk->species + 2);
}

/* p / rho = R T sum_k Y_k / W_k */
KIN_CELL_FUNCTION double kin_pressure_per_density(const double* state, const double* weights,
                                                  int species) {
  double moles = 0;
  for (int k = 0; k < species; k++) moles += state[k] / weights[k];
  return KIN_GAS_CONSTANT * state[species] * moles;
}

KIN_CELL_FUNCTION double kin_density_of(const kin_chunk* chunk, int cell, const double* state,
                                        double time) {
  const double held = chunk->held[cell];
  if (chunk->constant_pressure)
    return held / kin_pressure_per_density(state, chunk->weights, chunk->species);
  return chunk->sources ? held + time * kin_sources_of(chunk, cell)[chunk->species + 1] : held;
}

/* Sets negative fractions to zero and scales the others to a sum of one. Returns 0; or, with no
 * change, KIN_BAD_FRACTION or KIN_BAD_SUM if a fraction or the sum is too far off. */
KIN_CELL_FUNCTION int kin_normalize(double* fractions, int species, double below_zero,
                                    double off_one) {
  double sum = 0;
  double kept = 0;
  for (int k = 0; k < species; k++) {
    if (!(fractions[k] >= -below_zero) || !isfinite(fractions[k])) return KIN_BAD_FRACTION;
    sum += fractions[k];
    kept += fmax(fractions[k], 0.0);
  }
  if (!(fabs(sum - 1) <= off_one)) return KIN_BAD_SUM;
  const double scale = fabs(kept - 1) <= KIN_ROUNDING ? 1 : 1 / kept;
  for (int k = 0; k < species; k++) fractions[k] = fractions[k] > 0 ? fractions[k] * scale : 0;
  return 0;
}

KIN_CELL_FUNCTION bool kin_load_sources(const kin_chunk* chunk, int cell) {
  const int species = chunk->species;
  double* sources = kin_sources_of(chunk, cell);
  double mass = 0;
  for (int k = 0; k < species; k++) {
    sources[k] = kin_given_or(chunk, SUNKINETICS_SPECIES_SOURCES, cell, k, 0);
    mass += sources[k];
  }
  sources[species] = kin_given_or(chunk, SUNKINETICS_ENERGY_SOURCES, cell, 0, 0);
  sources[species + 1] = mass;
  return isfinite(mass) && isfinite(sources[species]);
}

/* Returns the cell's status; SUNKINETICS_CELL_NOT_REACHED if it is to be integrated. */
KIN_CELL_FUNCTION int kin_load_state(const kin_chunk* chunk, int cell) {
  if (chunk->mask && !chunk->mask[cell]) return SUNKINETICS_CELL_MASKED;
  const int species = chunk->species;
  double* state = kin_state_of(chunk, cell);
  state[species] = *kin_given(chunk, SUNKINETICS_TEMPERATURES, cell, 0);
  if (!kin_is_positive(state[species])) return KIN_BAD_TEMPERATURE;
  const double density = *kin_given(chunk, SUNKINETICS_DENSITIES, cell, 0);
  if (!kin_is_positive(density)) return KIN_BAD_DENSITY;
  for (int k = 0; k < species; k++)
    state[k] = *kin_given(chunk, SUNKINETICS_MASS_FRACTIONS, cell, k);
  const int fault = kin_normalize(state, species, KIN_INPUT_SLACK, KIN_INPUT_SLACK);
  if (fault) return fault;
  chunk->held[cell] = chunk->constant_pressure
                          ? density * kin_pressure_per_density(state, chunk->weights, species)
                          : density;
  if (chunk->energies) chunk->energies[cell] = kin_energy_of_state(chunk, state).value;
  if (chunk->sources && !kin_load_sources(chunk, cell)) return KIN_BAD_SOURCE;

  const double end = kin_given_or(chunk, SUNKINETICS_TIME_STEPS, cell, 0, chunk->time_step);
  if (end != 0 && !kin_is_positive(end)) return KIN_BAD_TIME_STEP;
  if (!(kin_density_of(chunk, cell, state, end) > 0)) return KIN_EMPTIED;
  chunk->end_times[cell] = end;
  return end == 0 ? SUNKINETICS_CELL_ADVANCED : SUNKINETICS_CELL_NOT_REACHED;
}

KIN_CELL_FUNCTION void kin_load_cell(const kin_chunk* chunk, int cell) {
  chunk->end_times[cell] = 0;
  chunk->status[cell] = kin_load_state(chunk, cell);
  chunk->pending[cell] = chunk->status[cell] == SUNKINETICS_CELL_NOT_REACHED;
}

/* With sources the volume is constant, and the energy in it grows by their energy alone. */
KIN_CELL_FUNCTION bool kin_conserves_energy(const kin_chunk* chunk, int cell, const double* state,
                                            double time) {
  if (!chunk->energies) return true;
  const kin_energy energy = kin_energy_of_state(chunk, state);
  double expected = chunk->energies[cell];
  double first_share = 1; /* the first mass over the present one */
  if (chunk->sources) {
    const double density = kin_density_of(chunk, cell, state, time);
    const double added = time * kin_sources_of(chunk, cell)[chunk->species] / KIN_GAS_CONSTANT;
    first_share = chunk->held[cell] / density;
    expected = first_share * expected + added / density;
  }
  const double hottest =
      fmax(state[chunk->species], *kin_given(chunk, SUNKINETICS_TEMPERATURES, cell, 0));
  const double kelvins = chunk->energy_slack.kelvins + chunk->energy_slack.share * hottest;
  return fabs(energy.value - expected) <=
         (kelvins * fabs(energy.capacity) + chunk->energy_slack.jump) * fmax(first_share, 1.0);
}

/* Returns the status that an integrated state earns, and removes its overshoot. Reactions conserve
 * mass only as well as a mechanism is balanced, so the sum has a wider margin. */
KIN_CELL_FUNCTION int kin_accept(const kin_chunk* chunk, int cell, double* state, double time) {
  const bool conserves_energy = kin_conserves_energy(chunk, cell, state, time);
  if (!kin_is_positive(state[chunk->species]) ||
      kin_normalize(state, chunk->species, chunk->overshoot, 1e-3 + chunk->overshoot) != 0 ||
      !kin_is_positive(kin_density_of(chunk, cell, state, time)))
    return SUNKINETICS_CELL_UNPHYSICAL;
  return conserves_energy ? (int)SUNKINETICS_CELL_ADVANCED : (int)KIN_ENERGY_LOST;
}

/* An isothermal cell's temperature is taken from the input, free of the integrator's rounding. */
KIN_CELL_FUNCTION double kin_temperature_for(const kin_chunk* chunk, int cell,
                                             const double* state) {
  return chunk->isothermal ? *kin_given(chunk, SUNKINETICS_TEMPERATURES, cell, 0)
                           : state[chunk->species];
}

KIN_CELL_FUNCTION void kin_store_history(const kin_chunk* chunk, int cell, int output,
                                         double time) {
  const int species = chunk->species;
  double* row = chunk->history + output * chunk->history_stride + (int64_t)cell * (species + 2);
  if (chunk->status[cell] == SUNKINETICS_CELL_ADVANCED) {
    const double* state = kin_snapshot_of(chunk, output, cell);
    row[0] = kin_temperature_for(chunk, cell, state);
    row[1] = kin_density_of(chunk, cell, state, time);
    for (int k = 0; k < species; k++) row[2 + k] = state[k];
  } else if (chunk->status[cell] == SUNKINETICS_CELL_MASKED) {
    row[0] = *kin_given(chunk, SUNKINETICS_TEMPERATURES, cell, 0);
    row[1] = *kin_given(chunk, SUNKINETICS_DENSITIES, cell, 0);
    for (int k = 0; k < species; k++)
      row[2 + k] = *kin_given(chunk, SUNKINETICS_MASS_FRACTIONS, cell, k);
  } else {
    for (int i = 0; i < species + 2; i++) row[i] = NAN;
  }
}

KIN_CELL_FUNCTION void kin_store_cell(const kin_chunk* chunk, int cell) {
  const double* times = chunk->output_times;
  double* state = kin_state_of(chunk, cell);
  const double end = chunk->end_times[cell];
  int* status = &chunk->status[cell];
  if (*status == SUNKINETICS_CELL_ADVANCED) *status = kin_accept(chunk, cell, state, end);
  for (int i = 0; *status == SUNKINETICS_CELL_ADVANCED && i < chunk->outputs; i++)
    *status = kin_accept(chunk, cell, kin_snapshot_of(chunk, i, cell), times[i]);
  for (int i = 0; i < chunk->outputs; i++) kin_store_history(chunk, cell, i, times[i]);
  if (*status != SUNKINETICS_CELL_ADVANCED) return;
  *kin_given(chunk, SUNKINETICS_TEMPERATURES, cell, 0) = kin_temperature_for(chunk, cell, state);
  if (end > 0)
    *kin_given(chunk, SUNKINETICS_DENSITIES, cell, 0) = kin_density_of(chunk, cell, state, end);
  for (int k = 0; k < chunk->species; k++)
    *kin_given(chunk, SUNKINETICS_MASS_FRACTIONS, cell, k) = state[k];
}

#endif
