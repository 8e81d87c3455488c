/* The three steps of a difference-quotient Jacobian that touch every block. All pointers are to
 * the back end's memory, and nothing waits. */
#ifndef SMC_DQ_KERNELS_H
#define SMC_DQ_KERNELS_H

#include <math.h>
#include <stdint.h>

#include "backend.h"
#include "core/portable.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Colours whose results are kept before they go into the matrix together. Alone, one colour would
 * write single values scattered over every block. */
enum { SMC_DQ_GROUP = 16 };

/* Entry i of block b is at b * block_stride + i * entry_stride in every vector. */
typedef struct smc_dq_shape {
  int nblocks;
  int blocksize;
  int64_t block_stride;
  int64_t entry_stride;
} smc_dq_shape;

/* The state, its perturbed copy, and the increments between them. */
typedef struct smc_dq_point {
  const sunrealtype* y;
  const sunrealtype* yp; /* NULL unless the problem is a DAE */
  sunrealtype* moved_y;
  sunrealtype* moved_yp; /* moves by cj times the increment */
  sunrealtype* increments;
  sunrealtype cj;
} smc_dq_point;

/* |increment| = max(sqrt(u) |y|, sqrt(u) |step y'|, least / weight), for unit roundoff u. */
typedef struct smc_dq_rule {
  sunrealtype root_roundoff;
  sunrealtype step;
  sunrealtype least;
  sunbooleantype away_from_zero;  /* signed like y; otherwise like step y', or positive */
  const sunrealtype* weights;     /* NULL for ones; may be the array of increments */
  const sunrealtype* constraints; /* may be NULL */
} smc_dq_rule;

/* One stored entry. */
typedef struct smc_dq_entry {
  int position; /* among a block's values */
  int row;
  int column;
  int member; /* its colour's place in the group */
} smc_dq_entry;

typedef struct smc_dq_group {
  const smc_dq_entry* entries;
  int count;
  int blocknnz;
  sunrealtype* values;
  const sunrealtype* increments;
  const sunrealtype* f;
  const sunrealtype* moved_f[SMC_DQ_GROUP];
} smc_dq_group;

struct smc_dq_kernels {
  /* Sets the increments, and makes the perturbed copy equal to the state. */
  SUNErrCode (*begin)(const smc_exec* exec, const smc_dq_shape* shape, const smc_dq_point* point,
                      const smc_dq_rule* rule);
  /* In every block, puts back the first `restored` of `count` columns and perturbs the others. */
  SUNErrCode (*move)(const smc_exec* exec, const smc_dq_shape* shape, const smc_dq_point* point,
                     const int* columns, int restored, int count);
  /* value = (moved_f[member][row] - f[row]) / increments[column], for the group's entries. */
  SUNErrCode (*divide)(const smc_exec* exec, const smc_dq_shape* shape, const smc_dq_group* group);
};

/* What each back end does for one index. */

SMC_PORTABLE void smc_dq_begin_at(const smc_dq_point* point, const smc_dq_rule* rule, int64_t i) {
  const sunrealtype y = point->y[i];
  const sunrealtype yp = point->yp ? point->yp[i] : 0;
  const sunrealtype change = rule->step * yp;
  const sunrealtype relative = rule->root_roundoff * (sunrealtype)fmax(fabs(y), fabs(change));
  const sunrealtype least = rule->weights ? rule->least / rule->weights[i] : rule->least;
  sunrealtype increment = relative > least ? relative : least;
  if ((rule->away_from_zero ? y : change) < 0) increment = -increment;
  if (rule->constraints) {
    const sunrealtype constraint = rule->constraints[i];
    const sunrealtype margin = (y + increment) * constraint;
    if (margin < 0 || (margin == 0 && fabs(constraint) == 2)) increment = -increment;
  }
  point->increments[i] = (y + increment) - y; /* the step that is really taken */
  point->moved_y[i] = y;
  if (point->yp) point->moved_yp[i] = yp;
}

SMC_PORTABLE void smc_dq_move_at(const smc_dq_point* point, sunbooleantype restore, int64_t i) {
  if (restore) {
    point->moved_y[i] = point->y[i];
    if (point->yp) point->moved_yp[i] = point->yp[i];
  } else {
    point->moved_y[i] = point->y[i] + point->increments[i];
    if (point->yp) point->moved_yp[i] = point->yp[i] + point->cj * point->increments[i];
  }
}

SMC_PORTABLE sunrealtype smc_dq_quotient(const smc_dq_shape* shape, const smc_dq_group* group,
                                         const smc_dq_entry* entry, int64_t block) {
  const int64_t row = block * shape->block_stride + entry->row * shape->entry_stride;
  const int64_t column = block * shape->block_stride + entry->column * shape->entry_stride;
  return (group->moved_f[entry->member][row] - group->f[row]) / group->increments[column];
}

#ifdef __cplusplus
}
#endif

#endif
