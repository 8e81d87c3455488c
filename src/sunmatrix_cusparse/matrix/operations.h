/* What the files of matrix/ share. */
#ifndef SMC_MATRIX_OPERATIONS_H
#define SMC_MATRIX_OPERATIONS_H

#include "matrix/kernels.h"
#include "matrix/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The operations table points here, not at the exported names, which another library may take. */
SUNErrCode smc_matrix_zero(SUNMatrix A);
SUNErrCode smc_matrix_copy(SUNMatrix A, SUNMatrix B);
SUNErrCode smc_matrix_scale_add(sunrealtype c, SUNMatrix A, SUNMatrix B);
SUNErrCode smc_matrix_scale_add_identity(sunrealtype c, SUNMatrix A);
SUNErrCode smc_matrix_matvec_setup(SUNMatrix A);
SUNErrCode smc_matrix_matvec(SUNMatrix A, N_Vector x, N_Vector y);
SUNErrCode smc_matrix_matvec_transposed(SUNMatrix A, N_Vector x, N_Vector y);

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

/* Sets nblocks and the totals that follow from it. */
void smc_matrix_set_block_count(smc_matrix* matrix, int nblocks);

/* Puts a clone into its source's ring, and takes a matrix out of its own. */
void smc_ring_join(smc_matrix* clone, smc_matrix* source);
void smc_ring_leave(smc_matrix* matrix);

/* Adds a pattern to a guard. False if the sizes alone show that the matrix has another. */
sunbooleantype smc_guard_add(smc_guard* guard, const smc_matrix* matrix,
                             const smc_pattern* pattern);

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

/* Makes the device's table of smc_row_slot for host row pointers. */
SUNErrCode smc_make_row_slots(const smc_exec* exec, const int* rowptrs, int rows, SUNMemory* table,
                              int64_t* count);

/* The product of a CSR matrix by cusparseSpMV, on contiguous device arrays. */
SUNErrCode smc_cusparse_multiply(smc_matrix* matrix, sunbooleantype transposed, sunrealtype* x,
                                 sunrealtype* y);

/* Makes content.mat_descr, unless it exists. */
SUNErrCode smc_cusparse_make_legacy_descr(smc_matrix* matrix);

/* Destroys the generic descriptors, which depend on the pattern; or all that cuSPARSE made. */
void smc_cusparse_forget_descriptors(smc_matrix* matrix);
void smc_cusparse_destroy(smc_matrix* matrix);

/* The adapter for SUNDIALS' policy class. Cloning reports its failure and gives NULL. */
SUNCudaExecPolicy* smc_policy_clone(const SUNCudaExecPolicy* policy, SUNContext sunctx);
cudaStream_t smc_policy_stream(const SUNCudaExecPolicy* policy);
void smc_policy_destroy(SUNCudaExecPolicy* policy);

#ifdef __cplusplus
}
#endif

#endif
