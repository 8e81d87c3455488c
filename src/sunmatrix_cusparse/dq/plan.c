#include "dq/plan.h"

#include <stdlib.h>

static int group_count(const smc_dq_plan* plan) {
  return (plan->coloring.count + SMC_DQ_GROUP - 1) / SMC_DQ_GROUP;
}

static void drop_tables(smc_dq_plan* plan) {
  smc_coloring_free(&plan->coloring);
  smc_free(&plan->exec, &plan->columns);
  smc_free(&plan->exec, &plan->entries);
  free(plan->group_start);
  plan->group_start = NULL;
}

void smc_dq_drop_vectors(smc_dq_plan* plan) {
  for (int k = 0; k < SMC_DQ_GROUP; k++) {
    N_VDestroy(plan->moved_f[k]);
    plan->moved_f[k] = NULL;
  }
}

void smc_dq_plan_destroy(smc_dq_plan* plan) {
  smc_dq_drop_vectors(plan);
  drop_tables(plan);
  smc_pattern_free(&plan->pattern);
  smc_exec_destroy(&plan->exec);
}

/* A counting sort. start is zeroed, and has two more places than there are groups. */
static void list_entries(const smc_dq_plan* plan, int* start, smc_dq_entry* entries) {
  const smc_pattern* pattern = &plan->pattern;
  const int* color = plan->coloring.color;
  for (int k = 0; k < pattern->nnz; k++) start[color[pattern->colind[k]] / SMC_DQ_GROUP + 2]++;
  for (int group = 2; group <= group_count(plan); group++) start[group] += start[group - 1];
  for (int row = 0; row < pattern->rows; row++) {
    for (int k = pattern->rowptrs[row]; k < pattern->rowptrs[row + 1]; k++) {
      const int column = pattern->colind[k];
      entries[start[color[column] / SMC_DQ_GROUP + 1]++] = (smc_dq_entry){
          .position = k, .row = row, .column = column, .member = color[column] % SMC_DQ_GROUP};
    }
  }
}

SUNErrCode smc_dq_make_tables(smc_dq_plan* plan) {
  if (plan->entries) return SUN_SUCCESS;
  drop_tables(plan);
  const smc_exec* exec = &plan->exec;
  const smc_pattern* pattern = &plan->pattern;
  if (pattern->nnz == 0) {
    return SMC_FAIL(exec->sunctx, SUN_ERR_ARG_INCOMPATIBLE,
                    "difference quotients need the pattern, and the matrix has no entries; upload "
                    "it with SUNMatrix_cuSparse_CopyToDevice");
  }
  SMC_TRY(smc_color_columns(pattern, exec->sunctx, &plan->coloring));
  SMC_TRY(
      smc_alloc_from(exec, plan->coloring.columns, pattern->cols * sizeof(int), &plan->columns));
  plan->group_start = calloc(group_count(plan) + 2, sizeof(int));
  smc_dq_entry* entries = plan->group_start ? calloc(pattern->nnz, sizeof *entries) : NULL;
  if (!entries) return SMC_OUT_OF_MEMORY(exec->sunctx);
  list_entries(plan, plan->group_start, entries);
  const SUNErrCode status =
      smc_alloc_from(exec, entries, pattern->nnz * sizeof *entries, &plan->entries);
  free(entries);
  return status;
}

SUNErrCode smc_dq_perturb(const smc_dq_plan* plan, const smc_exec* exec, const smc_dq_shape* shape,
                          const smc_dq_point* point, int color) {
  const int* start = plan->coloring.start;
  const int first = start[color > 0 ? color - 1 : 0];
  return exec->backend->dq->move(exec, shape, point, (const int*)plan->columns->ptr + first,
                                 start[color] - first, start[color + 1] - first);
}

SUNErrCode smc_dq_store(const smc_dq_plan* plan, const smc_exec* exec, const smc_dq_shape* shape,
                        smc_dq_group* group, int color) {
  if ((color + 1) % SMC_DQ_GROUP != 0 && color + 1 < plan->coloring.count) return SUN_SUCCESS;
  const int* start = plan->group_start + color / SMC_DQ_GROUP;
  group->entries = (const smc_dq_entry*)plan->entries->ptr + start[0];
  group->count = start[1] - start[0];
  return exec->backend->dq->divide(exec, shape, group);
}

/* A batch vector's clones follow its stream, layout and active count; unrelated ones do not. */
static sunbooleantype still_fits(N_Vector clone, N_Vector model) {
  const smc_vector* ours = smc_vector_of(clone);
  const smc_vector* other = smc_vector_of(model);
  if (ours || other) return ours && other && ours->family == other->family;
  return N_VGetLength(clone) == N_VGetLength(model);
}

