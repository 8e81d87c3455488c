/* The properties of a species. Cells with different fits evaluate all of those, and each keeps its
 * own. All functions are inlined, so a caller does not pay for the derivatives that it ignores. */
#ifndef KINETICS_THERMO_H
#define KINETICS_THERMO_H

#include "chemistry/elementary.h"
#include "chemistry/model.h"

typedef struct {
  kin_real value, inverse, log; /* to base two */
} kin_temperature;

KIN_INLINE kin_mask kin_fit_applies(const kin_polynomials* fit, kin_temperature t) {
  return (t.value >= fit->from) & (t.value < fit->until);
}

/* See polynomials_of in model.c. */
KIN_INLINE kin_real kin_log_activity(const kin_model* model, int k, kin_temperature t) {
  const kin_range fits = model->components[k].fits;
  kin_real result = kin_all(0);
  for (int i = fits.first; i < fits.first + fits.count; i++) {
    const kin_mask applies = kin_fit_applies(&model->polynomials[i], t);
    if (!kin_any(applies)) continue;
    const double* a = model->polynomials[i].activity;
    kin_real powers = kin_fma(t.value, a[4], a[3]);
    powers = kin_fma(kin_fma(powers, t.value, a[2]), t.value, a[1]);
    kin_real rest = kin_fma(t.log, a[6], kin_fma(t.inverse, a[5], a[0]));
    if (model->has_nasa9) rest = kin_fma(kin_fma(t.inverse, a[7], t.log * a[8]), t.inverse, rest);
    result = kin_select(applies, kin_fma(powers, t.value, rest), result);
  }
  return result;
}

/* The molar energy over R, and its first two derivatives by T. */
typedef struct {
  kin_real energy, capacity, capacity_slope;
} kin_thermo;

KIN_INLINE kin_thermo kin_thermo_of(const kin_model* model, int k, kin_temperature t) {
  const kin_range fits = model->components[k].fits;
  kin_thermo result = {kin_all(0), kin_all(0), kin_all(0)};
  for (int i = fits.first; i < fits.first + fits.count; i++) {
    const kin_mask applies = kin_fit_applies(&model->polynomials[i], t);
    if (!kin_any(applies)) continue;
    const double* a = model->polynomials[i].energy;
    /* Horner's rule for the polynomial, its derivative, and half of its second derivative. */
    kin_real half = kin_all(a[5]);
    kin_real energy = kin_fma(half, t.value, a[4]);
    kin_real capacity = kin_fma(half, t.value, energy);
    energy = kin_fma(energy, t.value, a[3]);
    KIN_EACH(j, 3) {
      half = kin_fma(half, t.value, capacity);
      capacity = kin_fma(capacity, t.value, energy);
      energy = kin_fma(energy, t.value, a[2 - j]);
    }
    kin_real slope = half + half;
    if (model->has_nasa9) {
      const kin_real pole = t.inverse * a[6];
      const double log_factor = a[7] * KIN_LOG2E;
      energy = energy + kin_fma(t.log, a[7], pole);
      capacity = kin_fma(log_factor - pole, t.inverse, capacity);
      slope = kin_fma(pole + pole - log_factor, t.inverse * t.inverse, slope);
    }
    result.energy = kin_select(applies, energy, result.energy);
    result.capacity = kin_select(applies, capacity, result.capacity);
    result.capacity_slope = kin_select(applies, slope, result.capacity_slope);
  }
  return result;
}

#endif
