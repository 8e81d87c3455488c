/* One cell's decisions: whether its iteration has converged and its step is good, and which step,
 * order, Jacobian and factors come next. They use nothing but the cell's own data. The constants
 * are those of CVODE's manual. Compiles as C and as CUDA. */
#ifndef SMC_BDF_CONTROL_H
#define SMC_BDF_CONTROL_H

#include <float.h>

#include "bdf/formula.h"
#include "lu/safety.h"

/* A decision is a SUNBatchStatus for a cell that is done, or else what the cell needs next. */
enum {
  SMC_BDF_NEEDS_RHS = 2,
  SMC_BDF_NEEDS_FACTORS = 4,
  SMC_BDF_NEEDS_JACOBIAN = 8,
  SMC_BDF_NEEDS_PIVOTS = 16,
  SMC_BDF_NEEDS_ALL = SMC_BDF_NEEDS_FACTORS | SMC_BDF_NEEDS_JACOBIAN
};

enum {
  SMC_BDF_MAX_ITERATIONS = 3,
  SMC_BDF_MAX_NEWTON_FAILURES = 10,
  SMC_BDF_MAX_ERROR_FAILURES = 7,
  SMC_BDF_MAX_STALLS = 250,  /* enough to cross a front that is sharper than the time's rounding */
  SMC_BDF_FACTORS_LIFE = 20, /* steps */
  SMC_BDF_JACOBIAN_LIFE = 51
};

/* Of the local error test's tolerance, for the Newton iteration. */
#define SMC_BDF_NEWTON_SHARE 0.1

/* NaN in `a` gives b. */
SMC_PORTABLE double smc_bdf_min(double a, double b) {
  return a < b ? a : b;
}

SMC_PORTABLE double smc_bdf_max(double a, double b) {
  return a > b ? a : b;
}

/* By how much a step can grow whose error, with its safety factor, goes as h to that power. A few
 * digits are enough. */
SMC_PORTABLE double smc_bdf_growth(double error, int power) {
  return 1.0F / (exp2f(log2f((float)error) / (float)power) + 1e-6F);
}

/* The same, but 0 if it is too small a gain to be worth new factors. */
SMC_PORTABLE double smc_bdf_useful_growth(double error, int power) {
  double least = 1.5;
  SMC_BDF_UP(j, 1) least *= j < power ? 1.5 : 1;
  return error * least <= 1 ? smc_bdf_growth(error, power) : 0;
}

SMC_PORTABLE double smc_bdf_gamma(const smc_bdf_cell* cell) {
  return cell->h * cell->formula.inverse_l1;
}

SMC_PORTABLE void smc_bdf_resize(smc_bdf_cell* cell, double size, smc_bdf_action* action) {
  const double h = copysign(size, cell->end - cell->start);
  if (h == cell->h) return;
  action->stretch = (sunrealtype)(h / cell->h);
  cell->steady = 0;
  cell->h = h;
}

/* Starts a Newton iteration from the prediction. `needs` is what must be renewed in any case. */
SMC_PORTABLE int smc_bdf_iterate(smc_bdf_cell* cell, int needs) {
  const double gamma = smc_bdf_gamma(cell);
  if (cell->factored_gamma == 0) needs = SMC_BDF_NEEDS_ALL;
  if (cell->steps >= cell->factored_at + SMC_BDF_FACTORS_LIFE ||
      fabs(gamma - cell->factored_gamma) > 0.3 * fabs(cell->factored_gamma)) {
    needs |= SMC_BDF_NEEDS_FACTORS;
  }
  if (needs) {
    if (cell->steps >= cell->jacobian_at + SMC_BDF_JACOBIAN_LIFE) needs = SMC_BDF_NEEDS_ALL;
    cell->factored_gamma = gamma;
    cell->factored_at = cell->steps;
    cell->rate = 1;
  }
  cell->fresh_jacobian = needs & SMC_BDF_NEEDS_JACOBIAN;
  if (cell->fresh_jacobian) {
    cell->jacobian_at = cell->steps;
    cell->jac_evals++;
  }
  cell->scale = needs ? 1 : 2 * cell->factored_gamma / (cell->factored_gamma + gamma);
  cell->purpose = SMC_BDF_NEWTON;
  cell->iteration = 0;
  return needs | SMC_BDF_NEEDS_RHS;
}

