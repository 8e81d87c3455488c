/* C = A B, with a plan that remembers the three patterns for which C is known to fit. */
#include <stdlib.h>

#include "algebra/arguments.h"
#include "algebra/entries.h"
#include "algebra/kernels.h"
#include "algebra/product_pattern.h"

/* Unlike an smc_pattern this has no part on the host, which would take far longer to fetch than the
 * product does. */
typedef struct imprint {
  smc_snapshot snapshot;
  SUNMemory indices;
} imprint;

struct SUNProductPlan_ {
  smc_exec exec;
  imprint a, b, c; /* all zeroed after an error */
  SUNMemory order; /* C's entries by row and column, if they do not lie so */
};

static void clear(SUNProductPlan plan) {
  smc_free(&plan->exec, &plan->a.indices);
  smc_free(&plan->exec, &plan->b.indices);
  smc_free(&plan->exec, &plan->c.indices);
  smc_free(&plan->exec, &plan->order);
  smc_exec_destroy(&plan->exec);
  *plan = (struct SUNProductPlan_){0};
}

static SUNErrCode check_shapes(const smc_matrix* a, const smc_matrix* b, const smc_matrix* c) {
  const struct _SUNMatrix_Content_cuSparse* left = &a->content;
  const struct _SUNMatrix_Content_cuSparse* right = &b->content;
  SUNContext sunctx = a->exec.sunctx;
  if (left->nblocks != right->nblocks) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_DIMSMISMATCH,
                    "the block counts of A and B are %d and %d; SUNMatrix_cuSparse_ToCSR makes one "
                    "block of many",
                    left->nblocks, right->nblocks);
  }
  if (left->blockcols != right->blockrows) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_DIMSMISMATCH, "cannot multiply %d by %d with %d by %d",
                    left->blockrows, left->blockcols, right->blockrows, right->blockcols);
  }
  if (!c) return SUN_SUCCESS;
  if (c->values && (c->values == a->values || c->values == b->values)) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_INCOMPATIBLE, "C must be neither A nor B");
  }
  if (c->content.nblocks != left->nblocks || c->content.blockrows != left->blockrows ||
      c->content.blockcols != right->blockcols) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_DIMSMISMATCH,
                    "the product has %d block(s) of %d by %d, but C has %d of %d by %d",
                    left->nblocks, left->blockrows, right->blockcols, c->content.nblocks,
                    c->content.blockrows, c->content.blockcols);
  }
  return SUN_SUCCESS;
}

static SUNErrCode take_imprint(const smc_exec* exec, const smc_matrix* matrix, int nnz,
                               imprint* copy) {
  const size_t pointers = (size_t)matrix->content.blockrows + 1;
  SUNMemory memory = NULL;
  SMC_TRY(smc_alloc(exec, (pointers + nnz) * sizeof(int), &memory));
  *copy = (imprint){
      {exec->backend, matrix->content.blockrows, matrix->content.blockcols, nnz, memory->ptr},
      memory};
  int* indices = memory->ptr;
  SMC_TRY(smc_copy(exec, indices, matrix->rowptrs, pointers * sizeof(int)));
  return smc_copy(exec, indices + pointers, matrix->colind, nnz * sizeof(int));
}

static SUNErrCode is_current(SUNProductPlan plan, const smc_matrix* a, const smc_matrix* b,
                             const smc_matrix* c, sunbooleantype* current) {
  *current = c && smc_same_place(&plan->exec, &a->exec);
  if (*current) SMC_TRY(smc_snapshot_matches(&a->exec, a, &plan->a.snapshot, current));
  if (*current) SMC_TRY(smc_snapshot_matches(&a->exec, b, &plan->b.snapshot, current));
  if (*current) SMC_TRY(smc_snapshot_matches(&a->exec, c, &plan->c.snapshot, current));
  return SUN_SUCCESS;
}

/* If there is no *c yet, makes one, which *made owns. */
static SUNErrCode analyse(SUNProductPlan plan, smc_matrix* a, const smc_matrix* b, smc_matrix** c,
                          SUNMatrix* made) {
  smc_product_sizes sizes = {0};
  clear(plan);
  SMC_TRY(smc_exec_copy(&plan->exec, &a->exec));
  if (*c) {
    SMC_TRY(smc_fit_product(a, b, *c, &sizes, &plan->order));
  } else {
    SMC_TRY(smc_new_product_matrix(a, b, &sizes, made));
    SMC_TRY(smc_matrix_get(*made, c));
  }
  SMC_TRY(take_imprint(&plan->exec, a, sizes.a, &plan->a));
  SMC_TRY(take_imprint(&plan->exec, b, sizes.b, &plan->b));
  return take_imprint(&plan->exec, *c, sizes.c, &plan->c);
}

static SUNErrCode multiply(SUNProductPlan plan, smc_matrix* a, const smc_matrix* b, smc_matrix* c,
                           SUNMatrix* made) {
  const smc_exec* exec = &a->exec;
  sunbooleantype current = SUNFALSE;
  SMC_TRY(smc_matrix_acquire(a, b));
  if (c) SMC_TRY(smc_matrix_acquire(a, c));
  SMC_TRY(is_current(plan, a, b, c, &current));
  if (!current) SMC_TRY(analyse(plan, a, b, &c, made));
  const smc_csr a_csr = smc_csr_of(a, plan->a.snapshot.nnz);
  const smc_csr b_csr = smc_csr_of(b, plan->b.snapshot.nnz);
  const smc_csr c_csr = smc_csr_of(c, plan->c.snapshot.nnz);
  SMC_TRY(exec->backend->algebra->multiply_values(exec, &a_csr, &b_csr, &c_csr,
                                                  plan->order ? plan->order->ptr : NULL));
  smc_matrix_values_written(c);
  SMC_TRY(smc_matrix_release(a, b));
  return smc_matrix_release(a, c);
}

SUNErrCode SUNMatrix_cuSparse_Multiply(SUNMatrix A, SUNMatrix B, SUNMatrix* C,
                                       SUNProductPlan* plan) {
  smc_matrix* a = NULL;
  smc_matrix* b = NULL;
  smc_matrix* c = NULL;
  SMC_TRY(smc_matrix_get_formed(A, &a));
  SMC_TRY(smc_matrix_get_formed(B, &b));
  if (!C) return SMC_FAIL(A->sunctx, SUN_ERR_ARG_CORRUPT, "the pointer for the result is NULL");
  if (*C) SMC_TRY(smc_matrix_get(*C, &c));
  SMC_TRY(check_shapes(a, b, c));

  const sunbooleantype new_plan = !plan || !*plan;
  SUNProductPlan self = new_plan ? calloc(1, sizeof *self) : *plan;
  if (!self) return SMC_OUT_OF_MEMORY(A->sunctx);
  SUNMatrix made = NULL;
  SUNErrCode status = multiply(self, a, b, c, &made);
  if (!c) {
    status = smc_finish_result(&made, status);
    *C = made;
  }
  if (status) clear(self);
  if (!plan || (status && new_plan)) SUNMatrix_cuSparse_DestroyProductPlan(&self);
  if (plan) *plan = self;
  return status;
}

void SUNMatrix_cuSparse_DestroyProductPlan(SUNProductPlan* plan) {
  if (!plan || !*plan) return;
  clear(*plan);
  free(*plan);
  *plan = NULL;
}
