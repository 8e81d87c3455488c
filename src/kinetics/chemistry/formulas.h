/* Thermodynamic properties and rate coefficients, compiled as C and as CUDA.
 *
 * Each formula returns its derivatives too. All are inlined, so a caller that ignores the
 * derivatives does not pay for them. */
#ifndef KINETICS_FORMULAS_H
#define KINETICS_FORMULAS_H

#include <math.h>

#include "chemistry/mechanism.h"

#ifdef __CUDACC__
#define KIN_INLINE static __device__ __forceinline__
#define KIN_UNROLL_SUM _Pragma("unroll 8") /* keeps the loads of several terms in flight */
#else
#define KIN_INLINE static inline __attribute__((always_inline))
#define KIN_UNROLL_SUM
#endif

#define KIN_TINY 1e-300 /* keeps logarithms and quotients finite, as in Cantera */
#define KIN_HUGE 1e300
#define KIN_LN10 2.302585092994046
#define KIN_LOG10E 0.4342944819032518

/* Unlike fmax and fmin, these keep a NaN. */
KIN_INLINE double kin_at_least(double x, double bound) {
  return x < bound ? bound : x;
}
KIN_INLINE double kin_at_most(double x, double bound) {
  return x > bound ? bound : x;
}

typedef struct {
  double value, inverse, log;
} kin_temperature;

KIN_INLINE kin_temperature kin_temperature_of(double value) {
  const kin_temperature t = {value, 1 / value, log(value)};
  return t;
}

/* Molar properties over R. The inverse equilibrium constant of a reaction is the product of
 * (exp(g_k / RT) RT / p_ref)^nu_k, which takes one exponential per species instead of one per
 * reaction. Those factors overflow in cold gas, so `activity` is their eighth root. */
typedef struct {
  double energy, heat_capacity, heat_capacity_slope, activity;
} kin_thermo;

KIN_INLINE kin_thermo kin_thermo_of(const kin_mechanism* mechanism, int k, kin_temperature t) {
  const kin_species* species = &mechanism->species[k];
  const double x = t.value;
  const double* a = x <= species->midpoint ? species->low : species->high;
  const double enthalpy =
      a[5] +
      x * (a[0] + x * (a[1] * 0.5 + x * (a[2] * (1. / 3) + x * (a[3] * 0.25 + x * a[4] * 0.2))));
  const double entropy =
      a[6] + a[0] * t.log + x * (a[1] + x * (a[2] * 0.5 + x * (a[3] * (1. / 3) + x * a[4] * 0.25)));
  const kin_thermo thermo = {
      enthalpy - x, a[0] - 1 + x * (a[1] + x * (a[2] + x * (a[3] + x * a[4]))),
      a[1] + x * (2 * a[2] + x * (3 * a[3] + x * 4 * a[4])),
      exp(0.125 * (enthalpy * t.inverse - entropy + t.log + mechanism->log_standard_volume))};
  return thermo;
}

/* From the product of activity^nu over a reaction's species. */
KIN_INLINE double kin_inverse_equilibrium(double activity_ratio) {
  const double square = activity_ratio * activity_ratio;
  const double fourth = square * square;
  return kin_at_most(fourth * fourth, KIN_HUGE);
}

/* x^order. As in Cantera, an order that has no meaning at or below zero gives zero there. */
KIN_INLINE double kin_power(double x, double order) {
  if (order == 0) return 1;
  if (order == 1) return x;
  if (order == 2) return x * x;
  if (order == 3) return x * x * x;
  return x > 0 ? exp(order * log(x)) : 0;
}

KIN_INLINE double kin_power_slope(double x, double order) {
  return order == 0 ? 0 : order * kin_power(x, order - 1);
}

KIN_INLINE double kin_arrhenius_value(const kin_arrhenius* rate, kin_temperature t) {
  if (rate->exponent == 0 && rate->activation == 0) return rate->factor;
  return rate->factor * exp(rate->exponent * t.log - rate->activation * t.inverse);
}

/* d ln k / dT */
KIN_INLINE double kin_arrhenius_slope(const kin_arrhenius* rate, kin_temperature t) {
  return (rate->exponent + rate->activation * t.inverse) * t.inverse;
}

/* A forward rate coefficient with its third body included, d ln k / dT, and dk/dM. */
typedef struct {
  double value, log_by_temperature, by_collider;
} kin_coefficient;

/* A falloff reaction's broadening: ln F, and its partial derivatives by T and by ln Pr. */
typedef struct {
  double log, by_temperature, by_log_pressure;
} kin_broadening;

/* log F = log Fc / (1 + f^2), with f = s / (n - 0.14 s), s = log Pr - 0.4 - 0.67 log Fc and
 * n = 0.75 - 1.27 log Fc, all logarithms to base ten. */
KIN_INLINE kin_broadening kin_troe(const kin_pressure_law* law, kin_temperature t,
                                   double log10_reduced) {
  const double slow = (1 - law->troe.a) * exp(-t.value * law->troe.inverse_t3);
  const double fast = law->troe.a * exp(-t.value * law->troe.inverse_t1);
  const double hot = law->troe.t2 != 0 ? exp(-law->troe.t2 * t.inverse) : 0;
  const double centre = kin_at_least(slow + fast + hot, KIN_TINY);
  const double centre_slope = hot * law->troe.t2 * t.inverse * t.inverse -
                              slow * law->troe.inverse_t3 - fast * law->troe.inverse_t1;

  const double log_centre = KIN_LOG10E * log(centre);
  const double s = log10_reduced - 0.4 - 0.67 * log_centre;
  const double n = 0.75 - 1.27 * log_centre;
  const double d = n - 0.14 * s;
  const double inverse_norm = 1 / (d * d + s * s);
  const double damping = d * d * inverse_norm; /* 1 / (1 + f^2) */
  const double common = -2 * log_centre * s * d * inverse_norm * inverse_norm;
  const double by_log_centre = damping + common * (1.27 * s - 0.67 * n);
  const kin_broadening broadening = {KIN_LN10 * log_centre * damping,
                                     centre > KIN_TINY ? by_log_centre * centre_slope / centre : 0,
                                     common * n};
  return broadening;
}

