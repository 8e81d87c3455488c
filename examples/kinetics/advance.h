/* Advances a batch of cells inside one CVODE. This is where the example meets the library. */
#ifndef KINETICS_ADVANCE_H
#define KINETICS_ADVANCE_H

#include <sundials/sundials_linearsolver.h>

#include "cells.h"
#include "chemistry/evaluator.h"

typedef struct {
  double relative_tolerance, absolute_tolerance; /* zero selects the default */
  SUNLinearSolver (*new_solver)(N_Vector y, SUNMatrix A, SUNContext context);
  bool fused; /* only for SUNLinSol_BatchLU: it forms I - gamma J itself */
  /* Called after each step with the share of the time step that is done. May be NULL. */
  void (*on_step)(double done, void* observer);
  void* observer;
} kin_settings;

kin_settings kin_default_settings(void);

/* CVODE's counters. Each event covers all cells of a batch. */
enum {
  KIN_STEPS,
  KIN_RHS_CALLS,
  KIN_JACOBIANS,
  KIN_SETUPS,
  KIN_NEWTON_ITERATIONS,
  KIN_NEWTON_FAILURES,
  KIN_ERROR_TEST_FAILURES,
  KIN_COUNTERS
};

/* Replaces the cells' states by those a time step later, and adds to `counters`. Creates and
 * destroys all SUNDIALS objects, as a flow solver does for each mesh box. After a failure, which it
 * reports, the states are unchanged. */
bool kin_advance(kin_evaluator* evaluator, const kin_settings* settings, double time_step,
                 const kin_cells* cells, long counters[KIN_COUNTERS]);

#endif
