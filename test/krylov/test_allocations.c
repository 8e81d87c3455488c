/* Every preconditioner under a user's memory helper that runs out. */
#include <sunmemory/sunmemory_batch.h>

#include "support/ledger.h"
#include "systems.h"

/* Returns whether the failure was reached. Either way the solver then has to work. */
static bool survive_failure(const fixture* plain, int method, int kind, SUNMemoryHelper helper,
                            long failing) {
  fixture f = *plain;
  f.A = make_matrix(&f.s, helper);
  N_Vector y = N_VNew_Batch(1, f.length, test_memtype(), helper, test_context());
  ledger.failing = ledger.allocations + 1 + failing;
  f.solver = SUNLinSol_SparseKrylov(y, f.A, method, kind, 4, test_context());
  if (!f.solver || SUNLinSolSetup(f.solver, f.A) != SUN_SUCCESS) CHECK_ERROR("memory");
  const bool reached = ledger.allocations >= ledger.failing;
  ledger.failing = 0;
  test_clear_error();
  if (f.solver) {
    CHECK_OK(SUNLinSolSetup(f.solver, f.A));
    const long allocations = ledger.allocations;
    CHECK_OK(fixture_solve(&f, TIGHT));
    CHECK_EQ(ledger.allocations, allocations);
    fixture_check_solution(&f, 50 * TIGHT);
  }
  SUNLinSolFree(f.solver);
  N_VDestroy(y);
  SUNMatDestroy(f.A);
  CHECK_EQ(ledger.live, 0);
  return reached;
}

TEST(each_allocation_may_fail_and_solve_makes_none) {
  SUNMemoryHelper helper = ledger_open(SUNMemoryHelper_Batch(test_context()));
  fixture plain = fixture_open(sparse_grid(1, 2, true), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_NONE);
  for (int kind = 0; kind < KINDS; kind++) {
    long failing = 0;
    while (survive_failure(&plain, kind % METHODS, kind, helper, failing)) failing++;
    CHECK(failing >= 7);
  }
  fixture_close(&plain);
  ledger_close(helper);
}
