/* Makes one of SUNDIALS' Krylov solvers. Unless SUNDIALS was built with error checks, they keep
 * quiet about a failed allocation, so we look at what they hold. */
#include <stdlib.h>

#include <sunlinsol/sunlinsol_pcg.h>
#include <sunlinsol/sunlinsol_spbcgs.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include "krylov/krylov.h"

/* Initialize would use N_VCloneVectorArray, which gives up if the context holds any earlier error,
 * and leaks a vector when it fails. It accepts a basis that is already there, and frees it. */
static sunbooleantype make_basis(struct _SUNLinearSolverContent_SPGMR* gmres, N_Vector y) {
  gmres->V = calloc((size_t)gmres->maxl + 1, sizeof(N_Vector));
  for (int k = 0; gmres->V && k <= gmres->maxl; k++) {
    gmres->V[k] = N_VClone(y);
    if (!gmres->V[k]) return SUNFALSE;
  }
  return gmres->V != NULL;
}

static sunbooleantype has_small_arrays(const struct _SUNLinearSolverContent_SPGMR* gmres) {
  for (int k = 0; gmres->Hes && k <= gmres->maxl; k++) {
    if (!gmres->Hes[k]) return SUNFALSE;
  }
  return gmres->Hes && gmres->givens && gmres->yg && gmres->cv && gmres->Xv;
}

/* The vectors that the constructor clones; Initialize relies on them. */
static sunbooleantype has_work_vectors(const smc_krylov* krylov) {
  const void* content = krylov->iteration->content;
  if (krylov->method == SUNKRYLOV_GMRES) {
    const struct _SUNLinearSolverContent_SPGMR* gmres = content;
    return gmres->xcor && gmres->vtemp;
  }
  if (krylov->method == SUNKRYLOV_BICGSTAB) {
    const struct _SUNLinearSolverContent_SPBCGS* bicgstab = content;
    return bicgstab->r && bicgstab->r_star && bicgstab->p && bicgstab->q && bicgstab->u &&
           bicgstab->Ap && bicgstab->vtemp;
  }
  const struct _SUNLinearSolverContent_PCG* cg = content;
  return cg->r && cg->p && cg->z && cg->Ap;
}

static SUNLinearSolver construct(const smc_krylov* krylov, N_Vector y, int maxl) {
  switch (krylov->method) {
  case SUNKRYLOV_GMRES:
    return SUNLinSol_SPGMR(y, SUN_PREC_NONE, maxl, krylov->sunctx);
  case SUNKRYLOV_BICGSTAB:
    return SUNLinSol_SPBCGS(y, SUN_PREC_NONE, maxl, krylov->sunctx);
  default:
    return SUNLinSol_PCG(y, krylov->precond.kind ? SUN_PREC_LEFT : SUN_PREC_NONE, maxl,
                         krylov->sunctx);
  }
}

SUNErrCode smc_krylov_create_iteration(smc_krylov* krylov, N_Vector y, int maxl) {
  const SUNErrCode earlier_error = SUNContext_PeekLastError(krylov->sunctx);
  SUNLinearSolver iteration = krylov->iteration = construct(krylov, y, maxl);
  if (!iteration && earlier_error != SUN_SUCCESS) {
    return SMC_FAIL(krylov->sunctx, earlier_error,
                    "a SUNDIALS built with error checks makes no solver while the context holds an "
                    "earlier error; SUNContext_GetLastError clears it");
  }
  const sunbooleantype gmres = krylov->method == SUNKRYLOV_GMRES;
  if (iteration && has_work_vectors(krylov) && (!gmres || make_basis(iteration->content, y))) {
    SMC_TRY(SUNLinSolSetATimes(iteration, krylov, smc_krylov_operator));
    SMC_TRY(SUNLinSolSetPreconditioner(iteration, krylov, NULL, smc_krylov_psolve));
    SMC_TRY(SUNLinSolInitialize(iteration));
    if (!gmres || has_small_arrays(iteration->content)) return SUN_SUCCESS;
  }
  return SMC_FAIL(krylov->sunctx, SUN_ERR_MALLOC_FAIL,
                  "out of memory for the Krylov method's vectors, with maxl = %d", maxl);
}
