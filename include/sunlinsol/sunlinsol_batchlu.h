/* A direct solver for CSR and block-CSR matrices, on the device or the host.
 *
 * Setup analyses the blocks' shared pattern when it is new, and factors every block with the pivots
 * of that analysis. It then measures each block's growth, which no scaling of its rows or columns
 * changes. With slight growth the factors are trusted. With more, each solution of that block is
 * checked against a copy of the block, and refined. With still more, the block gets pivots of its
 * own, and its solutions are checked too. If that happens to many blocks, new shared pivots are
 * chosen from the values. From then on, outside an integrator, no block is trusted after a Setup
 * until one of its solutions has passed the check. Setup waits for the matrix's stream. It returns
 * SUNLS_LUFACT_FAIL if a block is singular or not finite, and a negative code after reporting any
 * other fault.
 *
 * Solve uses the factors of the last Setup, leaves b unchanged unless it is x, and ignores the
 * tolerance. It waits for the stream if it has a block to check, and otherwise does not. It
 * allocates only if a check fails. When it succeeds, each block's componentwise backward error,
 *
 *     the largest |b - A x|_i / (|A| |x| + |b|)_i,
 *
 * is at most 1e-10, or 1e-5 with single-precision factors, but for the cases below. If a block
 * failed in Setup, or no such solution is found, Solve returns SUNLS_LUFACT_FAIL with NaN in that
 * block's part of x and the solution in the rest. The block stays failed until the next Setup.
 *
 * What can be missed (docs/lu.md has examples):
 * - A trusted block is not checked, and can exceed the bound even where LAPACK does not. That takes
 *   large terms that cancel in the solution, or several growths that multiply: to about six digits,
 *   or two with single-precision factors. The excess then has no limit.
 *   SUNLinSol_BatchLU_SetCheckAllBlocks rules this out.
 * - In a checked block, a row with b_i = 0 is held to the bound relative to the largest unknown, if
 *   it cannot be held to it otherwise. Under an integrator, so is every row.
 * - A singular block is found by a pivot that cancels to 12 digits. In a very large block, rounding
 *   can leave more than that. The solution is then huge, although its backward error is small.
 * - Under CVODE, IDA and ARKODE, after their first Solve, a block that is singular only to rounding
 *   error does not fail. Their Newton iteration copes with it, and a conserved total makes
 *   I - gamma J such a block at long steps. The solver knows an integrator by a call of
 *   SUNLinSolSetScalingVectors after SUNLinSolInitialize, so a solver of yours that wraps this one
 *   should pass both on. Call SUNLinSolInitialize to use it by itself again. */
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

/* From the next Setup on, stores the factors in single precision, scaled to fit its range. Solves
 * then move half the bytes and are usually accurate to about 1e-7, which is enough for Newton
 * iterations. Less growth counts as slight, so more blocks are checked. Arithmetic stays in
 * sunrealtype. Blocks too large for a GPU's shared memory keep full precision. Off by default. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_SetSinglePrecisionFactors(SUNLinearSolver S,
                                                                                 sunbooleantype on);

/* From the next Setup on, trusts no block: every solution is checked. That keeps a copy of the
 * values, and makes Solve wait and take several times as long. Off by default. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_SetCheckAllBlocks(SUNLinearSolver S,
                                                                         sunbooleantype on);

/* The number of blocks that have failed in or since the last Setup, and the zero-based indices of
 * the first `capacity` of them, ascending, in the host array `blocks` (NULL if capacity is 0).
 * SUNLinSolLastFlag gives the last call's return code. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_GetFailedBlocks(SUNLinearSolver S,
                                                                       int* count, int* blocks,
                                                                       int capacity);

/* Entries of L+U in one block; 0 before the first Setup. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNLinSol_BatchLU_GetFill(SUNLinearSolver S, long* entries);

/* Bytes that the solver holds where the matrix lives: factors, tables, and the copies of checked
 * blocks. The factors of blocks with pivots of their own are on the host, and not counted. */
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
 * A stands for I - gamma J until one of the library's operations writes its values. Only the raw
 * arrays show J: SUNMatrix_cuSparse_Data, _CopyFromDevice, the descriptors and the checker. A copy
 * of A gets I - gamma J. Any other operation first forms that in A, so the next step evaluates J
 * again. To use A for another system, call SUNMatZero before filling it through
 * SUNMatrix_cuSparse_Data. */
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
