/* The features of ARKODE. */
#include <arkode/arkode_arkstep.h>
#include <arkode/arkode_erkstep.h>
#include <arkode/arkode_mristep.h>
#include <arkode/arkode_sprkstep.h>
#include <sunmatrix/sunmatrix_cusparse_dq.h>
#include <sunmemory/sunmemory_batch.h>

#include "trial.h"

#if SUNDIALS_FROM(2)
#include <arkode/arkode_lsrkstep.h>
#include <arkode/arkode_splittingstep.h>
#endif
#if SUNDIALS_FROM(3)
#include <nvector/nvector_manyvector.h>
#include <sunadjointcheckpointscheme/sunadjointcheckpointscheme_fixed.h>
#endif

#define FIXED_STEP (END / 64)

static void* prepare(trial* run, void* arkode) {
  CHECK_OK(ARKodeSetUserData(arkode, run) || ARKodeSStolerances(arkode, RTOL, ATOL));
  CHECK_OK(ARKodeSetMaxNumSteps(arkode, 10000));
  return arkode;
}

static void attach(void* arkode, linear_system system) {
  CHECK_OK(ARKodeSetLinearSolver(arkode, system.solver, system.A));
  CHECK_OK(ARKodeSetJacFn(arkode, model_jacobian));
}

/* The model is the implicit part. */
static void* start(trial* run, ARKRhsFn explicit_part) {
  void* arkode = prepare(run, ARKStepCreate(explicit_part, model_rhs, 0, run->y, test_context()));
  attach(arkode, run->system);
  return arkode;
}

static void advance(trial* run, void* arkode, sunrealtype end) {
  sunrealtype t = 0;
  CHECK_OK(ARKodeEvolve(arkode, end, run->y, &t, ARK_NORMAL));
  record_vector(run, run->y);
}

static void finish(trial* run, void* arkode) {
  advance(run, arkode, END);
  ARKodeFree(&arkode);
}

static int decay(sunrealtype t, N_Vector y, N_Vector ydot, void* run) {
  (void)t, (void)run;
  N_VScale(-1, y, ydot);
  return 0;
}

static void imex(trial* run) {
  sunrealtype t = 0;
  void* arkode = start(run, decay);
  CHECK_OK(ARKodeSVtolerances(arkode, RTOL, trial_input(run, (sunrealtype[]){ATOL, RTOL, ATOL})));
  CHECK_OK(ARKodeSetConstraints(arkode, trial_input(run, (sunrealtype[]){1, 2, 0})));
  CHECK_OK(ARKodeSetInterpolantType(arkode, ARK_INTERP_LAGRANGE));
  CHECK_OK(ARKodeSetPredictorMethod(arkode, 1) || ARKodeRootInit(arkode, 1, model_root));
  CHECK_EQ(ARKodeEvolve(arkode, END, run->y, &t, ARK_NORMAL), ARK_ROOT_RETURN);
  CHECK_CLOSE(get(run->y).at[1][0], 0.5, RTOL);
  record(run, t);
  CHECK_OK(ARKodeSetStopTime(arkode, END)); /* no tolerance bounds an interpolated value */
  CHECK_EQ(ARKodeEvolve(arkode, END, run->y, &t, ARK_NORMAL), ARK_TSTOP_RETURN);
  record_vector(run, run->y);
  CHECK_CLOSE(N_VL1Norm(run->y), CELLS * exp(-END), AGREEMENT);
  check_statistics(ARKodePrintAllStats, arkode, "Jac fn evals");
  ARKodeFree(&arkode);
}

TEST(imex_with_vector_tolerances_constraints_root_finding_and_statistics) {
  compare(imex);
}

static int growing_mass(sunrealtype t, SUNMatrix M, void* run, N_Vector tmp1, N_Vector tmp2,
                        N_Vector tmp3) {
  (void)run, (void)tmp1, (void)tmp2, (void)tmp3;
  blocks values = {.cells = CELLS};
  for (int row = 0; row < CELLS * N; row++) {
    values.at[row / N][row % N][row % N] = 1 + t;
    values.at[row / N][row % N][(row + 1) % N] = SUN_RCONST(0.25);
  }
  return put_blocks(M, values);
}

static void mass_matrix(trial* run) {
  void* arkode = start(run, NULL);
  const linear_system mass = trial_system(run, run->y);
  CHECK_OK(ARKodeSetMassLinearSolver(arkode, mass.solver, mass.A, SUNTRUE));
  CHECK_OK(ARKodeSetMassFn(arkode, growing_mass));
  CHECK_OK(ARKodeResStolerance(arkode, ATOL));
  finish(run, arkode);
}

