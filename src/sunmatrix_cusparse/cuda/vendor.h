/* Calls into cuSPARSE and cuSOLVER, which are loaded on first use so that one binary runs on
 * machines with and without them. Include this header instead of theirs. */
#ifndef SMC_CUDA_VENDOR_H
#define SMC_CUDA_VENDOR_H

/* Each deprecated routine that we call sits behind a configure check. */
#ifndef DISABLE_CUSPARSE_DEPRECATED
#define DISABLE_CUSPARSE_DEPRECATED
#endif
#ifndef DISABLE_CUSOLVER_DEPRECATED
#define DISABLE_CUSOLVER_DEPRECATED
#endif

#include <cusparse.h>
#ifdef SMC_HAVE_CUSOLVERSP
#include <cusolverSp.h>
#endif

#include "core/error.h"

#ifdef __cplusplus
extern "C" {
#endif

/* SMC_REAL(cusparse, csrilu02) is the routine for sunrealtype: cusparseDcsrilu02 or its S form. */
#ifdef SUNDIALS_SINGLE_PRECISION
#define SMC_REAL(prefix, name) prefix##S##name
#define SMC_CUDA_REAL CUDA_R_32F
#else
#define SMC_REAL(prefix, name) prefix##D##name
#define SMC_CUDA_REAL CUDA_R_64F
#endif

#define SMC_SYMBOL_ID_EXPANDED(name) SMC_SYMBOL_##name
#define SMC_SYMBOL_ID(name) SMC_SYMBOL_ID_EXPANDED(name)

typedef enum smc_symbol {
#define SMC_SYMBOL(library, name) SMC_SYMBOL_ID(name),
#include "cuda/vendor_symbols.h"
#undef SMC_SYMBOL
  SMC_SYMBOL_COUNT
} smc_symbol;

typedef void (*smc_vendor_function)(void);

/* The routine's address. If its library or the symbol is missing: NULL, after a report. */
smc_vendor_function smc_vendor_find(SUNContext sunctx, smc_symbol symbol);

/* SUN_SUCCESS for status 0. Otherwise reports the routine's failure and gives SUN_ERR_EXT_FAIL. */
SUNErrCode smc_vendor_check(SUNContext sunctx, smc_symbol symbol, int status);

/* A typed pointer to a routine, or NULL, for callers that tell its statuses apart themselves. */
#define SMC_VENDOR_FUNCTION(sunctx, name)                                                          \
  ((__typeof__(&(name)))smc_vendor_find(sunctx, SMC_SYMBOL_ID(name)))

/* Calls a routine. Evaluates to SUN_SUCCESS or, after a report, to SUN_ERR_EXT_FAIL. */
#define SMC_VENDOR(sunctx, name, ...)                                                              \
  (SMC_VENDOR_FUNCTION(sunctx, name)                                                               \
       ? smc_vendor_check(sunctx, SMC_SYMBOL_ID(name),                                             \
                          (int)SMC_VENDOR_FUNCTION(sunctx, name)(__VA_ARGS__))                     \
       : (SUNErrCode)SUN_ERR_EXT_FAIL)

#ifdef __cplusplus
}
#endif

#endif
