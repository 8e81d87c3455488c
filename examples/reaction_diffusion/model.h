/* The discretised problem: its pattern, its initial state, and its callbacks for CVODE. */
#ifndef REACTION_DIFFUSION_MODEL_H
#define REACTION_DIFFUSION_MODEL_H

#include <stdbool.h>

#include <sundials/sundials_matrix.h>

#include "equations.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct model {
  equations e;
  int* rowptrs; /* these three on the host */
  int* columns;
  double* initial;
} model;

bool model_create(model* m, reaction kind, int size);
void model_destroy(model* m);

/* user_data is the model. They run where y lives. J is ours or a SUNSparseMatrix. */
int model_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data);
int model_jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* user_data,
                   N_Vector tmp1, N_Vector tmp2, N_Vector tmp3);

/* Their launchers, in the default stream. They return 0, or -1 after a CUDA error. */
int launch_rhs(const equations* e, const double* y, double* ydot);
int launch_jacobian(const equations* e, const double* y, const int* rowptrs, double* values);

#ifdef __cplusplus
}
#endif

#endif
