#include "trust/faults/faults.h"

#include <stdlib.h>
#include <string.h>

#include <sunlinsol/sunlinsol_batchlu.h>
#include <sunlinsol/sunlinsol_spgmr.h>
#include <sunmemory/sunmemory_batch.h>

enum { MOST_LIVE = 8192 };

/* The scenarios are too small to start threads. */
static struct {
  long allocations;
  long failing; /* the number of the allocation that fails; 0 for none */
  bool unreported;
  const char* (*last_report)(void);
  void* live[MOST_LIVE];
  int live_count;
} ledger;

static bool fails_now(void) {
  if (++ledger.allocations != ledger.failing) return false;
  ledger.unreported = true;
  return true;
}

static void* track(void* pointer) {
  CHECK(ledger.live_count < MOST_LIVE);
  if (pointer) ledger.live[ledger.live_count++] = pointer;
  return pointer;
}

/* False for memory that SUNDIALS allocated. */
static bool untrack(const void* pointer) {
  for (int k = ledger.live_count - 1; k >= 0; k--) {
    if (ledger.live[k] == pointer) {
      ledger.live[k] = ledger.live[--ledger.live_count];
      return true;
    }
  }
  return false;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void* __wrap_malloc(size_t bytes) {
  return fails_now() ? NULL : track(malloc(bytes));
}

void* __wrap_calloc(size_t count, size_t size) {
  return fails_now() ? NULL : track(calloc(count, size));
}

void* __wrap_aligned_alloc(size_t alignment, size_t bytes) {
  return fails_now() ? NULL : track(aligned_alloc(alignment, bytes));
}

void* __wrap_realloc(void* pointer, size_t bytes) {
  if (fails_now()) return NULL;
  const bool ours = !pointer || untrack(pointer);
  void* moved = realloc(pointer, bytes);
  return ours ? track(moved) : moved;
}

void __wrap_free(void* pointer) {
  if (pointer) untrack(pointer);
  free(pointer);
}

/* The library allocates GMRES' list of basis vectors, but SUNDIALS frees it. */
SUNErrCode __wrap_SUNLinSolFree(SUNLinearSolver S) {
  if (S && SUNLinSolGetID(S) == SUNLINEARSOLVER_SPGMR) {
    untrack(((SUNLinearSolverContent_SPGMR)S->content)->V);
  }
  return SUNLinSolFree(S);
}
/* NOLINTEND(bugprone-reserved-identifier) */

long allocations_so_far(void) {
  return ledger.allocations;
}

int allocations_alive(void) {
  return ledger.live_count;
}

const char* fault_report(void) {
  return ledger.last_report ? ledger.last_report() : test_last_error();
}

void expect_fault_report(const char* file, int line) {
  if (!ledger.unreported) test_fail(file, line, "failed by itself: %s", fault_report());
  if (!strstr(fault_report(), "memory")) {
    test_fail(file, line, "allocation %ld failed, but the report is \"%s\"", ledger.failing,
              fault_report());
  }
  ledger.unreported = false;
  test_clear_error();
}

/* A user's pool: it refuses by itself, and takes what it grants from the library's helper. */
static SUNErrCode pool_alloc(SUNMemoryHelper pool, SUNMemory* memory, size_t bytes,
                             SUNMemoryType type, void* queue) {
  if (fails_now()) return SUN_ERR_MEM_FAIL;
  const long allocations = ledger.allocations;
  const long failing = ledger.failing;
  ledger.failing = 0;
  const SUNErrCode status = SUNMemoryHelper_Alloc(pool->content, memory, bytes, type, queue);
  ledger.allocations = allocations;
  ledger.failing = failing;
  return status;
}

static SUNErrCode pool_dealloc(SUNMemoryHelper pool, SUNMemory memory, void* queue) {
  return SUNMemoryHelper_Dealloc(pool->content, memory, queue);
}

/* BatchLU keeps its latest analyses. Pushing the same others through makes the next scenario
 * analyse afresh, and leaves as many allocations alive every time. */
static int live_with_settled_cache(void) {
  enum { PATTERNS = 12, FIRST_SIZE = 20 };
  int indices[FIRST_SIZE + PATTERNS];
  for (int i = 0; i < FIRST_SIZE + PATTERNS; i++) indices[i] = i;
  for (int n = FIRST_SIZE; n < FIRST_SIZE + PATTERNS; n++) {
    SUNMatrix A =
        SUNMatrix_cuSparse_NewCSRWithMemory(n, n, n, SUNMEMTYPE_HOST, NULL, NULL, test_context());
    N_Vector y = N_VNew_Batch(1, n, SUNMEMTYPE_HOST, NULL, test_context());
    SUNLinearSolver S = SUNLinSol_BatchLU(y, A, test_context());
    CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, NULL, indices, indices));
    CHECK_OK(SUNMatScaleAddI(0, A));
    CHECK_OK(SUNLinSolSetup(S, A));
    SUNLinSolFree(S), SUNMatDestroy(A), N_VDestroy(y);
  }
  return ledger.live_count;
}

static void fail_each_with(void (*scenario)(SUNMemoryHelper), SUNMemoryHelper helper) {
  ledger.failing = 0;
  scenario(helper); /* makes what lasts as long as the process */
  const int live = live_with_settled_cache();
  for (long failing = 1;; failing++) {
    ledger.allocations = 0;
    ledger.failing = failing;
    ledger.unreported = false;
    test_clear_error();
    scenario(helper);
    const bool reached = ledger.allocations >= failing;
    ledger.failing = 0;
    const int leaked = live_with_settled_cache() - live;
    CHECK_MSG(leaked == 0, "%d allocations leak when number %ld fails", leaked, failing);
    CHECK_MSG(reached || failing > 1, "the scenario allocates nothing");
    if (!reached) return;
  }
}

void fail_each_own_allocation(void (*scenario)(SUNMemoryHelper), const char* (*last_report)(void)) {
  ledger.last_report = last_report;
  fail_each_with(scenario, NULL);
  ledger.last_report = NULL;
}

void fail_each_allocation(void (*scenario)(SUNMemoryHelper helper)) {
  fail_each_with(scenario, NULL);
  SUNMemoryHelper pool = SUNMemoryHelper_NewEmpty(test_context());
  SUNMemoryHelper source = SUNMemoryHelper_Batch(test_context());
  CHECK(pool && source);
  pool->content = source;
  pool->ops->alloc = pool_alloc;
  pool->ops->dealloc = pool_dealloc;
  pool->ops->copy = source->ops->copy;
  fail_each_with(scenario, pool);
  pool->content = NULL;
  CHECK_OK(SUNMemoryHelper_Destroy(pool));
  CHECK_OK(SUNMemoryHelper_Destroy(source));
}
