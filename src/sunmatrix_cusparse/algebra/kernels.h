/* What a back end provides for sparse algebra. Patterns are checked before these are called, all
 * arrays lie in the back end's memory, and nothing waits unless it says so. */
#ifndef SMC_ALGEBRA_KERNELS_H
#define SMC_ALGEBRA_KERNELS_H

#include "backend.h"
#include "matrix/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Blocks that share one CSR pattern. */
typedef struct smc_csr {
  int nblocks;
  int rows; /* of one block, like cols and nnz */
  int cols;
  int nnz;
  int stride; /* between blocks' values */
  int* rowptrs;
  int* colind;
  sunrealtype* values;
} smc_csr;

/* The matrix's arrays, of which each block uses nnz entries. */
static inline smc_csr smc_csr_of(const smc_matrix* matrix, int nnz) {
  const smc_csr csr = {matrix->content.nblocks,
                       matrix->content.blockrows,
                       matrix->content.blockcols,
                       nnz,
                       matrix->content.blocknnz,
                       matrix->rowptrs,
                       matrix->colind,
                       matrix->values};
  return csr;
}

/* A CSR pattern in the back end's memory. */
typedef struct smc_stored_pattern {
  int nnz;
  SUNMemory rowptrs;
  SUNMemory colind;
} smc_stored_pattern;

/* What decides whether a vendor's routine can find the pattern of A B. */
typedef struct smc_survey {
  unsigned long long terms; /* products a_ik b_kj */
  int a_nnz;
  int b_nnz;
  int irregular; /* a pattern is malformed or unsorted, and the counts mean nothing */
} smc_survey;

struct smc_algebra_kernels {
  /* target[block * count + k] is the block's value number source[k], or 0 where that is -1. */
  SUNErrCode (*gather)(const smc_exec* exec, const smc_csr* a, int count, const int* source,
                       sunrealtype* target);

  /* Sets keep[k] to 1 where some block's entry k is NaN or exceeds the tolerance in magnitude. */
  SUNErrCode (*mark_large)(const smc_exec* exec, const smc_csr* a, sunrealtype tolerance,
                           unsigned char* keep);

  /* The plain CSR pattern of all blocks: nblocks * rows + 1 pointers and nblocks * nnz columns,
   * which must fit in int. Reads neither values nor stride. */
  SUNErrCode (*repeat_pattern)(const smc_exec* exec, const smc_csr* a, int* rowptrs, int* colind);

  /* The values of C = A B, in a pattern that includes the product's. Each entry's terms are added
   * in the order of A's row. `order` lists C's entries by row and column; NULL if they lie so. */
  SUNErrCode (*multiply_values)(const smc_exec* exec, const smc_csr* a, const smc_csr* b,
                                const smc_csr* c, const int* order);

  /* The rest serve a vendor library, and are NULL on the host. Its routines take one block that has
   * entries. */

  /* Fills a zeroed survey. Safe for unchecked patterns, of which nnz is the room. */
  SUNErrCode (*survey)(const smc_exec* exec, const smc_csr* a, const smc_csr* b,
                       smc_survey* result);

  /* The sorted pattern of A B for sorted A and B. Waits. Leaves *c without arrays if the routine
   * runs out of resources; otherwise the caller frees them, even after an error. */
  SUNErrCode (*multiply_patterns)(smc_matrix* a, int a_nnz, const smc_matrix* b, int b_nnz,
                                  smc_stored_pattern* c);

  /* Fills all three arrays of the transpose, with sorted columns. */
  SUNErrCode (*transpose)(smc_matrix* a, int nnz, const smc_matrix* transpose);

  /* Y = A X for `count` contiguous columns. */
  SUNErrCode (*multiply_vectors)(smc_matrix* a, int nnz, int count, const sunrealtype* x,
                                 sunrealtype* y);

  /* Whether kernels can use this address. */
  sunbooleantype (*reaches)(const void* pointer);
};

#ifdef __cplusplus
}
#endif

#endif
