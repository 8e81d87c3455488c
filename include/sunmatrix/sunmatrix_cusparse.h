/* A sparse SUNMatrix on the GPU or on the host: CSR, or block-diagonal CSR whose blocks share one
 * pattern. It has the interface of SUNDIALS' module of the same name, and is valid C99 and C++.
 *
 * A block matrix stores one pattern (blockrows + 1 row pointers, blocknnz columns, zero-based) and
 * its values block after block; CSR is a batch of one. The three arrays never move, and callers may
 * write them at any time. Columns may be in any order but must not repeat within a row. The last
 * row pointer may be less than blocknnz; the entries past it are ignored.
 *
 * Errors go to the context's handlers and leave the operands unchanged. After one, constructors and
 * pointer accessors give NULL, and integer accessors a negative SUNErrCode. */
#ifndef SUNMATRIX_CUSPARSE_H
#define SUNMATRIX_CUSPARSE_H

#include <stdio.h>

#include <nvector/nvector_batch.h>
#include <sundials/sundials_matrix.h>
#include <sundials/sundials_memory.h>
#include <sunmatrix/sunmatrix_cusparse_cuda_types.h>

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
#include <cuda_runtime_api.h>
#include <cusparse.h>
#endif

/* Only a CUDA-enabled SUNDIALS has the policy class, and only C++ can see it. */
#if defined(__cplusplus) && defined(__has_include) &&                                              \
    (SUNMATRIX_CUSPARSE_HAVE_CUDA || defined(__CUDA_RUNTIME_H__))
#if __has_include(<sundials/sundials_cuda_policies.hpp>)
#include <cuda_runtime.h>
#include <sundials/sundials_cuda_policies.hpp>
#define SUNMATRIX_CUSPARSE_HAS_POLICY_CLASS
#endif
#endif
#ifndef SUNMATRIX_CUSPARSE_HAS_POLICY_CLASS
typedef struct SUNCudaExecPolicy SUNCudaExecPolicy;
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define SUNMAT_CUSPARSE_CSR 0
#define SUNMAT_CUSPARSE_BCSR 1

/* For reading only. M, N, NNZ and nblocks count the active blocks, and are -1 if they overflow.
 * A count that was set through a clone shows here after the next call on this matrix. */
struct _SUNMatrix_Content_cuSparse { /* NOLINT(bugprone-reserved-identifier): SUNDIALS' name */
  int M;
  int N;
  int NNZ;
  int nblocks;
  int blockrows;
  int blockcols;
  int blocknnz;
  int sparse_type;
  sunbooleantype own_matd;
  sunbooleantype fixed_pattern;
  sunbooleantype matvec_issetup;
  SUNMemory colind;
  SUNMemory rowptrs;
  SUNMemory data;
  SUNMemoryHelper mem_helper;
  cusparseMatDescr_t mat_descr;
  SUNMemory dBufferMem;
  size_t bufferSize;
  cusparseDnVecDescr_t vecX;
  cusparseDnVecDescr_t vecY;
  cusparseSpMatDescr_t spmat_descr;
  cusparseHandle_t cusp_handle;
  SUNCudaExecPolicy* exec_policy;
};

typedef struct _SUNMatrix_Content_cuSparse* SUNMatrix_Content_cuSparse;

/* Constructors */

/* Matrices in device memory, with all three arrays zeroed. The handle is borrowed, and its current
 * stream becomes the matrix's. If it is NULL, the matrix uses the default stream and makes a handle
 * when it needs one. Blocks must be square. */
SUNMATRIX_CUSPARSE_EXPORT SUNMatrix SUNMatrix_cuSparse_NewCSR(int M, int N, int NNZ,
                                                              cusparseHandle_t cusp,
                                                              SUNContext sunctx);
SUNMATRIX_CUSPARSE_EXPORT SUNMatrix SUNMatrix_cuSparse_NewBlockCSR(int nblocks, int blockrows,
                                                                   int blockcols, int blocknnz,
                                                                   cusparseHandle_t cusp,
                                                                   SUNContext sunctx);

