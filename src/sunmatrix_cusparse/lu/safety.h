/* When factors are to be trusted. Compiles as C and as CUDA.
 *
 * The backward error of any LU is bounded by a multiple of eps |L||U|. On the diagonal that product
 * is the pivot plus growth_k = sum over j < k of |l_kj u_jk|. Scaling a row or a column scales
 * growth_k, a_kk and the pivot alike, so their ratios do not depend on the block's units. */
#ifndef SMC_LU_SAFETY_H
#define SMC_LU_SAFETY_H

#include <stdbool.h>

#include "core/portable.h"

/* Growth over |a_kk| multiplies the backward error. Stiff chemistry reaches 2e4 at the longest time
 * steps, with errors near 1e-12. Growth over the pivot measures cancellation: near 1 / eps the
 * block may be singular, which only pivoting can decide. */
#ifdef SUNDIALS_SINGLE_PRECISION
#define SMC_MAX_GROWTH SUN_RCONST(256.0)
#define SMC_MAX_CANCELLATION SUN_RCONST(1.0e5)
#else
#define SMC_MAX_GROWTH SUN_RCONST(32768.0)
#define SMC_MAX_CANCELLATION SUN_RCONST(1.0e12)
#endif

/* Pivoted factors are poorly scaled at worst; refinement in working precision mends that. */
enum { SMC_REFINEMENTS = 2, SMC_EQUILIBRATION_SWEEPS = 16 };

/* `first` is a_kk. NaN anywhere, and an infinite pivot, fail. */
SMC_PORTABLE bool smc_pivot_is_safe(sunrealtype growth, sunrealtype first, sunrealtype inverse) {
  return growth <= SMC_MAX_GROWTH * smc_abs(first) &&
         growth * smc_abs(inverse) <= SMC_MAX_CANCELLATION && inverse != 0;
}

/* After partial pivoting: whether a pivot is no more than the rounding error of its own sum. */
SMC_PORTABLE bool smc_pivot_is_noise(sunrealtype growth, sunrealtype pivot) {
  return !(smc_abs(pivot) > 8 * SUN_UNIT_ROUNDOFF * growth);
}

/* A step of Sinkhorn's scaling towards unit row and column sums, whose limit does not depend on
 * the scaling it starts from. */
SMC_PORTABLE sunrealtype smc_weight_for_sum(sunrealtype sum) {
  return sum > 0 && isfinite(sum) && isfinite(1 / sum) ? 1 / sum : 1;
}

#endif
