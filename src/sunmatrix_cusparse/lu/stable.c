/* SuiteSparse reads our rows as columns, so it factors the transpose and solves with that. */
#include "lu/stable.h"

#define NCOMPLEX
#include <cs.h>
#include <klu.h>

static klu_common klu_settings(void) {
  klu_common common;
  klu_defaults(&common);
  common.scale = -1; /* the entries come equilibrated, and the pattern checked */
  return common;
}

bool smc_pivoting_init(smc_pivoting* shared, smc_graph pattern) {
  klu_common common = klu_settings();
  shared->pattern = pattern;
  shared->order = klu_analyze(pattern.n, (int*)pattern.start, (int*)pattern.column, &common);
  return shared->order != NULL;
}

void smc_pivoting_free(smc_pivoting* shared) {
  klu_common common = klu_settings();
  klu_symbolic* order = shared->order;
  klu_free_symbolic(&order, &common);
  shared->order = NULL;
}

void smc_stable_free(smc_stable* factors) {
  klu_common common = klu_settings();
  klu_numeric* lu = factors->lu;
  klu_free_numeric(&lu, &common);
  cs_di_nfree(factors->qr);
  cs_di_sfree(factors->qr_order);
  *factors = (smc_stable){0};
}

static smc_pivoted_status factor_qr(const smc_graph* pattern, double* entries,
                                    smc_stable* factors) {
  enum { ORDER_FOR_QR = 3, COMPRESSED = -1 };
  const cs_di transpose = {.nzmax = pattern->start[pattern->n],
                           .m = pattern->n,
                           .n = pattern->n,
                           .p = (int*)pattern->start,
                           .i = (int*)pattern->column,
                           .x = entries,
                           .nz = COMPRESSED};
  const cs_dis* order = factors->qr_order = cs_di_sqr(ORDER_FOR_QR, &transpose, 1);
  if (!order) return SMC_PIVOTED_NO_MEMORY;
  const double fill = order->lnz + order->unz;
  if (fill > SMC_MAX_FILL || fill * fill / pattern->n > 4 * SMC_MAX_MULTIPLY_ADDS) {
    return SMC_PIVOTED_FAILED;
  }
  factors->qr = cs_di_qr(&transpose, order);
  return factors->qr ? SMC_PIVOTED_OK : SMC_PIVOTED_NO_MEMORY;
}

smc_pivoted_status smc_stable_factor(const smc_pivoting* shared, smc_method method, double* entries,
                                     smc_stable* factors) {
  smc_stable_free(factors);
  if (method == SMC_HOUSEHOLDER_QR) return factor_qr(&shared->pattern, entries, factors);
  klu_common common = klu_settings();
  /* The sparse order's pivot is kept if it is within this of the largest. */
  common.tol = method == SMC_THRESHOLD_PIVOTING ? 0.1 : 1;
  factors->lu = klu_factor((int*)shared->pattern.start, (int*)shared->pattern.column, entries,
                           shared->order, &common);
  if (factors->lu) return SMC_PIVOTED_OK;
  return common.status == KLU_OUT_OF_MEMORY ? SMC_PIVOTED_NO_MEMORY : SMC_PIVOTED_FAILED;
}

/* With P A^T C = Q R, x = P^T Q R^-T C^T b. The pattern is not singular, so Q has n rows. */
void smc_stable_solve(const smc_pivoting* shared, const smc_stable* factors, double* x,
                      double* work) {
  const int n = shared->pattern.n;
  if (factors->lu) {
    klu_common common = klu_settings();
    klu_tsolve(shared->order, factors->lu, n, 1, x, &common);
    return;
  }
  const cs_dis* order = factors->qr_order;
  const cs_din* qr = factors->qr;
  cs_di_pvec(order->q, x, work, n);
  cs_di_utsolve(qr->U, work);
  for (int k = n - 1; k >= 0; k--) cs_di_happly(qr->L, k, qr->B[k], work);
  cs_di_pvec(order->pinv, work, x, n);
}
