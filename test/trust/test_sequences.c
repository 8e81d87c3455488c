/* Random sequences of operations on a matrix, its clone and one solver, beside a model made of
 * SUNDIALS' dense matrices. They find state that one operation leaves stale for another. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <sundials/sundials_dense.h>
#include <sundials/sundials_logger.h>
#include <sunlinsol/sunlinsol_batchlu.h>

#include "matrix/sample.h"

enum { SEQUENCES = 40, STEPS = 50, MOST_BLOCKS = 40, MOST_ROWS = 24 };

/* One matrix, and what all its blocks must hold, the inactive ones too. */
typedef struct subject {
  SUNMatrix ours;
  int* rowptrs; /* obtained once, for writing behind the library's back */
  int* colind;
  sample model;
  sunbooleantype fixed;
} subject;

typedef struct world {
  subject subjects[2];
  int active;
  SUNBatchLayout layout;
  N_Vector x;
  N_Vector b;
  SUNLinearSolver solver;
} world;

static sample active_part(const world* w, const subject* s) {
  sample part = s->model;
  part.nblocks = w->active;
  return part;
}

/* The position of an entry, or -1. */
static int find(sample a, int row, int column) {
  for (int e = a.rowptrs[row]; e < a.rowptrs[row + 1]; e++) {
    if (a.colind[e] == column) return e;
  }
  return -1;
}

static SUNMatrix dense_block(sample a, int block) {
  a.values += (size_t)block * a.room;
  a.nblocks = 1;
  return sample_dense(a);
}

/* Puts the dense result of an operation on one block back into the model. */
static void store_block(sample a, int block, SUNMatrix dense) {
  for (int row = 0; row < a.rows; row++) {
    for (int e = a.rowptrs[row]; e < a.rowptrs[row + 1]; e++) {
      a.values[(size_t)block * a.room + e] = SM_ELEMENT_D(dense, row, a.colind[e]);
    }
  }
  SUNMatDestroy(dense);
}

static void new_values(const world* w, subject* s) {
  for (int i = 0; i < w->active * s->model.room; i++) {
    s->model.values[i] = (sunrealtype)test_random_real(-1, 1);
  }
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(s->ours, s->model.values, NULL, NULL));
}

static void new_pattern(const world* w, subject* s) {
  const sample drawn = sample_random((sample_options){.rows = s->model.rows,
                                                      .density = test_random_real(0, 1.2),
                                                      .shuffled = test_random_int(0, 1),
                                                      .optional_diagonal = !test_random_int(0, 5)});
  const size_t rowptr_bytes = (drawn.rows + 1) * sizeof(int);
  memcpy(s->model.rowptrs, drawn.rowptrs, rowptr_bytes);
  memcpy(s->model.colind, drawn.colind, drawn.room * sizeof(int));
  sample_free(drawn);
  /* An empty pattern written directly could not be told from one that SUNMatZero has wiped. */
  if (test_random_int(0, 1) || drawn.room == 0) {
    CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(s->ours, NULL, s->model.rowptrs, s->model.colind));
  } else {
    test_upload(s->rowptrs, s->model.rowptrs, rowptr_bytes);
    test_upload(s->colind, s->model.colind, s->model.room * sizeof(int));
    if (s->fixed) CHECK_OK(SUNMatMatvecSetup(s->ours)); /* as its documentation asks */
  }
  new_values(w, s);
}

static void zero(const world* w, subject* s) {
  s->fixed = test_random_int(0, 2) > 0;
  CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(s->ours, s->fixed));
  CHECK_OK(SUNMatZero(s->ours));
  memset(s->model.values, 0, (size_t)w->active * s->model.room * sizeof(sunrealtype));
  if (s->fixed) return;
  CHECK(SUNMatScaleAddI(1, s->ours) != SUN_SUCCESS);
  CHECK_ERROR("SetFixedPattern");
  test_clear_error();
  new_pattern(w, s);
}

