/* The matrix object: its operations table, its storage, and its clones. */
#include "matrix/object.h"

#include <stdlib.h>

#include "matrix/guard.h"
#include "matrix/operations.h"
#include "matrix/policy.h"

/* One allocation, made here because SUNMatNewEmpty does not check its own. */
typedef struct matrix_object {
  struct _generic_SUNMatrix generic;
  struct _generic_SUNMatrix_Ops ops;
  smc_matrix matrix;
} matrix_object;

static SUNMatrix clone(SUNMatrix A);
static void destroy(SUNMatrix A);

/* In words of each type. */
static SUNErrCode space(SUNMatrix A, long* reals, long* integers) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  *reals = (long)matrix->capacity * matrix->content.blocknnz;
  *integers = 1L + matrix->content.blockrows + matrix->content.blocknnz;
  return SUN_SUCCESS;
}

static struct _generic_SUNMatrix_Ops operations = {
    .getid = smc_matrix_id,
    .clone = clone,
    .destroy = destroy,
    .zero = smc_matrix_zero,
    .copy = smc_matrix_copy,
    .scaleadd = smc_matrix_scale_add,
    .scaleaddi = smc_matrix_scale_add_identity,
    .matvecsetup = smc_matrix_matvec_setup,
    .matvec = smc_matrix_matvec,
    .space = space,
#if SUNDIALS_VERSION_MAJOR > 7 || SUNDIALS_VERSION_MINOR >= 3
    .mathermitiantransposevec = smc_matrix_matvec_transposed,
#endif
};

/* Stands for every failed clone, since SUNMatClone writes through the result. The context that it
 * writes here may be another thread's, or dead, so nothing of ours reads it. */
static struct _generic_SUNMatrix placeholder = {.ops = &operations};

static void leave_family(smc_matrix_family* family) {
  if (__atomic_sub_fetch(&family->members, 1, __ATOMIC_ACQ_REL) == 0) free(family);
}

static void destroy(SUNMatrix A) {
  if (!A || !A->ops || A->ops->getid != smc_matrix_id || !A->content) return;
  smc_matrix* matrix = A->content;
  if (matrix->attachment.destroy) matrix->attachment.destroy(matrix->attachment.state);
  leave_family(matrix->family);
  const smc_backend* backend = matrix->exec.backend; /* NULL if making it stopped early */
  if (backend) smc_matrix_forget_tables(matrix);
  smc_pattern_free(&matrix->pattern);
  if (backend && backend->vendor) backend->vendor->destroy(matrix);
  smc_policy_destroy(matrix->content.exec_policy);
  smc_free(&matrix->exec, &matrix->gate);
  smc_free(&matrix->exec, &matrix->content.data);
  smc_free(&matrix->exec, &matrix->content.colind);
  smc_free(&matrix->exec, &matrix->content.rowptrs);
  smc_exec_destroy(&matrix->exec);
  free(A);
}

static SUNErrCode check_shape(smc_matrix_shape shape, SUNContext sunctx) {
  if (shape.nblocks < 1 || shape.rows < 1 || shape.cols < 1 || shape.nnz < 0) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "blocks (%d), rows (%d) and columns (%d) must be positive, and entries (%d) "
                    "not negative",
                    shape.nblocks, shape.rows, shape.cols, shape.nnz);
  }
  if (shape.sparse_type == SUNMAT_CUSPARSE_BCSR && shape.rows != shape.cols) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_INCOMPATIBLE, "blocks must be square, not %d by %d",
                    shape.rows, shape.cols);
  }
  if ((int64_t)shape.nblocks * shape.nnz > PTRDIFF_MAX / (int64_t)sizeof(sunrealtype)) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE, "%d blocks of %d entries are too many",
                    shape.nblocks, shape.nnz);
  }
  return SUN_SUCCESS;
}

SUNErrCode smc_matrix_new_object(smc_matrix_shape shape, SUNContext sunctx, SUNMatrix* A) {
  SMC_TRY(smc_check_context(sunctx));
  SMC_TRY(check_shape(shape, sunctx));
  matrix_object* object = calloc(1, sizeof *object);
  smc_matrix_family* family = object ? malloc(sizeof *family) : NULL;
  if (!family) {
    free(object);
    return SMC_OUT_OF_MEMORY(sunctx);
  }
  *family = (smc_matrix_family){.nblocks = shape.nblocks, .members = 1};
  smc_matrix* matrix = &object->matrix;
  matrix->content.sparse_type = shape.sparse_type;
  matrix->content.blockrows = shape.rows;
  matrix->content.blockcols = shape.cols;
  matrix->content.blocknnz = shape.nnz;
  matrix->capacity = shape.nblocks;
  matrix->family = family;
  object->ops = operations;
  object->generic.content = matrix;
  object->generic.ops = &object->ops;
  object->generic.sunctx = sunctx;
  *A = &object->generic;
  smc_matrix_follow_family(matrix);
  return SUN_SUCCESS;
}

