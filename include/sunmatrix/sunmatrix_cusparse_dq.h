/* Difference-quotient Jacobians from the pattern alone, and a checker for hand-written ones.
 *
 * Columns that share no row get one colour. One call of your function per colour then gives the
 * Jacobian of every block, on the matrix's back end. Name your function once, and hand the package
 * the matching callback:
 *
 *     SUNMatrix_cuSparse_SetDQRhsFn(A, f, cvode, CVodeGetErrWeights, CVodeGetCurrentStep);
 *     CVodeSetJacFn(cvode, SUNMatrix_cuSparse_DQJacODE);
 *
 * The two getters are arguments because this library links no integrator.
 *
 * The pattern must hold every entry that can be nonzero: a missing one is added to another entry
 * of its row that has the same colour. Blocks must not depend on each other.
 */
#ifndef SUNMATRIX_CUSPARSE_DQ_H
#define SUNMATRIX_CUSPARSE_DQ_H

#include <stdio.h>
#include <sundials/sundials_matrix.h>
#include <sundials/sundials_nvector.h>
#include <sunmatrix/sunmatrix_cusparse_export.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The type of CVRhsFn and ARKRhsFn. */
typedef int (*SUNDQRhsFn)(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data);
/* The type of IDAResFn. */
typedef int (*SUNDQResFn)(sunrealtype t, N_Vector y, N_Vector yp, N_Vector residual,
                          void* user_data);
/* The type of KINSysFn. */
typedef int (*SUNDQSysFn)(N_Vector u, N_Vector fu, void* user_data);
/* CVodeGetErrWeights, ARKodeGetErrWeights or IDAGetErrWeights. */
typedef int (*SUNDQWeightsFn)(void* integrator, N_Vector weights);
/* CVodeGetCurrentStep, ARKodeGetCurrentStep or IDAGetCurrentStep. */
typedef int (*SUNDQStepFn)(void* integrator, sunrealtype* step);

/* Names the right-hand side that SUNMatrix_cuSparse_DQJacODE() differentiates, for CVODE, CVODES
 * or ARKODE (there, the implicit part).
 *
 * Like its two siblings, it marks the pattern of A as fixed, so that SUNMatZero() keeps it. The
 * pattern may be uploaded before or after. It replaces what an earlier call named, and resets the
 * counters and the constraints. Call it again for each new integrator. Clones of A inherit nothing.
 *
 * integrator is the package's memory, borrowed; it is passed to the two getters.
 * Returns SUN_SUCCESS, or an error for a NULL argument or a matrix that is not ours or not square.
 */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_SetDQRhsFn(SUNMatrix A, SUNDQRhsFn f,
                                                                   void* integrator,
                                                                   SUNDQWeightsFn get_weights,
                                                                   SUNDQStepFn get_step);

/* Names the residual that SUNMatrix_cuSparse_DQJacDAE() differentiates, for IDA or IDAS.
 * Otherwise as SUNMatrix_cuSparse_SetDQRhsFn().
 */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_SetDQResFn(SUNMatrix A, SUNDQResFn F,
                                                                   void* integrator,
                                                                   SUNDQWeightsFn get_weights,
                                                                   SUNDQStepFn get_step);

/* Names the system that SUNMatrix_cuSparse_DQJacSys() differentiates, for KINSOL. Otherwise as
 * SUNMatrix_cuSparse_SetDQRhsFn().
 *
 * u_scale is the scaling vector that you give to KINSol(), borrowed; NULL stands for ones.
 */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_SetDQSysFn(SUNMatrix A, SUNDQSysFn F,
                                                                   N_Vector u_scale);

/* Keeps the perturbed states within the constraints that you gave to the package: an increment
 * that would break one changes sign. Call it after naming the function.
 *
 * The vector is borrowed; 1, -1, 2 and -2 mean >= 0, <= 0, > 0 and < 0. NULL removes them.
 */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_SetDQConstraints(SUNMatrix A,
                                                                         N_Vector constraints);

