/* Runs a feature of a SUNDIALS package once with SUNDIALS' serial vector and dense solver and once
 * with our objects, and compares what the two runs record.
 *
 * Each cell holds Robertson's three reactions at mild rates, and conserves y0 + y1 + y2 = 1:
 *
 *   y0' = -k p0 y0 + p1 y1 y2,   y2' = 3 y1^2,   y1' = -y0' - y2',   k = 1 + 10 cell.
 *
 * The callbacks compute on the host and copy, so they serve every kind of vector. */
#ifndef CONTRACTS_TRIAL_H
#define CONTRACTS_TRIAL_H

#include <math.h>
#include <stdbool.h>

#include <sunlinsol/sunlinsol_batchlu.h>

#include "support/test.h"

#define SUNDIALS_FROM(minor) (SUNDIALS_VERSION_MAJOR > 7 || SUNDIALS_VERSION_MINOR >= (minor))

#ifdef SUNDIALS_SINGLE_PRECISION
#define RTOL 1e-4F
#else
#define RTOL 1e-7
#endif
#define ATOL (RTOL / 10)
#define AGREEMENT (100 * RTOL)
#define END SUN_RCONST(0.5)

enum { N = 3, CELLS = 4, MOST_CELLS = 8, MOST_ENTRIES = MOST_CELLS * N, PARAMETERS = 2 };

/* With STOCK_INPUTS, tolerances, constraints and the like are serial vectors beside our objects. */
typedef enum objects { STOCK, OURS, STOCK_INPUTS } objects;

typedef struct linear_system {
  SUNMatrix A;
  SUNLinearSolver solver;
} linear_system;

/* It is the user data of every callback, and frees all that it has made. */
typedef struct trial {
  objects kind;
  N_Vector y; /* CELLS cells, each at (0.8, 0.15, 0.05) */
  linear_system system;
  sunrealtype p[PARAMETERS];
  N_Vector vectors[32];
  linear_system systems[4];
  double records[512];
  int vector_count;
  int system_count;
  int record_count;
} trial;

void compare(void (*feature)(trial* run));

/* Vectors of `cells` blocks that each hold `block`. */
N_Vector trial_vector(trial* run, int cells, const sunrealtype block[N]);
N_Vector trial_input(trial* run, const sunrealtype block[N]);
N_Vector trial_clone(trial* run, N_Vector v, sunrealtype value);
/* A matrix with full blocks and its solver, for vectors like v. */
linear_system trial_system(trial* run, N_Vector v);

void record(trial* run, double value);
void record_vector(trial* run, N_Vector v);

typedef struct entries {
  int cells;
  sunrealtype at[MOST_CELLS][N];
} entries;

typedef struct blocks {
  int cells;
  sunrealtype at[MOST_CELLS][N][N];
} blocks;

entries get(N_Vector v);
int put(N_Vector v, entries values);
int put_blocks(SUNMatrix A, blocks values);

entries model_rates(const trial* run, N_Vector y);
blocks model_derivatives(const trial* run, N_Vector y);
/* scale (df/dy)^T v, and the same for the blocks themselves. */
entries model_transposed_product(const trial* run, N_Vector y, sunrealtype scale, N_Vector v);
blocks model_transposed(const trial* run, N_Vector y, sunrealtype scale);

/* In the form that CVODE and ARKODE take. The root is where y0 of cell 1 falls to 0.5. */
int model_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* run);
int model_jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* run, N_Vector tmp1,
                   N_Vector tmp2, N_Vector tmp3);
int model_root(sunrealtype t, N_Vector y, sunrealtype* g, void* run);

/* Has a package print its statistics, and looks for one of their names. */
void check_statistics(int (*print)(void*, FILE*, SUNOutputFormat), void* memory, const char* name);

#endif
