/* Two one-sided quotients, with steps h and 2.7 h away from zero, extrapolate to h = 0, and their
 * difference bounds the truncation error. That is done twice. A step in proportion to the component
 * resolves sharp features but drowns in rounding if the component is tiny; one in proportion to the
 * block's largest component does the opposite. */
#include "dq/probe.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* Not a small fraction, so that differences of a few units in the last place cannot agree. */
#define FAR_RATIO 2.718
#define TRUNCATION_SAFETY 4.0
#define ROUNDING_SAFETY 64.0
#define GRAIN_SAFETY 4.0
#define LEVELLING 0.8

enum { HOST_VECTORS = 7 };

static int64_t length_of(const smc_dq_probe* probe) {
  return (int64_t)probe->shape.nblocks * probe->shape.blocksize;
}

static SUNErrCode download(const smc_dq_probe* probe, N_Vector v, const char* name,
                           sunrealtype* host) {
  sunrealtype* data = NULL;
  SMC_TRY(smc_dq_open(probe->matrix, &probe->shape, v, name, &data));
  return smc_download(&probe->matrix->exec, host, data, length_of(probe) * sizeof *host);
}

static double step_of(const smc_dq_probe* probe, int block, int column, sunbooleantype wide,
                      double ratio) {
  const sunrealtype y = probe->y[smc_dq_index(&probe->shape, block, column)];
  const double root = cbrt(SUN_UNIT_ROUNDOFF);
  const double scale = probe->scale[block];
  const double size = wide ? scale : fmax(fabs(y), root * root * scale);
  return (sunrealtype)(y + ratio * root * (y < 0 ? -size : size)) - (double)y;
}

/* target = base + factor * step in one column. */
static SUNErrCode upload_moved(const smc_dq_probe* probe, N_Vector target, const sunrealtype* base,
                               double factor, int column, sunbooleantype wide, double ratio) {
  const size_t bytes = length_of(probe) * sizeof *base;
  memcpy(probe->staged, base, bytes);
  for (int block = 0; block < probe->shape.nblocks; block++) {
    const int64_t i = smc_dq_index(&probe->shape, block, column);
    probe->staged[i] = (sunrealtype)(base[i] + factor * step_of(probe, block, column, wide, ratio));
  }
  sunrealtype* data = NULL;
  SMC_TRY(smc_dq_open(probe->matrix, &probe->shape, target, "a work vector", &data));
  return smc_upload(&probe->matrix->exec, data, probe->staged, bytes);
}

/* A ratio of 0 gives the state itself. *refused says that the function asked for a smaller step,
 * which only a wide one may cause. */
static SUNErrCode evaluate(const smc_dq_probe* probe, int column, sunbooleantype wide, double ratio,
                           sunrealtype* f, sunbooleantype* refused) {
  const smc_dq_problem* problem = probe->problem;
  SMC_TRY(upload_moved(probe, probe->moved_y, probe->y, 1, column, wide, ratio));
  if (problem->yp) {
    SMC_TRY(upload_moved(probe, probe->moved_yp, probe->yp, problem->cj, column, wide, ratio));
  }
  SMC_TRY(smc_view_close(probe->matrix, &probe->state));
  const int flag = smc_dq_evaluate(problem, probe->moved_y, probe->moved_yp, probe->moved_f);
  if (flag == 0) return download(probe, probe->moved_f, "the function value", f);
  *refused = SUNTRUE;
  if (flag > 0 && wide) return SUN_SUCCESS;
  SUNContext sunctx = probe->matrix->exec.sunctx;
  if (ratio == 0) {
    return SMC_FAIL(sunctx, SUN_ERR_USER_FCN_FAIL, "the function returned %d at the state", flag);
  }
  return SMC_FAIL(sunctx, SUN_ERR_USER_FCN_FAIL,
                  "the function returned %d when column %d was perturbed", flag, column);
}

/* The largest power of two that x is a multiple of; infinite for 0. */
static double grain_of(double x) {
  if (x == 0 || !isfinite(x)) return INFINITY;
  int exponent = 0;
  const uint64_t digits = (uint64_t)ldexp(frexp(fabs(x), &exponent), DBL_MANT_DIG);
  return ldexp((double)(digits & -digits), exponent - DBL_MANT_DIG);
}

/* Large terms that cancel in f leave its changes as multiples of their last place. */
static double cancellation_noise(double near_change, double far_change) {
  const double grain = fmin(grain_of(near_change), grain_of(far_change));
  return isinf(grain) ? 0 : GRAIN_SAFETY * grain;
}

static smc_dq_estimate extrapolate(const smc_dq_probe* probe, int64_t i, double near, double far) {
  const double near_change = (double)probe->near_f[i] - probe->f[i];
  const double far_change = (double)probe->far_f[i] - probe->f[i];
  const double drift = far_change / far - near_change / near;
  const double value = near_change / near - drift * near / (far - near);
  const double rounding = ROUNDING_SAFETY * SUN_UNIT_ROUNDOFF * probe->magnitude[i];
  /* If f levels off within the step, its slope at the start may be anything. */
  if (fabs(far_change * near / far) + rounding < LEVELLING * fabs(near_change)) {
    return (smc_dq_estimate){value, INFINITY};
  }
  const double noise = fmax(rounding, cancellation_noise(near_change, far_change));
  return (smc_dq_estimate){value, TRUNCATION_SAFETY * fabs(drift) + noise / fabs(near)};
}

