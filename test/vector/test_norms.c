/* The largest per-block norm, against SUNDIALS' serial norm of one block at a time. */
#include <math.h>

#include "vector/twin.h"

typedef struct shape {
  int nblocks;
  int blocksize;
} shape;

/* Each side of every change in how a block is shared out, and batches of awkward sizes. */
static const shape shapes[] = {{1, 54},    {2, 1},      {31, 3},    {33, 4},    {257, 5},
                               {100, 11},  {999, 33},   {300, 54},  {50, 129},  {9, 1024},
                               {9, 1025},  {70, 2800},  {3, 24575}, {3, 40000}, {65535, 3},
                               {65536, 2}, {1000001, 1}};
enum { SHAPES = sizeof shapes / sizeof *shapes };

static sunindextype place(shape size, SUNBatchLayout layout, int block, int entry) {
  return layout == SUNBATCH_CELL_MAJOR ? (sunindextype)block * size.blocksize + entry
                                       : (sunindextype)entry * size.nblocks + block;
}

/* The mask may be NULL. */
static double largest_norm(shape size, SUNBatchLayout layout, N_Vector x, N_Vector w,
                           N_Vector mask) {
  const N_Vector whole[3] = {x, w, mask ? mask : x};
  N_Vector block[3];
  for (int k = 0; k < 3; k++) block[k] = N_VNew_Serial(size.blocksize, test_context());
  double largest = 0;
  for (int b = 0; b < size.nblocks; b++) {
    for (int k = 0; k < 3; k++) {
      for (int i = 0; i < size.blocksize; i++) {
        NV_Ith_S(block[k], i) = NV_Ith_S(whole[k], place(size, layout, b, i));
      }
    }
    largest = fmax(largest, mask ? N_VWrmsNormMask(block[0], block[1], block[2])
                                 : N_VWrmsNorm(block[0], block[1]));
  }
  for (int k = 0; k < 3; k++) N_VDestroy(block[k]);
  return largest;
}

static twin twin_in(shape size, SUNBatchLayout layout) {
  const twin pair = twin_new(size.nblocks, size.blocksize);
  CHECK_OK(N_VSetLayout_Batch(pair.ours, layout));
  return pair;
}

static void check_shape(shape size, SUNBatchLayout layout) {
  const twin x = twin_in(size, layout), w = twin_in(size, layout), m = twin_in(size, layout);
  const double tolerance = 8 * sqrt(size.blocksize) * SUN_UNIT_ROUNDOFF;
  CHECK_RELATIVE(N_VWrmsNormMask(x.ours, w.ours, m.ours),
                 largest_norm(size, layout, x.serial, w.serial, m.serial), tolerance);
  const sunrealtype norm = N_VWrmsNorm(x.ours, w.ours);
  CHECK_RELATIVE(norm, largest_norm(size, layout, x.serial, w.serial, NULL), tolerance);
  CHECK(N_VWrmsNorm(x.ours, w.ours) == norm);

  const sunindextype last = N_VGetLength(x.ours) - 1;
  twin_set(x, last, 300);
  CHECK_RELATIVE(N_VWrmsNorm(x.ours, w.ours), largest_norm(size, layout, x.serial, w.serial, NULL),
                 tolerance);

  const sunindextype spots[] = {0, last / 2, last};
  for (int k = 0; k < 3; k++) {
    twin_set(x, spots[k], NAN);
    CHECK(isnan(N_VWrmsNorm(x.ours, w.ours)));
    twin_set(m, spots[k], 0);
    CHECK(isfinite(N_VWrmsNormMask(x.ours, w.ours, m.ours)));
    twin_set(x, spots[k], 1);
  }
  twin_free(x), twin_free(w), twin_free(m);
}

TEST(cell_major) {
  for (int k = 0; k < SHAPES; k++) check_shape(shapes[k], SUNBATCH_CELL_MAJOR);
}

TEST(species_major) {
  for (int k = 0; k < SHAPES; k++) check_shape(shapes[k], SUNBATCH_SPECIES_MAJOR);
}

TEST(quiet_cells_do_not_dilute_the_norm) {
  const twin x = twin_new(4096, 4), w = twin_new(4096, 4);
  N_VConst(0, x.ours);
  N_VConst(1, w.ours);
  twin_set(x, 4 * 777 + 1, 6);
  CHECK(N_VWrmsNorm(x.ours, w.ours) == 3);
  CHECK_OK(N_VSetNorm_Batch(x.ours, SUNBATCH_NORM_GLOBAL));
  CHECK(N_VWrmsNorm(x.ours, w.ours) == SUN_RCONST(3.0) / 64);
  twin_free(x), twin_free(w);
}

TEST(every_reduction_keeps_a_nan) {
  enum { LENGTH = 300007 };
  const twin x = twin_new(LENGTH, 1), y = twin_new(LENGTH, 1);
  static const int spots[] = {0, 9, 1024, LENGTH / 2, LENGTH - 1};
  for (int k = 0; k < 5; k++) {
    twin_set(x, spots[k], NAN);
    CHECK(isnan(N_VMaxNorm(x.ours)) && isnan(N_VMin(x.ours)) && isnan(N_VL1Norm(x.ours)));
    CHECK(isnan(N_VDotProd(x.ours, y.ours)) && isnan(N_VMinQuotient(x.ours, y.ours)));
    twin_set(x, spots[k], 1);
  }
  twin_free(x), twin_free(y);
}

TEST(inactive_blocks_are_left_out) {
  for (SUNBatchLayout layout = SUNBATCH_CELL_MAJOR; layout <= SUNBATCH_SPECIES_MAJOR; layout++) {
    const shape made = {2048, 7}, active = {1000, 7};
    const twin x = twin_in(made, layout), w = twin_in(made, layout);
    twin_set(x, 7000, NAN);
    CHECK_OK(N_VSetActiveBlocks_Batch(x.ours, active.nblocks));
    CHECK_OK(N_VSetActiveBlocks_Batch(w.ours, active.nblocks));
    CHECK_RELATIVE(N_VWrmsNorm(x.ours, w.ours),
                   largest_norm(active, layout, x.serial, w.serial, NULL), 16 * SUN_UNIT_ROUNDOFF);
    twin_free(x), twin_free(w);
  }
}