TEST(a_mass_matrix_that_depends_on_time) {
  compare(mass_matrix);
}

static void resizing(trial* run) {
  void* arkode = start(run, NULL);
  advance(run, arkode, END / 2);
  run->y = trial_vector(run, MOST_CELLS, get(run->y).at[0]);
  CHECK_OK(ARKodeResize(arkode, run->y, 1, END / 2, NULL, NULL));
  attach(arkode, trial_system(run, run->y));
  finish(run, arkode);
}

TEST(resizing) {
  compare(resizing);
}

/* y0' = -y1 and y1' = y0 in each cell, whole or by parts. */
static int rotate_part(N_Vector y, N_Vector ydot, sunrealtype first, sunrealtype second) {
  const entries state = get(y);
  entries slope = {.cells = state.cells};
  for (int cell = 0; cell < state.cells; cell++) {
    slope.at[cell][0] = -first * state.at[cell][1];
    slope.at[cell][1] = second * state.at[cell][0];
  }
  return put(ydot, slope);
}

static int rotation(sunrealtype t, N_Vector y, N_Vector ydot, void* run) {
  (void)t, (void)run;
  return rotate_part(y, ydot, 1, 1);
}

static int force(sunrealtype t, N_Vector y, N_Vector ydot, void* run) {
  (void)t, (void)run;
  return rotate_part(y, ydot, 1, 0);
}

static int velocity(sunrealtype t, N_Vector y, N_Vector ydot, void* run) {
  (void)t, (void)run;
  return rotate_part(y, ydot, 0, 1);
}

static int energy(N_Vector y, sunrealtype* value, void* run) {
  (void)run;
  *value = N_VDotProd(y, y) / 2;
  return 0;
}

static int energy_gradient(N_Vector y, N_Vector gradient, void* run) {
  (void)run;
  N_VScale(1, y, gradient);
  return 0;
}

static void finish_rotation(trial* run, void* arkode) {
  finish(run, arkode);
  CHECK_CLOSE(get(run->y).at[2][0], 0.8 * cos(END) - 0.15 * sin(END), AGREEMENT);
}

static void relaxation(trial* run) {
  void* arkode = prepare(run, ERKStepCreate(rotation, 0, run->y, test_context()));
  CHECK_OK(ARKodeSetRelaxFn(arkode, energy, energy_gradient));
  finish_rotation(run, arkode);
}

TEST(an_explicit_method_with_relaxation) {
  compare(relaxation);
}

static void symplectic(trial* run) {
  void* arkode = SPRKStepCreate(force, velocity, 0, run->y, test_context());
  CHECK_OK(ARKodeSetFixedStep(arkode, FIXED_STEP));
  finish_rotation(run, arkode);
}

TEST(a_symplectic_method) {
  compare(symplectic);
}

static void multirate(trial* run) {
  void* fast = start(run, NULL);
  MRIStepInnerStepper stepper = NULL;
#if SUNDIALS_FROM(2)
  CHECK_OK(ARKodeCreateMRIStepInnerStepper(fast, &stepper));
#else
  CHECK_OK(ARKStepCreateMRIStepInnerStepper(fast, &stepper));
#endif
  void* slow = MRIStepCreate(decay, NULL, 0, run->y, stepper, test_context());
  CHECK_OK(ARKodeSetFixedStep(slow, END / 8));
  finish(run, slow);
  CHECK_OK(MRIStepInnerStepper_Free(&stepper));
  ARKodeFree(&fast);
}

TEST(a_multirate_method) {
  compare(multirate);
}

#if SUNDIALS_FROM(2)
static void splitting(trial* run) {
  void* parts[] = {start(run, NULL), prepare(run, ERKStepCreate(decay, 0, run->y, test_context()))};
  SUNStepper steppers[2];
  for (int k = 0; k < 2; k++) CHECK_OK(ARKodeCreateSUNStepper(parts[k], &steppers[k]));
  void* arkode = SplittingStepCreate(steppers, 2, 0, run->y, test_context());
  CHECK_OK(ARKodeSetFixedStep(arkode, END / 8));
  finish(run, arkode);
  for (int k = 0; k < 2; k++) SUNStepper_Destroy(&steppers[k]), ARKodeFree(&parts[k]);
}

TEST(operator_splitting) {
  compare(splitting);
}

static void low_storage(trial* run) {
  finish(run, prepare(run, LSRKStepCreateSSP(model_rhs, 0, run->y, test_context())));
}

TEST(a_low_storage_method) {
  compare(low_storage);
}
#endif

