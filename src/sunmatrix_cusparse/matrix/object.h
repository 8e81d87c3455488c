/* Making a matrix object. */
#ifndef SMC_MATRIX_OBJECT_H
#define SMC_MATRIX_OBJECT_H

#include "matrix/matrix.h"

typedef struct smc_matrix_shape {
  int sparse_type;
  int nblocks;
  int rows;
  int cols;
  int nnz;
} smc_matrix_shape;

/* The steps of making a matrix. The new object has neither arrays nor exec. Finishing accepts it at
 * any later stage, and gives the matrix if status is a success; otherwise NULL, and it is gone. */
SUNErrCode smc_matrix_new_object(smc_matrix_shape shape, SUNContext sunctx, SUNMatrix* A);
SUNErrCode smc_matrix_allocate_arrays(smc_matrix* matrix);
SUNMatrix smc_matrix_finish(SUNMatrix A, SUNErrCode status);

#endif