/* The wide step wins if it is sharper and consistent, or if the narrow one left f untouched. */
static sunbooleantype improves(smc_dq_estimate wide, smc_dq_estimate narrow) {
  if (!isfinite(wide.value)) return SUNFALSE;
  if (narrow.value == 0 && wide.value != 0 && wide.error < fabs(wide.value)) return SUNTRUE;
  if (isinf(narrow.error)) return SUNFALSE;
  return wide.error < narrow.error && fabs(wide.value - narrow.value) <= wide.error + narrow.error;
}

static SUNErrCode estimate_column(const smc_dq_probe* probe, int column, sunbooleantype wide) {
  sunbooleantype refused = SUNFALSE;
  SMC_TRY(evaluate(probe, column, wide, 1, probe->near_f, &refused));
  SMC_TRY(evaluate(probe, column, wide, FAR_RATIO, probe->far_f, &refused));
  if (refused) return SUN_SUCCESS;
  for (int block = 0; block < probe->shape.nblocks; block++) {
    const double near = step_of(probe, block, column, wide, 1);
    const double far = step_of(probe, block, column, wide, FAR_RATIO);
    for (int row = 0; row < probe->shape.blocksize; row++) {
      const int64_t i = smc_dq_index(&probe->shape, block, row);
      const smc_dq_estimate estimate = extrapolate(probe, i, near, far);
      if (!wide || improves(estimate, probe->column[i])) probe->column[i] = estimate;
    }
  }
  return SUN_SUCCESS;
}

SUNErrCode smc_dq_probe_column(smc_dq_probe* probe, int column) {
  SMC_TRY(estimate_column(probe, column, SUNFALSE));
  return estimate_column(probe, column, SUNTRUE);
}

static SUNErrCode allocate(smc_dq_probe* probe) {
  const size_t length = length_of(probe);
  probe->y = calloc(HOST_VECTORS * length + probe->shape.nblocks, sizeof(sunrealtype));
  probe->column = calloc(length, sizeof *probe->column);
  if (!probe->y || !probe->column) return SMC_OUT_OF_MEMORY(probe->matrix->exec.sunctx);
  probe->yp = probe->y + length;
  probe->f = probe->yp + length;
  probe->staged = probe->f + length;
  probe->near_f = probe->staged + length;
  probe->far_f = probe->near_f + length;
  probe->magnitude = probe->far_f + length;
  probe->scale = probe->magnitude + length;
  N_Vector model = probe->problem->y;
  if (probe->problem->yp) SMC_TRY(smc_dq_clone(model, &probe->moved_yp));
  SMC_TRY(smc_dq_clone(model, &probe->moved_y));
  return smc_dq_clone(model, &probe->moved_f);
}

static SUNErrCode require_finite(const smc_dq_probe* probe, const sunrealtype* array,
                                 const char* name) {
  for (int block = 0; block < probe->shape.nblocks; block++) {
    for (int row = 0; row < probe->shape.blocksize; row++) {
      if (isfinite(array[smc_dq_index(&probe->shape, block, row)])) continue;
      return SMC_FAIL(probe->matrix->exec.sunctx, SUN_ERR_ARG_OUTOFRANGE,
                      "%s is not finite in block %d, row %d", name, block, row);
    }
  }
  return SUN_SUCCESS;
}

static void find_scales(const smc_dq_probe* probe) {
  for (int block = 0; block < probe->shape.nblocks; block++) {
    double largest = 0;
    for (int row = 0; row < probe->shape.blocksize; row++) {
      largest = fmax(largest, fabs(probe->y[smc_dq_index(&probe->shape, block, row)]));
    }
    probe->scale[block] = largest > 0 ? (sunrealtype)largest : 1;
  }
}

SUNErrCode smc_dq_probe_init(smc_dq_probe* probe, const smc_matrix* matrix,
                             const smc_dq_problem* problem) {
  *probe = (smc_dq_probe){.matrix = matrix, .problem = problem};
  SMC_TRY(smc_dq_open_state(matrix, problem->y, &probe->state, &probe->shape));
  SMC_TRY(allocate(probe));
  SMC_TRY(download(probe, problem->y, "the state", probe->y));
  if (problem->yp) SMC_TRY(download(probe, problem->yp, "the derivative", probe->yp));
  SMC_TRY(require_finite(probe, probe->y, "the state"));
  find_scales(probe);

  sunbooleantype refused = SUNFALSE;
  SMC_TRY(evaluate(probe, 0, SUNFALSE, 0, probe->f, &refused));
  for (int64_t i = 0; i < length_of(probe); i++) {
    probe->magnitude[i] = (sunrealtype)fabs(probe->f[i]);
  }
  return require_finite(probe, probe->f, "the function value");
}

void smc_dq_probe_destroy(smc_dq_probe* probe) {
  N_VDestroy(probe->moved_y);
  N_VDestroy(probe->moved_yp);
  N_VDestroy(probe->moved_f);
  free(probe->y);
  free(probe->column);
}
