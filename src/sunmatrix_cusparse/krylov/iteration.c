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

/* SUNDIALS' constructors clone their work vectors. If one clone fails, they keep quiet or, with
 * error checks, abandon the others. So we clone first, and they take the clones from this stand-in
 * for y. */
enum { MOST_WORK_VECTORS = 7 };

typedef struct vector_stock {
  struct _generic_N_Vector generic;
  struct _generic_N_Vector_Ops ops;
  N_Vector y;
  N_Vector clones[MOST_WORK_VECTORS];
  int count;
  sunbooleantype failed;
} vector_stock;

static N_Vector clone_anew(vector_stock* stock) {
  N_Vector clone = N_VClone(stock->y);
  if (!clone) stock->failed = SUNTRUE;
  return clone;
}

static N_Vector take_clone(N_Vector stand_in) {
  vector_stock* stock = (vector_stock*)stand_in;
  return stock->count > 0 ? stock->clones[--stock->count] : clone_anew(stock);
}

static void fill_stock(vector_stock* stock, N_Vector y, SUNKrylovMethod method) {
  static const int needed[] = {
      [SUNKRYLOV_GMRES] = 2, [SUNKRYLOV_BICGSTAB] = MOST_WORK_VECTORS, [SUNKRYLOV_CG] = 4};
  *stock = (vector_stock){.generic = *y, .ops = *y->ops, .y = y};
  stock->generic.ops = &stock->ops;
  stock->ops.nvclone = take_clone;
  while (stock->count < needed[method] && !stock->failed) {
    stock->clones[stock->count++] = clone_anew(stock);
  }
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
  vector_stock stock;
  fill_stock(&stock, y, krylov->method);
  if (!stock.failed) krylov->iteration = construct(krylov, &stock.generic, maxl);
  while (stock.count > 0) N_VDestroy(stock.clones[--stock.count]);
  SUNLinearSolver iteration = krylov->iteration;
  if (!iteration && !stock.failed && earlier_error != SUN_SUCCESS) {
    return SMC_FAIL(krylov->sunctx, earlier_error,
                    "a SUNDIALS built with error checks makes no solver while the context holds an "
                    "earlier error; SUNContext_GetLastError clears it");
  }
  const sunbooleantype gmres = krylov->method == SUNKRYLOV_GMRES;
  if (iteration && !stock.failed && (!gmres || make_basis(iteration->content, y))) {
    SMC_TRY(SUNLinSolSetATimes(iteration, krylov, smc_krylov_operator));
    SMC_TRY(SUNLinSolSetPreconditioner(iteration, krylov, NULL, smc_krylov_psolve));
    SMC_TRY(SUNLinSolInitialize(iteration));
    if (!gmres || has_small_arrays(iteration->content)) return SUN_SUCCESS;
  }
  return SMC_FAIL(krylov->sunctx, SUN_ERR_MALLOC_FAIL,
                  "out of memory for the Krylov method's vectors, with maxl = %d", maxl);
}
