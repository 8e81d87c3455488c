/* Each preconditioner against its definition. P is recovered by inverting P^-1 densely. */
#include <stdlib.h>
#include <string.h>

#include "systems.h"

enum { MOST = 25 };

typedef struct dense {
  int rows;
  double a[MOST * MOST];
} dense;

#define AT(matrix, row, column) (matrix).a[(row) * (matrix).rows + (column)]

static dense recover(const fixture* f, int block) {
  const int rows = f->s.rows;
  const int first = block * rows;
  dense inverse = {.rows = rows};
  sunrealtype* unit = calloc(f->length, sizeof *unit);
  for (int column = 0; column < rows; column++) {
    memset(unit, 0, f->length * sizeof *unit);
    unit[first + column] = 1;
    CHECK_OK(N_VCopyFromHost_Batch(f->b, unit));
    CHECK_OK(SUNLinSol_SparseKrylov_ApplyPreconditioner(f->solver, f->A, f->b, f->x));
    CHECK_OK(N_VCopyToHost_Batch(f->x, unit));
    for (int row = 0; row < rows; row++) AT(inverse, row, column) = unit[first + row];
  }
  free(unit);
  dense p = {.rows = rows};
  for (int column = 0; column < rows; column++) {
    sunrealtype values[MOST] = {0};
    values[column] = 1;
    dense_solve(rows, inverse.a, values);
    for (int row = 0; row < rows; row++) AT(p, row, column) = values[row];
  }
  return p;
}

static dense set_up_and_recover(const fixture* f, int block) {
  CHECK_OK(SUNLinSolSetup(f->solver, f->A));
  return recover(f, block);
}

/* ILU(0) is the one P that equals A on the pattern and whose factors vanish off it. `order` is the
 * order of elimination, or NULL. */
static void check_is_incomplete_lu(const fixture* f, int block, const int* order) {
  const dense p = set_up_and_recover(f, block);
  const int rows = p.rows;
  dense lu = {.rows = rows};
  bool stored[MOST * MOST];
  for (int k = 0; k < rows * rows; k++) {
    const int row = order ? order[k / rows] : k / rows;
    const int column = order ? order[k % rows] : k % rows;
    const sunrealtype* entry = sparse_entry(&f->s, block, row, column);
    if (entry) CHECK_CLOSE(AT(p, row, column), *entry, ROUNDING);
    stored[k] = entry != NULL;
    lu.a[k] = AT(p, row, column);
  }
  for (int k = 0; k < rows; k++) {
    for (int i = k + 1; i < rows; i++) {
      AT(lu, i, k) /= AT(lu, k, k);
      for (int j = k + 1; j < rows; j++) AT(lu, i, j) -= AT(lu, i, k) * AT(lu, k, j);
    }
  }
  for (int k = 0; k < rows * rows; k++) {
    if (!stored[k]) CHECK_CLOSE(lu.a[k], 0, ROUNDING);
  }
}

/* P is A where row / divisor % modulus equals the same for the column, and zero elsewhere. */
static void check_is_block_diagonal(const fixture* f, int block, int divisor, int modulus) {
  const dense p = set_up_and_recover(f, block);
  for (int row = 0; row < p.rows; row++) {
    for (int column = 0; column < p.rows; column++) {
      const bool inside = row / divisor % modulus == column / divisor % modulus;
      CHECK_CLOSE(AT(p, row, column), inside ? sparse_value(&f->s, block, row, column) : 0,
                  ROUNDING);
    }
  }
}

TEST(jacobi_is_the_diagonal) {
  for (int nblocks = 1; nblocks <= 3; nblocks += 2) {
    fixture f = fixture_open(sparse_random(nblocks, 11, 4), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_JACOBI);
    check_is_block_diagonal(&f, nblocks - 1, 1, MOST);
    fixture_close(&f);
  }
}

TEST(ilu_follows_new_values) {
  for (int nblocks = 1; nblocks <= 3; nblocks += 2) {
    fixture f = fixture_open(sparse_random(nblocks, 17, 4), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0);
    for (int round = 0; round < 3; round++) {
      check_is_incomplete_lu(&f, round % nblocks, NULL);
      sparse_randomize(&f.s, false);
      fixture_upload(&f);
    }
    CHECK_EQ(fixture_analyses(&f), 1);
    fixture_close(&f);
  }
}

