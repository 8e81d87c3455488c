/* P = the selected diagonal parts, as a block matrix that SUNLinSol_BatchLU solves exactly. */
#include <sunlinsol/sunlinsol_batchlu.h>

#include "precond/precond.h"

typedef struct approximation {
  SUNMatrix parts;
  smc_matrix* content; /* of parts */
  SUNLinearSolver solver;
  N_Vector r; /* r and z are pointed at the caller's arrays for each solve */
  N_Vector z;
} approximation;

static N_Vector wrap_packed(const smc_precond* precond, const smc_matrix* parts) {
  const smc_exec* exec = &precond->exec;
  return N_VMake_Batch(parts->content.nblocks, parts->content.blockrows, precond->packed->ptr,
                       exec->type, exec->helper, exec->sunctx);
}

/* The user's matrix has already ordered its streams, and its earlier one may be gone, so the public
 * setters would not do. */
static void follow_stream(const smc_precond* precond) {
  const approximation* self = precond->state;
  self->content->exec.stream = precond->exec.stream;
  smc_vector_of(self->r)->family->exec.stream = precond->exec.stream;
  smc_vector_of(self->z)->family->exec.stream = precond->exec.stream;
}

static SUNErrCode analyse(smc_precond* precond, const smc_matrix* matrix,
                          const smc_selection* selection) {
  approximation* self = precond->state;
  SMC_TRY(smc_matrix_new_like(matrix, SUNMAT_CUSPARSE_BCSR, precond->nblocks * selection->parts,
                              selection->rows, selection->rows, selection->nnz, &self->parts));
  SMC_TRY(smc_matrix_get(self->parts, &self->content));
  SMC_TRY(
      SUNMatrix_cuSparse_CopyToDevice(self->parts, NULL, selection->rowptrs, selection->columns));
  precond->values = self->content->values;
  self->r = wrap_packed(precond, self->content);
  self->z = wrap_packed(precond, self->content);
  if (!self->r || !self->z) return SUN_ERR_MALLOC_FAIL;
  follow_stream(precond);
  self->solver = SUNLinSol_BatchLU(self->z, self->parts, precond->exec.sunctx);
  return self->solver ? SUNLinSolInitialize(self->solver) : SUN_ERR_MALLOC_FAIL;
}

static SUNErrCode factor(smc_precond* precond, int* bad_row) {
  const approximation* self = precond->state;
  follow_stream(precond);
  const int status = SUNLinSolSetup(self->solver, self->parts);
  if (status != SUNLS_LUFACT_FAIL) return status;
  int count = 0;
  int first = 0;
  SMC_TRY(SUNLinSol_BatchLU_GetFailedBlocks(self->solver, &count, &first, 1));
  *bad_row = first * self->content->content.blockrows;
  return SUN_SUCCESS;
}

static SUNErrCode apply(smc_precond* precond, const sunrealtype* r, sunrealtype* z) {
  const approximation* self = precond->state;
  follow_stream(precond);
  smc_vector_of(self->r)->data = (sunrealtype*)r;
  smc_vector_of(self->z)->data = z;
  return SUNLinSolSolve(self->solver, self->parts, self->z, r == z ? self->z : self->r, 0);
}

static void release(smc_precond* precond) {
  const approximation* self = precond->state;
  SUNLinSolFree(self->solver);
  SUNMatDestroy(self->parts);
  N_VDestroy(self->r);
  N_VDestroy(self->z);
}

const smc_precond_kind smc_precond_batchlu = {
    .name = "BatchLU",
    .failure = "begins a diagonal block that is singular or not finite",
    .state_bytes = sizeof(approximation),
    .analyse = analyse,
    .factor = factor,
    .apply = apply,
    .release = release,
};
