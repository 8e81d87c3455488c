/* The reactor equations of one mechanism, prepared for evaluation.
 *
 * A cell is an adiabatic reactor of constant density rho. Its unknowns are the mass fractions and
 * then the temperature. With concentrations C_k = rho Y_k / W_k and rates of progress q_r,
 *
 *     w_k = sum_r nu_kr q_r,   dY_k/dt = W_k w_k / rho,   dT/dt = -sum_k u_k w_k / sum_k C_k cv_k.
 *
 * Evaluation first fills a scratch table with one number per row, such as a rate of progress, and
 * then forms each result as a fixed weighted sum of rows. No two threads add to the same place, so
 * there are no atomics, and results do not depend on how the work is divided. */
#ifndef KINETICS_MODEL_H
#define KINETICS_MODEL_H

#include "chemistry/mechanism.h"

typedef struct {
  alignas(16) double weight;
  int row;
  int reaction;
} kin_term;

/* Sum i consists of terms[starts[i]] up to, but without, terms[starts[i + 1]]. */
typedef struct {
  int count, term_count;
  int* starts;
  kin_term* terms;
} kin_sums;

/* Where each quantity starts in the scratch table. Energies and heat capacities are divided by R.
 */
typedef struct {
  int state;         /* per unknown: Y and T; then inverse activities; then the results */
  int concentration; /* per species, then a 1 for empty slots */
  int activity;      /* likewise; see kin_thermo */
  int mixture;       /* the KIN_MIXTURE_* sums */
  int progress;      /* per reaction */
  int rhs_count;     /* the right-hand side needs no rows beyond these */

  int energy, heat_capacity, heat_capacity_slope; /* per species */
  int reaction_energy;                            /* per reaction: sum_k nu_kr u_k */
  int by_temperature;                             /* per reaction: dq/dT / rho */
  int by_collider;                                /* per pressure law: dq/dM */
  int by_participant;                             /* per participant: dq/dC */
  int jacobian_count;
} kin_rows;

enum {
  KIN_MIXTURE_CONCENTRATION,
  KIN_MIXTURE_HEAT_CAPACITY,
  KIN_MIXTURE_HEAT_CAPACITY_SLOPE,
  KIN_MIXTURE_HEATING,
  KIN_MIXTURE_SUMS
};

typedef struct {
  kin_mechanism mechanism; /* borrowed */
  kin_rows rows;
  kin_sums production;  /* per species: w_k */
  int* busiest_species; /* the species in order of falling length of that sum */

  int unknowns, entries; /* the Jacobian's pattern, in CSR */
  int *row_starts, *columns;
  kin_sums species_entries; /* per entry above the temperature row: its value */
  kin_sums heat_columns;    /* per column: sum_r (weight * row) * energy of reaction r */
} kin_model;

/* A third body that any species can be makes the rows of its reaction full. Newton's method
 * converges as well without those derivatives, so the sparse Jacobian holds M fixed in such
 * reactions. A named third body is differentiated in both kinds. */
typedef enum { KIN_JACOBIAN_SPARSE, KIN_JACOBIAN_EXACT } kin_jacobian_kind;

#ifdef __cplusplus
extern "C" {
#endif

/* The mechanism's arrays must outlive the model. Reports a failure and returns false; the model
 * may be freed either way. */
bool kin_model_build(kin_model* model, const kin_mechanism* mechanism, kin_jacobian_kind kind);
void kin_model_free(kin_model* model);

#ifdef __cplusplus
}
#endif

#endif
