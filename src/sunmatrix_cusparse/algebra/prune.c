#include "algebra/prune.h"

#include "algebra/kernels.h"

SUNErrCode smc_prune_mask(const smc_matrix* matrix, const smc_pattern* pattern,
                          sunrealtype tolerance, unsigned char* keep) {
  const smc_exec* exec = &matrix->exec;
  const smc_csr csr = smc_csr_of(matrix, pattern->nnz);
  const size_t bytes = (size_t)pattern->nnz;
  SUNMemory marks = NULL;
  SMC_TRY(smc_alloc_zeroed(exec, bytes, &marks));
  SUNErrCode status = exec->backend->algebra->mark_large(exec, &csr, tolerance, marks->ptr);
  if (!status) status = smc_download(exec, keep, marks->ptr, bytes);
  smc_free(exec, &marks);
  for (int row = 0; row < pattern->rows; row++) {
    for (int entry = pattern->rowptrs[row]; entry < pattern->rowptrs[row + 1]; entry++) {
      if (pattern->colind[entry] == row) keep[entry] = 1;
    }
  }
  return status;
}
