/* What batched chemistry codes use today: dense LU with pivoting, by cuBLAS. */
#ifndef BENCH_KINETICS_DENSE_LU_H
#define BENCH_KINETICS_DENSE_LU_H

#include <sundials/sundials_linearsolver.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A direct solver for a block-CSR matrix on the GPU, in the default stream; NULL after an error.
 * Setup expands the blocks and calls getrfBatched, and Solve calls getrsBatched. */
SUNLinearSolver dense_lu_new(N_Vector y, SUNMatrix A, SUNContext context);

#ifdef __cplusplus
}
#endif

#endif
