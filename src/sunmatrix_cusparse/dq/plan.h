/* What difference quotients derive from a pattern, and the loop over its colours. */
#ifndef SMC_DQ_PLAN_H
#define SMC_DQ_PLAN_H

#include "dq/coloring.h"
#include "dq/problem.h"

/* Zero it and give it an exec before use. */
typedef struct smc_dq_plan {
  smc_exec exec;
  smc_pattern pattern;
  smc_coloring coloring;
  SUNMemory columns; /* the colouring's, on the back end */
  SUNMemory entries; /* ordered by group of colours, then by position; NULL until all is ready */
  int* group_start;  /* offsets into entries */
  N_Vector moved_f[SMC_DQ_GROUP];
  long int evaluations;
} smc_dq_plan;

/* Colours the plan's pattern and uploads the tables, unless they are there. */
SUNErrCode smc_dq_make_tables(smc_dq_plan* plan);

/* The two halves of a colour's turn, between which the function is evaluated at the moved point.
 * The colours must come in order; the quotients are stored once a group is complete. */
SUNErrCode smc_dq_perturb(const smc_dq_plan* plan, const smc_exec* exec, const smc_dq_shape* shape,
                          const smc_dq_point* point, int color);
SUNErrCode smc_dq_store(const smc_dq_plan* plan, const smc_exec* exec, const smc_dq_shape* shape,
                        smc_dq_group* group, int color);

/* The vectors that a package passes to a Jacobian callback besides the state. */
typedef struct smc_dq_vectors {
  N_Vector f;
  N_Vector increments;
  N_Vector moved_y;
  N_Vector moved_yp;    /* NULL unless the problem is a DAE */
  N_Vector weights;     /* may be NULL, or the vector of increments */
  N_Vector constraints; /* may be NULL */
} smc_dq_vectors;

/* Fills the matrix. The rule's two arrays are taken from the vectors. Returns as a Jacobian
 * callback does. */
int smc_dq_differentiate(smc_dq_plan* plan, smc_matrix* matrix, const smc_dq_problem* problem,
                         const smc_dq_vectors* vectors, smc_dq_rule rule);

/* The next Jacobian clones its work vectors afresh. */
void smc_dq_drop_vectors(smc_dq_plan* plan);

void smc_dq_plan_destroy(smc_dq_plan* plan);

#endif
