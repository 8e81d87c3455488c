#include "box.h"

int box_create(box* b, model* m, SUNMemoryHelper helper, SUNContext ctx) {
  *b = (box){
      .model = m, .y = model_new_state(m, helper, ctx), .A = model_new_matrix(m, helper, ctx)};
  if (b->y && b->A) b->solver = SUNLinSol_BatchLU(b->y, b->A, ctx);
  return !b->solver;
}

int box_start(box* b, CVLsJacFn jacobian) {
  CVodeFree(&b->cvode);
  b->cvode = CVodeCreate(CV_BDF, b->y->sunctx);
  return !b->cvode || CVodeInit(b->cvode, model_rhs, 0, b->y) ||
         CVodeSetUserData(b->cvode, b->model) ||
         CVodeSStolerances(b->cvode, STEP_TOLERANCE, STEP_TOLERANCE) ||
         CVodeSetLinearSolver(b->cvode, b->solver, b->A) ||
         CVodeSetJacEvalFrequency(b->cvode, 10) || (jacobian && CVodeSetJacFn(b->cvode, jacobian));
}

int box_advance(box* b, sunrealtype t) {
  return CVode(b->cvode, t, b->y, &t, CV_NORMAL);
}

int box_run(box* b) {
  return model_fix_pattern(b->model, b->A) || box_start(b, model_jacobian) ||
         box_advance(b, END_TIME);
}

void box_destroy(box* b) {
  CVodeFree(&b->cvode);
  SUNMatDestroy(b->A); /* before its solver, as some programs do */
  SUNLinSolFree(b->solver);
  N_VDestroy(b->y);
}

long require_analyses(SUNLinearSolver solver) {
  long count = 0;
  CHECK_OK(SUNLinSol_BatchLU_GetNumAnalyses(solver, &count));
  return count;
}

long require_jacobians(const box* b) {
  long count = 0;
  CHECK_OK(CVodeGetNumJacEvals(b->cvode, &count));
  return count;
}
