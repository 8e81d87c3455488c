/* P = the selected diagonal parts, which the batched LU solves. The Krylov method corrects what is
 * left of their error, so no block counts as doubtful. */
#include "lu/whole.h"
#include "precond/precond.h"

typedef struct approximation {
  smc_whole_lu whole;
  smc_whole_job job;
  int rows; /* of a part */
  SUNMemory values;
} approximation;

static SUNErrCode analyse(smc_precond* precond, const smc_selection* selection) {
  approximation* self = precond->state;
  const int parts = precond->nblocks * selection->parts;
  self->whole.lu =
      (smc_lu){.exec = &precond->exec, .options = {.threaded = true, .slight = SMC_MAX_GROWTH}};
  self->rows = selection->rows;
  SMC_TRY(smc_alloc(&precond->exec, (size_t)parts * selection->nnz * sizeof(sunrealtype),
                    &self->values));
  precond->values = self->values->ptr;
  self->job =
      (smc_whole_job){.input = {.values = precond->values, .stride = selection->nnz, .scale = 1},
                      .blocks = parts,
                      .capacity = parts};
  return smc_lu_analyse(&self->whole.lu,
                        (smc_graph){selection->rows, selection->rowptrs, selection->columns});
}

static SUNErrCode factor(smc_precond* precond, int* bad_row) {
  approximation* self = precond->state;
  self->whole.lu.options.in_integrator = precond->in_integrator;
  SMC_TRY(smc_whole_factor(&self->whole, &self->job, NULL));
  if (smc_whole_failures(&self->whole) > 0) {
    *bad_row = smc_whole_next_failed(&self->whole, 0) * self->rows;
  }
  return SUN_SUCCESS;
}

static SUNErrCode apply(smc_precond* precond, const sunrealtype* r, sunrealtype* z) {
  approximation* self = precond->state;
  SMC_TRY(smc_whole_solve(&self->whole, smc_view_of(z, self->rows), smc_view_of(r, self->rows)));
  return smc_whole_failures(&self->whole) > 0 ? SUNLS_LUFACT_FAIL : SUN_SUCCESS;
}

static void release(smc_precond* precond) {
  approximation* self = precond->state;
  smc_whole_clear(&self->whole);
  smc_free(&precond->exec, &self->values);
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
