/* Estimates a Jacobian one column at a time, in all blocks together, with a bound on the error of
 * every entry. It knows nothing of the pattern. All arrays are on the host, in the state's layout.
 */
#ifndef SMC_DQ_PROBE_H
#define SMC_DQ_PROBE_H

#include "dq/problem.h"

typedef struct smc_dq_estimate {
  double value;
  double error;
} smc_dq_estimate;

typedef struct smc_dq_probe {
  const smc_matrix* matrix;
  const smc_dq_problem* problem;
  smc_view state;
  smc_dq_shape shape;
  N_Vector moved_y;
  N_Vector moved_yp;
  N_Vector moved_f;
  sunrealtype* y; /* one allocation, which holds the arrays down to scale */
  sunrealtype* yp;
  sunrealtype* f;
  sunrealtype* staged;
  sunrealtype* near_f;
  sunrealtype* far_f;
  /* The size of the terms that each f sums, which sets its rounding error. It starts at |f|, and
   * the caller adds what it knows. */
  sunrealtype* magnitude;
  sunrealtype* scale;      /* per block: its largest |y|, or 1 */
  smc_dq_estimate* column; /* the result of smc_dq_probe_column */
} smc_dq_probe;

/* Evaluates the function at the state. Destroy the probe even if this fails. */
SUNErrCode smc_dq_probe_init(smc_dq_probe* probe, const smc_matrix* matrix,
                             const smc_dq_problem* problem);

SUNErrCode smc_dq_probe_column(smc_dq_probe* probe, int column);

void smc_dq_probe_destroy(smc_dq_probe* probe);

static inline int64_t smc_dq_index(const smc_dq_shape* shape, int block, int entry) {
  return block * shape->block_stride + entry * shape->entry_stride;
}

#endif
