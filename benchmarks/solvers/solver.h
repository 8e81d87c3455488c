/* What the benchmark asks of a solver. */
#ifndef BENCH_SOLVER_H
#define BENCH_SOLVER_H

#include "problem.h"
#include "support/bench.h"

/* Each function says on standard error why it fails. Only setup and solve are timed: a solver that
 * works in place gets its input back for free. */
typedef struct solver {
  size_t state_size; /* the state starts as zeros */
  bool (*create)(void* state, const problem* batch);
  bool (*before_setup)(void* state); /* may be NULL */
  bool (*setup)(void* state);        /* NULL if every solve factors */
  bool (*before_solve)(void* state); /* may be NULL */
  bool (*solve)(void* state);
  void (*solution)(void* state, double* x); /* to the host, cell-major */
  void (*destroy)(void* state);             /* also after a failed create */
} solver;

extern const solver batchlu_solver, interleaved_solver, cublas_solver, qr_solver, magma_solver,
    cudss_solver, klu_solver;

#endif