TEST(ic_is_the_incomplete_factorization_of_a_symmetric_matrix) {
  fixture f = fixture_open(sparse_grid(2, 4, true), SUNKRYLOV_CG, SUNKRYLOV_PREC_IC0);
  check_is_incomplete_lu(&f, 0, NULL);
  sparse_randomize(&f.s, true);
  fixture_upload(&f);
  check_is_incomplete_lu(&f, 1, NULL);
  fixture_close(&f);
}

/* L = [2; 1 2; 1 0 2], so L L^T has a 1 where A has no entry. */
TEST(ic_reads_only_the_lower_triangle) {
  const double lower_with_junk[] = {4, 0, 99, 2, 5, -7, 2, 0, 5};
  const double expected[] = {4, 2, 2, 2, 5, 1, 2, 1, 5};
  fixture f =
      fixture_open(sparse_from_dense(1, 3, lower_with_junk), SUNKRYLOV_CG, SUNKRYLOV_PREC_IC0);
  const dense p = set_up_and_recover(&f, 0);
  for (int k = 0; k < 9; k++) CHECK_CLOSE(p.a[k], expected[k], ROUNDING);
  fixture_close(&f);
}

/* On a grid of odd side, the red rows are the even ones. */
TEST(coloring_a_grid_gives_the_red_black_order) {
  int red_black[MOST];
  for (int k = 0; k < MOST; k++) red_black[k] = 2 * k % MOST;
  for (int symmetric = 0; symmetric <= 1; symmetric++) {
    fixture f = fixture_open(sparse_grid(2, 5, symmetric), SUNKRYLOV_GMRES,
                             symmetric ? SUNKRYLOV_PREC_IC0 : SUNKRYLOV_PREC_ILU0);
    check_is_incomplete_lu(&f, 1, NULL);
    CHECK_OK(SUNLinSol_SparseKrylov_SetColoring(f.solver, SUNTRUE));
    check_is_incomplete_lu(&f, 1, red_black);
    fixture_close(&f);
  }
}

/* With nothing to drop, ILU(0) is exact in any order. */
TEST(coloring_survives_more_colors_than_it_counts) {
  enum { ROWS = 70 };
  static double full[ROWS * ROWS];
  for (int k = 0; k < ROWS * ROWS; k++) full[k] = 1;
  sparse s = sparse_from_dense(1, ROWS, full);
  sparse_randomize(&s, false);
  fixture f = fixture_open(s, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0);
  CHECK_OK(SUNLinSol_SparseKrylov_SetColoring(f.solver, SUNTRUE));
  CHECK_OK(SUNLinSolSetup(f.solver, f.A));
  CHECK_OK(SUNLinSol_SparseKrylov_ApplyPreconditioner(f.solver, f.A, f.b, f.x));
  fixture_check_solution(&f, ROUNDING);
  fixture_close(&f);
}

TEST(ilu_fills_in_a_missing_diagonal) {
  const double saddle[] = {2, 1, 1, 0};
  fixture f = fixture_open(sparse_from_dense(1, 2, saddle), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0);
  const dense p = set_up_and_recover(&f, 0);
  for (int k = 0; k < 4; k++) CHECK_CLOSE(p.a[k], saddle[k], ROUNDING);
  fixture_close(&f);
}

TEST(batchlu_takes_diagonal_blocks_of_any_dividing_size) {
  for (int nblocks = 1; nblocks <= 3; nblocks += 2) {
    fixture f =
        fixture_open(sparse_random(nblocks, 12, 5), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_BATCHLU);
    check_is_block_diagonal(&f, nblocks - 1, 12, MOST);
    for (int size = 1; size <= 4; size++) {
      CHECK_OK(SUNLinSol_SparseKrylov_SetBlockSize(f.solver, size));
      check_is_block_diagonal(&f, nblocks - 1, size, MOST);
    }
    fixture_close(&f);
  }
}

