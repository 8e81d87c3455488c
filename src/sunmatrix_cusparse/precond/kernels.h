/* What a back end provides for the preconditioners. Arrays lie in its memory, and nothing waits. */
#ifndef SMC_PRECOND_KERNELS_H
#define SMC_PRECOND_KERNELS_H

#include <math.h>

#include "backend.h"
#include "core/portable.h"
#include "vector/vector.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A square CSR matrix with sorted rows and a full diagonal, which is factored in place: the unit
 * lower triangle L below the diagonal, U on and above it. With no rowptrs it is diagonal. */
typedef struct smc_factors {
  int rows;
  int nnz;
  const int* rowptrs;
  const int* columns;
  sunrealtype* values;
} smc_factors;

/* Pairs a vector with a packed array: packed[b * blockrows + i] is entry order[i] of block b. */
typedef struct smc_packing {
  int nblocks;
  int blockrows;
  const int* order; /* NULL for the identity */
  sunrealtype* packed;
} smc_packing;

/* A back end's analysis for ILU(0). */
typedef struct smc_ilu_plan smc_ilu_plan;

typedef struct smc_ilu_ops {
  /* A stream for the plan and the triangular solvers. NULL on a back end without streams. */
  SUNErrCode (*create_stream)(const smc_exec* exec, smc_stream* stream);
  void (*destroy_stream)(smc_stream stream);
  /* May leave a partly built plan behind, which the caller destroys. The plan stays in the exec's
   * stream, which must outlive it. */
  SUNErrCode (*analyse)(const smc_exec* exec, const smc_factors* factors, smc_ilu_plan** plan);
  /* A zero pivot is no error here: it stays on the diagonal, for find_bad_row. */
  SUNErrCode (*factor)(const smc_exec* exec, const smc_factors* factors, smc_ilu_plan* plan);
  void (*destroy)(const smc_exec* exec, smc_ilu_plan* plan);
} smc_ilu_ops;

extern const smc_ilu_ops smc_host_ilu;
extern const smc_ilu_ops smc_cuda_ilu;

struct smc_precond_kernels {
  SUNErrCode (*pack)(const smc_exec* exec, const smc_packing* packing, const smc_view* vector);
  SUNErrCode (*unpack)(const smc_exec* exec, const smc_packing* packing, const smc_view* vector);
  /* z = r / diagonal. z may be r. */
  SUNErrCode (*divide)(const smc_exec* exec, int rows, const sunrealtype* diagonal,
                       const sunrealtype* r, sunrealtype* z);
  /* Raises *rows_left, which is 0 on entry, to the number of rows from the first bad one on. */
  SUNErrCode (*find_bad_row)(const smc_exec* exec, const smc_factors* factors,
                             sunbooleantype positive, int* rows_left);
  const smc_ilu_ops* ilu;
};

/* Whether a row has an entry that is not finite, or a zero pivot. For IC(0) the pivot must be
 * positive, and what lies past it only mirrors later rows. Both back ends decide with this. */
SMC_PORTABLE sunbooleantype smc_factor_row_is_bad(const smc_factors* factors, int row,
                                                  sunbooleantype positive) {
  const int begin = factors->rowptrs ? factors->rowptrs[row] : row;
  const int end = factors->rowptrs ? factors->rowptrs[row + 1] : row + 1;
  for (int entry = begin; entry < end; entry++) {
    const sunrealtype value = factors->values[entry];
    const sunbooleantype is_pivot = !factors->rowptrs || factors->columns[entry] == row;
    if (!isfinite(value) || (is_pivot && (positive ? value <= 0 : value == 0))) return SUNTRUE;
    if (is_pivot && positive) break;
  }
  return SUNFALSE;
}

#ifdef __cplusplus
}
#endif

#endif