SUNMatrix smc_matrix_finish(SUNMatrix A, SUNErrCode status) {
  if (status != SUN_SUCCESS) {
    destroy(A);
    return NULL;
  }
  smc_matrix* matrix = A->content;
  matrix->content.mem_helper = matrix->exec.helper;
  matrix->rowptrs = matrix->content.rowptrs->ptr;
  matrix->colind = matrix->content.colind->ptr;
  matrix->values = matrix->content.data->ptr;
  return A;
}

SUNErrCode smc_matrix_allocate_arrays(smc_matrix* matrix) {
  SUNMatrix_Content_cuSparse content = &matrix->content;
  const smc_exec* exec = &matrix->exec;
  const size_t nnz = (size_t)content->blocknnz;
  SMC_TRY(smc_alloc_zeroed(exec, nnz * matrix->capacity * sizeof(sunrealtype), &content->data));
  SMC_TRY(
      smc_alloc_zeroed(exec, ((size_t)content->blockrows + 1) * sizeof(int), &content->rowptrs));
  SMC_TRY(smc_alloc_zeroed(exec, nnz * sizeof(int), &content->colind));
  /* Only a program that has a handle is sure to have cuSPARSE. */
  if (content->cusp_handle) SMC_TRY(exec->backend->vendor->make_legacy_descr(matrix));
  /* The zeros must not land on top of what the caller writes next from another stream. */
  return smc_wait(exec);
}

static SUNErrCode take_after(smc_matrix* matrix, const smc_matrix* model) {
  SMC_TRY(smc_exec_copy(&matrix->exec, &model->exec));
  matrix->first_stream = model->first_stream;
  matrix->family->stream = matrix->exec.stream;
  matrix->family->layout = model->family->layout;
  if (!model->owns_handle) matrix->content.cusp_handle = model->content.cusp_handle;
  return smc_matrix_allocate_arrays(matrix);
}

SUNErrCode smc_matrix_new_like(const smc_matrix* model, int sparse_type, int nblocks, int blockrows,
                               int blockcols, int blocknnz, SUNMatrix* result) {
  SUNMatrix A = NULL;
  const smc_matrix_shape shape = {sparse_type, nblocks, blockrows, blockcols, blocknnz};
  SUNErrCode status = smc_matrix_new_object(shape, model->exec.sunctx, &A);
  if (status == SUN_SUCCESS) status = take_after(A->content, model);
  *result = smc_matrix_finish(A, status);
  return status;
}

static SUNMatrix clone(SUNMatrix A) {
  smc_matrix* source = NULL;
  if (smc_matrix_get(A, &source) != SUN_SUCCESS) return &placeholder;
  SUNMatrix_Content_cuSparse content = &source->content;
  SUNMatrix B = NULL;
  if (smc_matrix_new_like(source, content->sparse_type, source->capacity, content->blockrows,
                          content->blockcols, content->blocknnz, &B) != SUN_SUCCESS) {
    return &placeholder;
  }
  smc_matrix* matrix = B->content;
  if (content->exec_policy) {
    matrix->content.exec_policy = smc_policy_clone(content->exec_policy, A->sunctx);
    if (!matrix->content.exec_policy) {
      destroy(B);
      return &placeholder;
    }
  }
  matrix->content.fixed_pattern = content->fixed_pattern;
  leave_family(matrix->family);
  matrix->family = source->family;
  __atomic_add_fetch(&matrix->family->members, 1, __ATOMIC_RELAXED);
  matrix->stream_number = source->stream_number;
  smc_matrix_follow_family(matrix);
  return B;
}

SUNMatrix_ID SUNMatGetID_cuSparse(SUNMatrix A) {
  return smc_matrix_id(A);
}

SUNMatrix SUNMatClone_cuSparse(SUNMatrix A) {
  return clone(A);
}

void SUNMatDestroy_cuSparse(SUNMatrix A) {
  destroy(A);
}
