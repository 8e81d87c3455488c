#include "precond/precond.h"

#include <limits.h>
#include <stdlib.h>

#include "algebra/kernels.h"
#include "algebra/prune.h"
#include "precond/ordering.h"

SUNErrCode smc_precond_init(smc_precond* precond, const smc_precond_kind* kind,
                            const smc_exec* exec) {
  *precond = (smc_precond){.kind = kind, .failed_row = -1};
  return smc_exec_copy(&precond->exec, exec);
}

static void forget_analysis(smc_precond* precond) {
  if (precond->state) precond->kind->release(precond);
  free(precond->state);
  free(precond->order);
  precond->state = NULL;
  precond->order = NULL;
  smc_free(&precond->exec, &precond->sources);
  smc_free(&precond->exec, &precond->backend_order);
  smc_free(&precond->exec, &precond->packed);
  smc_free(&precond->exec, &precond->rows_left);
}

void smc_precond_destroy(smc_precond* precond) {
  forget_analysis(precond);
  free(precond->keep);
  smc_pattern_free(&precond->pattern);
  smc_exec_destroy(&precond->exec);
}

static sunbooleantype same_options(const smc_precond_options* a, const smc_precond_options* b) {
  return a->part_rows == b->part_rows && a->species_major == b->species_major &&
         a->colored == b->colored && a->drop_tolerance == b->drop_tolerance;
}

/* Forgets whatever was derived from another pattern, block count or options. */
static SUNErrCode follow_matrix(smc_precond* precond, const smc_matrix* matrix,
                                const smc_precond_options* options) {
  sunbooleantype changed = SUNTRUE;
  const SUNErrCode status = smc_pattern_refresh(matrix, &precond->pattern, &changed);
  if (status != SUN_SUCCESS || changed || precond->nblocks != matrix->content.nblocks ||
      !same_options(&precond->options, options)) {
    forget_analysis(precond);
    free(precond->keep);
    precond->keep = NULL;
    precond->options = *options;
    precond->nblocks = matrix->content.nblocks;
  }
  return status;
}

/* Adds the entries that now exceed the drop tolerance to those kept so far. Dropping entries again
 * would cost an analysis at nearly every change of the step size. */
static SUNErrCode keep_significant_entries(smc_precond* precond, const smc_matrix* matrix) {
  const size_t room = (size_t)precond->pattern.nnz + 1;
  if (!precond->keep) precond->keep = calloc(2, room);
  if (!precond->keep) return SMC_OUT_OF_MEMORY(precond->exec.sunctx);
  unsigned char* significant = precond->keep + room;
  SMC_TRY(smc_prune_mask(matrix, &precond->pattern, precond->options.drop_tolerance, significant));
  sunbooleantype grown = SUNFALSE;
  for (int entry = 0; entry < precond->pattern.nnz; entry++) {
    if (!significant[entry] || precond->keep[entry]) continue;
    precond->keep[entry] = 1;
    grown = SUNTRUE;
  }
  if (grown) forget_analysis(precond);
  return SUN_SUCCESS;
}

static SUNErrCode choose_order(smc_precond* precond) {
  const smc_precond_options* options = &precond->options;
  if (!options->colored && !options->species_major) return SUN_SUCCESS;
  const int rows = precond->pattern.rows;
  const size_t bytes = (size_t)rows * sizeof(int);
  precond->order = malloc(bytes);
  if (!precond->order) return SMC_OUT_OF_MEMORY(precond->exec.sunctx);
  if (options->colored) {
    SMC_TRY(smc_order_by_color(&precond->pattern, precond->order, precond->exec.sunctx));
  } else {
    smc_order_by_cell(rows / options->part_rows, options->part_rows, precond->order);
  }
  return smc_alloc_from(&precond->exec, precond->order, bytes, &precond->backend_order);
}

static SUNErrCode analyse(smc_precond* precond, smc_selection* selection) {
  const smc_exec* exec = &precond->exec;
  const int64_t rows = (int64_t)precond->nblocks * precond->pattern.rows;
  if (rows > INT_MAX) {
    return SMC_FAIL(exec->sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "the matrix has %lld rows, and a preconditioner takes at most %d",
                    (long long)rows, INT_MAX);
  }
  precond->rows = (int)rows;
  SMC_TRY(choose_order(precond));
  const smc_selection_rule rule = {.order = precond->order,
                                   .part_rows = precond->options.part_rows,
                                   .keep = precond->keep,
                                   .symmetric = precond->kind == &smc_precond_ic};
  SMC_TRY(smc_select(&precond->pattern, &rule, selection, exec->sunctx));
  precond->source_count = selection->parts * selection->nnz;
  SMC_TRY(smc_alloc_from(exec, selection->sources, (size_t)precond->source_count * sizeof(int),
                         &precond->sources));
  SMC_TRY(smc_alloc(exec, (size_t)rows * sizeof(sunrealtype), &precond->packed));
  SMC_TRY(smc_alloc(exec, sizeof(int), &precond->rows_left));
  precond->state = calloc(1, precond->kind->state_bytes);
  if (!precond->state) return SMC_OUT_OF_MEMORY(exec->sunctx);
  return precond->kind->analyse(precond, selection);
}

