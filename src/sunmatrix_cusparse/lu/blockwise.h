/* What a team does for one block that is not sound. Compiles as C and as CUDA. */
#ifndef SMC_LU_BLOCKWISE_H
#define SMC_LU_BLOCKWISE_H

#include <float.h>

#include "core/team.h"
#include "lu/kernels.h"

/* Fails a rejected block that holds a value which is not finite: no pivots can help it. */
SMC_PORTABLE void smc_screen_block(const smc_lu_arrays* lu, const smc_factor_job* job, int item,
                                   smc_team team) {
  const int64_t block = smc_block_of(job->subset, item);
  if (block < 0 || lu->states[block] != SMC_REJECTED) return;
  const sunrealtype* values = job->input.values + block * job->input.stride;
  const sunrealtype scale = smc_scale_of(&job->input, block);
  bool bad = false;
  SMC_TEAM_FOR(team, e, lu->plan.entries) bad |= !isfinite(scale * values[e]);
  if (smc_team_any(team, bad) && team.rank == 0) lu->states[block] = SMC_FAILED;
}

/* Gives a failed block NaN for its solution. */
SMC_PORTABLE void smc_spoil_block(const smc_lu_arrays* lu, const smc_solve_job* job, int item,
                                  smc_team team) {
  const int block = smc_block_of(job->subset, item);
  if (block < 0 || lu->states[block] != SMC_FAILED) return;
  SMC_TEAM_FOR(team, i, lu->plan.n) * smc_at(&job->x, item, i) = NAN;
}

/* Added to |x| in a backward error, which would otherwise count underflow as a fault. */
#ifdef SUNDIALS_SINGLE_PRECISION
#define SMC_UNDERFLOW ((double)FLT_MIN)
#else
#define SMC_UNDERFLOW DBL_MIN
#endif

/* The backward error is the largest |b - A x|_i / (|A||x| + |b|)_i. A right-hand side that is not
 * finite has no answer to look for. */
SMC_PORTABLE void smc_refine_block(const smc_refinement* job, int item, smc_team team) {
  if (job->open[item] < 0) return;
  const int n = job->pattern.rows;
  const int* start = job->pattern.indices;
  const int* column = start + n + 1;
  const sunrealtype* values = job->input.values + (int64_t)item * job->input.stride;
  const sunrealtype* b = job->b + (int64_t)item * n;
  sunrealtype* x = job->x + (int64_t)item * n;
  sunrealtype* r = job->r + (int64_t)item * n;
  if (job->corrects) SMC_TEAM_FOR(team, i, n) x[i] += r[i];
  smc_team_sync(team);
  bool wrong = false;
  bool hopeless = false;
  SMC_TEAM_FOR(team, i, n) {
    double residual = b[i];
    double size = fabs(residual) + SMC_UNDERFLOW;
    for (int e = start[i]; e < start[i + 1]; e++) {
      const double a =
          (double)job->input.scale * values[e] + (column[e] == i ? job->input.shift : 0);
      residual -= a * x[column[e]];
      size += fabs(a) * (fabs((double)x[column[e]]) + SMC_UNDERFLOW);
    }
    r[i] = (sunrealtype)residual;
    wrong |= !(fabs(residual) <= job->tolerance * size && isfinite(size));
    hopeless |= !isfinite(b[i]);
  }
  wrong = smc_team_any(team, wrong);
  hopeless = smc_team_any(team, hopeless);
  if (team.rank == 0 && (hopeless || !wrong)) job->open[item] = SMC_NONE;
}

#endif
