/* A cell's bits depend on nothing but the cell. */
#include <string.h>

#include "networks.h"

#ifdef _OPENMP
#include <omp.h>
#endif

enum { CELLS = 290 };
static const double rtol = 1e-4;

static batch* run(const network* net, SUNBatchLayout layout, int working_cells, int variant) {
  batch* b = network_batch(net, CELLS, layout, rtol);
  if (variant & 1) CHECK_OK(SUNBatchBDF_SetJacFn(b->bdf, NULL));
  CHECK_OK(SUNBatchBDF_SetSinglePrecisionFactors(b->bdf, (variant & 2) != 0));
  CHECK_OK(SUNBatchBDF_SetWorkingCells(b->bdf, working_cells));
  return b;
}

TEST(position_neighbours_layout_and_working_set_change_no_bit) {
  for (int variant = 0; variant < 4; variant++) {
    const network* net = variant == 1 ? &rober : variant == 2 ? &hires : &pollu;
    batch* first = run(net, SUNBATCH_CELL_MAJOR, 0, variant);
    batch* other = run(net, SUNBATCH_SPECIES_MAJOR, 37, variant);
    other->cells = 61;
    for (int cell = 0; cell < other->cells; cell++)
      other->names[cell] = test_random_int(0, CELLS - 1);
    CHECK_OK(batch_advance(first, 0, 10));
    CHECK_OK(batch_advance(other, 0, 10));
    for (int cell = 0; cell < other->cells; cell++) {
      check_same_cell(first, other->names[cell], other, cell);
    }
    batch_free(first), batch_free(other);
  }
}

TEST(one_object_serves_boxes_of_any_size) {
  batch* first = run(&pollu, SUNBATCH_CELL_MAJOR, 0, 0);
  batch* boxes = run(&pollu, SUNBATCH_CELL_MAJOR, 64, 0);
  CHECK_OK(batch_advance(first, 0, 1));
  const int sizes[] = {1, CELLS, 3, 65};
  int64_t bytes = 0;
  for (int box = 0; box < 4; box++) {
    boxes->cells = sizes[box];
    for (int cell = 0; cell < boxes->cells; cell++) {
      boxes->names[cell] = (cell + 7 * box) % CELLS;
      memcpy(boxes->y[cell], pollu.start, sizeof pollu.start);
    }
    CHECK_OK(batch_advance(boxes, 0, 1));
    for (int cell = 0; cell < boxes->cells; cell++) {
      check_same_cell(first, boxes->names[cell], boxes, cell);
    }
    if (box == 0) bytes = batch_counter(boxes, SUNBATCH_WORKSPACE_BYTES);
    CHECK(bytes > 0 && batch_counter(boxes, SUNBATCH_WORKSPACE_BYTES) == bytes);
  }
  batch_free(first), batch_free(boxes);
}

TEST_HOST(threads_change_no_bit) {
#ifdef _OPENMP
  omp_set_num_threads(5);
  batch* first = run(&hires, SUNBATCH_CELL_MAJOR, 0, 0);
  CHECK_OK(batch_advance(first, 0, 10));
  for (int threads = 0; threads <= 3; threads += 3) {
    batch* other = run(&hires, SUNBATCH_CELL_MAJOR, 16, 0);
    CHECK_OK(SUNBatchBDF_SetNumThreads(other->bdf, threads));
    CHECK_OK(batch_advance(other, 0, 10));
    for (int cell = 0; cell < CELLS; cell++) check_same_cell(first, cell, other, cell);
    CHECK_EQ(batch_counter(other, SUNBATCH_STEPS), batch_counter(first, SUNBATCH_STEPS));
    batch_free(other);
  }
  batch_free(first);
#else
  test_skip("built without OpenMP");
#endif
}
