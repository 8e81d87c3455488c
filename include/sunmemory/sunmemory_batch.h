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
 * A queue is a pointer to a cudaStream_t, or NULL for the default stream. Device memory comes from
 * a pool on the current device and may be used in the order of the queue it was allocated with.
 * Dealloc ignores its queue: the memory is reused only after all work queued so far has finished.
 * Copy waits for the queue; CopyAsync does not. */
SUNMATRIX_CUSPARSE_EXPORT SUNMemoryHelper SUNMemoryHelper_Batch(SUNContext sunctx);

/* Whether this machine has a CUDA driver and a device, so that SUNMEMTYPE_DEVICE can be used. */
SUNMATRIX_CUSPARSE_EXPORT sunbooleantype SUNBatch_DeviceAvailable(void);

#ifdef __cplusplus
}
#endif

#endif
