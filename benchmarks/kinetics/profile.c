#include "profile.h"

#include <cuda_runtime_api.h>

#include "io/support.h"
#include "support/bench.h"

/* SUNDIALS' operations carry no user data, so the run being measured is kept here. */
static struct {
  profile* result;
  kin_evaluator* evaluator;
  SUNLinearSolver (*new_solver)(N_Vector, SUNMatrix, SUNContext);
  struct _generic_SUNLinearSolver_Ops solver;
} measured;

static double when_idle(void) {
  if (measured.evaluator->memory != SUNMEMTYPE_HOST) BENCH_REQUIRE(cudaDeviceSynchronize());
  return kin_seconds();
}

static int charge(profile_part part, double start, int status) {
  measured.result->part_seconds[part] += when_idle() - start;
  return status;
}

static bool timed_rhs(kin_evaluator* self, int cells, const sunrealtype* densities,
                      const sunrealtype* states, sunrealtype* result) {
  self = measured.evaluator;
  const double start = when_idle();
  return charge(PART_RHS, start, self->rhs(self, cells, densities, states, result));
}

static bool timed_jacobian(kin_evaluator* self, int cells, const sunrealtype* densities,
                           const sunrealtype* states, sunrealtype* result) {
  self = measured.evaluator;
  const double start = when_idle();
  return charge(PART_JACOBIAN, start, self->jacobian(self, cells, densities, states, result));
}

static int timed_setup(SUNLinearSolver solver, SUNMatrix A) {
  const double start = when_idle();
  return charge(PART_SETUP, start, measured.solver.setup(solver, A));
}

static int timed_solve(SUNLinearSolver solver, SUNMatrix A, N_Vector x, N_Vector b,
                       sunrealtype tolerance) {
  const double start = when_idle();
  return charge(PART_SOLVE, start, measured.solver.solve(solver, A, x, b, tolerance));
}

static SUNLinearSolver new_timed_solver(N_Vector y, SUNMatrix A, SUNContext context) {
  SUNLinearSolver solver = measured.new_solver(y, A, context);
  if (!solver) return NULL;
  measured.solver = *solver->ops;
  solver->ops->setup = timed_setup;
  solver->ops->solve = timed_solve;
  return solver;
}

bool profile_advance(kin_evaluator* evaluator, kin_settings settings, double time_step,
                     const kin_cells* cells, profile* result) {
  *result = (profile){0};
  measured.result = result;
  measured.evaluator = evaluator;
  measured.new_solver = settings.new_solver;
  settings.new_solver = new_timed_solver;
  kin_evaluator timed = *evaluator;
  timed.rhs = timed_rhs;
  timed.jacobian = timed_jacobian;
  const double start = when_idle();
  const bool ok = kin_advance(&timed, &settings, time_step, cells, result->counters);
  result->total_seconds = when_idle() - start;
  return ok;
}
