#ifndef BENCH_BARE_SPGEMM_H
#define BENCH_BARE_SPGEMM_H

#include <sunmatrix/sunmatrix_cusparse.h>

/* Microseconds for C = A A by cusparseSpGEMM alone, with all its memory allocated beforehand. C
 * already has the product's size. */
double bare_spgemm_us(SUNMatrix A, SUNMatrix C, double seconds);

#endif
