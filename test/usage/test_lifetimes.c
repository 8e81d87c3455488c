/* Programs that make, reuse and shrink their objects as they walk over a mesh. */
#include <malloc.h>
#include <stdlib.h>

#include <sunmemory/sunmemory_batch.h>

#include "box.h"
#include "reference.h"
#include "support/ledger.h"

enum { N = 8 };

static void visit_box(model* m, SUNMemoryHelper helper, bool seen_before) {
  cusparseHandle_t handle = NULL;
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (m->on_gpu) CHECK_OK(cusparseCreate(&handle));
#endif
  box b = {.model = m, .y = model_new_state(m, helper, test_context())};
  b.A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(m->cells, N, N, m->host.nnz, test_memtype(),
                                                 helper, handle, test_context());
  b.solver = SUNLinSol_BatchLU(b.y, b.A, test_context());
  CHECK(b.solver);
  CHECK_OK(box_run(&b));
  check_against_dense_cvode(m, b.y, END_TIME);
  long reused = 0;
  CHECK_OK(SUNLinSol_BatchLU_GetNumReusedAnalyses(b.solver, &reused));
  if (seen_before) CHECK_EQ(reused, 1);
  CHECK_EQ(require_analyses(b.solver), 1);
  box_destroy(&b);
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (m->on_gpu) CHECK_OK(cusparseDestroy(handle));
#endif
  CHECK_EQ(ledger.live, 0);
}

/* glibc counts the small chunks that it caches as in use, so the cache is filled first. */
static size_t heap_in_use(void) {
  for (size_t bytes = 24; bytes <= 1032; bytes += 16) {
    void* volatile chunks[16];
    for (int k = 0; k < 16; k++) chunks[k] = malloc(bytes);
    for (int k = 0; k < 16; k++) free(chunks[k]);
  }
  return mallinfo2().uordblks;
}

TEST(everything_is_made_anew_for_each_box) {
  enum { WARM_UP = 12, BOXES = 48 };
  static const int sizes[] = {64, 5, 200, 33, 1, 96};
  pattern p = require_pattern(N, scattered);
  model m = require_model(&p, 0);
  SUNMemoryHelper helper = ledger_open(SUNMemoryHelper_Batch(test_context()));
  size_t heap = 0;
  for (int visit = 0; visit < BOXES; visit++) {
    if (visit == WARM_UP) heap = heap_in_use();
    m.cells = sizes[visit % 6];
    m.first_cell = visit;
    visit_box(&m, helper, visit > 0);
  }
  /* The CUDA driver shares the heap and has its own caches. */
  if (!m.on_gpu) CHECK(heap_in_use() <= heap + 1024);
  ledger_close(helper);
  model_free(&m);
  pattern_free(&p);
}

TEST(thousands_of_reinitialisations_cost_no_analysis_or_allocation) {
  const sunrealtype step = END_TIME / 2048;
  pattern p = require_pattern(N, scattered);
  model m = require_model(&p, 5);
  SUNMemoryHelper helper = ledger_open(SUNMemoryHelper_Batch(test_context()));
  box b;
  CHECK_OK(box_create(&b, &m, helper, test_context()));
  CHECK_OK(box_run(&b));
  const long allocations = ledger.allocations;
  for (int call = 0; call < 2000; call++) {
    CHECK_OK(CVodeReInit(b.cvode, 0, b.y));
    CHECK_OK(CVodeSetInitStep(b.cvode, step));
    CHECK_OK(box_advance(&b, step));
  }
  CHECK_OK(model_reset_state(&m, b.y));
  CHECK_OK(CVodeReInit(b.cvode, 0, b.y));
  CHECK_OK(box_advance(&b, END_TIME));
  check_against_dense_cvode(&m, b.y, END_TIME);
  CHECK_EQ(require_analyses(b.solver), 1);
  CHECK_EQ(ledger.allocations, allocations);
  box_destroy(&b);
  ledger_close(helper);
  model_free(&m);
  pattern_free(&p);
}

/* The vectors are left off the ledger, since each CVODE clones its own. On the fused path it clones
 * no matrix. */
TEST(one_solver_serves_a_new_cvode_each_time) {
  pattern p = require_pattern(N, scattered);
  model m = require_model(&p, 20);
  SUNMemoryHelper helper = ledger_open(SUNMemoryHelper_Batch(test_context()));
  box b = {.model = &m,
           .y = model_new_state(&m, NULL, test_context()),
           .A = model_new_matrix(&m, helper, test_context())};
  b.solver = SUNLinSol_BatchLU(b.y, b.A, test_context());
  CHECK_OK(box_run(&b));
  CHECK_OK(SUNLinSol_BatchLU_SetJacFn(b.A, model_jacobian));
  for (m.first_cell = 1; m.first_cell <= 10; m.first_cell++) {
    const bool fused = m.first_cell % 2;
    const long allocations = ledger.allocations;
    CHECK_OK(model_reset_state(&m, b.y));
    CHECK_OK(box_start(&b, model_jacobian));
    if (fused) CHECK_OK(CVodeSetLinSysFn(b.cvode, SUNLinSol_BatchLU_CVodeLinSys));
    CHECK_OK(box_advance(&b, END_TIME));
    check_against_dense_cvode(&m, b.y, END_TIME);
    if (fused) CHECK_EQ(ledger.allocations, allocations);
  }
  CHECK_EQ(require_analyses(b.solver), 1);
  box_destroy(&b);
  ledger_close(helper);
  model_free(&m);
  pattern_free(&p);
}

static void check_chunks(SUNBatchLayout layout, bool quotients) {
  static const int chunks[] = {2048, 1000, 1, 2048};
  pattern p = require_pattern(4, tridiagonal);
  model m = require_model(&p, chunks[0]);
  m.layout = layout;
  SUNMemoryHelper helper = ledger_open(SUNMemoryHelper_Batch(test_context()));
  box b;
  CHECK_OK(box_create(&b, &m, helper, test_context()));
  CHECK_OK(model_fix_pattern(&m, b.A));
  CHECK_OK(box_start(&b, quotients ? SUNMatrix_cuSparse_DQJacODE : model_jacobian));
  CHECK_OK(SUNMatrix_cuSparse_SetDQRhsFn(b.A, model_rhs, b.cvode, CVodeGetErrWeights,
                                         CVodeGetCurrentStep));
  long allocations = 0;
  for (int chunk = 0; chunk < 4; chunk++) {
    m.first_cell += m.cells;
    m.cells = chunks[chunk];
    CHECK_OK(N_VSetActiveBlocks_Batch(b.y, m.cells));
    CHECK_OK(SUNMatrix_cuSparse_SetActiveBlocks(b.A, m.cells));
    CHECK_OK(model_reset_state(&m, b.y));
    CHECK_OK(CVodeReInit(b.cvode, 0, b.y));
    CHECK_OK(box_advance(&b, END_TIME));
    check_against_dense_cvode(&m, b.y, END_TIME);
    if (chunk == 0) allocations = ledger.allocations;
    CHECK_EQ(ledger.allocations, allocations);
  }
  CHECK_EQ(require_analyses(b.solver), 1);
  box_destroy(&b);
  ledger_close(helper);
  model_free(&m);
  pattern_free(&p);
}

TEST(a_short_last_chunk_needs_no_allocation) {
  check_chunks(SUNBATCH_CELL_MAJOR, false);
}

TEST(nor_does_it_with_species_major_vectors_and_quotients) {
  check_chunks(SUNBATCH_SPECIES_MAJOR, true);
}