/* Tries a step of that size, as far as the limits and the end allow. */
SMC_PORTABLE int smc_bdf_try_step(const smc_bdf_limits* limits, smc_bdf_cell* cell, double size,
                                  int needs, smc_bdf_action* action) {
  const double span = cell->end - cell->start;
  const double remaining = fabs(span - cell->elapsed);
  cell->uncut = smc_bdf_min(smc_bdf_max(size, limits->min_step), limits->max_step);
  cell->ends = cell->uncut >= remaining - 4 * DBL_EPSILON * fabs(span);
  smc_bdf_resize(cell, cell->ends ? remaining : cell->uncut, action);
  /* Once all the steps that it looks back on are equal, the formula stays as it is. */
  if (cell->steady <= cell->order) {
    smc_bdf_make_formula(cell);
    cell->steady++;
  }
  return smc_bdf_iterate(cell, needs);
}

/* The saved correction is of the step before, and goes as h^(q+1). */
SMC_PORTABLE double smc_bdf_trend(const smc_bdf_limits* limits, const smc_bdf_cell* cell) {
  if (cell->wait != 1 || cell->order == limits->order) return 0;
  double trend = cell->formula.derivative / cell->saved_derivative;
  for (int k = 0; cell->h != cell->past[0] && k <= cell->order; k++) {
    trend *= cell->h / cell->past[0];
  }
  return trend;
}

/* Drops the history. A size of 0 is then estimated. */
SMC_PORTABLE int smc_bdf_ask_slope(smc_bdf_cell* cell, double size) {
  cell->purpose = SMC_BDF_SLOPE;
  cell->order = cell->steady = 0;
  cell->uncut = size;
  return SMC_BDF_NEEDS_RHS;
}

SMC_PORTABLE int smc_bdf_after_slope(const smc_bdf_limits* limits, smc_bdf_cell* cell,
                                     const smc_bdf_measures* measures, smc_bdf_action* action) {
  if (measures->flag) return SUNBATCH_FLAGGED;
  if (measures->bad_tolerance) return SUNBATCH_ILL_INPUT;
  if (!isfinite(measures->change)) return SUNBATCH_NOT_FINITE;
  if (measures->negative > 0) return SUNBATCH_NEGATIVE;
  const double span = cell->end - cell->start;
  const bool estimates = cell->uncut == 0;
  /* The probe moves no component by more than a thousandth. */
  const double size = estimates ? smc_bdf_min(0.01 / measures->change, 0.001 * fabs(span))
                                : smc_bdf_min(cell->uncut, fabs(span));
  cell->h = copysign(size, span);
  cell->order = 1;
  action->slope = (sunrealtype)cell->h;
  if (!estimates) return smc_bdf_try_step(limits, cell, cell->uncut, SMC_BDF_NEEDS_FACTORS, action);
  cell->purpose = SMC_BDF_PROBE;
  return SMC_BDF_NEEDS_RHS;
}

/* The first step is half of that whose error, h^2 y'' / 2, meets the tolerance. */
SMC_PORTABLE int smc_bdf_after_probe(const smc_bdf_limits* limits, smc_bdf_cell* cell,
                                     const smc_bdf_measures* measures, smc_bdf_action* action) {
  if (measures->flag || !isfinite(measures->change)) {
    if (++cell->newton_failures == SMC_BDF_MAX_NEWTON_FAILURES) {
      return measures->flag ? SUNBATCH_FLAGGED : SUNBATCH_NOT_FINITE;
    }
    smc_bdf_resize(cell, 0.1 * fabs(cell->h), action);
    return SMC_BDF_NEEDS_RHS;
  }
  const double growth = cell->newton_failures ? 1 : smc_bdf_min(sqrt(0.5 / measures->change), 1e5);
  const double size = smc_bdf_min(growth * fabs(cell->h), 0.05 * fabs(cell->end - cell->start));
  cell->newton_failures = 0;
  return smc_bdf_try_step(limits, cell, size, SMC_BDF_NEEDS_ALL, action);
}