static SUNErrCode prepare(smc_dq_plan* plan, const smc_matrix* matrix, N_Vector f) {
  sunbooleantype changed = SUNFALSE;
  plan->exec.stream = matrix->exec.stream;
  const SUNErrCode status = smc_pattern_refresh(matrix, &plan->pattern, &changed);
  if (changed || status != SUN_SUCCESS) drop_tables(plan);
  SMC_TRY(status);
  SMC_TRY(smc_dq_make_tables(plan));

  if (plan->moved_f[0] && !still_fits(plan->moved_f[0], f)) smc_dq_drop_vectors(plan);
  for (int k = 0; k < SMC_DQ_GROUP && k < plan->coloring.count; k++) {
    if (!plan->moved_f[k]) SMC_TRY(smc_dq_clone(f, &plan->moved_f[k]));
  }
  return SUN_SUCCESS;
}

/* One Jacobian in progress. */
typedef struct sweep {
  smc_dq_plan* plan;
  const smc_matrix* matrix;
  const smc_dq_problem* problem;
  const smc_dq_vectors* vectors;
  smc_view state;
  smc_dq_shape shape;
  smc_dq_point point;
  smc_dq_group group;
} sweep;

static SUNErrCode begin(sweep* s, smc_dq_rule rule) {
  const smc_matrix* matrix = s->matrix;
  const smc_dq_vectors* vectors = s->vectors;
  const smc_dq_shape* shape = &s->shape;
  sunrealtype* yp = NULL;
  sunrealtype* f = NULL;
  sunrealtype* weights = NULL;
  sunrealtype* constraints = NULL;
  SMC_TRY(smc_dq_open(matrix, shape, s->problem->yp, "the derivative", &yp));
  SMC_TRY(smc_dq_open(matrix, shape, vectors->f, "the function value", &f));
  SMC_TRY(smc_dq_open(matrix, shape, vectors->weights, "the scaling vector", &weights));
  SMC_TRY(smc_dq_open(matrix, shape, vectors->constraints, "the constraint vector", &constraints));
  SMC_TRY(smc_dq_open(matrix, shape, vectors->increments, "tmp1", &s->point.increments));
  SMC_TRY(smc_dq_open(matrix, shape, vectors->moved_y, "tmp2", &s->point.moved_y));
  SMC_TRY(smc_dq_open(matrix, shape, vectors->moved_yp, "tmp3", &s->point.moved_yp));
  s->point.y = s->state.data;
  s->point.yp = yp;
  s->point.cj = s->problem->cj;
  s->group = (smc_dq_group){.blocknnz = matrix->content.blocknnz,
                            .values = matrix->values,
                            .increments = s->point.increments,
                            .f = f};
  rule.weights = weights;
  rule.constraints = constraints;
  return matrix->exec.backend->dq->begin(&matrix->exec, shape, &s->point, &rule);
}

/* The user's function works in the vectors' stream, and our kernels in the matrix's. */
static int evaluate_color(sweep* s, int color) {
  const smc_exec* exec = &s->matrix->exec;
  SMC_TRY(smc_dq_perturb(s->plan, exec, &s->shape, &s->point, color));
  SMC_TRY(smc_view_close(s->matrix, &s->state));

  N_Vector result = s->plan->moved_f[color % SMC_DQ_GROUP];
  s->plan->evaluations++;
  SMC_TRY(smc_dq_evaluate(s->problem, s->vectors->moved_y, s->vectors->moved_yp, result));
  sunrealtype* data = NULL;
  SMC_TRY(smc_dq_open(s->matrix, &s->shape, result, "the function value", &data));
  s->group.moved_f[color % SMC_DQ_GROUP] = data;
  return smc_dq_store(s->plan, exec, &s->shape, &s->group, color);
}

int smc_dq_differentiate(smc_dq_plan* plan, smc_matrix* matrix, const smc_dq_problem* problem,
                         const smc_dq_vectors* vectors, smc_dq_rule rule) {
  sweep s = {.plan = plan, .matrix = matrix, .problem = problem, .vectors = vectors};
  SMC_TRY(smc_dq_open_state(matrix, problem->y, &s.state, &s.shape));
  SMC_TRY(prepare(plan, matrix, vectors->f));
  SMC_TRY(begin(&s, rule));
  smc_matrix_values_written(matrix);
  for (int color = 0; color < plan->coloring.count; color++) SMC_TRY(evaluate_color(&s, color));
  return smc_view_close(matrix, &s.state);
}
