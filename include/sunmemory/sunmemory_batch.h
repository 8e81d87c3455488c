/* The memory helper that our matrices, vectors and solvers use unless they are given another. */
#ifndef SUNMEMORY_BATCH_H
#define SUNMEMORY_BATCH_H

#include <sundials/sundials_memory.h>
#include <sunmatrix/sunmatrix_cusparse_export.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A helper for all four memory types, or NULL after an error. Free it with SUNMemoryHelper_Destroy.
 *
 * A queue is a pointer to a cudaStream_t. NULL means the helper's default queue if you have set
 * one, and otherwise the default stream. Device memory comes from a pool on the current device and
 * may be used in the order of the queue it was allocated with. Dealloc ignores its queue: the
 * memory is reused only after all work queued so far has finished. Dealloc waits for that work only
 * once in a while, as cudaFree does every time. Copy waits for the queue; CopyAsync does not.
 *
 * SUNMemoryHelper_GetAllocStats counts what went through this helper, and not through its clones.
 */
SUNMATRIX_CUSPARSE_EXPORT SUNMemoryHelper SUNMemoryHelper_Batch(SUNContext sunctx);

/* The same, but device memory comes from cudaMalloc and goes to cudaFree, which waits for the
 * device. Make vectors with it if they or their clones go to cudaIpcGetMemHandle, as in CUDA-aware
 * MPI: that function refuses memory from a pool. */
SUNMATRIX_CUSPARSE_EXPORT SUNMemoryHelper SUNMemoryHelper_BatchUnpooled(SUNContext sunctx);

/* Whether SUNMEMTYPE_DEVICE can be used: the library was built with CUDA, the machine has a driver
 * and a device, and the library has code that runs on the current device. The last check starts
 * CUDA on that device, so call cudaSetDevice first if you mean to use another. */
SUNMATRIX_CUSPARSE_EXPORT sunbooleantype SUNBatch_DeviceAvailable(void);

#ifdef __cplusplus
}
#endif

#endif
