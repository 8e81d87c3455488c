/* What SUNDIALS' own dense code makes of the model, one cell at a time. */
#ifndef USAGE_REFERENCE_H
#define USAGE_REFERENCE_H

#include "model.h"

/* Host copies, for the caller to free. */
sunrealtype* require_entries(N_Vector v);
sunrealtype* require_values(SUNMatrix A);

/* A serial vector with a cell's initial state. */
N_Vector require_serial_state(const model* cell);

/* y agrees, in the first, a middle and the last cell, with serial CVODE run to t. */
void check_against_dense_cvode(const model* m, N_Vector y, sunrealtype t);

/* In every block, x agrees with the dense LU solution for the values that A holds. */
void check_against_dense_solve(const model* m, SUNMatrix A, N_Vector x, N_Vector b);

#endif
