/* A list of entries on the host. Every conversion lists the entries of its result, in whatever
 * order it meets them, and has them sorted into CSR. */
#ifndef SMC_ALGEBRA_ENTRIES_H
#define SMC_ALGEBRA_ENTRIES_H

#include "matrix/matrix.h"

/* A zeroed struct may be freed. */
typedef struct smc_entries {
  SUNContext sunctx;
  int rows;
  int cols;

  int count;
  int* row;
  int* column;
  int* source; /* where the entry's value lies in the array that it comes from */

  /* Set by sorting. */
  int nnz; /* less than count if there are duplicates */
  int* rowptrs;
  int* colind;
  int* position; /* of each listed entry in the pattern */
} smc_entries;

/* Refuses a plain CSR matrix that int cannot index. */
SUNErrCode smc_check_csr_size(SUNContext sunctx, int64_t rows, int64_t cols, int64_t nnz);

/* An empty list with room for `capacity` entries. */
SUNErrCode smc_entries_init(smc_entries* entries, int64_t rows, int64_t cols, int64_t capacity,
                            SUNContext sunctx);

static inline void smc_entries_add(smc_entries* entries, int row, int column, int source) {
  entries->row[entries->count] = row;
  entries->column[entries->count] = column;
  entries->source[entries->count++] = source;
}

/* A new list of the pattern's entries, or of those with keep[k] set, and optionally transposed. */
SUNErrCode smc_entries_of_pattern(smc_entries* entries, const smc_pattern* pattern,
                                  const unsigned char* keep, sunbooleantype transposed,
                                  SUNContext sunctx);

SUNErrCode smc_entries_sort(smc_entries* entries);

/* For a sorted list without duplicates: uploads the source of each entry of the pattern. */
SUNErrCode smc_entries_upload_sources(const smc_entries* entries, const smc_exec* exec,
                                      SUNMemory* sources);

void smc_entries_free(smc_entries* entries);

/* Ends the making of a matrix: fixes its pattern, or after an error destroys it. Returns status. */
SUNErrCode smc_finish_result(SUNMatrix* result, SUNErrCode status);

#endif
