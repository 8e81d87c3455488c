/* Solves with one triangle of a square CSR matrix: analyse once, refresh values, solve. */
#ifndef SMC_ALGEBRA_TRIANGULAR_H
#define SMC_ALGEBRA_TRIANGULAR_H

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The arrays lie in the back end's memory and are borrowed. The pattern must be valid, with sorted
 * rows that each store their diagonal entry. Entries of the other triangle are ignored. */
typedef struct smc_triangle {
  int rows;
  int nnz;
  const int* rowptrs;
  const int* columns;
  const sunrealtype* values;
  sunbooleantype upper;
  sunbooleantype unit_diagonal; /* take ones, whatever is stored */
  int right_hand_sides;         /* contiguous columns of b and x; 0 means 1 */
} smc_triangle;

/* Each back end extends it. A zero diagonal is not noticed: the solution is then not finite. */
typedef struct smc_triangular {
  smc_triangle triangle;
} smc_triangular;

struct smc_triangular_kernels {
  /* May leave a partly built solver behind, which the caller destroys. */
  SUNErrCode (*create)(const smc_exec* exec, const smc_triangle* triangle, smc_triangular** solver);
  SUNErrCode (*refresh)(const smc_exec* exec, smc_triangular* solver);
  SUNErrCode (*solve)(const smc_exec* exec, smc_triangular* solver, const sunrealtype* b,
                      sunrealtype* x);
  void (*destroy)(const smc_exec* exec, smc_triangular* solver);
};

/* Frees *solver, if any, and sets it to NULL. Does not touch the triangle's arrays. */
static inline void smc_triangular_destroy(const smc_exec* exec, smc_triangular** solver) {
  if (*solver) exec->backend->triangular->destroy(exec, *solver);
  *solver = NULL;
}

/* Analyses the pattern and takes in the current values. *solver is NULL after a failure. */
static inline SUNErrCode smc_triangular_create(const smc_exec* exec, smc_triangle triangle,
                                               smc_triangular** solver) {
  if (triangle.right_hand_sides == 0) triangle.right_hand_sides = 1;
  *solver = NULL;
  const SUNErrCode status = exec->backend->triangular->create(exec, &triangle, solver);
  if (status != SUN_SUCCESS) smc_triangular_destroy(exec, solver);
  return status;
}

/* To be called after the values have changed in place. */
static inline SUNErrCode smc_triangular_refresh(const smc_exec* exec, smc_triangular* solver) {
  return exec->backend->triangular->refresh(exec, solver);
}

/* Runs in the exec's stream, without allocating or waiting. x may be b. */
static inline SUNErrCode smc_triangular_solve(const smc_exec* exec, smc_triangular* solver,
                                              const sunrealtype* b, sunrealtype* x) {
  return exec->backend->triangular->solve(exec, solver, b, x);
}

#ifdef __cplusplus
}
#endif

#endif
