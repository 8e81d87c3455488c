/* Device memory from a stream-ordered pool, so that neither making nor destroying an object stalls
 * the device as cudaMalloc and cudaFree do. */
#include <pthread.h>

#include <cuda.h>

#include "backend.h"
#include "cuda/runtime.h"

/* The driver's cuCtxRecordEvent, which exists from CUDA 12.5 on. */
static CUresult (*record_context_event)(CUcontext, CUevent);
static CUresult (*get_context)(CUcontext*);
static pthread_once_t driver_once = PTHREAD_ONCE_INIT;

static void find_driver_functions(void) {
#if CUDART_VERSION >= 12050
  (void)cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", (void**)&get_context, 12050,
                                         cudaEnableDefault, NULL);
  (void)cudaGetDriverEntryPointByVersion("cuCtxRecordEvent", (void**)&record_context_event, 12050,
                                         cudaEnableDefault, NULL);
  (void)cudaGetLastError();
#endif
}

static const char* obstacle(void) {
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error) (void)cudaGetLastError();
  return error ? cudaGetErrorString(error) : NULL;
}

static cudaError_t allocate_from_pool(void** pointer, size_t bytes, cudaStream_t stream) {
  const smc_cuda_device* device = NULL;
  const cudaError_t error = smc_cuda_current_device(&device);
  if (error) return error;
  if (cudaMallocFromPoolAsync(pointer, bytes, device->pool, stream) == cudaSuccess) {
    return cudaSuccess;
  }
  /* Pending frees may be what is in the way. */
  (void)cudaGetLastError();
  (void)cudaStreamSynchronize(device->release_stream);
  return cudaMallocFromPoolAsync(pointer, bytes, device->pool, stream);
}

static void* allocate(SUNMemoryType type, size_t bytes, cudaStream_t stream) {
  void* pointer = NULL;
  cudaError_t error = cudaSuccess;
  if (type == SUNMEMTYPE_DEVICE) {
    error = allocate_from_pool(&pointer, bytes, stream);
  } else if (type == SUNMEMTYPE_UVM) {
    error = cudaMallocManaged(&pointer, bytes, cudaMemAttachGlobal);
  } else {
    error = cudaMallocHost(&pointer, bytes);
  }
  if (error) (void)cudaGetLastError();
  return error ? NULL : pointer;
}

/* Makes a stream wait for what is queued in every stream, without blocking the host. */
static sunbooleantype follow_all_streams(cudaStream_t stream) {
  pthread_once(&driver_once, find_driver_functions);
  CUcontext context = NULL;
  cudaEvent_t event = NULL;
  if (!record_context_event || !get_context || get_context(&context) ||
      cudaEventCreateWithFlags(&event, cudaEventDisableTiming)) {
    return SUNFALSE;
  }
  const sunbooleantype done =
      !record_context_event(context, event) && !cudaStreamWaitEvent(stream, event, 0);
  (void)cudaEventDestroy(event);
  return done;
}

/* Users' kernels touch our arrays from any stream, and they may destroy the object's stream before
 * the object. So, like cudaFree, the free comes after all queued work. */
static void release_to_pool(void* pointer) {
  struct cudaPointerAttributes attributes;
  int current = 0;
  if (cudaPointerGetAttributes(&attributes, pointer) || cudaGetDevice(&current)) return;
  const sunbooleantype elsewhere = attributes.device != current;
  if (elsewhere && cudaSetDevice(attributes.device)) return;
  const smc_cuda_device* device = NULL;
  if (smc_cuda_current_device(&device) == cudaSuccess) {
    if (!follow_all_streams(device->release_stream)) (void)cudaDeviceSynchronize();
    (void)cudaFreeAsync(pointer, device->release_stream);
  }
  if (elsewhere) (void)cudaSetDevice(current);
}

/* Destructors cannot report; a fault that matters is sticky and meets the next call. */
static void release(SUNMemoryType type, void* pointer) {
  if (type == SUNMEMTYPE_DEVICE) {
    release_to_pool(pointer);
  } else if (type == SUNMEMTYPE_UVM) {
    (void)cudaFree(pointer);
  } else {
    (void)cudaFreeHost(pointer);
  }
  (void)cudaGetLastError();
}

static SUNErrCode wait_for_stream(const smc_exec* exec) {
  return SMC_CUDA(exec, cudaStreamSynchronize(exec->stream));
}

static SUNErrCode copy(const smc_exec* exec, void* target, const void* source, size_t bytes) {
  return SMC_CUDA(exec, cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, exec->stream));
}

/* CUDA stages pageable memory before it returns, but reads any other kind later. */
static SUNErrCode upload(const smc_exec* exec, void* target, const void* source, size_t bytes) {
  struct cudaPointerAttributes attributes;
  SMC_TRY(SMC_CUDA(exec, cudaPointerGetAttributes(&attributes, source)));
  SMC_TRY(copy(exec, target, source, bytes));
  return attributes.type == cudaMemoryTypeUnregistered ? SUN_SUCCESS : wait_for_stream(exec);
}

static SUNErrCode zero(const smc_exec* exec, void* target, size_t bytes) {
  return SMC_CUDA(exec, cudaMemsetAsync(target, 0, bytes, exec->stream));
}

static SUNErrCode order(const smc_exec* exec, cudaStream_t earlier, cudaStream_t later) {
  cudaEvent_t event = NULL;
  SMC_TRY(SMC_CUDA(exec, cudaEventCreateWithFlags(&event, cudaEventDisableTiming)));
  SUNErrCode status = SMC_CUDA(exec, cudaEventRecord(event, earlier));
  if (status == SUN_SUCCESS) status = SMC_CUDA(exec, cudaStreamWaitEvent(later, event, 0));
  (void)cudaEventDestroy(event);
  return status;
}

static SUNErrCode order_after_all(const smc_exec* exec, cudaStream_t later) {
  return follow_all_streams(later) ? SUN_SUCCESS : SMC_CUDA(exec, cudaDeviceSynchronize());
}

const smc_memory_ops smc_cuda_memory = {
    .obstacle = obstacle,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .copy = copy,
    .zero = zero,
    .wait = wait_for_stream,
    .order = order,
    .order_after_all = order_after_all,
};
