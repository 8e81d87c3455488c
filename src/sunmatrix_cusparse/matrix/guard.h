/* Operations whose kernels trust the matrix's pattern. */
#ifndef SMC_MATRIX_GUARD_H
#define SMC_MATRIX_GUARD_H

#include "matrix/kernels.h"
#include "matrix/matrix.h"

/* Forgets all that was derived from matrix->pattern. */
void smc_matrix_forget_tables(smc_matrix* matrix);

/* An operation whose kernel is safe only for the pattern that it was prepared for. */
typedef struct smc_guarded_operation {
  smc_matrix* matrix;
  const smc_matrix* addend; /* may be NULL; is held to matrix->addend_pattern */
  sunbooleantype prepared;  /* for the patterns as last checked */
  /* Runs once matrix->pattern is current. */
  SUNErrCode (*prepare)(const struct smc_guarded_operation* operation);
  SUNErrCode (*launch)(const struct smc_guarded_operation* operation, const int* gate);
  void* arguments;
} smc_guarded_operation;

SUNErrCode smc_matrix_run_guarded(const smc_guarded_operation* operation);

#endif
