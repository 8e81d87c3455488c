/* Y = A X for several vectors. */
#include <limits.h>

#include "algebra/arguments.h"
#include "algebra/kernels.h"

/* cuSPARSE has no batch that shares its columns. */
static sunbooleantype suits_vendor(const smc_matrix* a, const sunrealtype* x,
                                   const sunrealtype* y) {
  return a->exec.backend->algebra->multiply_vectors && a->content.nblocks == 1 &&
         a->pattern.nnz > 0 && smc_cusparse_is_aligned(a, x, y);
}

/* Given a million columns, cusparseSpMM reports success and leaves Y wrong. So each call gets no
 * more than a grid's dimension, and no more entries than int counts. Powers of two keep alignment.
 */
static SUNErrCode multiply_by_vendor(smc_matrix* a, int count, const sunrealtype* x,
                                     sunrealtype* y) {
  enum { MOST_COLUMNS = 1 << 15, LEAST_COLUMNS = 4 };
  const int64_t rows = a->pattern.rows;
  const int64_t cols = a->pattern.cols;
  int64_t step = MOST_COLUMNS;
  while (step > LEAST_COLUMNS && step * (rows > cols ? rows : cols) > INT_MAX) step /= 2;
  for (int64_t first = 0; first < count; first += step) {
    const int columns = (int)(count - first < step ? count - first : step);
    SMC_TRY(a->exec.backend->algebra->multiply_vectors(a, a->pattern.nnz, columns, x + first * cols,
                                                       y + first * rows));
  }
  return SUN_SUCCESS;
}

static SUNErrCode multiply_one_by_one(smc_matrix* a, int count, const sunrealtype* x,
                                      sunrealtype* y) {
  smc_view input = {.data = (sunrealtype*)x, .block_stride = a->pattern.cols, .entry_stride = 1};
  smc_view output = {.data = y, .block_stride = a->pattern.rows, .entry_stride = 1};
  for (int vector = 0; vector < count; vector++) {
    SMC_TRY(smc_matrix_multiply_checked(a, input, output));
    input.data += a->content.nblocks * input.block_stride;
    output.data += a->content.nblocks * output.block_stride;
  }
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_MultiplyVectors(SUNMatrix A, int count, const sunrealtype* X,
                                              sunrealtype* Y) {
  smc_matrix* a = NULL;
  SMC_TRY(smc_matrix_get_formed(A, &a));
  if (count < 1) {
    return SMC_FAIL(A->sunctx, SUN_ERR_ARG_OUTOFRANGE, "count is %d; it must be at least 1", count);
  }
  const int64_t pieces = (int64_t)count * a->content.nblocks;
  SMC_TRY(smc_check_arrays(&a->exec, X, pieces * a->content.blockcols, Y,
                           pieces * a->content.blockrows, SUNFALSE));
  SMC_TRY(smc_matrix_check_pattern(a));
  return suits_vendor(a, X, Y) ? multiply_by_vendor(a, count, X, Y)
                               : multiply_one_by_one(a, count, X, Y);
}
