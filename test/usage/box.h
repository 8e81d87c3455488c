/* The objects that a flow code makes for one mesh box. Functions that return an int give 0 on
 * success, and may be called from any thread. */
#ifndef USAGE_BOX_H
#define USAGE_BOX_H

#include <cvodes/cvodes.h>

#include "model.h"

#define END_TIME SUN_RCONST(0.125)

typedef struct box {
  model* model;
  N_Vector y;
  SUNMatrix A;
  SUNLinearSolver solver;
  void* cvode;
} box;

/* The initial state, a matrix without a pattern, and a BatchLU. */
int box_create(box* b, model* m, SUNMemoryHelper helper, SUNContext ctx);

/* A new CVODE at time 0, in place of any earlier one. With no Jacobian, the caller sets one. */
int box_start(box* b, CVLsJacFn jacobian);

int box_advance(box* b, sunrealtype t);

/* Fixes the pattern, starts CVODE with the model's Jacobian and advances to END_TIME. */
int box_run(box* b);

void box_destroy(box* b);

long require_analyses(SUNLinearSolver solver);
long require_jacobians(const box* b);

#endif
