/* y = A x and y = A^T x. */
#include <stdlib.h>

#include "core/arrays.h"
#include "matrix/guard.h"
#include "matrix/operations.h"
#include "matrix/row_shares.h"

typedef struct product_arguments {
  sunbooleantype transposed;
  sunbooleantype repeated; /* no code of the user has run since the last product */
  smc_view x;
  smc_view y;
} product_arguments;

static SUNErrCode prepare_shares(smc_matrix* matrix, sunbooleantype transposed, const int* rowptrs,
                                 int rows) {
  SUNMemory* table = &matrix->tables[SMC_TABLE_SHARES + transposed];
  if (*table || !smc_on_device(&matrix->exec)) return SUN_SUCCESS;
  return smc_make_row_shares(&matrix->exec, rowptrs, rows, table,
                             &matrix->share_counts[transposed]);
}

static SUNErrCode prepare_plain(const smc_guarded_operation* operation) {
  smc_matrix* matrix = operation->matrix;
  return prepare_shares(matrix, SUNFALSE, matrix->pattern.rowptrs, matrix->pattern.rows);
}

static sunbooleantype is_prepared(const smc_matrix* matrix, sunbooleantype transposed) {
  if (transposed) return matrix->tables[SMC_TABLE_TRANSPOSE] != NULL; /* made after its shares */
  return matrix->tables[SMC_TABLE_SHARES] || !smc_on_device(&matrix->exec);
}

/* The transposed pattern as cols + 1 row pointers, nnz columns, and each entry's place in A. */
static SUNErrCode prepare_transpose(const smc_guarded_operation* operation) {
  smc_matrix* matrix = operation->matrix;
  const smc_pattern* pattern = &matrix->pattern;
  if (matrix->tables[SMC_TABLE_TRANSPOSE]) return SUN_SUCCESS;
  const size_t size = (size_t)pattern->cols + 1 + 2 * (size_t)pattern->nnz;
  int* rowptrs = calloc(size, sizeof *rowptrs);
  if (!rowptrs) return SMC_OUT_OF_MEMORY(matrix->exec.sunctx);
  int* colind = rowptrs + pattern->cols + 1;
  smc_pattern_transpose(pattern, rowptrs, colind, colind + pattern->nnz);
  SUNErrCode status = prepare_shares(matrix, SUNTRUE, rowptrs, pattern->cols);
  if (status == SUN_SUCCESS) {
    status = smc_alloc_from(&matrix->exec, rowptrs, size * sizeof *rowptrs,
                            &matrix->tables[SMC_TABLE_TRANSPOSE]);
  }
  free(rowptrs);
  return status;
}

static SUNErrCode launch_product(const smc_guarded_operation* operation, const int* gate) {
  const smc_matrix* matrix = operation->matrix;
  const product_arguments* arguments = operation->arguments;
  smc_product product = {.nblocks = matrix->content.nblocks,
                         .rows = matrix->pattern.rows,
                         .cols = matrix->pattern.cols,
                         .nnz = matrix->pattern.nnz,
                         .stride = matrix->content.blocknnz,
                         .rowptrs = matrix->rowptrs,
                         .colind = matrix->colind,
                         .values = matrix->values,
                         .x = arguments->x,
                         .y = arguments->y};
  const SUNMemory shares = matrix->tables[SMC_TABLE_SHARES + arguments->transposed];
  if (shares) {
    product.shares = shares->ptr;
    product.share_count = matrix->share_counts[arguments->transposed];
  }
  if (arguments->transposed) {
    product.rows = matrix->pattern.cols;
    product.cols = matrix->pattern.rows;
    product.rowptrs = matrix->tables[SMC_TABLE_TRANSPOSE]->ptr;
    product.colind = product.rowptrs + product.rows + 1;
    product.source = product.colind + product.nnz;
  }
  return matrix->exec.backend->matrix->multiply(&matrix->exec, &product, gate);
}