/* The same in memory of a given type: SUNMEMTYPE_DEVICE and SUNMEMTYPE_UVM run on the GPU,
 * SUNMEMTYPE_HOST and SUNMEMTYPE_PINNED on the host, where the handle is ignored. The helper may be
 * NULL; otherwise it must outlive the matrix, its clones and the solvers made from it. */
SUNMATRIX_CUSPARSE_EXPORT SUNMatrix SUNMatrix_cuSparse_NewCSRWithMemory(int M, int N, int NNZ,
                                                                        SUNMemoryType memtype,
                                                                        SUNMemoryHelper helper,
                                                                        cusparseHandle_t cusp,
                                                                        SUNContext sunctx);
SUNMATRIX_CUSPARSE_EXPORT SUNMatrix SUNMatrix_cuSparse_NewBlockCSRWithMemory(
    int nblocks, int blockrows, int blockcols, int blocknnz, SUNMemoryType memtype,
    SUNMemoryHelper helper, cusparseHandle_t cusp, SUNContext sunctx);

/* A CSR matrix around the caller's device arrays and zero-based descriptor, all borrowed. */
SUNMATRIX_CUSPARSE_EXPORT SUNMatrix SUNMatrix_cuSparse_MakeCSR(cusparseMatDescr_t mat_descr, int M,
                                                               int N, int NNZ, int* rowptrs,
                                                               int* colind, sunrealtype* data,
                                                               cusparseHandle_t cusp,
                                                               SUNContext sunctx);

/* Accessors */

/* SUNMAT_CUSPARSE_CSR or SUNMAT_CUSPARSE_BCSR. */
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_SparseType(SUNMatrix A);

/* Totals over the active blocks, spare entries included. One too large for int is an error. */
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_Rows(SUNMatrix A);
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_Columns(SUNMatrix A);
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_NNZ(SUNMatrix A);
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_NumBlocks(SUNMatrix A);

/* The sizes of one block. */
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_BlockRows(SUNMatrix A);
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_BlockColumns(SUNMatrix A);
SUNMATRIX_CUSPARSE_EXPORT int SUNMatrix_cuSparse_BlockNNZ(SUNMatrix A);

/* The row pointers, the columns, all values, and one block's values, in the matrix's memory. */
SUNMATRIX_CUSPARSE_EXPORT int* SUNMatrix_cuSparse_IndexPointers(SUNMatrix A);
SUNMATRIX_CUSPARSE_EXPORT int* SUNMatrix_cuSparse_IndexValues(SUNMatrix A);
SUNMATRIX_CUSPARSE_EXPORT sunrealtype* SUNMatrix_cuSparse_Data(SUNMatrix A);
SUNMATRIX_CUSPARSE_EXPORT sunrealtype* SUNMatrix_cuSparse_BlockData(SUNMatrix A, int blockidx);

/* The descriptor for cuSPARSE's legacy routines. The matrix keeps it. GPU only. */
SUNMATRIX_CUSPARSE_EXPORT cusparseMatDescr_t SUNMatrix_cuSparse_MatDescr(SUNMatrix A);

/* The descriptor for cuSPARSE's generic routines, over the matrix's own arrays. The matrix keeps
 * it; ask again after changing the pattern. It describes the whole of a CSR matrix, or the first
 * block of a block matrix, whose others cusparseCsrSetStridedBatch or cusparseSpMatSetValues reach.
 * Checks the pattern, and so waits for the stream. GPU only. */
SUNMATRIX_CUSPARSE_EXPORT cusparseSpMatDescr_t SUNMatrix_cuSparse_SpMatDescr(SUNMatrix A);

/* Settings. A new clone starts with those of its source. */

