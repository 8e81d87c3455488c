/* Sparse algebra on the matrices of sunmatrix_cusparse.h: products, transposes, triangular solves,
 * conversions and pruning, on the GPU or on the host.
 *
 * Operands may be CSR or block CSR, with empty rows, unsorted columns or no entries at all. A block
 * matrix counts as its active blocks. Work runs in the stream of the first matrix. Every function
 * that takes one of our matrices checks its pattern, and so waits for earlier work in that stream.
 *
 * A new matrix belongs to the caller. It has sorted columns and a fixed pattern, and takes its
 * memory type, helper, stream and cuSPARSE handle from the first operand. An error goes to the
 * context's handlers, makes no matrix, and leaves operands and outputs unchanged. */
#ifndef SUNMATRIX_CUSPARSE_ALGEBRA_H
#define SUNMATRIX_CUSPARSE_ALGEBRA_H

#include <sunmatrix/sunmatrix_cusparse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Products */

/* What one product has learned about the patterns of its three matrices. It may outlive them, but
 * not their memory helper. */
typedef struct SUNProductPlan_* SUNProductPlan;

/* C = A B. Block matrices are multiplied block by block, and need equal block counts.
 *
 * If *C is NULL it receives a new matrix with the product's pattern, in which entries that cancel
 * stay stored. Otherwise *C keeps its pattern, which must include the product's; its other entries
 * become zero. C must be neither A nor B.
 *
 * plan may be NULL. If *plan is NULL it receives a new plan. With a plan, a product costs only its
 * arithmetic for as long as the patterns stay; a changed one is noticed and analysed again. The
 * result has the same bits in every run, with or without a plan. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_Multiply(SUNMatrix A, SUNMatrix B,
                                                                 SUNMatrix* C,
                                                                 SUNProductPlan* plan);

/* Frees *plan, if any, and sets it to NULL. */
SUNMATRIX_CUSPARSE_EXPORT void SUNMatrix_cuSparse_DestroyProductPlan(SUNProductPlan* plan);

/* Y = A X for `count` vectors. X and Y lie in A's memory space, one whole vector after another, in
 * cell-major order, and must not overlap. Does not wait for the result. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_MultiplyVectors(SUNMatrix A, int count,
                                                                        const sunrealtype* X,
                                                                        sunrealtype* Y);

/* Triangular solves */

/* Options, joined with |. */
#define SUNMAT_CUSPARSE_LOWER 0
#define SUNMAT_CUSPARSE_UPPER 1
#define SUNMAT_CUSPARSE_UNIT_DIAGONAL 2 /* take ones, whatever is stored or missing */
#define SUNMAT_CUSPARSE_TRANSPOSED 4    /* solve with the transpose of the chosen triangle */

/* A copy of one triangle of a matrix, analysed. It may outlive the matrix, but not its helper. */
typedef struct SUNTriangularPlan_* SUNTriangularPlan;

/* Prepares to solve with one triangle of the square matrix A, for `count` right-hand sides at a
 * time. The other triangle is ignored. If *plan is NULL it receives a new plan. Call it again after
 * changing A: the analysis is repeated only if the pattern, the options or the count have changed.
 * A diagonal entry that is missing, zero or not finite is an error that names the row. After an
 * error, a plan refuses to solve until a setup succeeds. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_TriangularSetup(SUNMatrix A, int options,
                                                                        int count,
                                                                        SUNTriangularPlan* plan);

/* Solves T X = B, in the stream that A had at the setup, without allocating or waiting. B and X are
 * laid out as for MultiplyVectors, and are either the same array or disjoint. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_TriangularSolve(SUNTriangularPlan plan,
                                                                        const sunrealtype* B,
                                                                        sunrealtype* X);

/* Frees *plan, if any, and sets it to NULL. */
SUNMATRIX_CUSPARSE_EXPORT void SUNMatrix_cuSparse_DestroyTriangularPlan(SUNTriangularPlan* plan);

/* New matrices from ours. *result is NULL after an error. */

/* The transpose, in A's format. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_Transpose(SUNMatrix A, SUNMatrix* result);

/* The same matrix as plain CSR, without spare entries. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_ToCSR(SUNMatrix A, SUNMatrix* result);

/* A without the entries off the diagonal whose magnitude is at most the tolerance, in A's format.
 * A NaN is kept. Blocks share their pattern, so an entry goes only if it is small in all of them.
 */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_Prune(SUNMatrix A, sunrealtype tolerance,
                                                              SUNMatrix* result);

/* New CSR matrices from host data. memtype, helper and cusp are as for NewCSRWithMemory. Indices
 * are zero-based and in any order; duplicates are summed. *result is NULL after an error. */

/* From a SUNSparseMatrix, CSR or CSC, with its stored zeros. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_FromSparse(SUNMatrix S,
                                                                   SUNMemoryType memtype,
                                                                   SUNMemoryHelper helper,
                                                                   cusparseHandle_t cusp,
                                                                   SUNMatrix* result);

/* From a SUNDenseMatrix: its entries that are not zero, and its whole diagonal. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_FromDense(SUNMatrix D,
                                                                  SUNMemoryType memtype,
                                                                  SUNMemoryHelper helper,
                                                                  cusparseHandle_t cusp,
                                                                  SUNMatrix* result);

/* An M by N matrix from `count` triplets. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_FromTriplets(
    int M, int N, int count, const int* rows, const int* columns, const sunrealtype* values,
    SUNMemoryType memtype, SUNMemoryHelper helper, cusparseHandle_t cusp, SUNContext sunctx,
    SUNMatrix* result);

/* From BSR: a CSR pattern of mb by nb dense tiles, each tile_rows by tile_columns and stored by
 * rows (CUSPARSE_DIRECTION_ROW) or by columns. Zeros within a tile stay stored. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_FromBSR(
    int mb, int nb, int tile_rows, int tile_columns, cusparseDirection_t direction,
    const int* rowptrs, const int* colind, const sunrealtype* values, SUNMemoryType memtype,
    SUNMemoryHelper helper, cusparseHandle_t cusp, SUNContext sunctx, SUNMatrix* result);

/* Copies to host data. Each may be used on return. */

/* Into a SUNSparseMatrix of A's shape, CSR or CSC, with sorted indices. S is enlarged if need be.
 */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_ToSparse(SUNMatrix A, SUNMatrix S);

/* Into a SUNDenseMatrix of A's shape. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_ToDense(SUNMatrix A, SUNMatrix D);

/* Into triplets, in the order of A's storage. On entry *count is the room in each array, for which
 * SUNMatrix_cuSparse_NNZ(A) is enough; on return it is the number written. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_ToTriplets(SUNMatrix A, int* count,
                                                                   int* rows, int* columns,
                                                                   sunrealtype* values);

#ifdef __cplusplus
}
#endif

#endif
