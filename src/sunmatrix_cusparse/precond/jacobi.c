/* P = diag(A): the selection of diagonal parts of one row. */
#include "precond/precond.h"

typedef struct jacobi {
  SUNMemory diagonal;
} jacobi;

static SUNErrCode analyse(smc_precond* precond, const smc_selection* selection) {
  (void)selection;
  jacobi* self = precond->state;
  SMC_TRY(smc_alloc(&precond->exec, (size_t)precond->rows * sizeof(sunrealtype), &self->diagonal));
  precond->values = self->diagonal->ptr;
  return SUN_SUCCESS;
}

static SUNErrCode factor(smc_precond* precond, int* bad_row) {
  const smc_factors diagonal = {.rows = precond->rows, .values = precond->values};
  return smc_precond_find_bad_row(precond, &diagonal, SUNFALSE, bad_row);
}

static SUNErrCode apply(smc_precond* precond, const sunrealtype* r, sunrealtype* z) {
  const smc_exec* exec = &precond->exec;
  return exec->backend->precond->divide(exec, precond->rows, precond->values, r, z);
}

static void release(smc_precond* precond) {
  jacobi* self = precond->state;
  smc_free(&precond->exec, &self->diagonal);
}

const smc_precond_kind smc_precond_jacobi = {
    .name = "Jacobi",
    .failure = "has a pivot that is zero, missing or not finite",
    .state_bytes = sizeof(jacobi),
    .analyse = analyse,
    .factor = factor,
    .apply = apply,
    .release = release,
};
