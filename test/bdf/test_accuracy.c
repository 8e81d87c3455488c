/* Errors and work, beside the published end values and beside one real CVODE for each cell. */
#include <math.h>
#include <stdio.h>

#include "networks.h"

static const network* const networks[] = {&hires, &rober, &pollu};

/* The largest relative error, for components that are not below the absolute tolerance's reach. */
static double error_of(const network* net, const double* y, const double* exact) {
  double error = 0;
  for (int i = 0; i < net->n; i++) {
    const double relative = fabs(y[i] - exact[i]) / (fabs(exact[i]) + net->atol_share);
    if (!(relative <= error)) error = relative;
  }
  return error;
}

static double published_error(const network* net, batch* b) {
  CHECK_OK(batch_advance(b, 0, net->end));
  const double error = error_of(net, b->y[0], net->published);
  batch_free(b);
  return error;
}

static void needs_double(void) {
  if (sizeof(sunrealtype) < sizeof(double)) test_skip("the tolerances need double precision");
}

/* Local errors add up, so the global one may be some tens of tolerances, as it is with CVODE. */
TEST(the_error_falls_with_the_tolerance) {
  needs_double();
  for (int k = 0; k < 3; k++) {
    const network* net = networks[k];
    double log_ratios = 0;
    for (int digits = 3; digits <= 10; digits++) {
      const double rtol = pow(10, -digits);
      double theirs[MAX_COMPONENTS];
      cvode_alone(net, 0, rtol, theirs);
      const double error = published_error(net, network_batch(net, 1, SUNBATCH_CELL_MAJOR, rtol));
      const double their_error = error_of(net, theirs, net->published);
      printf("%s at %g: error %.1e, CVODE's %.1e\n", net->name, rtol, error, their_error);
      CHECK_MSG(error < 100 * rtol, "%s has an error of %g at rtol %g", net->name, error, rtol);
      log_ratios += log(error / their_error);
    }
    CHECK_MSG(exp(log_ratios / 8) < 3, "%s has %g times CVODE's error", net->name,
              exp(log_ratios / 8));
  }
}

TEST(cells_that_differ_take_no_more_work_than_under_a_cvode_each) {
  needs_double();
  enum { CELLS = 17 };
  for (int k = 0; k < 3; k++) {
    const network* net = networks[k];
    double exact[CELLS][MAX_COMPONENTS];
    for (int cell = 0; cell < CELLS; cell++) cvode_alone(net, cell, 1e-11, exact[cell]);
    double all_log_ratios = 0;
    for (int digits = 4; digits <= 8; digits += 2) {
      const double rtol = pow(10, -digits);
      batch* b = network_batch(net, CELLS, SUNBATCH_CELL_MAJOR, rtol);
      CHECK_OK(batch_advance(b, 0, net->end));
      long their_work = 0;
      double log_ratios = 0;
      for (int cell = 0; cell < CELLS; cell++) {
        double theirs[MAX_COMPONENTS];
        their_work += cvode_alone(net, cell, rtol, theirs);
        log_ratios +=
            log(error_of(net, b->y[cell], exact[cell]) / error_of(net, theirs, exact[cell]));
      }
      const double work = (double)batch_counter(b, SUNBATCH_RHS_EVALS) / (double)their_work;
      printf("%s at %g: %.2f times CVODE's right-hand sides, %.2f times its error\n", net->name,
             rtol, work, exp(log_ratios / CELLS));
      CHECK(work <= 1.1);
      all_log_ratios += log_ratios;
      batch_free(b);
    }
    CHECK(exp(all_log_ratios / (3 * CELLS)) < 3);
  }
}

TEST(quotients_layouts_and_single_factors_are_as_accurate) {
  needs_double();
  for (int k = 0; k < 3; k++) {
    for (int variant = 1; variant < 8; variant++) {
      const network* net = networks[k];
      batch* b =
          network_batch(net, 3, variant & 1 ? SUNBATCH_SPECIES_MAJOR : SUNBATCH_CELL_MAJOR, 1e-6);
      if (variant & 2) CHECK_OK(SUNBatchBDF_SetJacFn(b->bdf, NULL));
      CHECK_OK(SUNBatchBDF_SetSinglePrecisionFactors(b->bdf, (variant & 4) != 0));
      const double error = published_error(net, b);
      CHECK_MSG(error < 1e-4, "%s, variant %d: error %g", net->name, variant, error);
    }
  }
}

/* Heat on a line with cold ends, with a source that makes every component decay as e^-t. Its full
 * pattern needs more colours than one group of difference quotients holds. */
enum { POINTS = 37 };

static double profile(int i) {
  return i < 0 || i >= POINTS ? 0 : (i + 1.0) * (POINTS - i);
}

