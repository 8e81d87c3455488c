/* The matrix as the rest of the library sees it. */
#ifndef SMC_MATRIX_MATRIX_H
#define SMC_MATRIX_MATRIX_H

#include <stdint.h>

#include "core/vendor.h"

#include <sunmatrix/sunmatrix_cusparse.h>

#include "core/exec.h"
#include "matrix/pattern.h"
#include "vector/vector.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Ties another module's state to a matrix, which destroys it. Clones do not inherit it. */
typedef struct smc_attachment {
  void* state;
  void (*destroy)(void* state);
} smc_attachment;

/* What an operation derived from the pattern, kept for as long as the pattern stays. */
typedef enum smc_table {
  SMC_TABLE_DIAGONAL,
  SMC_TABLE_SUM,
  SMC_TABLE_TRANSPOSE,
  SMC_TABLE_SLOTS,
  SMC_TABLE_TRANSPOSED_SLOTS,
  SMC_TABLE_COUNT
} smc_table;

typedef struct smc_matrix {
  /* The public part comes first. It has the sizes: nblocks (the active ones), blockrows, blockcols
   * and blocknnz, which is the distance between blocks' values. CSR is one block. */
  struct _SUNMatrix_Content_cuSparse content;
  smc_exec exec;
  int capacity; /* blocks that there is room for */
  int* rowptrs;
  int* colind;
  sunrealtype* values;
  SUNBatchLayout layout; /* of vectors that are not ours */

  /* The fused path. While shifted, the arrays hold J and stand for I - gamma J. Every operation
   * that writes values clears the flag, and operations read the arrays as they are. */
  void (*jac_fn)(void);
  sunbooleantype shifted;
  sunrealtype gamma;

  smc_attachment attachment;

  /* The rest belongs to matrix/. */
  struct smc_matrix* next_clone; /* a ring of the matrix and its clones */
  struct smc_matrix* previous_clone;
  cudaStream_t first_stream;
  sunbooleantype owns_handle;
  sunbooleantype wiped;       /* SUNMatZero cleared the pattern, and none was uploaded since */
  smc_pattern pattern;        /* as last checked */
  smc_pattern addend_pattern; /* of the B that SMC_TABLE_SUM was made for */
  int addend_blocknnz;        /* likewise */
  SUNMemory tables[SMC_TABLE_COUNT];
  int64_t slot_counts[2];          /* the lengths of the last two */
  SUNMemory gate;                  /* see smc_matrix_kernels */
  cusparseSpMatDescr_t user_descr; /* callers may modify it, so Matvec has its own */
} smc_matrix;

/* The content of A, after checking that A is ours and has its storage. */
SUNErrCode smc_matrix_get(SUNMatrix A, smc_matrix** matrix);

/* The same, and that its blocks are square. `user` names who needs that in the message. */
SUNErrCode smc_matrix_get_square(SUNMatrix A, const char* user, smc_matrix** matrix);

/* For solvers that cannot apply the shift. `solver` names the caller in the message. */
SUNErrCode smc_matrix_refuse_shifted(const smc_matrix* matrix, const char* solver);

/* A zeroed matrix with the model's memory type, helper, stream, borrowed handle and vector layout,
 * but unrelated to it. CSR needs nblocks = 1. *result is NULL after an error. */
SUNErrCode smc_matrix_new_like(const smc_matrix* model, int sparse_type, int nblocks, int blockrows,
                               int blockcols, int blocknnz, SUNMatrix* result);

/* Brings matrix->pattern up to date with smc_pattern_refresh. Other modules may then read it. */
SUNErrCode smc_matrix_check_pattern(smc_matrix* matrix);

/* Call after writing a matrix's index arrays. */
static inline void smc_matrix_pattern_written(smc_matrix* matrix) {
  matrix->content.matvec_issetup = SUNFALSE;
  matrix->wiped = SUNFALSE;
}

static inline int64_t smc_matrix_value_count(const smc_matrix* matrix) {
  return (int64_t)matrix->content.nblocks * matrix->content.blocknnz;
}

/* Checks that both are in one memory space and orders the matrix's stream after the other's. Once
 * the work that uses the other is queued, smc_matrix_release orders them the other way. */
SUNErrCode smc_matrix_acquire(const smc_matrix* matrix, const smc_matrix* other);
SUNErrCode smc_matrix_release(const smc_matrix* matrix, const smc_matrix* other);

/* Views v as the matrix's active blocks, of `entries` each. Checks its length and memory space,
 * calling it `name` in messages, and orders the matrix's stream after the vector's. With one block,
 * entry_stride is 1. */
SUNErrCode smc_view_open(const smc_matrix* matrix, N_Vector v, int entries, const char* name,
                         smc_view* view);

/* Once the work is queued: orders the vector's stream after the matrix's. Holds no resource, so
 * error paths may skip it. */
SUNErrCode smc_view_close(const smc_matrix* matrix, const smc_view* view);

/* y = A x by our own kernel, right after smc_matrix_check_pattern. Does not wait. */
SUNErrCode smc_matrix_multiply_checked(smc_matrix* matrix, smc_view x, smc_view y);

/* A cuSPARSE handle in the matrix's stream and in host pointer mode, and how to put it back. */
typedef struct smc_cusparse {
  cusparseHandle_t handle;
  cudaStream_t saved_stream;
  cusparsePointerMode_t saved_mode;
} smc_cusparse;

/* Lends the user's handle, or one made on first use that dies with the matrix. Each successful
 * begin needs an end, which returns `status` unless that is a success and restoring fails. */
SUNErrCode smc_cusparse_begin(smc_matrix* matrix, smc_cusparse* loan);
SUNErrCode smc_cusparse_end(const smc_matrix* matrix, const smc_cusparse* loan, SUNErrCode status);

/* Whether a product may go to cuSPARSE, whose release 12 faults on less aligned arrays. */
static inline sunbooleantype smc_cusparse_is_aligned(const smc_matrix* matrix, const sunrealtype* x,
                                                     const sunrealtype* y) {
  const uintptr_t addresses = (uintptr_t)x | (uintptr_t)y | (uintptr_t)matrix->values |
                              (uintptr_t)matrix->rowptrs | (uintptr_t)matrix->colind;
  return addresses % 16 == 0;
}

/* A new generic descriptor of the first block, which uses nnz entries. The caller destroys it. */
SUNErrCode smc_matrix_describe(const smc_matrix* matrix, int nnz, cusparseSpMatDescr_t* descr);

#ifdef __cplusplus
}
#endif

#endif
