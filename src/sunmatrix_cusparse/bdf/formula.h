/* The coefficients of BDF in the fixed-leading-coefficient form of Jackson and Sacks-Davis, which
 * is CVODE's. Compiles as C and as CUDA.
 *
 * xi_i is the distance from the end of a step back to the i-th point before it, in units of the
 * step. H_k is the k-th harmonic number, and e_k = 1 + (1/xi_1 + ... + 1/xi_k) - H_k, which is 1 if
 * all steps are equal. */
#ifndef SMC_BDF_FORMULA_H
#define SMC_BDF_FORMULA_H

#include "bdf/state.h"

/* Loops have constant bounds and are unrolled, so that a GPU thread keeps its arrays in registers.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): `j` is declared */
#ifdef __CUDACC__
#define SMC_BDF_UNROLL _Pragma("unroll")
#else
#define SMC_BDF_UNROLL _Pragma("GCC unroll 8")
#endif
#define SMC_BDF_UP(j, from) SMC_BDF_UNROLL for (int j = (from); j <= SMC_BDF_MAX_ORDER; j++)
#define SMC_BDF_DOWN(j, to) SMC_BDF_UNROLL for (int j = SMC_BDF_MAX_ORDER; j >= (to); j--)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Multiplies a polynomial by a + b x. */
SMC_PORTABLE void smc_bdf_times_linear(double* polynomial, double a, double b) {
  SMC_BDF_DOWN(j, 1) polynomial[j] = a * polynomial[j] + b * polynomial[j - 1];
  polynomial[0] *= a;
}

/* l is (1 + x/xi_1) ... (1 + x/xi_{q-1}) (1 + c x), where c makes l_1 equal to H_q. */
SMC_PORTABLE void smc_bdf_make_formula(smc_bdf_cell* cell) {
  smc_bdf_formula* formula = &cell->formula;
  const int q = cell->order;
  formula->l[0] = 1;
  SMC_BDF_UP(j, 1) formula->l[j] = 0;

  double back = cell->h; /* xi_i h */
  double inverse = 1;    /* 1 / xi_i */
  double product = 1;    /* of the first q - 1 of them */
  double harmonic = 0, sum = 0, below = 0;
  SMC_BDF_UP(i, 1) {
    if (i > q) break;
    if (i == q) below = harmonic;
    if (i > 1) inverse = cell->h / back;
    harmonic += 1.0 / i;
    smc_bdf_times_linear(formula->l, 1, i < q ? inverse : harmonic - sum);
    if (i < q) product *= inverse;
    sum += inverse;
    back += cell->past[i - 1];
  }
  formula->inverse_l1 = 1 / harmonic;
  const double excess = 1 + sum - harmonic;
  const double spread = 1 + q * excess;
  formula->error = fabs(excess / (harmonic * spread));
  formula->derivative = fabs(spread / (product * inverse));
  formula->lower = q > 1 ? fabs((1 + sum - inverse - below) / (below * product)) : 0;
  const double next = cell->h / back;
  const double above = harmonic + 1.0 / (q + 1);
  formula->higher = fabs((1 + sum + next - above) / (next * spread * (q + 2) * above));
}

/* Raises or lowers the order by one. The history gains a multiple of x^2 (x + xi_1) (x + xi_2) ...,
 * which keeps its value and slope now and its values at the points that stay in use. A higher order
 * must follow an accepted step at once. */
SMC_PORTABLE void smc_bdf_change_order(smc_bdf_cell* cell, int change, smc_bdf_action* action) {
  const int degree = change > 0 ? cell->order + 1 : cell->order;
  double shape[SMC_BDF_MAX_ORDER + 1] = {0, 0, 1, 0, 0, 0};
  double back = 0, product = 1, shortfall = 0;
  SMC_BDF_UP(i, 1) {
    if (i >= degree) break;
    back += cell->past[i - 1];
    const double xi = back / cell->h;
    if (i < degree - 1) smc_bdf_times_linear(shape, xi, 1);
    product *= xi;
    shortfall += 1.0 / i - 1 / xi;
  }
  SMC_BDF_UP(j, 0) action->shape[j] = (sunrealtype)shape[j];
  action->gain = (sunrealtype)(shortfall / product);
  action->reshapes = (signed char)change;
  cell->order = (unsigned char)(cell->order + change);
  cell->wait = (unsigned char)(cell->order + 1);
  cell->steady = 0;
}

#endif
