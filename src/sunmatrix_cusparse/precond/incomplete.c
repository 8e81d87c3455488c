/* P = L U by ILU(0), with all blocks as one plain CSR matrix.
 *
 * IC(0) is the same factorization of the matrix mirrored from its lower triangle: then U = D L^T,
 * and L D^(1/2) is the incomplete Cholesky factor exactly when every pivot is positive. This form
 * shows a negative pivot as a number, and needs no solve with a transpose. */
#include <limits.h>

#include "algebra/rearrange.h"
#include "algebra/triangular.h"
#include "precond/precond.h"

typedef struct incomplete {
  /* The preconditioner's exec in a stream of our own. cuSPARSE's analyses hold on to the stream
   * that they were made in, and users may destroy theirs before the solver. */
  smc_exec vendor;
  smc_factors factors;
  SUNMemory rowptrs;
  SUNMemory columns;
  SUNMemory values;
  smc_ilu_plan* plan;
  smc_triangular* lower;
  smc_triangular* upper;
} incomplete;

/* Between these two, work in our stream is ordered as if it ran in the matrix's. */
static SUNErrCode enter(const smc_precond* precond) {
  const incomplete* self = precond->state;
  return smc_order(&precond->exec, precond->exec.stream, self->vendor.stream);
}

static SUNErrCode leave(const smc_precond* precond, SUNErrCode status) {
  const incomplete* self = precond->state;
  const SUNErrCode ordered = smc_order(&precond->exec, self->vendor.stream, precond->exec.stream);
  return status != SUN_SUCCESS ? status : ordered;
}

static SUNErrCode analyse(smc_precond* precond, const smc_selection* selection) {
  const smc_exec* exec = &precond->exec;
  incomplete* self = precond->state;
  const int64_t nnz = (int64_t)precond->nblocks * selection->nnz;
  if (nnz > INT_MAX) {
    return SMC_FAIL(exec->sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "%s takes at most %d entries in all blocks together, not %lld",
                    precond->kind->name, INT_MAX, (long long)nnz);
  }
  SMC_TRY(smc_alloc(exec, ((size_t)precond->rows + 1) * sizeof(int), &self->rowptrs));
  SMC_TRY(smc_alloc(exec, (size_t)nnz * sizeof(int), &self->columns));
  /* cuSPARSE's analysis is handed the values too. */
  SMC_TRY(smc_alloc_zeroed(exec, (size_t)nnz * sizeof(sunrealtype), &self->values));
  const smc_csr block = {.nblocks = precond->nblocks,
                         .rows = selection->rows,
                         .cols = selection->rows,
                         .nnz = selection->nnz,
                         .rowptrs = selection->rowptrs,
                         .colind = selection->columns};
  SMC_TRY(smc_upload_repeated(exec, &block, self->rowptrs->ptr, self->columns->ptr));
  precond->values = self->values->ptr;
  self->factors = (smc_factors){.rows = precond->rows,
                                .nnz = (int)nnz,
                                .rowptrs = self->rowptrs->ptr,
                                .columns = self->columns->ptr,
                                .values = precond->values};
  const smc_ilu_ops* ilu = exec->backend->precond->ilu;
  self->vendor = *exec;
  self->vendor.stream = NULL;
  if (ilu->create_stream) SMC_TRY(ilu->create_stream(exec, &self->vendor.stream));
  SMC_TRY(enter(precond));
  return leave(precond, ilu->analyse(&self->vendor, &self->factors, &self->plan));
}

/* A triangular solver's analysis takes in the values, so it waits for the first good factors. */
static SUNErrCode publish_triangle(const smc_exec* exec, const smc_factors* factors,
                                   sunbooleantype upper, smc_triangular** solver) {
  if (*solver) return smc_triangular_refresh(exec, *solver);
  const smc_triangle triangle = {.rows = factors->rows,
                                 .nnz = factors->nnz,
                                 .rowptrs = factors->rowptrs,
                                 .columns = factors->columns,
                                 .values = factors->values,
                                 .upper = upper,
                                 .unit_diagonal = !upper};
  return smc_triangular_create(exec, triangle, solver);
}

static SUNErrCode factor(smc_precond* precond, int* bad_row) {
  incomplete* self = precond->state;
  const smc_exec* vendor = &self->vendor;
  const sunbooleantype positive = precond->kind == &smc_precond_ic;
  SMC_TRY(enter(precond));
  SMC_TRY(
      leave(precond, vendor->backend->precond->ilu->factor(vendor, &self->factors, self->plan)));
  SMC_TRY(smc_precond_find_bad_row(precond, &self->factors, positive, bad_row));
  if (*bad_row >= 0) return SUN_SUCCESS;
  /* That check waited for the factors, so our stream needs no entering. */
  SUNErrCode status = publish_triangle(vendor, &self->factors, SUNFALSE, &self->lower);
  if (status == SUN_SUCCESS)
    status = publish_triangle(vendor, &self->factors, SUNTRUE, &self->upper);
  return leave(precond, status);
}

static SUNErrCode apply(smc_precond* precond, const sunrealtype* r, sunrealtype* z) {
  const incomplete* self = precond->state;
  SMC_TRY(enter(precond));
  SUNErrCode status = smc_triangular_solve(&self->vendor, self->lower, r, z);
  if (status == SUN_SUCCESS) status = smc_triangular_solve(&self->vendor, self->upper, z, z);
  return leave(precond, status);
}

static void release(smc_precond* precond) {
  const smc_exec* exec = &precond->exec;
  const smc_ilu_ops* ilu = exec->backend->precond->ilu;
  incomplete* self = precond->state;
  smc_triangular_destroy(&self->vendor, &self->lower);
  smc_triangular_destroy(&self->vendor, &self->upper);
  if (self->plan) ilu->destroy(&self->vendor, self->plan);
  if (self->vendor.stream) ilu->destroy_stream(self->vendor.stream);
  smc_free(exec, &self->rowptrs);
  smc_free(exec, &self->columns);
  smc_free(exec, &self->values);
}

const smc_precond_kind smc_precond_ilu = {
    .name = "ILU(0)",
    .failure = "has a zero pivot, or an entry that is not finite",
    .state_bytes = sizeof(incomplete),
    .analyse = analyse,
    .factor = factor,
    .apply = apply,
    .release = release,
};

const smc_precond_kind smc_precond_ic = {
    .name = "IC(0)",
    .failure = "has a pivot that is not positive, or an entry that is not finite",
    .state_bytes = sizeof(incomplete),
    .analyse = analyse,
    .factor = factor,
    .apply = apply,
    .release = release,
};