/* Retries a failed step at that part of its size, or gives up for that reason. */
SMC_PORTABLE int smc_bdf_retry(const smc_bdf_limits* limits, smc_bdf_cell* cell, int reason,
                               double part, smc_bdf_action* action) {
  if (cell->guessed) {
    cell->guessed = false;
    return smc_bdf_ask_slope(cell, 0);
  }
  const double size = fabs(cell->h);
  cell->steady = 0;
  if (size <= limits->min_step) return reason;
  if (reason == SUNBATCH_NEGATIVE) {
    if (++cell->sign_failures == SMC_BDF_MAX_NEWTON_FAILURES) return reason;
    return smc_bdf_try_step(limits, cell, part * size, SMC_BDF_NEEDS_ALL, action);
  }
  if (reason != SUNBATCH_ERR_FAILURE) {
    /* Otherwise a cell would creep up on a point that it cannot pass, until its steps run out. */
    const bool blocked =
        reason != SUNBATCH_CONV_FAILURE && size <= 64 * SUN_UNIT_ROUNDOFF * fabs(cell->elapsed);
    if (blocked || ++cell->newton_failures == SMC_BDF_MAX_NEWTON_FAILURES) return reason;
    return smc_bdf_try_step(limits, cell, part * size, SMC_BDF_NEEDS_ALL, action);
  }
  if (++cell->error_failures == SMC_BDF_MAX_ERROR_FAILURES) return reason;
  if (cell->error_failures >= 2) part = smc_bdf_min(part, 0.2);
  if (cell->error_failures > 3) { /* the history is not to be trusted */
    part = 0.1;
    if (cell->order == 1) {
      cell->wait = 10;
      return smc_bdf_ask_slope(cell, part * size);
    }
    smc_bdf_change_order(cell, -1, action);
  }
  return smc_bdf_try_step(limits, cell, part * size, SMC_BDF_NEEDS_FACTORS, action);
}

/* After an accepted step with that error: reviews the order if it is time, and returns how much the
 * step can grow. */
SMC_PORTABLE double smc_bdf_choose(const smc_bdf_limits* limits, smc_bdf_cell* cell,
                                   const smc_bdf_measures* measures, double error,
                                   smc_bdf_action* action) {
  const int q = cell->order;
  double growth = smc_bdf_useful_growth(6 * error, q + 1);
  int change = 0;
  if (cell->wait == 0) {
    cell->wait = 2;
    const double lower =
        q > 1 ? smc_bdf_useful_growth(6 * measures->lower * cell->formula.lower, q) : 0;
    const double higher =
        q < limits->order
            ? smc_bdf_useful_growth(10 * measures->higher * cell->formula.higher, q + 2)
            : 0;
    if (lower > growth) growth = lower, change = -1;
    if (higher > growth) growth = higher, change = 1;
  }
  if (growth == 0) return 1;
  if (change) smc_bdf_change_order(cell, change, action);
  return smc_bdf_min(growth, cell->steps == 1 ? 1e4 : 10);
}

SMC_PORTABLE int smc_bdf_accept(const smc_bdf_limits* limits, smc_bdf_cell* cell,
                                const smc_bdf_measures* measures, double error,
                                smc_bdf_action* action) {
  const bool was_retried = cell->newton_failures || cell->error_failures || cell->sign_failures;
  cell->newton_failures = cell->error_failures = cell->sign_failures = 0;
  cell->guessed = false;
  cell->steps++;
  cell->stalls += cell->elapsed + cell->h == cell->elapsed;
  cell->elapsed = cell->ends ? cell->end - cell->start : cell->elapsed + cell->h;
  cell->last_step = cell->uncut;
  SMC_BDF_DOWN(j, 2) cell->past[j - 1] = cell->past[j - 2];
  cell->past[0] = cell->h;

  action->accepts = true;
  SMC_BDF_UP(j, 1) action->l[j - 1] = (sunrealtype)cell->formula.l[j];
  action->start = cell->start;
  action->elapsed = cell->elapsed;
  action->h = cell->h;
  if (cell->ends) return SUNBATCH_SUCCESS;
  if (cell->stalls == SMC_BDF_MAX_STALLS) return SUNBATCH_ERR_FAILURE;
  if (cell->steps >= limits->steps) return SUNBATCH_TOO_MUCH_WORK;

  if (--cell->wait == 1 && cell->order < limits->order) {
    action->saves = true;
    cell->saved_derivative = cell->formula.derivative;
  }
  if (was_retried && cell->wait < 2) cell->wait = 2;
  const double growth = was_retried ? 1 : smc_bdf_choose(limits, cell, measures, error, action);
  return smc_bdf_try_step(limits, cell, growth * fabs(cell->h), 0, action);
}

