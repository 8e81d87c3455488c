/* A new matrix whose values are those of another, in a new arrangement. */
#ifndef SMC_ALGEBRA_REARRANGE_H
#define SMC_ALGEBRA_REARRANGE_H

#include "algebra/entries.h"
#include "algebra/kernels.h"

/* Writes the plain CSR pattern of all blocks, given one block's on the host, into the back end's
 * arrays. */
SUNErrCode smc_upload_repeated(const smc_exec* exec, const smc_csr* on_host, int* rowptrs,
                               int* colind);

/* Sorts the list, which has no duplicates, and makes the matrix that has these entries in each
 * block, in the source's format or as plain CSR. *sources receives the table that its values were
 * gathered through. The caller frees both, even after an error. */
SUNErrCode smc_rearrange(const smc_matrix* matrix, smc_entries* entries, sunbooleantype as_plain,
                         SUNMemory* sources, SUNMatrix* result);

#endif