static void copy(const world* w, subject* target, const subject* source) {
  CHECK_OK(SUNMatCopy(source->ours, target->ours));
  const sample a = source->model;
  memmove(target->model.rowptrs, a.rowptrs, (a.rows + 1) * sizeof(int));
  memmove(target->model.colind, a.colind, a.room * sizeof(int));
  memmove(target->model.values, a.values, (size_t)w->active * a.room * sizeof(sunrealtype));
}

/* Adds the identity if there is no addend. */
static void scale_add(const world* w, subject* s, const subject* addend) {
  int fits = 1;
  for (int row = 0; row < s->model.rows; row++) {
    for (int column = 0; column < s->model.rows; column++) {
      const int needed = addend ? find(addend->model, row, column) >= 0 : row == column;
      if (needed && find(s->model, row, column) < 0) fits = 0;
    }
  }
  const sunrealtype c = (sunrealtype)test_random_real(-0.5, 0.5);
  const SUNErrCode status =
      addend ? SUNMatScaleAdd(c, s->ours, addend->ours) : SUNMatScaleAddI(c, s->ours);
  CHECK_EQ(status == SUN_SUCCESS, fits);
  test_clear_error();
  for (int block = 0; fits && block < w->active; block++) {
    SUNMatrix dense = dense_block(s->model, block);
    SUNMatrix other = addend ? dense_block(addend->model, block) : NULL;
    CHECK_OK(other ? SUNMatScaleAdd(c, dense, other) : SUNMatScaleAddI(c, dense));
    store_block(s->model, block, dense);
    SUNMatDestroy(other);
  }
}

static void change_settings(world* w, const subject* s) {
  w->active = test_random_int(1, s->model.nblocks);
  w->layout = test_random_int(0, 1) ? SUNBATCH_SPECIES_MAJOR : SUNBATCH_CELL_MAJOR;
  CHECK_OK(SUNMatrix_cuSparse_SetActiveBlocks(s->ours, w->active));
  CHECK_OK(N_VSetActiveBlocks_Batch(w->x, w->active));
  CHECK_OK(N_VSetLayout_Batch(w->x, w->layout));
  /* Spare room is not modelled, and a later pattern may have put it to use in these blocks. */
  new_values(w, &w->subjects[0]);
  new_values(w, &w->subjects[1]);
}

/* The smallest pivot of dense LU; 0 if the block is singular. */
static double smallest_pivot(sample a, int block) {
  SUNMatrix dense = dense_block(a, block);
  sunindextype pivots[MOST_ROWS];
  double smallest = SUNDlsMat_denseGETRF(SM_COLS_D(dense), a.rows, a.rows, pivots) ? 0 : 1;
  for (int i = 0; i < a.rows; i++) smallest = fmin(smallest, fabs(SM_ELEMENT_D(dense, i, i)));
  SUNMatDestroy(dense);
  return smallest;
}

/* Solves with b = 1, and holds clearly regular blocks to the backward error that the header
 * promises. */
static void solve(const world* w, const subject* s) {
  const sample a = active_part(w, s);
  int regular = 1;
  for (int block = 0; block < a.nblocks; block++) regular &= smallest_pivot(a, block) > 1e-3;
  const int status = SUNLinSolSetup(w->solver, s->ours);
  if (!regular) {
    test_clear_error(); /* a pattern without entries is refused */
    return;
  }
  CHECK_OK(status);
  N_VConst(1, w->b);
  CHECK_OK(SUNLinSolSolve(w->solver, s->ours, w->x, w->b, 0));
  sunrealtype x[MOST_BLOCKS * MOST_ROWS];
  CHECK_OK(N_VCopyToHost_Batch(w->x, x));
  const int by_species = w->layout == SUNBATCH_SPECIES_MAJOR;
  for (int block = 0; block < a.nblocks; block++) {
    double residual = 0, size = 1;
    for (int row = 0; row < a.rows; row++) {
      double sum = -1, magnitude = 0;
      for (int e = a.rowptrs[row]; e < a.rowptrs[row + 1]; e++) {
        const int i = by_species ? a.colind[e] * a.nblocks + block : block * a.rows + a.colind[e];
        CHECK(isfinite(x[i]));
        sum += (double)a.values[block * a.room + e] * x[i];
        magnitude += fabs(a.values[block * a.room + e] * x[i]);
      }
      residual = fmax(residual, fabs(sum));
      size = fmax(size, magnitude);
    }
    CHECK_CLOSE(residual / size, 0, sizeof(sunrealtype) == sizeof(double) ? 1e-10 : 1e-5);
  }
}

