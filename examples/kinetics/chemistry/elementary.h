/* Elementary functions for code that is compiled as C and as CUDA. */
#ifndef KINETICS_ELEMENTARY_H
#define KINETICS_ELEMENTARY_H

#include <math.h>

#ifdef __CUDACC__
#define KIN_INLINE static __device__ __forceinline__
#define KIN_UNROLL_SUM _Pragma("unroll 8") /* keeps the loads of several terms in flight */
#else
#define KIN_INLINE static inline __attribute__((always_inline))
#define KIN_UNROLL_SUM
#endif

#define KIN_TINY 1e-300 /* keeps logarithms and quotients finite, as in Cantera */
#define KIN_HUGE 1e300
#define KIN_LN10 2.302585092994046
#define KIN_LOG10E 0.4342944819032518

/* Unlike fmax and fmin, these keep a NaN. */
KIN_INLINE double kin_at_least(double x, double bound) {
  return x < bound ? bound : x;
}
KIN_INLINE double kin_at_most(double x, double bound) {
  return x > bound ? bound : x;
}

#ifdef __CUDACC__
/* 1/12!, 1/11!, ..., 1/2!, then log2(e), and -ln(2) as a sum of two doubles. */
static __constant__ double kin_exp_constants[] = {1. / 479001600,
                                                  1. / 39916800,
                                                  1. / 3628800,
                                                  1. / 362880,
                                                  1. / 40320,
                                                  1. / 5040,
                                                  1. / 720,
                                                  1. / 120,
                                                  1. / 24,
                                                  1. / 6,
                                                  1. / 2,
                                                  1.4426950408889634,
                                                  -0.6931471805599453,
                                                  -2.3190468138462996e-17};

/* e^x = 2^n e^r with |r| <= ln(2) / 2, to about 4e-16, and zero below 1e-308.
 * A cell takes hundreds of these. CUDA's exp spends half its instructions on loading constants, and
 * its branch keeps neighbouring calls from overlapping. */
KIN_INLINE double kin_exp(double x) {
  const double* c = kin_exp_constants;
  const double shift = 6755399441055744.0; /* 1.5 * 2^52 rounds to a whole number in the low word */
  x = kin_at_least(x, -1000);
  const double shifted = fma(x, c[11], shift);
  const double n = shifted - shift;
  const double r = fma(n, c[13], fma(n, c[12], x));
  double series = c[0];
#pragma unroll
  for (int i = 1; i <= 10; i++) series = fma(series, r, c[i]);
  const int biased = x > 1000 ? 2047 : min(max(__double2loint(shifted) + 1023, 0), 2047);
  return fma(fma(series, r, 1.0), r, 1.0) * __hiloint2double(biased << 20, 0);
}
#else
KIN_INLINE double kin_exp(double x) {
  return exp(x);
}
#endif

#endif
