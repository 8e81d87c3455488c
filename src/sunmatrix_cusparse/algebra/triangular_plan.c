/* The public triangular solver. It keeps the triangle as a plain CSR matrix of its own, sorted,
 * already transposed and with a full diagonal, which is the form that the back ends ask for. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "algebra/arguments.h"
#include "algebra/kernels.h"
#include "algebra/rearrange.h"
#include "algebra/triangular.h"

struct SUNTriangularPlan_ {
  smc_exec exec;
  int options;
  int count;
  sunbooleantype ready; /* the last setup succeeded */
  int nblocks;
  smc_pattern pattern; /* of A */
  SUNMatrix triangle;
  smc_csr csr;                /* its arrays */
  SUNMemory sources;          /* of one block of the triangle, among A's values */
  SUNMemory diagonal_sources; /* likewise; none for a unit diagonal */
  smc_triangular* solver;
};

enum {
  ALL_OPTIONS = SUNMAT_CUSPARSE_UPPER | SUNMAT_CUSPARSE_UNIT_DIAGONAL | SUNMAT_CUSPARSE_TRANSPOSED
};

static sunbooleantype has_option(SUNTriangularPlan plan, int option) {
  return (plan->options & option) != 0;
}

static void clear(SUNTriangularPlan plan) {
  smc_triangular_destroy(&plan->exec, &plan->solver);
  if (plan->triangle) SUNMatDestroy(plan->triangle);
  smc_free(&plan->exec, &plan->sources);
  smc_free(&plan->exec, &plan->diagonal_sources);
  smc_pattern_free(&plan->pattern);
  smc_exec_destroy(&plan->exec);
  *plan = (struct SUNTriangularPlan_){.exec.sunctx = plan->exec.sunctx};
}

/* Lists the diagonal first, so that its sources are the list's first ones. */
static SUNErrCode list_triangle(SUNTriangularPlan plan, smc_entries* entries) {
  const smc_pattern* pattern = &plan->pattern;
  const sunbooleantype transposed = has_option(plan, SUNMAT_CUSPARSE_TRANSPOSED);
  SMC_TRY(smc_entries_init(entries, pattern->rows, pattern->cols,
                           (int64_t)pattern->nnz + pattern->rows, plan->exec.sunctx));
  for (int row = 0; row < pattern->rows; row++) {
    int source = -1;
    if (!has_option(plan, SUNMAT_CUSPARSE_UNIT_DIAGONAL)) {
      source = smc_pattern_find(pattern, row, row);
      if (source < 0) {
        return SMC_FAIL(plan->exec.sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                        "row %d has no diagonal entry, so the triangle is singular%s", row,
                        smc_pattern_hint(pattern));
      }
    }
    smc_entries_add(entries, row, row, source);
  }
  for (int row = 0; row < pattern->rows; row++) {
    for (int entry = pattern->rowptrs[row]; entry < pattern->rowptrs[row + 1]; entry++) {
      const int column = pattern->colind[entry];
      if (has_option(plan, SUNMAT_CUSPARSE_UPPER) ? column <= row : column >= row) continue;
      smc_entries_add(entries, transposed ? column : row, transposed ? row : column, entry);
    }
  }
  return SUN_SUCCESS;
}

static SUNErrCode extract_triangle(SUNTriangularPlan plan, const smc_matrix* matrix) {
  smc_entries entries = {0};
  smc_matrix* triangle = NULL;
  SUNErrCode status = list_triangle(plan, &entries);
  if (!status && !has_option(plan, SUNMAT_CUSPARSE_UNIT_DIAGONAL)) {
    status = smc_alloc_from(&plan->exec, entries.source, entries.rows * sizeof(int),
                            &plan->diagonal_sources);
  }
  if (!status) status = smc_rearrange(matrix, &entries, SUNTRUE, &plan->sources, &plan->triangle);
  smc_entries_free(&entries);
  SMC_TRY(status);
  SMC_TRY(smc_matrix_get(plan->triangle, &triangle));
  plan->csr = smc_csr_of(triangle, triangle->content.blocknnz);
  return SUN_SUCCESS;
}

static SUNErrCode analyse(SUNTriangularPlan plan, const smc_matrix* matrix, int options,
                          int count) {
  clear(plan);
  plan->options = options;
  plan->count = count;
  plan->nblocks = matrix->content.nblocks;
  SMC_TRY(smc_exec_copy(&plan->exec, &matrix->exec));
  SMC_TRY(smc_pattern_fetch(matrix, &plan->pattern));
  SMC_TRY(extract_triangle(plan, matrix));
  const smc_triangle triangle = {
      .rows = plan->csr.rows,
      .nnz = plan->csr.nnz,
      .rowptrs = plan->csr.rowptrs,
      .columns = plan->csr.colind,
      .values = plan->csr.values,
      .upper =
          has_option(plan, SUNMAT_CUSPARSE_UPPER) != has_option(plan, SUNMAT_CUSPARSE_TRANSPOSED),
      .unit_diagonal = has_option(plan, SUNMAT_CUSPARSE_UNIT_DIAGONAL),
      .right_hand_sides = count,
  };
  return smc_triangular_create(&plan->exec, triangle, &plan->solver);
}

