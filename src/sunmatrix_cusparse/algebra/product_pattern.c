/* Row i of A B is the union of the rows k of B for which A stores a_ik. */
#include "algebra/product_pattern.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "algebra/kernels.h"

/* cusparseSpGEMM takes tens of bytes for each term a_ik b_kj. Past this many, the host finds the
 * pattern instead, in memory proportional to the result. */
static const int64_t most_vendor_terms = INT64_C(1) << 27;

typedef struct product_bounds {
  int64_t terms;         /* no fewer than the entries */
  int64_t least_entries; /* a union is at least as large as its largest part */
} product_bounds;

static product_bounds bound_product(const smc_pattern* a, const smc_pattern* b) {
  product_bounds bounds = {0, 0};
  for (int i = 0; i < a->rows; i++) {
    int longest = 0;
    for (int ik = a->rowptrs[i]; ik < a->rowptrs[i + 1]; ik++) {
      const int length = b->rowptrs[a->colind[ik] + 1] - b->rowptrs[a->colind[ik]];
      bounds.terms += length;
      if (length > longest) longest = length;
    }
    bounds.least_entries += longest;
  }
  return bounds;
}

static SUNErrCode check_entry_count(SUNContext sunctx, int64_t entries) {
  if (entries <= INT_MAX) return SUN_SUCCESS;
  return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                  "the product has at least %lld entries, which is too large for int indices",
                  (long long)entries);
}

/* Counts the columns of row i that are not yet marked with `mark`, marks them, and lists them
 * unless `columns` is NULL. */
static int merge_row(const smc_pattern* a, const smc_pattern* b, int i, int mark, int* marks,
                     int* columns) {
  int count = 0;
  for (int ik = a->rowptrs[i]; ik < a->rowptrs[i + 1]; ik++) {
    const int k = a->colind[ik];
    for (int kj = b->rowptrs[k]; kj < b->rowptrs[k + 1]; kj++) {
      const int j = b->colind[kj];
      if (marks[j] == mark) continue;
      marks[j] = mark;
      if (columns) columns[count] = j;
      count++;
    }
  }
  return count;
}

static int compare_ints(const void* left, const void* right) {
  return *(const int*)left - *(const int*)right;
}

/* Two passes, so that the size is known before the columns are allocated. Row i marks with i + 1 in
 * the first and with its negative in the second. */
static SUNErrCode merge_rows(SUNContext sunctx, const smc_pattern* a, const smc_pattern* b,
                             int* marks, int* rowptrs, int** colind) {
  int64_t nnz = 0;
  for (int i = 0; i < a->rows; i++) {
    nnz += merge_row(a, b, i, i + 1, marks, NULL);
    SMC_TRY(check_entry_count(sunctx, nnz));
    rowptrs[i + 1] = (int)nnz;
  }
  *colind = malloc((size_t)(nnz + 1) * sizeof(int));
  if (!*colind) return SMC_OUT_OF_MEMORY(sunctx);
  for (int i = 0; i < a->rows; i++) {
    int* columns = *colind + rowptrs[i];
    qsort(columns, (size_t)merge_row(a, b, i, -(i + 1), marks, columns), sizeof(int), compare_ints);
  }
  return SUN_SUCCESS;
}

static SUNErrCode new_matrix(const smc_matrix* a, const smc_matrix* b, int nnz, SUNMatrix* result) {
  const sunbooleantype both_block = a->content.sparse_type == SUNMAT_CUSPARSE_BCSR &&
                                    b->content.sparse_type == SUNMAT_CUSPARSE_BCSR;
  return smc_matrix_new_like(a, both_block ? SUNMAT_CUSPARSE_BCSR : SUNMAT_CUSPARSE_CSR,
                             a->content.nblocks, a->content.blockrows, b->content.blockcols, nnz,
                             result);
}

static SUNErrCode find_on_host(const smc_matrix* a, const smc_pattern* a_pattern,
                               const smc_matrix* b, const smc_pattern* b_pattern,
                               SUNMatrix* result) {
  SUNContext sunctx = a->exec.sunctx;
  int* marks = calloc((size_t)b_pattern->cols + a_pattern->rows + 1, sizeof(int));
  if (!marks) return SMC_OUT_OF_MEMORY(sunctx);
  int* rowptrs = marks + b_pattern->cols;
  int* colind = NULL;
  SUNErrCode status = merge_rows(sunctx, a_pattern, b_pattern, marks, rowptrs, &colind);
  if (!status) status = new_matrix(a, b, rowptrs[a_pattern->rows], result);
  if (!status) status = SUNMatrix_cuSparse_CopyToDevice(*result, NULL, rowptrs, colind);
  free(colind);
  free(marks);
  return status;
}

static SUNErrCode adopt_pattern(const smc_matrix* a, const smc_matrix* b,
                                const smc_stored_pattern* found, SUNMatrix* result) {
  smc_matrix* c = NULL;
  SMC_TRY(new_matrix(a, b, found->nnz, result));
  SMC_TRY(smc_matrix_get(*result, &c));
  SMC_TRY(smc_copy(&c->exec, c->rowptrs, found->rowptrs->ptr,
                   ((size_t)c->content.blockrows + 1) * sizeof(int)));
  return smc_copy(&c->exec, c->colind, found->colind->ptr, found->nnz * sizeof(int));
}

SUNErrCode smc_new_product_matrix(smc_matrix* a, const smc_pattern* a_pattern, const smc_matrix* b,
                                  const smc_pattern* b_pattern, SUNMatrix* result) {
  const smc_algebra_kernels* kernels = a->exec.backend->algebra;
  const product_bounds bounds = bound_product(a_pattern, b_pattern);
  SMC_TRY(check_entry_count(a->exec.sunctx, bounds.least_entries));
  smc_stored_pattern found = {0};
  SUNErrCode status = SUN_SUCCESS;
  if (kernels->multiply_patterns && a_pattern->sorted && b_pattern->sorted && bounds.terms > 0 &&
      bounds.terms <= most_vendor_terms) {
    status = kernels->multiply_patterns(a, a_pattern->nnz, b, b_pattern->nnz, &found);
  }
  if (!status) {
    status = found.colind ? adopt_pattern(a, b, &found, result)
                          : find_on_host(a, a_pattern, b, b_pattern, result);
  }
  smc_free(&a->exec, &found.rowptrs);
  smc_free(&a->exec, &found.colind);
  return status;
}

SUNErrCode smc_check_product_fits(SUNContext sunctx, const smc_pattern* a, const smc_pattern* b,
                                  const smc_pattern* c) {
  int* marks = calloc(2 * (size_t)c->cols, sizeof(int));
  if (!marks) return SMC_OUT_OF_MEMORY(sunctx);
  int* missing = marks + c->cols;
  SUNErrCode status = SUN_SUCCESS;
  for (int i = 0; !status && i < c->rows; i++) {
    for (int ij = c->rowptrs[i]; ij < c->rowptrs[i + 1]; ij++) marks[c->colind[ij]] = i + 1;
    if (merge_row(a, b, i, i + 1, marks, missing) == 0) continue;
    status = SMC_FAIL(sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                      "the product has an entry in row %d, column %d, which C's pattern lacks; "
                      "pass a C that is NULL to get a new matrix%s",
                      i, missing[0], smc_pattern_hint(c));
  }
  free(marks);
  return status;
}
