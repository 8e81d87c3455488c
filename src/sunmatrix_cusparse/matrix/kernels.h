/* What a back end provides for the matrix. */
#ifndef SMC_MATRIX_KERNELS_H
#define SMC_MATRIX_KERNELS_H

#include <stdint.h>

#include "backend.h"
#include "core/comparison.h"
#include "vector/vector.h"

/* Compares up to two patterns. The verdict also goes to *gate, in the back end's memory, where the
 * next kernel reads it. So that kernel is queued at once, and the host need not stand between. */
typedef struct smc_guard {
  int count;
  smc_comparison comparisons[2];
  int* gate;           /* may be NULL; becomes 1 if the patterns are as expected, otherwise 0 */
  sunbooleantype held; /* the same, for the host, after guard_end */
  void* pending;       /* the back end's own */
} smc_guard;

/* values[i] = c values[i] + a term, for i = p * period + e. The term is diagonal[e] if that is
 * given. Otherwise it is addend[p * addend_period + source[e]], or nothing where source[e] < 0, or
 * addend[i] if there is no source. */
typedef struct smc_update {
  sunrealtype c;
  sunrealtype* values;
  int64_t count;
  int period;
  const unsigned char* diagonal;
  const sunrealtype* addend;
  const int* source;
  int64_t addend_period;
} smc_update;

/* A GPU thread's share of a row: the entries first, first + lanes, and so on below end. The row's
 * `lanes` shares, a power of two, follow each other. */
typedef struct smc_row_share {
  int first;
  int end;
  int row; /* in the row's first share; otherwise -1 */
  int lanes;
} smc_row_share;

/* y = A x for each block. Entry e of a block is values[e], or values[source[e]] if that is given.
 */
typedef struct smc_product {
  int nblocks;
  int rows;
  int cols;
  int nnz;
  int64_t stride; /* between blocks' values */
  const int* rowptrs;
  const int* colind;
  const int* source;
  const smc_row_share* shares; /* on the device only */
  int64_t share_count;
  const sunrealtype* values;
  smc_view x;
  smc_view y;
} smc_product;

/* A kernel does nothing if it is given a gate that holds 0. */
struct smc_matrix_kernels {
  /* Each successful begin needs an end. */
  SUNErrCode (*guard_begin)(const smc_exec* exec, smc_guard* guard);
  SUNErrCode (*guard_end)(const smc_exec* exec, smc_guard* guard);
  SUNErrCode (*update)(const smc_exec* exec, const smc_update* update, const int* gate);
  SUNErrCode (*multiply)(const smc_exec* exec, const smc_product* product, const int* gate);
  /* Copies blocks of `size` values that follow each other to blocks `stride` apart. */
  SUNErrCode (*spread)(const smc_exec* exec, sunrealtype* target, int stride,
                       const sunrealtype* source, int size, int nblocks);
};

struct smc_matrix;

/* A matrix's objects in the vendor's sparse library. */
struct smc_vendor_ops {
  /* Takes the stream of the user's handle and checks the user's descriptor, if there are any. */
  SUNErrCode (*adopt)(struct smc_matrix* matrix);
  /* These make content.mat_descr and user_descr, unless they exist. */
  SUNErrCode (*make_legacy_descr)(struct smc_matrix* matrix);
  SUNErrCode (*make_user_descr)(struct smc_matrix* matrix);
  /* The product of a CSR matrix, on contiguous arrays. */
  SUNErrCode (*multiply)(struct smc_matrix* matrix, sunbooleantype transposed, sunrealtype* x,
                         sunrealtype* y);
  /* Destroys the objects that depend on the pattern; or all of them. */
  void (*forget_pattern)(struct smc_matrix* matrix);
  void (*destroy)(struct smc_matrix* matrix);
};

#endif