TEST(batchlu_takes_the_cells_of_the_vector_in_either_layout) {
  enum { CELLS = 4, SPECIES = 3 };
  fixture f = fixture_open(sparse_random(1, CELLS * SPECIES, 6), SUNKRYLOV_GMRES, 0);
  SUNLinSolFree(f.solver);
  N_VDestroy(f.x);
  N_VDestroy(f.b);
  f.x = N_VNew_Batch(CELLS, SPECIES, test_memtype(), NULL, test_context());
  f.b = N_VClone(f.x);
  f.solver =
      SUNLinSol_SparseKrylov(f.x, f.A, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_BATCHLU, 0, test_context());
  check_is_block_diagonal(&f, 0, SPECIES, CELLS);
  CHECK_OK(N_VSetLayout_Batch(f.x, SUNBATCH_SPECIES_MAJOR));
  check_is_block_diagonal(&f, 0, 1, CELLS);
  fixture_close(&f);
}

TEST(the_pruned_pattern_is_shared_by_the_blocks_and_only_grows) {
  const double a[] = {0.001, 0.002, 0.003, 0.5, 3, 0.004, 0.005, 0.006, 4};
  fixture f = fixture_open(sparse_from_dense(2, 3, a), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_BATCHLU);
  CHECK_OK(SUNLinSol_SparseKrylov_SetDropTolerance(f.solver, 0.01));
  *sparse_entry(&f.s, 0, 2, 0) = -1;
  fixture_upload(&f);
  double expected[] = {0.001, 0, 0, 0.5, 3, 0, 0.005, 0, 4};
  for (int round = 0; round < 3; round++) {
    const dense p = set_up_and_recover(&f, 1);
    for (int k = 0; k < 9; k++) CHECK_CLOSE(p.a[k], expected[k], ROUNDING);
    CHECK_EQ(fixture_analyses(&f), round < 2 ? 1 : 2);
    *sparse_entry(&f.s, 0, 2, 0) = 0;
    if (round == 1) expected[5] = *sparse_entry(&f.s, 1, 1, 2) = 2;
    fixture_upload(&f);
  }
  fixture_close(&f);
}

TEST(a_preconditioner_may_be_applied_in_place) {
  for (int kind = SUNKRYLOV_PREC_NONE; kind <= SUNKRYLOV_PREC_BATCHLU; kind++) {
    fixture f = fixture_open(sparse_grid(3, 4, true), SUNKRYLOV_GMRES, kind);
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    CHECK_OK(SUNLinSol_SparseKrylov_ApplyPreconditioner(f.solver, f.A, f.b, f.x));
    CHECK_OK(SUNLinSol_SparseKrylov_ApplyPreconditioner(f.solver, f.A, f.b, f.b));
    N_VLinearSum(1, f.x, -1, f.b, f.b);
    CHECK_CLOSE(N_VMaxNorm(f.b), 0, ROUNDING);
    fixture_close(&f);
  }
}

/* Row 0 and column 0 are full, so elimination leaves the pivot a_ii - a_i0 a_0i / a_00 in row i.
 * The host's arrow is so long that a walk along row 0 for every row would take minutes. */
TEST(incomplete_lu_of_a_long_arrow) {
  const int rows = test_on_gpu() ? 20000 : 400000;
  sparse s = {.nblocks = 1,
              .rows = rows,
              .rowptrs = test_zeroed(rows + 1, sizeof(int)),
              .columns = test_zeroed(3 * rows, sizeof(int)),
              .values = test_zeroed(3 * rows, sizeof(sunrealtype))};
  for (; s.nnz < rows; s.nnz++) s.columns[s.nnz] = s.nnz, s.values[s.nnz] = 1;
  for (int row = 1; row < rows; row++) {
    s.rowptrs[row] = s.nnz;
    s.values[s.nnz++] = 2;
    s.columns[s.nnz] = row;
    s.values[s.nnz++] = 3 + row % 5;
  }
  s.rowptrs[rows] = s.nnz;
  SUNMatrix A = make_matrix(&s, NULL);
  N_Vector v = N_VNew_Batch(1, rows, test_memtype(), NULL, test_context());
  SUNLinearSolver solver =
      SUNLinSol_SparseKrylov(v, A, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0, 1, test_context());
  CHECK_OK(SUNLinSolSetup(solver, A));
  N_VConst(1, v);
  CHECK_OK(SUNLinSol_SparseKrylov_ApplyPreconditioner(solver, A, v, v));
  sunrealtype* z = vector_to_host(v);
  for (int row = 1; row < rows; row++) CHECK_CLOSE(z[row], -1.0 / (1 + row % 5), ROUNDING);
  free(z);
  SUNLinSolFree(solver), SUNMatDestroy(A), N_VDestroy(v), sparse_free(&s);
}
