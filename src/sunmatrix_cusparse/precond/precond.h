/* A preconditioner built from a matrix. The steps that all kinds share are here: noticing a new
 * pattern, picking entries into a private matrix, and packing vectors into that matrix's order. */
#ifndef SMC_PRECOND_PRECOND_H
#define SMC_PRECOND_PRECOND_H

#include <sunlinsol/sunlinsol_sparsekrylov.h>

#include "matrix/matrix.h"
#include "precond/kernels.h"
#include "precond/selection.h"

typedef struct smc_precond smc_precond;

/* What differs between kinds. Rows and vectors are in packed order. */
typedef struct smc_precond_kind {
  const char* name;
  const char* failure; /* what is wrong with a failed row */
  size_t state_bytes;
  /* Fills the zeroed state, and points `values` at room for the selection in every block. */
  SUNErrCode (*analyse)(smc_precond* precond, const smc_selection* selection);
  /* Factors those values. *bad_row is the first row that failed, or -1. */
  SUNErrCode (*factor)(smc_precond* precond, int* bad_row);
  /* z may be r. */
  SUNErrCode (*apply)(smc_precond* precond, const sunrealtype* r, sunrealtype* z);
  /* Also after an analysis that failed halfway. */
  void (*release)(smc_precond* precond);
} smc_precond_kind;

extern const smc_precond_kind smc_precond_jacobi;
extern const smc_precond_kind smc_precond_ilu;
extern const smc_precond_kind smc_precond_ic;
extern const smc_precond_kind smc_precond_batchlu;

typedef struct smc_precond_options {
  int part_rows;                /* size of the diagonal parts to keep */
  sunbooleantype species_major; /* a part's rows are strided, not consecutive */
  sunbooleantype colored;
  sunrealtype drop_tolerance;
} smc_precond_options;

struct smc_precond {
  const smc_precond_kind* kind;
  smc_exec exec;
  sunbooleantype in_integrator; /* see smc_lu_options */
  long analyses;
  long failed_row; /* of the last setup, in the matrix's numbering, or -1 */

  /* What the analysis was made for. */
  smc_pattern pattern;
  smc_precond_options options;
  int nblocks;
  unsigned char* keep; /* by entry of the pattern, when pruning */

  /* The analysis, which exists if state does. */
  void* state;
  int rows; /* of all blocks */
  int* order;
  int source_count; /* for one block of the matrix */
  SUNMemory sources;
  SUNMemory backend_order;
  SUNMemory packed;
  SUNMemory rows_left; /* the result of find_bad_row */
  sunrealtype* values; /* belongs to the state */
};

/* The preconditioner is safe to destroy after a failure, and when zeroed. */
SUNErrCode smc_precond_init(smc_precond* precond, const smc_precond_kind* kind,
                            const smc_exec* exec);

void smc_precond_destroy(smc_precond* precond);

/* Analyses if it must, and factors. A bad pivot gives SUNLS_LUFACT_FAIL and sets failed_row. */
int smc_precond_setup(smc_precond* precond, const smc_matrix* matrix,
                      const smc_precond_options* options);

/* z = P^-1 r after a successful setup with a matrix of this shape. z may be r. */
SUNErrCode smc_precond_apply(smc_precond* precond, const smc_matrix* matrix, N_Vector r,
                             N_Vector z);

/* For the kinds: the first row that smc_factor_row_is_bad rejects, or -1. Waits for the stream. */
SUNErrCode smc_precond_find_bad_row(const smc_precond* precond, const smc_factors* factors,
                                    sunbooleantype positive, int* row);

#endif
