/* One CVODE run of the model with a chosen linear solver. */
#ifndef REACTION_DIFFUSION_INTEGRATE_H
#define REACTION_DIFFUSION_INTEGRATE_H

#include <sunlinsol/sunlinsol_sparsekrylov.h>

#include "model.h"

typedef enum solver_family {
  SPARSE_KRYLOV,
  STOCK_GMRES, /* SUNDIALS' SPGMR, with no matrix and no preconditioner */
  STOCK_KLU    /* always on the host */
} solver_family;

typedef struct solver_choice {
  const char* name;
  solver_family family;
  SUNKrylovMethod method;
  SUNKrylovPreconditioner preconditioner;
  bool colored;
} solver_choice;

typedef struct statistics {
  double seconds; /* in CVode, the solver's analysis included */
  long steps;
  long setups;
  long newton_iterations;
  long linear_iterations;
} statistics;

/* Integrates from 0 to `end`, and leaves the state in the host array `result`. */
bool integrate(model* m, const solver_choice* choice, SUNMemoryType memory, double end,
               double* result, statistics* stats);

#endif
