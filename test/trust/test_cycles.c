/* Making, using and destroying objects over and over. */
#include <sunlinsol/sunlinsol_batchlu.h>

#include "trust/faults/faults.h"

static void solve_one_box(int nblocks) {
  static const int diagonal[] = {0, 1, 2, 3};
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(nblocks, 3, 3, 3, test_memtype(), NULL,
                                                         NULL, test_context());
  N_Vector x = N_VNew_Batch(nblocks, 3, test_memtype(), NULL, test_context());
  SUNLinearSolver S = SUNLinSol_BatchLU(x, A, test_context());
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, NULL, diagonal, diagonal));
  CHECK_OK(SUNMatScaleAddI(0, A));
  CHECK_OK(SUNLinSolSetup(S, A));
  N_VConst(1, x);
  CHECK_OK(SUNLinSolSolve(S, A, x, x, 0));
  CHECK(N_VL1Norm(x) == 3 * nblocks);
  SUNLinSolFree(S), SUNMatDestroy(A), N_VDestroy(x);
}

TEST(ten_thousand_boxes_leave_memory_flat) {
  enum { BOXES = 10000, SIZES = 100 };
  for (int box = 0; box < SIZES; box++) solve_one_box(1 + box);
  const int alive = allocations_alive();
  for (int box = 0; box < BOXES; box++) solve_one_box(1 + box % SIZES);
  CHECK_EQ(allocations_alive(), alive);
}