static SUNErrCode take_values(SUNTriangularPlan plan, const smc_csr* a) {
  const smc_exec* exec = &plan->exec;
  SMC_TRY(exec->backend->algebra->gather(exec, a, plan->csr.nnz / plan->nblocks, plan->sources->ptr,
                                         plan->csr.values));
  return smc_triangular_refresh(exec, plan->solver);
}

/* cuSPARSE would divide by a zero without a word. */
static SUNErrCode check_diagonal(SUNTriangularPlan plan, const smc_csr* a) {
  const smc_exec* exec = &plan->exec;
  const size_t bytes = plan->csr.rows * sizeof(sunrealtype);
  sunrealtype* diagonal = malloc(bytes);
  if (!diagonal) return SMC_OUT_OF_MEMORY(exec->sunctx);
  SUNMemory gathered = NULL;
  SUNErrCode status = smc_alloc(exec, bytes, &gathered);
  if (!status) {
    status = exec->backend->algebra->gather(exec, a, a->rows, plan->diagonal_sources->ptr,
                                            gathered->ptr);
  }
  if (!status) status = smc_download(exec, diagonal, gathered->ptr, bytes);
  for (int row = 0; !status && row < plan->csr.rows; row++) {
    if (diagonal[row] != 0 && isfinite(diagonal[row])) continue;
    status = SMC_FAIL(exec->sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                      "the diagonal entry of row %d is %g, so the triangle cannot be solved", row,
                      (double)diagonal[row]);
  }
  smc_free(exec, &gathered);
  free(diagonal);
  return status;
}

static SUNErrCode set_up(SUNTriangularPlan plan, const smc_matrix* matrix, int options, int count) {
  sunbooleantype reusable = plan->solver && plan->options == options && plan->count == count &&
                            plan->nblocks == matrix->content.nblocks &&
                            smc_same_place(&plan->exec, &matrix->exec);
  if (reusable)
    SMC_TRY(smc_snapshot_matches(&matrix->exec, matrix, &plan->pattern.snapshot, &reusable));
  const smc_csr a = smc_csr_of(matrix, matrix->content.blocknnz);
  SMC_TRY(reusable ? take_values(plan, &a) : analyse(plan, matrix, options, count));
  return plan->diagonal_sources ? check_diagonal(plan, &a) : SUN_SUCCESS;
}

static SUNErrCode check_request(const smc_matrix* matrix, int options, int count) {
  SUNContext sunctx = matrix->exec.sunctx;
  if (matrix->content.blockrows != matrix->content.blockcols) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_DIMSMISMATCH,
                    "a triangular solve needs a square matrix, not %d by %d",
                    matrix->content.blockrows, matrix->content.blockcols);
  }
  if (options & ~ALL_OPTIONS) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE, "%d is not a combination of options", options);
  }
  /* Within a grid's dimension and int's range, which cuSPARSE does not check for itself. */
  enum { MOST_RIGHT_HAND_SIDES = 65535 };
  const int64_t rows = (int64_t)matrix->content.nblocks * matrix->content.blockrows;
  SMC_TRY(smc_check_csr_size(sunctx, rows, rows, rows));
  const int most =
      INT_MAX / rows < MOST_RIGHT_HAND_SIDES ? (int)(INT_MAX / rows) : MOST_RIGHT_HAND_SIDES;
  if (count < 1 || count > most) {
    return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "count is %d; this matrix takes 1 to %d right-hand sides at a time", count,
                    most);
  }
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_TriangularSetup(SUNMatrix A, int options, int count,
                                              SUNTriangularPlan* plan) {
  smc_matrix* matrix = NULL;
  if (plan && *plan) (*plan)->ready = SUNFALSE;
  SMC_TRY(smc_matrix_get_formed(A, &matrix));
  if (!plan) return SMC_FAIL(A->sunctx, SUN_ERR_ARG_CORRUPT, "the pointer for the plan is NULL");
  SMC_TRY(check_request(matrix, options, count));
  SUNTriangularPlan self = *plan ? *plan : calloc(1, sizeof *self);
  if (!self) return SMC_OUT_OF_MEMORY(A->sunctx);
  const SUNErrCode status = set_up(self, matrix, options, count);
  self->ready = status == SUN_SUCCESS;
  if (status && !*plan) SUNMatrix_cuSparse_DestroyTriangularPlan(&self);
  *plan = self;
  return status;
}

SUNErrCode SUNMatrix_cuSparse_TriangularSolve(SUNTriangularPlan plan, const sunrealtype* B,
                                              sunrealtype* X) {
  if (!plan || !plan->ready) {
    return SMC_FAIL(plan ? plan->exec.sunctx : NULL, SUN_ERR_ARG_CORRUPT,
                    "a triangular solve needs a successful SUNMatrix_cuSparse_TriangularSetup");
  }
  const int64_t length = (int64_t)plan->csr.rows * plan->count;
  SMC_TRY(smc_check_arrays(&plan->exec, B, length, X, length, SUNTRUE));
  return smc_triangular_solve(&plan->exec, plan->solver, B, X);
}

void SUNMatrix_cuSparse_DestroyTriangularPlan(SUNTriangularPlan* plan) {
  if (!plan || !*plan) return;
  clear(*plan);
  free(*plan);
  *plan = NULL;
}