SUNErrCode smc_matrix_multiply_checked(smc_matrix* matrix, smc_view x, smc_view y) {
  product_arguments arguments = {.x = x, .y = y};
  const smc_guarded_operation operation = {.matrix = matrix, .arguments = &arguments};
  SMC_TRY(prepare_plain(&operation));
  return launch_product(&operation, NULL);
}

static sunbooleantype suits_cusparse(const smc_matrix* matrix, const product_arguments* arguments) {
  return matrix->content.sparse_type == SUNMAT_CUSPARSE_CSR && matrix->exec.backend->vendor &&
         smc_cusparse_is_aligned(matrix, arguments->x.data, arguments->y.data);
}

/* cuSPARSE cannot run behind a gate, and comparing a large pattern costs most of a product. So a
 * pattern that the user has declared fixed is taken on trust until a call writes or hands out its
 * arrays. */
static sunbooleantype may_skip_check(const smc_matrix* matrix, sunbooleantype repeated) {
  const struct _SUNMatrix_Content_cuSparse* content = &matrix->content;
  return content->matvec_issetup && matrix->pattern.nnz == content->blocknnz &&
         (content->fixed_pattern || repeated);
}

static SUNErrCode multiply_views(smc_matrix* matrix, product_arguments* arguments) {
  if (suits_cusparse(matrix, arguments)) {
    if (!may_skip_check(matrix, arguments->repeated)) SMC_TRY(smc_matrix_check_pattern(matrix));
    if (matrix->pattern.nnz > 0) {
      return matrix->exec.backend->vendor->multiply(matrix, arguments->transposed,
                                                    arguments->x.data, arguments->y.data);
    }
  }
  const smc_guarded_operation operation = {.matrix = matrix,
                                           .prepared = is_prepared(matrix, arguments->transposed),
                                           .prepare = arguments->transposed ? prepare_transpose
                                                                            : prepare_plain,
                                           .launch = launch_product,
                                           .arguments = arguments};
  return smc_matrix_run_guarded(&operation);
}

static SUNErrCode multiply(SUNMatrix A, product_arguments arguments, N_Vector x, N_Vector y) {
  const sunbooleantype transposed = arguments.transposed;
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get_formed(A, &matrix));
  const int64_t nblocks = matrix->content.nblocks;
  const int x_entries = transposed ? matrix->content.blockrows : matrix->content.blockcols;
  const int y_entries = transposed ? matrix->content.blockcols : matrix->content.blockrows;
  SMC_TRY(smc_view_open(matrix, x, x_entries, "x", &arguments.x));
  SMC_TRY(smc_view_open(matrix, y, y_entries, "y", &arguments.y));
  if (smc_overlap(arguments.x.data, nblocks * x_entries, arguments.y.data, nblocks * y_entries)) {
    return SMC_FAIL(A->sunctx, SUN_ERR_ARG_INCOMPATIBLE, "vectors x and y overlap");
  }
  SMC_TRY(multiply_views(matrix, &arguments));
  SMC_TRY(smc_view_close(matrix, &arguments.x));
  return smc_view_close(matrix, &arguments.y);
}

SUNErrCode smc_matrix_matvec_setup(SUNMatrix A) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return smc_matrix_check_pattern(matrix);
}

SUNErrCode smc_matrix_matvec(SUNMatrix A, N_Vector x, N_Vector y) {
  return multiply(A, (product_arguments){0}, x, y);
}

SUNErrCode smc_matrix_matvec_again(SUNMatrix A, N_Vector x, N_Vector y) {
  return multiply(A, (product_arguments){.repeated = SUNTRUE}, x, y);
}

SUNErrCode smc_matrix_matvec_transposed(SUNMatrix A, N_Vector x, N_Vector y) {
  return multiply(A, (product_arguments){.transposed = SUNTRUE}, x, y);
}

SUNErrCode SUNMatMatvecSetup_cuSparse(SUNMatrix A) {
  return smc_matrix_matvec_setup(A);
}

SUNErrCode SUNMatMatvec_cuSparse(SUNMatrix A, N_Vector x, N_Vector y) {
  return smc_matrix_matvec(A, x, y);
}