#if SUNDIALS_FROM(3)
static int adjoint_rhs(sunrealtype t, N_Vector y, N_Vector sens, N_Vector slope, void* run) {
  (void)t;
  return put(N_VGetSubvector_ManyVector(slope, 0),
             model_transposed_product(run, y, 1, N_VGetSubvector_ManyVector(sens, 0)));
}

/* The checkpoints go through our helper in every run, so difference quotients are the judge. */
static void discrete_adjoint(trial* run) {
  sunrealtype t = 0;
  SUNContext ctx = test_context();
  SUNMemoryHelper helper = SUNMemoryHelper_Batch(ctx);
  SUNAdjointCheckpointScheme checkpoints = NULL;
  CHECK_OK(SUNAdjointCheckpointScheme_Create_Fixed(SUNDATAIOMODE_INMEM, helper, 1, 512, SUNTRUE,
                                                   ctx, &checkpoints));
  void* arkode = prepare(run, ERKStepCreate(model_rhs, 0, run->y, ctx));
  CHECK_OK(ARKodeSetFixedStep(arkode, FIXED_STEP));
  CHECK_OK(ARKodeSetAdjointCheckpointScheme(arkode, checkpoints));
  advance(run, arkode, END);

  N_Vector lambda = trial_vector(run, CELLS, (sunrealtype[]){0, 0, 1});
  N_Vector sens = N_VNew_ManyVector(1, &lambda, ctx);
  SUNAdjointStepper stepper = NULL;
  CHECK_OK(ERKStepCreateAdjointStepper(arkode, adjoint_rhs, END, sens, ctx, &stepper));
  CHECK_OK(SUNAdjointStepper_Evolve(stepper, 0, sens, &t));
  record_vector(run, lambda);

  /* The derivative of y2(END) by y0(0), from two more runs. */
  const sunrealtype shift = SUN_RCONST(0.01);
  sunrealtype ends[2];
  for (int side = 0; side < 2; side++) {
    N_Vector y =
        trial_vector(run, CELLS, (sunrealtype[]){0.8 + (2 * side - 1) * shift, 0.15, 0.05});
    void* shifted = prepare(run, ERKStepCreate(model_rhs, 0, y, ctx));
    CHECK_OK(ARKodeSetFixedStep(shifted, FIXED_STEP) ||
             ARKodeEvolve(shifted, END, y, &t, ARK_NORMAL));
    ends[side] = get(y).at[1][2];
    ARKodeFree(&shifted);
  }
  CHECK_RELATIVE(get(lambda).at[1][0], (ends[1] - ends[0]) / (2 * shift), 1e-3);

  SUNAdjointStepper_Destroy(&stepper);
  N_VDestroy(sens);
  ARKodeFree(&arkode);
  SUNAdjointCheckpointScheme_Destroy(&checkpoints);
  SUNMemoryHelper_Destroy(helper);
}

TEST(a_discrete_adjoint_with_checkpoints_in_our_helper) {
  compare(discrete_adjoint);
}
#endif

#if SUNDIALS_FROM(9)
/* The right-hand side only reads what the function before it has computed. */
static entries prepared_rates;

static int before_rhs(sunrealtype t, N_Vector y, void* run) {
  (void)t;
  prepared_rates = model_rates(run, y);
  return 0;
}

static int prepared_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* run) {
  (void)t, (void)y, (void)run;
  return put(ydot, prepared_rates);
}

static int whole_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* run) {
  const int status = before_rhs(t, y, run);
  return status ? status : prepared_rhs(t, y, ydot, run);
}

static void quotients_with_a_preparation(trial* run) {
  void* arkode = prepare(run, ARKStepCreate(NULL, prepared_rhs, 0, run->y, test_context()));
  attach(arkode, run->system);
  CHECK_OK(ARKodeSetPreRhsFn(arkode, before_rhs));
  if (run->kind != STOCK) {
    CHECK_OK(SUNMatrix_cuSparse_SetDQRhsFn(run->system.A, whole_rhs, arkode, ARKodeGetErrWeights,
                                           ARKodeGetCurrentStep));
    CHECK_OK(ARKodeSetJacFn(arkode, SUNMatrix_cuSparse_DQJacODE));
  }
  advance(run, arkode, END);
  SUNMatrix J = NULL;
  CHECK_OK(ARKodeGetJac(arkode, &J));
  if (run->kind != STOCK) {
    sunrealtype first = 0;
    test_download(&first, SUNMatrix_cuSparse_BlockData(J, 1), sizeof first);
    CHECK_RELATIVE(first, -11, 0.01);
  }
  ARKodeFree(&arkode);
}

TEST(difference_quotients_get_a_function_that_includes_the_preparation) {
  compare(quotients_with_a_preparation);
}
#endif
