/* Asking for device memory where there is none names the reason, and leaves the host usable. */
#include <sunmatrix/sunmatrix_cusparse.h>
#include <sunmemory/sunmemory_batch.h>

#include "support/test.h"

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
#define REASON "no usable CUDA device"
#else
#define REASON "built without CUDA"
#endif

TEST_HOST(device_memory_is_refused_with_the_reason) {
  if (test_has_gpu()) test_skip("this machine has a GPU");
  CHECK(!SUNBatch_DeviceAvailable());
  const SUNMemoryType types[] = {SUNMEMTYPE_DEVICE, SUNMEMTYPE_UVM, SUNMEMTYPE_PINNED};
  for (size_t k = 0; k < sizeof types / sizeof *types; k++) {
    test_clear_error();
    CHECK(!N_VNew_Batch(2, 3, types[k], NULL, test_context()));
    CHECK_ERROR(REASON);
  }
  test_clear_error();
  CHECK(!SUNMatrix_cuSparse_NewBlockCSR(2, 3, 3, 9, NULL, test_context()));
  CHECK_ERROR(REASON);

  N_Vector v = N_VNew_Batch(2, 3, SUNMEMTYPE_HOST, NULL, test_context());
  CHECK(v);
  N_VConst(2, v);
  CHECK(N_VL1Norm(v) == 12);
  N_VDestroy(v);
}

TEST_HOST(the_helper_gives_no_device_memory) {
  if (test_has_gpu()) test_skip("this machine has a GPU");
  SUNMemoryHelper helper = SUNMemoryHelper_Batch(test_context());
  SUNMemory memory = NULL;
  CHECK_EQ(SUNMemoryHelper_Alloc(helper, &memory, 8, SUNMEMTYPE_DEVICE, NULL), SUN_ERR_MALLOC_FAIL);
  CHECK(!memory);
  CHECK_OK(SUNMemoryHelper_Destroy(helper));
}
