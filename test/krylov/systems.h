/* Sparse systems on the host, their counterparts in the library, and a dense oracle. */
#ifndef TEST_KRYLOV_SYSTEMS_H
#define TEST_KRYLOV_SYSTEMS_H

#include <stdbool.h>

#include <sunlinsol/sunlinsol_sparsekrylov.h>

#include "support/test.h"

/* What a few well-conditioned operations may lose, and what an iteration is asked to reach. */
#define ROUNDING (2000 * SUN_UNIT_ROUNDOFF)
#define TIGHT (sizeof(sunrealtype) == sizeof(double) ? 1e-11 : 1e-4)

#define CHECK_REFUSED(condition, text)                                                             \
  do {                                                                                             \
    CHECK(condition);                                                                              \
    CHECK_ERROR(text);                                                                             \
    test_clear_error();                                                                            \
  } while (0)

enum { METHODS = SUNKRYLOV_CG + 1, KINDS = SUNKRYLOV_PREC_BATCHLU + 1 };

/* One block is plain CSR. Each row's columns are in random order. */
typedef struct sparse {
  int nblocks;
  int rows; /* of one block, like nnz */
  int nnz;
  int* rowptrs;
  int* columns;
  sunrealtype* values;
} sparse;

/* The non-zeros of a row-major array, in every block. */
sparse sparse_from_dense(int nblocks, int rows, const double* dense);
/* Five-point couplings on a side x side grid, and about `per_row` couplings anywhere. The values
 * are those of sparse_randomize. */
sparse sparse_grid(int nblocks, int side, bool symmetric);
sparse sparse_random(int nblocks, int rows, int per_row);
/* New values: negative couplings, and a positive diagonal that dominates its row. */
void sparse_randomize(sparse* s, bool symmetric);
/* NULL if the pattern has no such entry. */
sunrealtype* sparse_entry(const sparse* s, int block, int row, int column);
double sparse_value(const sparse* s, int block, int row, int column);
/* y = s x, in cell-major order. */
void sparse_multiply(const sparse* s, const sunrealtype* x, sunrealtype* y);
void sparse_free(sparse* s);

/* Overwrites b by the solution, from SUNDIALS' dense LU. `dense` is row-major. */
void dense_solve(int rows, const double* dense, sunrealtype* b);
/* The same for each block of s, in cell-major order. */
void sparse_solve_densely(const sparse* s, sunrealtype* b);

/* A system on the back end under test. x is NaN, and b is random with a copy in `rhs`. */
typedef struct fixture {
  sparse s;
  int length;
  SUNMatrix A;
  N_Vector x;
  N_Vector b;
  sunrealtype* rhs;
  SUNLinearSolver solver;
} fixture;

SUNMatrix make_matrix(const sparse* s, SUNMemoryHelper helper);
/* Takes over s. The vectors have the global norm. */
fixture fixture_open(sparse s, SUNKrylovMethod method, SUNKrylovPreconditioner preconditioner);
/* Sends the pattern and values of f->s to f->A again. */
void fixture_upload(const fixture* f);
int fixture_solve(const fixture* f, double tolerance);
/* Checks x against the dense solution for `rhs`. */
void fixture_check_solution(const fixture* f, double tolerance);
/* Setup, a tight Solve from zero, and that check. */
void fixture_check_solves(const fixture* f);
long fixture_analyses(const fixture* f);
long fixture_failed_row(const fixture* f);
void fixture_close(fixture* f);

/* A host copy, which the caller frees. */
sunrealtype* vector_to_host(N_Vector v);

#endif
