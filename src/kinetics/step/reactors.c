/* The life of a SUNKinetics, and of the memory that it holds. */
#include "step/reactors.h"

#include <stdlib.h>
#include <string.h>
#include <sundials/sundials_logger.h>
#include <sunlinsol/sunlinsol_batchlu.h>
#include <sunmatrix/sunmatrix_cusparse_config.h>
#include <sunmemory/sunmemory_batch.h>

#include "io/support.h"

const char* SUNKinetics_LastError(void) {
  return kin_last_error();
}

/* A NULL object usually comes from a call that has just failed, so that call's message stays. */
bool kin_exists(const void* object) {
  static const char complaint[] = "the object is NULL";
  const char* earlier = kin_last_error();
  if (object || strncmp(earlier, complaint, strlen(complaint)) == 0) return object != NULL;
  kin_fail("%s%s%s", complaint, *earlier ? "; the error before that: " : "", earlier);
  return false;
}

static void keep_error(int line, const char* function, const char* file, const char* message,
                       SUNErrCode code, void* user_data, SUNContext context) {
  (void)line, (void)file, (void)user_data, (void)context;
  kin_fail("%s: %s", function, message ? message : SUNGetErrMsg(code));
}

/* Warnings are dropped: they are about cells, whose status says more. */
SUNContext kin_new_context(void) {
  SUNContext context = NULL;
  SUNLogger logger = NULL;
  if (!SUNContext_Create(SUN_COMM_NULL, &context) && !SUNContext_ClearErrHandlers(context) &&
      !SUNContext_PushErrHandler(context, keep_error, NULL) &&
      !SUNContext_GetLogger(context, &logger) &&
      (!logger || !SUNLogger_SetWarningFilename(logger, "/dev/null")))
    return context;
  if (context) SUNContext_Free(&context);
  kin_fail("cannot create a SUNContext");
  return NULL;
}

static void release(SUNKinetics self, kin_buffer* buffer) {
  if (buffer->memory) SUNMemoryHelper_Dealloc(self->helper, buffer->memory, NULL);
  *buffer = (kin_buffer){0};
}

void* kin_reserve(SUNKinetics self, int buffer, size_t bytes) {
  kin_buffer* held = &self->buffers[buffer];
  if (held->memory && held->bytes >= bytes) return held->memory->ptr;
  release(self, held);
  cudaStream_t stream = self->stream;
  SUNMemory memory = NULL;
  if (SUNMemoryHelper_Alloc(self->helper, &memory, bytes, self->backend->memory, &stream)) {
    kin_fail("out of memory for a work space of %zu bytes", bytes);
    return NULL;
  }
  *held = (kin_buffer){memory, bytes};
  return memory->ptr;
}

void* kin_scratch(SUNKinetics self, size_t bytes) {
  if (self->scratch && self->scratch_bytes >= bytes) return self->scratch;
  free(self->scratch);
  self->scratch = kin_allocate(bytes, 1);
  self->scratch_bytes = bytes;
  return self->scratch;
}

bool kin_prepare_model(SUNKinetics self) {
  if (self->model.entries > 0 ||
      kin_model_build(&self->model, &self->mechanism->data, self->reactor))
    return true;
  kin_drop_model(self);
  return false;
}

bool kin_prepare(SUNKinetics self) {
  if (self->evaluator) return true;
  if (!kin_prepare_model(self)) return false;
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (self->backend->memory == SUNMEMTYPE_DEVICE)
    self->evaluator = kin_cuda_evaluator(&self->model);
#endif
  if (self->backend->memory == SUNMEMTYPE_HOST) self->evaluator = kin_host_evaluator(&self->model);
  return self->evaluator != NULL;
}

void kin_drop_model(SUNKinetics self) {
  SUNBatchBDF_Free(&self->bdf);
  if (self->evaluator) self->evaluator->destroy(self->evaluator);
  self->evaluator = NULL;
  kin_model_free(&self->model);
  self->model = (kin_model){0};
}

static const kin_backend* choose_backend(int backend) {
  if (backend < SUNKINETICS_BACKEND_AUTO || backend > SUNKINETICS_BACKEND_CUDA) {
    kin_fail("there is no back end %d", backend);
    return NULL;
  }
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (backend != SUNKINETICS_BACKEND_HOST && SUNBatch_DeviceAvailable()) return kin_cuda_backend();
#endif
  if (backend != SUNKINETICS_BACKEND_CUDA) return kin_host_backend();
  kin_fail("the cuda back end needs %s", SUNMATRIX_CUSPARSE_HAVE_CUDA
                                             ? "a GPU and its driver, and none was found"
                                             : "a GPU, and this library was built without CUDA");
  return NULL;
}

static bool fill(SUNKinetics self) {
  const size_t species = (size_t)self->mechanism->data.species_count;
  if (!self->backend->switch_device(-1, &self->device)) return false;
  self->context = kin_new_context();
  if (self->context) self->helper = SUNMemoryHelper_Batch(self->context);
  if (self->helper) self->weights = kin_allocate(species, sizeof(double));
  return self->weights && !SUNKineticsMechanism_GetMolecularWeights(self->mechanism, self->weights);
}

SUNKinetics SUNKinetics_Create(SUNKineticsMechanism mechanism, int backend) {
  const kin_backend* chosen = kin_exists(mechanism) ? choose_backend(backend) : NULL;
  SUNKinetics self = chosen ? kin_allocate(1, sizeof *self) : NULL;
  if (!self) return NULL;
  atomic_fetch_add(&mechanism->references, 1);
  self->mechanism = mechanism;
  self->backend = chosen;
  self->solver = (kin_solver_choice){SUNLinSol_BatchLU, .fused = true};
  if (fill(self)) return self;
  SUNKinetics_Destroy(self);
  return NULL;
}

void SUNKinetics_Destroy(SUNKinetics reactors) {
  if (!reactors) return;
  int callers_device = -1;
  reactors->backend->switch_device(reactors->device, &callers_device);
  kin_drop_model(reactors);
  for (int i = 0; i < KIN_BUFFERS; i++) release(reactors, &reactors->buffers[i]);
  if (reactors->helper) SUNMemoryHelper_Destroy(reactors->helper);
  if (reactors->context) SUNContext_Free(&reactors->context);
  reactors->backend->switch_device(callers_device, &reactors->device);
  SUNKineticsMechanism_Destroy(reactors->mechanism);
  free(reactors->report.status);
  free(reactors->scratch);
  free(reactors->weights);
  free(reactors->output_times);
  free(reactors);
}

int SUNKinetics_GetBackend(SUNKinetics reactors) {
  if (!kin_exists(reactors)) return SUNKINETICS_ILL_INPUT;
  return reactors->backend->memory == SUNMEMTYPE_HOST ? SUNKINETICS_BACKEND_HOST
                                                      : SUNKINETICS_BACKEND_CUDA;
}