/* The iteration has failed. An old Jacobian gets the blame first. */
SMC_PORTABLE int smc_bdf_not_converged(const smc_bdf_limits* limits, smc_bdf_cell* cell, int reason,
                                       smc_bdf_action* action) {
  if (cell->fresh_jacobian || reason == SUNBATCH_FLAGGED) {
    return smc_bdf_retry(limits, cell, reason, 0.25, action);
  }
  const double drift = fabs(smc_bdf_gamma(cell) / cell->factored_gamma - 1);
  return smc_bdf_iterate(cell, drift < 0.2 ? SMC_BDF_NEEDS_ALL : SMC_BDF_NEEDS_FACTORS);
}

SMC_PORTABLE int smc_bdf_after_update(const smc_bdf_limits* limits, smc_bdf_cell* cell,
                                      const smc_bdf_measures* measures, smc_bdf_action* action) {
  const double update = measures->change;
  const int trouble = measures->flag                  ? SUNBATCH_FLAGGED
                      : !isfinite(update)             ? SUNBATCH_NOT_FINITE
                      : measures->block == SMC_FAILED ? SUNBATCH_SINGULAR
                                                      : SUNBATCH_SUCCESS;
  if (trouble) return smc_bdf_not_converged(limits, cell, trouble, action);
  action->iterated = cell->iteration > 0;
  if (measures->block == SMC_REJECTED) {
    action->iterates = true;
    return SMC_BDF_NEEDS_RHS | SMC_BDF_NEEDS_PIVOTS;
  }

  action->scale = (sunrealtype)cell->scale;
  if (action->iterated) cell->rate = smc_bdf_max(update / cell->last_update, 0.3 * cell->rate);
  const double constant = cell->formula.error;
  if (update * smc_bdf_min(cell->rate, 1) * constant > SMC_BDF_NEWTON_SHARE) {
    const bool diverges = action->iterated && update > 2 * cell->last_update;
    if (diverges || ++cell->iteration == SMC_BDF_MAX_ITERATIONS) {
      return smc_bdf_not_converged(limits, cell, SUNBATCH_CONV_FAILURE, action);
    }
    cell->last_update = update;
    action->iterates = true;
    return SMC_BDF_NEEDS_RHS;
  }

  /* What is below zero by less than the iteration's own error is set to zero. */
  if (measures->negative * constant > SMC_BDF_NEWTON_SHARE) {
    const double part = smc_bdf_max(0.9 * measures->reach, 0.1);
    return smc_bdf_retry(limits, cell, SUNBATCH_NEGATIVE, part, action);
  }
  const double error = measures->correction * constant;
  if (error <= 1) return smc_bdf_accept(limits, cell, measures, error, action);
  const double part = smc_bdf_max(smc_bdf_growth(6 * error, cell->order + 1), 0.1);
  return smc_bdf_retry(limits, cell, SUNBATCH_ERR_FAILURE, part, action);
}

SMC_PORTABLE int smc_bdf_judge(const smc_bdf_limits* limits, smc_bdf_cell* cell,
                               const smc_bdf_measures* measures, smc_bdf_action* action) {
  cell->rhs_evals++;
  if (measures->flag < 0) return SUNBATCH_FLAGGED;
  if (cell->purpose == SMC_BDF_NEWTON) return smc_bdf_after_update(limits, cell, measures, action);
  if (cell->purpose == SMC_BDF_PROBE) return smc_bdf_after_probe(limits, cell, measures, action);
  return smc_bdf_after_slope(limits, cell, measures, action);
}

#endif
