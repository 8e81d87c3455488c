#include "algebra/entries.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "matrix/builder.h"

SUNErrCode smc_check_csr_size(SUNContext sunctx, int64_t rows, int64_t cols, int64_t nnz) {
  if (rows < INT_MAX && cols < INT_MAX && nnz <= INT_MAX) return SUN_SUCCESS;
  return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                  "the result, %" PRId64 " by %" PRId64 " with %" PRId64
                  " entries, is too large for int indices",
                  rows, cols, nnz);
}

SUNErrCode smc_entries_init(smc_entries* entries, int64_t rows, int64_t cols, int64_t capacity,
                            SUNContext sunctx) {
  enum { ARRAYS_PER_ENTRY = 5 };
  *entries = (smc_entries){.sunctx = sunctx};
  SMC_TRY(smc_check_csr_size(sunctx, rows, cols, capacity));
  entries->rows = (int)rows;
  entries->cols = (int)cols;
  entries->row = malloc((size_t)(ARRAYS_PER_ENTRY * capacity + rows + 1) * sizeof(int));
  if (!entries->row) return SMC_OUT_OF_MEMORY(sunctx);
  entries->column = entries->row + capacity;
  entries->source = entries->column + capacity;
  entries->position = entries->source + capacity;
  entries->colind = entries->position + capacity;
  entries->rowptrs = entries->colind + capacity;
  return SUN_SUCCESS;
}

SUNErrCode smc_entries_of_pattern(smc_entries* entries, const smc_pattern* pattern,
                                  const unsigned char* keep, sunbooleantype transposed,
                                  SUNContext sunctx) {
  SMC_TRY(smc_entries_init(entries, transposed ? pattern->cols : pattern->rows,
                           transposed ? pattern->rows : pattern->cols, pattern->nnz, sunctx));
  for (int row = 0; row < pattern->rows; row++) {
    for (int entry = pattern->rowptrs[row]; entry < pattern->rowptrs[row + 1]; entry++) {
      const int column = pattern->colind[entry];
      if (keep && !keep[entry]) continue;
      smc_entries_add(entries, transposed ? column : row, transposed ? row : column, entry);
    }
  }
  return SUN_SUCCESS;
}

SUNErrCode smc_entries_sort(smc_entries* entries) {
  SMC_TRY(smc_build_pattern(entries->rows, entries->cols, entries->count, entries->row,
                            entries->column, SUNFALSE, entries->rowptrs, entries->colind,
                            entries->position, entries->sunctx));
  entries->nnz = entries->rowptrs[entries->rows];
  return SUN_SUCCESS;
}

SUNErrCode smc_entries_upload_sources(const smc_entries* entries, const smc_exec* exec,
                                      SUNMemory* sources) {
  int* sorted = calloc((size_t)entries->nnz + 1, sizeof *sorted);
  if (!sorted) return SMC_OUT_OF_MEMORY(exec->sunctx);
  for (int k = 0; k < entries->count; k++) sorted[entries->position[k]] = entries->source[k];
  const SUNErrCode status = smc_alloc_from(exec, sorted, entries->nnz * sizeof *sorted, sources);
  free(sorted);
  return status;
}

void smc_entries_free(smc_entries* entries) {
  free(entries->row);
  *entries = (smc_entries){0};
}

SUNErrCode smc_finish_result(SUNMatrix* result, SUNErrCode status) {
  smc_matrix* matrix = NULL;
  if (!status) status = smc_matrix_get(*result, &matrix);
  if (!status) {
    matrix->content.fixed_pattern = SUNTRUE;
    smc_matrix_pattern_written(matrix);
  } else if (*result) {
    SUNMatDestroy(*result);
    *result = NULL;
  }
  return status;
}