static SUNErrCode ensure_analysis(smc_precond* precond, const smc_matrix* matrix,
                                  const smc_precond_options* options) {
  SMC_TRY(follow_matrix(precond, matrix, options));
  if (options->drop_tolerance > 0) SMC_TRY(keep_significant_entries(precond, matrix));
  if (precond->state) return SUN_SUCCESS;
  smc_selection selection = {0};
  const SUNErrCode status = analyse(precond, &selection);
  smc_selection_free(&selection);
  if (status == SUN_SUCCESS) {
    precond->analyses++;
  } else {
    forget_analysis(precond);
  }
  return status;
}

static int report_bad_row(smc_precond* precond, int packed_row) {
  const int blockrows = precond->pattern.rows;
  const int block = packed_row / blockrows;
  const int place = packed_row % blockrows;
  const int row = precond->order ? precond->order[place] : place;
  precond->failed_row = (long)block * blockrows + row;
  smc_warn(precond->exec.sunctx, "SUNLinSol_SparseKrylov", "%s: row %ld (row %d of block %d) %s%s",
           precond->kind->name, precond->failed_row, row, block, precond->kind->failure,
           smc_pattern_hint(&precond->pattern));
  return SUNLS_LUFACT_FAIL;
}

int smc_precond_setup(smc_precond* precond, const smc_matrix* matrix,
                      const smc_precond_options* options) {
  smc_exec* exec = &precond->exec;
  exec->stream = matrix->exec.stream;
  precond->failed_row = -1;
  SMC_TRY(ensure_analysis(precond, matrix, options));
  const smc_csr csr = smc_csr_of(matrix, precond->pattern.nnz);
  SMC_TRY(exec->backend->algebra->gather(exec, &csr, precond->source_count, precond->sources->ptr,
                                         precond->values));
  int bad_row = -1;
  SMC_TRY(precond->kind->factor(precond, &bad_row));
  return bad_row < 0 ? SUN_SUCCESS : report_bad_row(precond, bad_row);
}

static SUNErrCode apply_to_views(smc_precond* precond, const smc_view* r, const smc_view* z) {
  if (!precond->order && r->entry_stride == 1 && z->entry_stride == 1) {
    return precond->kind->apply(precond, r->data, z->data);
  }
  const smc_exec* exec = &precond->exec;
  const smc_packing packing = {.nblocks = precond->nblocks,
                               .blockrows = precond->pattern.rows,
                               .order = precond->order ? precond->backend_order->ptr : NULL,
                               .packed = precond->packed->ptr};
  SMC_TRY(exec->backend->precond->pack(exec, &packing, r));
  SMC_TRY(precond->kind->apply(precond, packing.packed, packing.packed));
  return exec->backend->precond->unpack(exec, &packing, z);
}

SUNErrCode smc_precond_apply(smc_precond* precond, const smc_matrix* matrix, N_Vector r,
                             N_Vector z) {
  smc_view r_view;
  smc_view z_view;
  precond->exec.stream = matrix->exec.stream;
  SMC_TRY(smc_view_open(matrix, r, precond->pattern.rows, "r", &r_view));
  SMC_TRY(smc_view_open(matrix, z, precond->pattern.rows, "z", &z_view));
  SMC_TRY(apply_to_views(precond, &r_view, &z_view));
  SMC_TRY(smc_view_close(matrix, &r_view));
  return smc_view_close(matrix, &z_view);
}

SUNErrCode smc_precond_find_bad_row(const smc_precond* precond, const smc_factors* factors,
                                    sunbooleantype positive, int* row) {
  const smc_exec* exec = &precond->exec;
  int rows_left = 0;
  SMC_TRY(smc_zero(exec, precond->rows_left->ptr, sizeof rows_left));
  SMC_TRY(exec->backend->precond->find_bad_row(exec, factors, positive, precond->rows_left->ptr));
  SMC_TRY(smc_download(exec, &rows_left, precond->rows_left->ptr, sizeof rows_left));
  *row = rows_left ? factors->rows - rows_left : -1;
  return SUN_SUCCESS;
}
