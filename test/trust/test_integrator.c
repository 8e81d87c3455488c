/* The per-cell integrator under failed allocations, and beside objects that die before it.
 *
 * A cell's first unknown decays as exp(-t). The other two rest at 1, and would spin round that
 * point if they left it. A fast spin makes I - gamma J need pivots of its own. */
#include <math.h>

#include <sunbatch/sunbatch_bdf.h>
#include <sunmatrix/sunmatrix_cusparse.h>

#include "trust/faults/faults.h"

enum { CELLS = 5, N = 3, ENTRIES = 5 };

#define END SUN_RCONST(0.125)
#define TOLERANCE SUN_RCONST(1e-3)

static struct {
  sunrealtype spin;
  bool quotients;
} now;

static int right_side(const SUNBatchRows* rows, const sunrealtype* y, sunrealtype* ydot,
                      void* user_data) {
  (void)user_data;
  sunrealtype v[CELLS][N];
  test_download(v, y, rows->count * sizeof *v);
  for (int r = 0; r < rows->count; r++) {
    const sunrealtype first = v[r][1] - 1;
    v[r][0] = -v[r][0];
    v[r][1] = now.spin * (v[r][2] - 1);
    v[r][2] = -now.spin * first;
  }
  test_upload(ydot, v, rows->count * sizeof *v);
  return 0;
}

static int jacobian(const SUNBatchRows* rows, const sunrealtype* y, const sunrealtype* fy,
                    sunrealtype* values, void* user_data) {
  (void)y, (void)fy, (void)user_data;
  const sunrealtype block[ENTRIES] = {-1, 0, now.spin, -now.spin, 0};
  for (int r = 0; r < rows->count; r++) test_upload(values + r * ENTRIES, block, sizeof block);
  return 0;
}

/* The matrix is gone when this returns. */
static SUNBatchBDF new_integrator(SUNMemoryHelper helper) {
  static const int rowptrs[] = {0, 1, 3, 5}, columns[] = {0, 1, 2, 1, 2};
  SUNMatrix A = NULL;
  SUNBatchBDF bdf = NULL;
  STEP((A = SUNMatrix_cuSparse_NewCSRWithMemory(N, N, ENTRIES, test_memtype(), helper, NULL,
                                                test_context())));
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, columns));
  STEP((bdf = SUNBatchBDF_Create(right_side, A, test_context())));
  SUNMatDestroy(A);
  CHECK_OK(SUNBatchBDF_SStolerances(bdf, TOLERANCE, TOLERANCE));
  CHECK_OK(SUNBatchBDF_SetJacFn(bdf, now.quotients ? NULL : jacobian));
  CHECK_OK(SUNBatchBDF_SetWorkingCells(bdf, CELLS - 1));
  return bdf;
}

static N_Vector new_states(int cells, SUNMemoryHelper helper) {
  N_Vector y = NULL;
  STEP((y = N_VNew_Batch(cells, N, test_memtype(), helper, test_context())));
  return y;
}

static void check_states(const sunrealtype* states, int cells, sunrealtype t) {
  sunrealtype v[CELLS][N];
  test_download(v, states, cells * sizeof *v);
  for (int i = 0; i < cells * N; i++)
    CHECK_CLOSE(v[i / N][i % N], i % N ? 1 : exp(-t), 5 * TOLERANCE);
}

/* No fault may be blamed on the cells. */
static int advance(SUNBatchBDF bdf, N_Vector y) {
  N_VConst(1, y);
  const int status = SUNBatchBDF_Advance(bdf, y, 0, END);
  CHECK(status != SUNBATCH_CELLS_FAILED);
  if (status == SUN_SUCCESS) check_states(N_VGetData_Batch(y), (int)N_VGetLength(y) / N, END);
  return status;
}

static void advancing_scenario(SUNMemoryHelper helper) {
  SUNBatchBDF bdf = new_integrator(helper);
  N_Vector y = new_states(CELLS, helper);
  STEP_OK(advance(bdf, y));
  if (now.spin == 1) WITHOUT_ALLOCATING(advance(bdf, y));
  N_VDestroy(y);
  SUNBatchBDF_Free(&bdf);
}

TEST(advancing) {
  now.spin = 1;
  for (int quotients = 0; quotients < 2; quotients++) {
    now.quotients = quotients;
    fail_each_allocation(advancing_scenario);
  }
}

TEST(advancing_with_pivots) {
  now.spin = SUN_RCONST(1e9), now.quotients = false;
  fail_each_allocation(advancing_scenario);

  SUNBatchBDF bdf = new_integrator(NULL);
  N_Vector y = new_states(CELLS, NULL);
  CHECK_OK(advance(bdf, y));
  const long before = allocations_so_far();
  CHECK_OK(advance(bdf, y));
  CHECK_MSG(allocations_so_far() > before, "no block took the fallback");
  N_VDestroy(y);
  SUNBatchBDF_Free(&bdf);
}

static void changing_scenario(SUNMemoryHelper helper) {
  SUNBatchBDF bdf = new_integrator(helper);
  N_Vector y = new_states(CELLS, helper);
  N_Vector output = new_states(CELLS, helper);
  STEP_OK(advance(bdf, y));
  const sunrealtype half = END / 2;
  STEP_OK(SUNBatchBDF_SetOutputTimes(bdf, 1, &half, N_VGetData_Batch(output), CELLS * N));
  CHECK_OK(SUNBatchBDF_SetSinglePrecisionFactors(bdf, SUNTRUE));
  STEP_OK(advance(bdf, y));
  check_states(N_VGetData_Batch(output), CELLS, half);
  SUNBatchBDF_Free(&bdf);
  N_VDestroy(y), N_VDestroy(output);
}

TEST(settings_that_need_new_memory) {
  now.spin = 1, now.quotients = false;
  fail_each_allocation(changing_scenario);
}

#if SUNBATCH_HAVE_STEPPER
static bool evolve(SUNStepper stepper, N_Vector y) {
  sunrealtype t = 0;
  return SUNStepper_Evolve(stepper, END, y, &t) == SUN_SUCCESS && t == END;
}

static void stepper_scenario(SUNMemoryHelper helper) {
  SUNBatchBDF bdf = new_integrator(helper);
  N_Vector y = new_states(CELLS, helper);
  SUNStepper stepper = NULL;
  STEP_OK(SUNBatchBDF_CreateSUNStepper(bdf, &stepper));
  N_VConst(1, y);
  STEP_OK(SUNStepper_Reset(stepper, 0, y));
  STEP(evolve(stepper, y));
  check_states(N_VGetData_Batch(y), CELLS, END);
  N_VDestroy(y);
  CHECK_OK(SUNStepper_Destroy(&stepper));
  SUNBatchBDF_Free(&bdf);
}

TEST(as_a_stepper) {
  now.spin = 1, now.quotients = false;
  fail_each_allocation(stepper_scenario);
}
#endif

/* Each box has a vector of its own, and every tenth a new integrator. */
TEST(many_boxes_leave_memory_flat) {
  now.spin = SUN_RCONST(1e9), now.quotients = true;
  int alive = 0;
  for (int life = 0; life < (test_on_gpu() ? 3 : 100); life++) {
    SUNBatchBDF bdf = new_integrator(NULL);
    for (int box = 0; box < 10; box++) {
      N_Vector y = new_states(1 + box % CELLS, NULL);
      CHECK_OK(advance(bdf, y));
      N_VDestroy(y);
    }
    SUNBatchBDF_Free(&bdf);
    if (life == 0) alive = allocations_alive();
    CHECK_EQ(allocations_alive(), alive);
  }
}
