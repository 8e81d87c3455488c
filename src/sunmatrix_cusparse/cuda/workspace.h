/* Memory for cuSPARSE's analyses. */
#ifndef SMC_CUDA_WORKSPACE_H
#define SMC_CUDA_WORKSPACE_H

#include "core/exec.h"

/* Zeroed, because cuSPARSE's prefix sums read an element that it has not written. That does no
 * harm, but would bury real faults in users' runs of compute-sanitizer's initcheck. */
static inline SUNErrCode smc_alloc_workspace(const smc_exec* exec, size_t bytes,
                                             SUNMemory* memory) {
  SMC_TRY(smc_alloc(exec, bytes, memory));
  return smc_zero(exec, (*memory)->ptr, bytes);
}

#endif
