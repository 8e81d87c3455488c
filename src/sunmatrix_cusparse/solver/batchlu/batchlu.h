/* The content of a SUNLinSol_BatchLU. */
#ifndef SMC_BATCHLU_BATCHLU_H
#define SMC_BATCHLU_BATCHLU_H

#include <sundials/sundials_linearsolver.h>

#include "lu/fallback.h"
#include "lu/storage.h"
#include "matrix/matrix.h"

typedef struct smc_batchlu {
  smc_exec exec; /* with the stream of the last matrix */
  bool single;

  smc_pattern pattern;
  int row_without_diagonal; /* the pattern's first, or SMC_NONE */
  smc_analysis* analysis;   /* NULL until a pattern has been taken up */
  smc_lu_storage storage;
  bool storage_single; /* what `single` was when the storage was made */
  smc_fallback fallback;

  int factored_blocks; /* 0 if there is nothing to solve with */
  int failed_blocks;
  bool pattern_singular; /* then every block has failed, and there are no factors */
  bool backwards;        /* the direction of the last pass over the factors */
  int last_flag;
  long analyses;
  long reused_analyses;
  long fallbacks;
} smc_batchlu;

/* SUN_SUCCESS, SUNLS_LUFACT_FAIL or an error. */
int smc_batchlu_setup(smc_batchlu* solver, const smc_matrix* matrix);

/* Frees all that the solver derived from a pattern. */
void smc_batchlu_forget(smc_batchlu* solver);

/* The solver's content, after checking that S is a BatchLU. */
SUNErrCode smc_batchlu_get(SUNLinearSolver S, smc_batchlu** solver);

/* The next failed block. *cursor starts at 0; call this no more often than there are such blocks.
 */
int smc_batchlu_next_failed(const smc_batchlu* solver, int* cursor);

#endif