static int heat(const point* at, double* ydot) {
  const double* y = at->y;
  for (int i = 0; i < POINTS; i++) {
    const double curvature = (i > 0 ? y[i - 1] : 0) - 2 * y[i] + (i + 1 < POINTS ? y[i + 1] : 0);
    ydot[i] = 1e4 * (at->cell + 1) * (curvature + 2 * exp(-at->t)) - profile(i) * exp(-at->t);
  }
  return 0;
}

TEST(quotients_of_many_colours_make_a_stiff_problem_easy) {
  needs_double();
  batch* b = batch_new((equations){.n = POINTS, .rhs = heat}, 5, SUNBATCH_SPECIES_MAJOR);
  for (int k = 0; k < 5 * POINTS; k++) b->y[k / POINTS][k % POINTS] = profile(k % POINTS);
  CHECK_OK(batch_advance(b, 0, 2));
  for (int cell = 0; cell < 5; cell++) {
    CHECK(b->steps[cell] < 100); /* an explicit method would take 40,000 */
    for (int i = 0; i < POINTS; i++) CHECK_RELATIVE(b->y[cell][i], profile(i) * exp(-2), 1e-5);
  }
  batch_free(b);
}

/* A <=> B <=> C, written with net fluxes, so that the rates add up to exactly zero near the
 * equilibrium. At long steps, rounding makes I - gamma J singular. */
static double exchange_speed(int cell) {
  return 1e11 * (1 + cell);
}

static int exchange(const point* at, double* ydot) {
  const double* y = at->y;
  ydot[0] = exchange_speed(at->cell) * (1.3 * y[1] - 0.37 * y[0]);
  ydot[2] = exchange_speed(at->cell) * (2.9 * y[1] - 0.11 * y[2]);
  ydot[1] = -ydot[0] - ydot[2];
  return 0;
}

static int exchange_jacobian(const point* at, double* values) {
  const double rates[] = {-0.37, 1.3, 0, 0.37, -1.3 - 2.9, 0.11, 0, 2.9, -0.11};
  for (int k = 0; k < 9; k++) values[k] = exchange_speed(at->cell) * rates[k];
  return 0;
}

TEST(a_conserved_total_does_not_cap_the_step) {
  needs_double();
  enum { CELLS = 20 };
  batch* b = batch_new((equations){.n = 3, .rhs = exchange, .jacobian = exchange_jacobian}, CELLS,
                       SUNBATCH_CELL_MAJOR);
  for (int cell = 0; cell < CELLS; cell++) b->y[cell][0] = 1;
  CHECK_OK(SUNBatchBDF_SStolerances(b->bdf, 1e-8, 1e-14));
  CHECK_OK(batch_advance(b, 0, 1e8));
  const double second = 0.37 / 1.3, third = second * 2.9 / 0.11;
  for (int cell = 0; cell < CELLS; cell++) {
    CHECK_MSG(b->steps[cell] < 1000, "cell %d takes %d steps", cell, b->steps[cell]);
    CHECK_RELATIVE(b->y[cell][2], third / (1 + second + third), 1e-6);
  }
  batch_free(b);
}

/* A fast, lightly damped spring. At long steps both diagonal entries of I - gamma J are far smaller
 * than the others, so the pivots of the analysis fail. Odd cells have a soft spring. */
static double frequency(int cell) {
  return cell % 2 ? 1 : 1e7;
}

static int spring(const point* at, double* ydot) {
  const double w = frequency(at->cell);
  ydot[0] = w * (at->y[1] - cos(at->t)) + cos(at->t);
  ydot[1] = -w * (at->y[0] - sin(at->t)) - sin(at->t);
  return 0;
}

TEST(blocks_that_need_pivots_of_their_own_are_solved) {
  needs_double();
  batch* b = batch_new((equations){.n = 2, .rhs = spring}, 70, SUNBATCH_CELL_MAJOR);
  for (int cell = 0; cell < 70; cell++) b->y[cell][1] = 1;
  CHECK_OK(SUNBatchBDF_SetMaxOrd(b->bdf, 2));
  CHECK_OK(SUNBatchBDF_SStolerances(b->bdf, 1e-6, 1e-6));
  CHECK_OK(SUNBatchBDF_SetInitStep(b->bdf, 1e-4));
  CHECK_OK(batch_advance(b, 0, 1));
  CHECK_CLOSE(b->y[0][0], sin(1), 1e-6);
  CHECK_CLOSE(b->y[1][0], sin(1), 1e-3);
  CHECK(b->steps[0] < 500);
  for (int cell = 2; cell < 70; cell++) check_same_cell(b, cell % 2, b, cell);
  batch_free(b);
}
