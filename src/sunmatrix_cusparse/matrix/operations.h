/* The entries of the operations table. */
#ifndef SMC_MATRIX_OPERATIONS_H
#define SMC_MATRIX_OPERATIONS_H

#include "matrix/matrix.h"

/* The table points here, not at the exported names, which another library may take. */
SUNErrCode smc_matrix_zero(SUNMatrix A);
SUNErrCode smc_matrix_copy(SUNMatrix A, SUNMatrix B);
SUNErrCode smc_matrix_scale_add(sunrealtype c, SUNMatrix A, SUNMatrix B);
SUNErrCode smc_matrix_scale_add_identity(sunrealtype c, SUNMatrix A);
SUNErrCode smc_matrix_matvec_setup(SUNMatrix A);
SUNErrCode smc_matrix_matvec(SUNMatrix A, N_Vector x, N_Vector y);
SUNErrCode smc_matrix_matvec_transposed(SUNMatrix A, N_Vector x, N_Vector y);

#endif
