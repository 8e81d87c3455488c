/* Row i of A B is the union of the rows k of B for which A stores a_ik. */
#include "algebra/product_pattern.h"

#include <limits.h>
#include <stdlib.h>

#include "algebra/entries.h"
#include "algebra/kernels.h"
#include "core/arrays.h"

/* cusparseSpGEMM takes tens of bytes for each term a_ik b_kj. Past this many, the host finds the
 * pattern instead, in memory proportional to the result. */
static const unsigned long long most_vendor_terms = 1ULL << 27;

/* A quick bound: a union is at least as large as its largest part. */
static int64_t least_entries(const smc_pattern* a, const smc_pattern* b) {
  int64_t entries = 0;
  for (int i = 0; i < a->rows; i++) {
    int longest = 0;
    for (int ik = a->rowptrs[i]; ik < a->rowptrs[i + 1]; ik++) {
      const int length = b->rowptrs[a->colind[ik] + 1] - b->rowptrs[a->colind[ik]];
      if (length > longest) longest = length;
    }
    entries += longest;
  }
  return entries;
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

/* Two passes, so that the size is known before the columns are allocated. Row i marks with i + 1 in
 * the first and with its negative in the second. */
static SUNErrCode merge_rows(SUNContext sunctx, const smc_pattern* a, const smc_pattern* b,
                             int* marks, int* rowptrs, int** colind) {
  SMC_TRY(check_entry_count(sunctx, least_entries(a, b)));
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
    smc_sort_indices(columns, merge_row(a, b, i, -(i + 1), marks, columns));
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

static SUNErrCode find_on_host(const smc_matrix* a, const smc_matrix* b, smc_product_sizes* sizes,
                               SUNMatrix* result) {
  SUNContext sunctx = a->exec.sunctx;
  const int rows = a->content.blockrows;
  int* marks = calloc((size_t)b->content.blockcols + rows + 1, sizeof(int));
  if (!marks) return SMC_OUT_OF_MEMORY(sunctx);
  int* rowptrs = marks + b->content.blockcols;
  int* colind = NULL;
  smc_pattern left = {0};
  smc_pattern right = {0};
  SUNErrCode status = smc_pattern_fetch(a, &left);
  if (!status) status = smc_pattern_fetch(b, &right);
  if (!status) status = merge_rows(sunctx, &left, &right, marks, rowptrs, &colind);
  *sizes = (smc_product_sizes){left.nnz, right.nnz, rowptrs[rows]};
  if (!status) status = new_matrix(a, b, sizes->c, result);
  if (!status) status = SUNMatrix_cuSparse_CopyToDevice(*result, NULL, rowptrs, colind);
  smc_pattern_free(&left);
  smc_pattern_free(&right);
  free(colind);
  free(marks);
  return status;
}

static SUNErrCode take_survey(const smc_matrix* a, const smc_matrix* b, smc_survey* survey) {
  const smc_exec* exec = &a->exec;
  const smc_csr left = smc_csr_of(a, a->content.blocknnz);
  const smc_csr right = smc_csr_of(b, b->content.blocknnz);
  SUNMemory memory = NULL;
  SMC_TRY(smc_alloc_zeroed(exec, sizeof *survey, &memory));
  SUNErrCode status = exec->backend->algebra->survey(exec, &left, &right, memory->ptr);
  if (!status) status = smc_download(exec, survey, memory->ptr, sizeof *survey);
  smc_free(exec, &memory);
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

/* No pattern visits the host here. Makes no matrix if the vendor's routine does not suit. */
static SUNErrCode find_by_vendor(smc_matrix* a, const smc_matrix* b, smc_product_sizes* sizes,
                                 SUNMatrix* result) {
  smc_survey survey = {0};
  SMC_TRY(take_survey(a, b, &survey));
  if (survey.irregular || survey.terms == 0 || survey.terms > most_vendor_terms) return SUN_SUCCESS;
  smc_stored_pattern found = {0};
  SUNErrCode status =
      a->exec.backend->algebra->multiply_patterns(a, survey.a_nnz, b, survey.b_nnz, &found);
  if (!status && found.colind) status = adopt_pattern(a, b, &found, result);
  *sizes = (smc_product_sizes){survey.a_nnz, survey.b_nnz, found.nnz};
  smc_free(&a->exec, &found.rowptrs);
  smc_free(&a->exec, &found.colind);
  return status;
}

SUNErrCode smc_new_product_matrix(smc_matrix* a, const smc_matrix* b, smc_product_sizes* sizes,
                                  SUNMatrix* result) {
  *result = NULL;
  if (a->exec.backend->algebra->multiply_patterns) SMC_TRY(find_by_vendor(a, b, sizes, result));
  return *result ? SUN_SUCCESS : find_on_host(a, b, sizes, result);
}

static SUNErrCode check_fit(SUNContext sunctx, const smc_pattern* a, const smc_pattern* b,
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

static SUNErrCode find_order(const smc_exec* exec, const smc_pattern* c, SUNMemory* order) {
  smc_entries entries;
  SMC_TRY(smc_entries_of_pattern(&entries, c, NULL, SUNFALSE, exec->sunctx));
  SUNErrCode status = smc_entries_sort(&entries);
  if (!status) status = smc_entries_upload_sources(&entries, exec, order);
  smc_entries_free(&entries);
  return status;
}

SUNErrCode smc_fit_product(const smc_matrix* a, const smc_matrix* b, const smc_matrix* c,
                           smc_product_sizes* sizes, SUNMemory* order) {
  smc_pattern left = {0};
  smc_pattern right = {0};
  smc_pattern target = {0};
  SUNErrCode status = smc_pattern_fetch(a, &left);
  if (!status) status = smc_pattern_fetch(b, &right);
  if (!status) status = smc_pattern_fetch(c, &target);
  if (!status) status = check_fit(a->exec.sunctx, &left, &right, &target);
  if (!status && !target.sorted) status = find_order(&a->exec, &target, order);
  *sizes = (smc_product_sizes){left.nnz, right.nnz, target.nnz};
  smc_pattern_free(&left);
  smc_pattern_free(&right);
  smc_pattern_free(&target);
  return status;
}