/* A CVLsJacFn and ARKLsJacFn that writes df/dy into every stored entry of J's active blocks.
 *
 * Like its two siblings, it uses the increments of the package's own dense difference quotients.
 * The first call colours the pattern and clones up to 16 vectors; the colouring is redone when the
 * pattern changes. The values are complete in the order of J's stream.
 *
 * Returns 0, what your function returned if that was not 0, or a negative error code.
 */
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_DQJacODE(sunrealtype t, N_Vector y, N_Vector fy,
                                                          SUNMatrix J, void* user_data,
                                                          N_Vector tmp1, N_Vector tmp2,
                                                          N_Vector tmp3);

/* An IDALsJacFn that writes dF/dy + cj dF/dy'. See SUNMatrix_cuSparse_DQJacODE(). */
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_DQJacDAE(sunrealtype t, sunrealtype cj, N_Vector y,
                                                          N_Vector yp, N_Vector residual,
                                                          SUNMatrix J, void* user_data,
                                                          N_Vector tmp1, N_Vector tmp2,
                                                          N_Vector tmp3);

/* A KINLsJacFn that writes dF/du. See SUNMatrix_cuSparse_DQJacODE(). */
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_DQJacSys(N_Vector u, N_Vector fu, SUNMatrix J,
                                                          void* user_data, N_Vector tmp1,
                                                          N_Vector tmp2);

/* Gives the number of colours, which is the calls of your function per Jacobian (0 before the
 * first Jacobian), and the calls so far, which no SUNDIALS counter includes. Either may be NULL.
 */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_GetDQStats(SUNMatrix A, int* colors,
                                                                   long int* evaluations);

/* A position at which a Jacobian disagrees with difference quotients. Indices start at 0. */
typedef struct {
  int block;              /* The block where the difference is largest beside its tolerance. */
  int row;                /* Within the block. */
  int column;             /* Within the block. */
  int blocks_affected;    /* How many blocks disagree at this row and column. */
  sunbooleantype missing; /* The pattern has no such entry. Otherwise its value is wrong. */
  sunrealtype stored;     /* The matrix's value in that block; 0 if missing. */
  sunrealtype estimate;   /* The difference quotient in that block. */
} SUNJacMismatch;

/* Options and results of a check. Zero it, then set what you need. */
typedef struct {
  /* In: relative differences below this pass. 0 stands for 1e-4, or 1e-2 in single precision. */
  sunrealtype tolerance;
  FILE* log;                  /* In: gets a line for each mismatch. May be NULL. */
  SUNJacMismatch* mismatches; /* In: your array for the first `capacity` of them. May be NULL. */
  int capacity;               /* In: the length of that array. */
  long int count;             /* Out: the number of mismatches, by column and then by row. */
} SUNJacCheck;

/* Compares the values that J holds with df/dy at (t, y), in every active block and at every
 * position, stored or not. Call your Jacobian function first.
 *
 * It is a tool for debugging: it calls f about four times per column of a block, copies the
 * results to the host and waits for them. J and y are left unchanged. Each quotient comes with a
 * bound on its own error, and a difference within that bound passes. A derivative that vanishes at
 * y cannot be seen, so choose a state without zeros.
 *
 * Returns SUN_SUCCESS if the comparison was made, whatever it found: read check->count.
 *         SUN_ERR_USER_FCN_FAIL if f fails at y or right beside it.
 */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_CheckJacODE(SUNMatrix J, SUNDQRhsFn f,
                                                                    sunrealtype t, N_Vector y,
                                                                    void* user_data,
                                                                    SUNJacCheck* check);

/* Compares J with dF/dy + cj dF/dy'. See SUNMatrix_cuSparse_CheckJacODE(). */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_CheckJacDAE(SUNMatrix J, SUNDQResFn F,
                                                                    sunrealtype t, sunrealtype cj,
                                                                    N_Vector y, N_Vector yp,
                                                                    void* user_data,
                                                                    SUNJacCheck* check);

/* Compares J with dF/du. See SUNMatrix_cuSparse_CheckJacODE(). */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_CheckJacSys(SUNMatrix J, SUNDQSysFn F,
                                                                    N_Vector u, void* user_data,
                                                                    SUNJacCheck* check);

#ifdef __cplusplus
}
#endif

#endif