/* Whether SUNMatZero keeps the pattern. By default it clears the pattern too. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_SetFixedPattern(SUNMatrix A,
                                                                        sunbooleantype yesno);

/* The stream for all later work on the matrix and its clones. Work queued in the previous stream
 * stays ahead of it, so that stream must still exist. Batch vectors in another stream are ordered
 * against it; any other device vector must use the same stream. Ignored on the host. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_SetStream(SUNMatrix A, cudaStream_t stream);

/* Clones the policy and moves this matrix to its stream. NULL returns to the stream that the matrix
 * was made with. The policy's launch sizes are not used: each kernel picks its own. Any policy but
 * NULL needs a library built against a CUDA-enabled SUNDIALS. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode
SUNMatrix_cuSparse_SetKernelExecPolicy(SUNMatrix A, SUNCudaExecPolicy* exec_policy);

/* Makes the matrix and its clones their first nblocks blocks, for any count from 1 to the one they
 * were made with. Nothing is moved or reallocated. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_SetActiveBlocks(SUNMatrix A, int nblocks);

/* The layout of the vectors that the matrix, its clones and their solvers are used with. It is for
 * vectors such as SUNDIALS' serial and CUDA ones; a batch vector carries its own. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_SetVectorLayout(SUNMatrix A,
                                                                        SUNBatchLayout layout);

/* Transfers */

/* Copy the active blocks' values, one block's row pointers and one block's columns from or to host
 * arrays, on either back end. A NULL array is skipped. The host arrays may be used on return. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_CopyToDevice(SUNMatrix A,
                                                                     const sunrealtype* h_data,
                                                                     const int* h_idxptrs,
                                                                     const int* h_idxvals);
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_CopyFromDevice(SUNMatrix A,
                                                                       sunrealtype* h_data,
                                                                       int* h_idxptrs,
                                                                       int* h_idxvals);

/* The pattern builder. It works on host arrays. */

/* Turn the entries of an n by n matrix, zero-based and in any order, into a CSR pattern with sorted
 * columns, no duplicates and a full diagonal. With count entries given (in_rowptrs[n] for CSR),
 * rowptrs needs room for n + 1 and colind for count + n; rowptrs[n] is the number used. Unless it
 * is NULL, positions[k] receives the place of given entry k among the values, where duplicates are
 * to be summed. Outputs must not overlap inputs. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_PatternFromTriplets(
    int n, int count, const int* rows, const int* columns, int* rowptrs, int* colind,
    int* positions, SUNContext sunctx);
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatrix_cuSparse_PatternFromCSR(int n, const int* in_rowptrs,
                                                                       const int* in_colind,
                                                                       int* rowptrs, int* colind,
                                                                       int* positions,
                                                                       SUNContext sunctx);

/* The SUNMatrix operations. On the GPU they are queued in the matrix's stream. Those that check the
 * pattern (ScaleAdd, ScaleAddI and the products) wait for earlier work, but not for their own. */

SUNMATRIX_CUSPARSE_EXPORT SUNMatrix_ID SUNMatGetID_cuSparse(SUNMatrix A);

/* A zeroed matrix of the same sizes, without the pattern. SUNMatClone cannot return NULL, so when
 * memory runs out the result is a placeholder that can be destroyed and fails everything else. */
SUNMATRIX_CUSPARSE_EXPORT SUNMatrix SUNMatClone_cuSparse(SUNMatrix A);

SUNMATRIX_CUSPARSE_EXPORT void SUNMatDestroy_cuSparse(SUNMatrix A);
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatZero_cuSparse(SUNMatrix A);

/* B = A, pattern included. B has the same format and blocks, and room for at least A's entries. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatCopy_cuSparse(SUNMatrix A, SUNMatrix B);

/* A = c A + B. Every entry of B must be in A's pattern; formats and block sizes may differ. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatScaleAdd_cuSparse(sunrealtype c, SUNMatrix A,
                                                             SUNMatrix B);

/* A = c A + I. The whole diagonal must be in the pattern. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatScaleAddI_cuSparse(sunrealtype c, SUNMatrix A);

/* Checks the pattern for Matvec, which otherwise does so itself. To run at cuSPARSE's speed, a CSR
 * matrix on the GPU that has a fixed pattern is checked again only after a
 * call that writes or hands out its index arrays: after writing them through a pointer obtained
 * earlier, call this. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatMatvecSetup_cuSparse(SUNMatrix A);

/* y = A x, for distinct vectors in the matrix's memory space. From SUNDIALS 7.3 on,
 * SUNMatHermitianTransposeVec gives the transposed product. */
SUNMATRIX_CUSPARSE_EXPORT SUNErrCode SUNMatMatvec_cuSparse(SUNMatrix A, N_Vector x, N_Vector y);

#ifdef __cplusplus
}
#endif

#endif
