/* This library's objects for one problem: the state of batchlu_solver. */
#ifndef BENCH_BATCHLU_H
#define BENCH_BATCHLU_H

#include <sundials/sundials_linearsolver.h>

#include "problem.h"

typedef struct batchlu_objects {
  const problem* batch;
  SUNMatrix matrix;
  N_Vector x, b;
  SUNLinearSolver solver;
} batchlu_objects;

typedef struct batchlu_statistics {
  long fill, analyses, reused_analyses, fallbacks;
  size_t bytes;
} batchlu_statistics;

/* Makes the objects and uploads the pattern. batchlu_solver's create also fills them. */
bool batchlu_create_empty(batchlu_objects* self, const problem* batch);
batchlu_statistics batchlu_get_statistics(const batchlu_objects* self);

#endif
