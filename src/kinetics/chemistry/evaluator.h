/* Evaluates a model's rates and Jacobian for a batch of cells, on the host or on the GPU. */
#ifndef KINETICS_EVALUATOR_H
#define KINETICS_EVALUATOR_H

#include <sundials/sundials_memory.h>

#include "chemistry/model.h"

typedef struct kin_evaluator kin_evaluator;

/* All arrays live in the evaluator's memory, cell after cell. On the GPU the work is queued on the
 * default stream. Reports a failure and returns false. */
typedef bool (*kin_evaluate)(kin_evaluator* self, int cells, const sunrealtype* densities,
                             const sunrealtype* states, sunrealtype* result);

struct kin_evaluator {
  const kin_model* model; /* borrowed */
  SUNMemoryType memory;
  kin_evaluate rhs;      /* writes model->unknowns numbers per cell */
  kin_evaluate jacobian; /* writes model->entries numbers per cell */
  /* CVODE's error weights, 1 / (relative |y| + absolute), in one pass where CVODE takes four. */
  bool (*error_weights)(size_t count, double relative, double absolute, const sunrealtype* states,
                        sunrealtype* weights);
  void (*destroy)(kin_evaluator* self);
};

#ifdef __cplusplus
extern "C" {
#endif

/* Both report a failure and return NULL. */
kin_evaluator* kin_host_evaluator(const kin_model* model);
kin_evaluator* kin_cuda_evaluator(const kin_model* model);

/* Makes GPU number `index`, modulo the number of GPUs, the current one, and describes it. */
bool kin_cuda_select(int index, char* description, size_t size);

#ifdef __cplusplus
}
#endif

#endif
