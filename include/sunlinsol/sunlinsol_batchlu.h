/* A direct solver for CSR and block-CSR matrices, on the device or the host.
 *
 * Setup analyses the blocks' shared pattern when it is new, and factors every block with the pivots
 * of that analysis. Each block's factors are tested for growth, in a way that does not depend on
 * its row or column scaling, and only those that fail are factored again with partial pivoting.
 * Setup waits for the matrix's stream. It returns SUNLS_LUFACT_FAIL if a block is singular or not
 * finite, and a negative code after reporting any other fault. A later Setup starts afresh.
 *
 * Solve uses the factors of the last Setup, leaves b unchanged unless it is x, ignores the
 * tolerance, allocates nothing and does not wait. If that Setup found failed blocks, Solve returns
 * SUNLS_LUFACT_FAIL with NaN in their part of x and the solution in the rest. */
#ifndef SUNLINSOL_BATCHLU_H
#define SUNLINSOL_BATCHLU_H

#include <stddef.h>

#include <sundials/sundials_linearsolver.h>
#include <sunmatrix/sunmatrix_cusparse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A solver for matrices like A and vectors like y, or NULL after an error. Plain CSR is a batch of
 * one. A needs no pattern yet. The solver keeps neither argument, but it allocates through A's
 * memory helper, so a helper of yours must outlive it. */
SUNMATRIX_CUSPARSE_EXPORT SUNLinearSolver SUNLinSol_BatchLU(N_Vector y, SUNMatrix A,
                                                            SUNContext sunctx);

/* From the next Setup on, stores the factors of the equilibrated blocks in single precision. Solves
 * then move half the bytes and are accurate to about 1e-7, which is enough for Newton iterations.
 * Arithmetic stays in sunrealtype. Blocks too large for a GPU's shared memory, and batches of under
 * four blocks on the host, keep full precision. Off by default. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_SetSinglePrecisionFactors(SUNLinearSolver S,
                                                                                 sunbooleantype on);

/* The number of singular or non-finite blocks in the last Setup, and the zero-based indices of the
 * first `capacity` of them, ascending, in the host array `blocks` (NULL if capacity is 0).
 * SUNLinSolLastFlag gives the last call's return code. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_GetFailedBlocks(SUNLinearSolver S,
                                                                       int* count, int* blocks,
                                                                       int capacity);

/* Entries of L+U in one block; 0 before the first Setup. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_GetFill(SUNLinearSolver S, long* entries);

/* Bytes that the solver holds where the matrix lives: factors, tables and fallback space. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_GetMemory(SUNLinearSolver S, size_t* bytes);

/* How often this solver has taken up a new pattern or new pivots. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_GetNumAnalyses(SUNLinearSolver S,
                                                                      long* count);

/* How many of those cost nothing, because a solver in this process had made the same analysis. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_GetNumReusedAnalyses(SUNLinearSolver S,
                                                                            long* count);

/* Blocks that were factored again with pivoting, summed over all Setups. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_GetNumFallbacks(SUNLinearSolver S,
                                                                       long* count);

/* The fused path for CVODE(S) and ARKODE. In place of CVodeSetJacFn(cvode, jac), call
 *
 *   SUNLinSol_BatchLU_SetJacFn(A, jac);
 *   CVodeSetLinSysFn(cvode, SUNLinSol_BatchLU_CVodeLinSys);
 *
 * A then keeps J, and Setup forms I - gamma J as it loads each block, so there is no Copy, no
 * ScaleAddI and no saved Jacobian. A is zeroed before each call of jac, as usual, and its pattern
 * must hold the diagonal. ARKODE's mass matrix must be the identity.
 *
 * A stands for I - gamma J until one of the library's operations writes its values. To use it for
 * another system, call SUNMatZero before filling it through SUNMatrix_cuSparse_Data. */
typedef int (*SUNLinSol_BatchLU_JacFn)(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J,
                                       void* user_data, N_Vector tmp1, N_Vector tmp2,
                                       N_Vector tmp3);

SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_SetJacFn(SUNMatrix A,
                                                                SUNLinSol_BatchLU_JacFn jac);

SUNMATRIX_CUSPARSE_EXPORT int SUNLinSol_BatchLU_CVodeLinSys(sunrealtype t, N_Vector y, N_Vector fy,
                                                            SUNMatrix A, sunbooleantype jok,
                                                            sunbooleantype* jcur, sunrealtype gamma,
                                                            void* user_data, N_Vector tmp1,
                                                            N_Vector tmp2, N_Vector tmp3);

/* For ARKodeSetLinSysFn. */
SUNMATRIX_CUSPARSE_EXPORT int
SUNLinSol_BatchLU_ARKodeLinSys(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix A, SUNMatrix M,
                               sunbooleantype jok, sunbooleantype* jcur, sunrealtype gamma,
                               void* user_data, N_Vector tmp1, N_Vector tmp2, N_Vector tmp3);

#ifdef __cplusplus
}
#endif

#endif
