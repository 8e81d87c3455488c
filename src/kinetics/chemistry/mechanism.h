/* An ideal-gas reaction mechanism as flat arrays, in SI units with amounts in kmol. */
#ifndef KINETICS_MECHANISM_H
#define KINETICS_MECHANISM_H

#include <stdalign.h>
#include <stdbool.h>

#define KIN_GAS_CONSTANT 8314.46261815324 /* J / (kmol K) */

/* NASA-7 polynomials: `low` applies up to and at the midpoint temperature, `high` above it. */
typedef struct {
  double weight, inverse_weight;
  double midpoint;
  double low[7], high[7];
} kin_species;

/* k = factor * T^exponent * exp(-activation / T) */
typedef struct {
  double factor, exponent, activation;
} kin_arrhenius;

typedef enum {
  KIN_ARRHENIUS,
  KIN_THREE_BODY,
  KIN_LINDEMANN,
  KIN_TROE,
  KIN_SRI,
  KIN_PLOG,
  KIN_RATE_KINDS
} kin_rate_kind;

typedef struct {
  int first, count;
} kin_range;

/* One species in one reaction. The reverse order is zero if the reaction is irreversible. */
typedef struct {
  int species;
  double net_coefficient, forward_order, reverse_order;
} kin_participant;

/* A collider whose efficiency differs from its reaction's default by `excess`. */
typedef struct {
  int species;
  double excess;
} kin_collider;

/* Terms come in order of pressure, and those at the same pressure add up. */
typedef struct {
  double log_pressure;
  kin_arrhenius rate;
} kin_plog_term;

/* How a rate depends on the collider concentration M = sum of efficiency * concentration.
 * PLOG fits here too: all its efficiencies are one, and its pressure is M R T. */
typedef struct {
  double default_efficiency;
  kin_range colliders, plog_terms;
  kin_arrhenius low_pressure;
  union {
    struct {
      double a, inverse_t3, inverse_t1, t2;
    } troe;
    struct {
      double a, b, inverse_c, d, e;
    } sri;
  };
} kin_pressure_law;

enum { KIN_SLOTS = 3 };

/* Nearly all reactions follow mass action with at most three molecules a side. These are `compact`:
 * their molecules are also listed in fixed slots, with species_count standing for an empty one, so
 * that evaluating them takes one 64-byte record and no loop. Most are even `simple`: plain
 * Arrhenius, with no third slot in use. */
typedef struct {
  alignas(16) kin_arrhenius rate; /* the high-pressure limit of a falloff reaction */
  int reactants[KIN_SLOTS], products[KIN_SLOTS];
  kin_range participants;
  int pressure_law; /* unused for KIN_ARRHENIUS */
  unsigned char kind;
  bool reversible, compact, simple;
} kin_reaction;

typedef struct {
  int species_count, reaction_count, participant_count;
  int pressure_law_count, collider_count, plog_term_count;
  int first_simple_reaction;  /* the simple ones come last */
  double log_standard_volume; /* ln(R / reference pressure) */
  kin_species* species;
  kin_reaction* reactions;
  kin_participant* participants;
  kin_pressure_law* pressure_laws;
  kin_collider* colliders;
  kin_plog_term* plog_terms;
} kin_mechanism;

#endif
