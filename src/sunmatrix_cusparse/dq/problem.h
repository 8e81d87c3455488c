/* A user's function in any of the three forms that SUNDIALS' packages take, at one point. */
#ifndef SMC_DQ_PROBLEM_H
#define SMC_DQ_PROBLEM_H

#include "dq/kernels.h"
#include "matrix/matrix.h"

#include <sunmatrix/sunmatrix_cusparse_dq.h>

/* Exactly one is set. */
typedef struct smc_dq_function {
  SUNDQRhsFn rhs;
  SUNDQResFn residual;
  SUNDQSysFn system;
} smc_dq_function;

typedef struct smc_dq_problem {
  smc_dq_function function;
  void* user_data;
  sunrealtype t;
  sunrealtype cj;
  N_Vector y;
  N_Vector yp; /* NULL unless the function is a residual */
} smc_dq_problem;

/* Calls the function at another state, and returns what it returns. */
int smc_dq_evaluate(const smc_dq_problem* problem, N_Vector y, N_Vector yp, N_Vector result);

/* The content of A, after checking that it is square and that there is a function. */
SUNErrCode smc_dq_matrix(SUNMatrix A, const smc_dq_function* function, smc_matrix** matrix);

/* Opens y as smc_view_open does. Its layout is the one that all other vectors must have. */
SUNErrCode smc_dq_open_state(const smc_matrix* matrix, N_Vector y, smc_view* view,
                             smc_dq_shape* shape);

/* Opens another vector and gives its array. A NULL vector gives NULL. */
SUNErrCode smc_dq_open(const smc_matrix* matrix, const smc_dq_shape* shape, N_Vector v,
                       const char* name, sunrealtype** data);

/* N_VClone with a report. */
SUNErrCode smc_dq_clone(N_Vector model, N_Vector* clone);

#endif