/* F = d T^e (a exp(-b / T) + exp(-T / c))^x, with x = 1 / (1 + log10(Pr)^2). */
KIN_INLINE kin_broadening kin_sri(const kin_pressure_law* law, kin_temperature t,
                                  double log10_reduced) {
  const double rising = law->sri.a * exp(-law->sri.b * t.inverse);
  const double falling = exp(-t.value * law->sri.inverse_c);
  const double base = kin_at_least(rising + falling, KIN_TINY);
  const double base_slope =
      rising * law->sri.b * t.inverse * t.inverse - falling * law->sri.inverse_c;
  const double log_base = log(base);
  const double x = 1 / (1 + log10_reduced * log10_reduced);
  const kin_broadening broadening = {log(law->sri.d) + law->sri.e * t.log + x * log_base,
                                     law->sri.e * t.inverse + x * base_slope / base,
                                     -2 * KIN_LOG10E * log10_reduced * x * x * log_base};
  return broadening;
}

/* k = k_0 M F / (1 + Pr), with the reduced pressure Pr = k_0 M / k_inf. */
KIN_INLINE kin_coefficient kin_falloff(const kin_reaction* reaction, const kin_pressure_law* law,
                                       kin_temperature t, double collider) {
  const double low = kin_arrhenius_value(&law->low_pressure, t);
  const double high = kin_arrhenius_value(&reaction->rate, t);
  const double reduced_per_collider = low / (high + KIN_TINY);
  const double reduced = reduced_per_collider * collider;
  kin_broadening broadening = {0, 0, 0};
  if (reaction->kind != KIN_LINDEMANN) {
    const double log10_reduced = KIN_LOG10E * log(kin_at_least(reduced, KIN_TINY));
    broadening = reaction->kind == KIN_TROE ? kin_troe(law, t, log10_reduced)
                                            : kin_sri(law, t, log10_reduced);
  }
  const double unsaturated = 1 / (1 + reduced);
  const double per_collider = high * reduced_per_collider * unsaturated * exp(broadening.log);
  const double by_log_reduced = unsaturated + broadening.by_log_pressure;
  const double high_slope = kin_arrhenius_slope(&reaction->rate, t);
  const double reduced_slope = kin_arrhenius_slope(&law->low_pressure, t) - high_slope;
  const kin_coefficient k = {per_collider * collider,
                             high_slope + by_log_reduced * reduced_slope +
                                 broadening.by_temperature,
                             per_collider * by_log_reduced};
  return k;
}

/* The sum of the PLOG terms at one of the tabulated pressures. */
KIN_INLINE kin_coefficient kin_plog_level(const kin_plog_term* terms, int count,
                                          double log_pressure, kin_temperature t) {
  double sum = KIN_TINY;
  double slope = 0;
  for (int i = 0; i < count; i++) {
    if (terms[i].log_pressure != log_pressure) continue;
    const double value = kin_arrhenius_value(&terms[i].rate, t);
    sum += value;
    slope += value * kin_arrhenius_slope(&terms[i].rate, t);
  }
  const kin_coefficient k = {sum, slope / sum, 0};
  return k;
}

/* ln k is linear in ln p between the tabulated pressures, and constant beyond them. */
KIN_INLINE kin_coefficient kin_plog(const kin_plog_term* terms, int count, kin_temperature t,
                                    double concentration) {
  const double log_pressure = log(concentration * KIN_GAS_CONSTANT * t.value);
  int next = 0;
  while (next < count && terms[next].log_pressure <= log_pressure) next++;
  const double below = terms[next > 0 ? next - 1 : 0].log_pressure;
  const kin_coefficient lower = kin_plog_level(terms, count, below, t);
  if (next == 0 || next == count) return lower;

  const double above = terms[next].log_pressure;
  const kin_coefficient upper = kin_plog_level(terms, count, above, t);
  const double log_lower = log(lower.value);
  const double order = (log(upper.value) - log_lower) / (above - below);
  const double share = (log_pressure - below) / (above - below);
  const double value = exp(log_lower + order * (log_pressure - below));
  const kin_coefficient k = {value,
                             (1 - share) * lower.log_by_temperature +
                                 share * upper.log_by_temperature + order * t.inverse,
                             value * order / concentration};
  return k;
}

/* `collider` is M, which a plain Arrhenius rate ignores. */
KIN_INLINE kin_coefficient kin_coefficient_of(const kin_mechanism* mechanism,
                                              const kin_reaction* reaction, kin_temperature t,
                                              double collider) {
  if (reaction->kind <= KIN_THREE_BODY) {
    const double value = kin_arrhenius_value(&reaction->rate, t);
    const kin_coefficient k = {reaction->kind == KIN_THREE_BODY ? value * collider : value,
                               kin_arrhenius_slope(&reaction->rate, t), value};
    return k;
  }
  const kin_pressure_law* law = &mechanism->pressure_laws[reaction->pressure_law];
  if (reaction->kind != KIN_PLOG) return kin_falloff(reaction, law, t, collider);
  return kin_plog(mechanism->plog_terms + law->plog_terms.first, law->plog_terms.count, t,
                  collider);
}

#endif