/* Then adopts the found values, so that roundoff does not build up between the two. */
static void check_subject(const world* w, const subject* s) {
  const sample found = sample_download(s->ours);
  const sample a = s->model;
  CHECK_EQ(found.nblocks, w->active);
  CHECK_OK(memcmp(found.rowptrs, a.rowptrs, (a.rows + 1) * sizeof(int)));
  CHECK_OK(memcmp(found.colind, a.colind, a.rowptrs[a.rows] * sizeof(int)));
  for (int block = 0; block < w->active; block++) {
    for (int i = block * a.room; i < block * a.room + a.rowptrs[a.rows]; i++) {
      CHECK_CLOSE(found.values[i], a.values[i], 8 * SUN_UNIT_ROUNDOFF);
      a.values[i] = found.values[i];
    }
  }
  sample_free(found);
}

static void take_step(world* w) {
  const int chosen = test_random_int(0, 1);
  subject* s = &w->subjects[chosen];
  const subject* other = &w->subjects[test_random_int(0, 4) ? !chosen : chosen];
  CHECK(s->model.values && other->model.values);
  switch (test_random_int(0, 9)) {
  case 0:
    new_pattern(w, s);
    break;
  case 1:
    new_values(w, s);
    break;
  case 2:
    zero(w, s);
    break;
  case 3:
    copy(w, s, other);
    break;
  case 4:
    scale_add(w, s, NULL);
    break;
  case 5:
    scale_add(w, s, other);
    break;
  case 6:
    change_settings(w, s);
    break;
  case 7:
    check_product(s->ours, active_part(w, s), w->layout,
                  HAVE_TRANSPOSED_PRODUCT && test_random_int(0, 1));
    break;
  default:
    solve(w, s);
  }
}

static world world_new(int nblocks, int rows) {
  world w = {.active = nblocks ? nblocks : 1};
  for (int k = 0; k < 2; k++) {
    subject* s = &w.subjects[k];
    s->model = sample_random((sample_options){.nblocks = nblocks, .rows = rows, .density = 1});
    s->ours = k ? SUNMatClone(w.subjects[0].ours) : sample_matrix(s->model);
    s->rowptrs = SUNMatrix_cuSparse_IndexPointers(s->ours);
    s->colind = SUNMatrix_cuSparse_IndexValues(s->ours);
    sample_upload(s->model, s->ours);
  }
  w.x = constant_vector(w.active, rows, 0);
  w.b = N_VClone(w.x);
  w.solver = SUNLinSol_BatchLU(w.x, w.subjects[0].ours, test_context());
  CHECK(w.b && w.solver);
  return w;
}

static void world_free(const world* w) {
  for (int k = 0; k < 2; k++) SUNMatDestroy(w->subjects[k].ours), sample_free(w->subjects[k].model);
  SUNLinSolFree(w->solver), N_VDestroy(w->x), N_VDestroy(w->b);
}

TEST(agree_with_a_dense_model) {
  SUNLogger logger = NULL; /* singular blocks are expected */
  CHECK_OK(SUNContext_GetLogger(test_context(), &logger));
  CHECK_OK(SUNLogger_SetWarningFilename(logger, "/dev/null"));
  for (int sequence = 0; sequence < SEQUENCES; sequence++) {
    world w = world_new(sequence % 5 ? test_random_int(1, MOST_BLOCKS) : 0,
                        test_random_int(1, MOST_ROWS));
    for (int step = 0; step < STEPS; step++) {
      take_step(&w);
      check_subject(&w, &w.subjects[0]);
      check_subject(&w, &w.subjects[1]);
    }
    world_free(&w);
  }
}
