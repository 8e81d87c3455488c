/* The energy that an adiabatic cell conserves: the enthalpy at constant pressure, and otherwise the
 * internal energy. The integrators follow the temperature, so this tests their result
 * independently. Compiled as C and as CUDA. */
#ifndef KINETICS_ENERGY_H
#define KINETICS_ENERGY_H

#include <math.h>
#include <stddef.h>

#include "step/chunk.h"

/* Both over the gas constant. */
typedef struct {
  double value, capacity;
} kin_energy;

/* For one kmol. */
KIN_CELL_FUNCTION kin_energy kin_energy_in_fit(const kin_polynomials* fit, double t,
                                               double log2_t) {
  const double* e = fit->energy;
  kin_energy energy = {e[5], 0};
  for (int power = 4; power >= 0; power--) {
    energy.capacity = energy.capacity * t + energy.value;
    energy.value = energy.value * t + e[power];
  }
  const double inverse = 1 / t;
  energy.value += e[6] * inverse + e[7] * log2_t;
  energy.capacity += (e[7] * KIN_LOG2E - e[6] * inverse) * inverse;
  return energy;
}

/* For one kg. */
KIN_CELL_FUNCTION kin_energy kin_energy_of_state(const kin_chunk* chunk, const double* state) {
  const double t = state[chunk->species];
  const double log2_t = log2(t);
  kin_energy sum = {0, 0};
  for (int k = 0; k < chunk->species; k++) {
    const kin_polynomials* fit = chunk->polynomials + (size_t)k * (size_t)chunk->most_fits;
    for (int left = chunk->most_fits - 1; left > 0 && t >= fit->until; left--) fit++;
    const kin_energy molar = kin_energy_in_fit(fit, t, log2_t);
    const double amount = state[k] / chunk->weights[k];
    sum.value += amount * molar.value;
    sum.capacity += amount * molar.capacity;
  }
  return sum;
}

#endif
