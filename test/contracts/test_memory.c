/* The memory helper's table of operations, and the sizes that our objects report. */
#include <sunmemory/sunmemory_batch.h>

#include "trial.h"

static void check_statistics_are(SUNMemoryHelper helper, SUNMemoryType type, unsigned long taken,
                                 unsigned long returned, size_t held, size_t most) {
  unsigned long allocations = 99, deallocations = 99;
  size_t bytes = 99, most_bytes = 99;
  CHECK_OK(SUNMemoryHelper_GetAllocStats(helper, type, &allocations, &deallocations, &bytes,
                                         &most_bytes));
  CHECK_EQ(allocations, taken);
  CHECK_EQ(deallocations, returned);
  CHECK_EQ(bytes, held);
  CHECK_EQ(most_bytes, most);
}

TEST(both_helpers_count_what_they_own) {
  for (int pooled = 0; pooled < 2; pooled++) {
    SUNMemoryHelper helper =
        (pooled ? SUNMemoryHelper_Batch : SUNMemoryHelper_BatchUnpooled)(test_context());
    SUNMemory first = NULL, second = NULL;
    CHECK_OK(SUNMemoryHelper_Alloc(helper, &first, 100, test_memtype(), NULL));
    CHECK_OK(SUNMemoryHelper_Alloc(helper, &second, 24, test_memtype(), NULL));
    CHECK_OK(SUNMemoryHelper_Dealloc(helper, SUNMemoryHelper_Alias(helper, second), NULL));
    CHECK_OK(SUNMemoryHelper_Dealloc(helper, first, NULL));
    check_statistics_are(helper, test_memtype(), 2, 1, 24, 124);
    check_statistics_are(helper, SUNMEMTYPE_PINNED, 0, 0, 0, 0);
    SUNMemoryHelper clone = SUNMemoryHelper_Clone(helper);
    check_statistics_are(clone, test_memtype(), 0, 0, 0, 0);
    CHECK_OK(SUNMemoryHelper_Dealloc(helper, second, NULL));
    check_statistics_are(helper, test_memtype(), 2, 2, 0, 124);
    CHECK(SUNMemoryHelper_Alloc(helper, &first, 8, (SUNMemoryType)4, NULL) != 0);
    CHECK_ERROR("not a SUNMemoryType");
    CHECK_OK(SUNMemoryHelper_Destroy(clone) || SUNMemoryHelper_Destroy(helper));
  }
}

#if SUNDIALS_FROM(3)
TEST(a_strided_allocation_keeps_its_stride) {
  SUNMemoryHelper helper = SUNMemoryHelper_Batch(test_context());
  SUNMemory memory = NULL;
  CHECK_OK(SUNMemoryHelper_AllocStrided(helper, &memory, 64, 8, test_memtype(), NULL));
  CHECK(memory->ptr && memory->bytes == 64 && memory->stride == 8);
  CHECK_OK(SUNMemoryHelper_Dealloc(helper, memory, NULL) || SUNMemoryHelper_Destroy(helper));
}
#endif

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* from 7.3 on */

TEST(vectors_and_matrices_report_their_space) {
  N_Vector v = N_VNew_Batch(5, 3, test_memtype(), NULL, test_context());
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(5, 3, 3, 7, test_memtype(), NULL, NULL,
                                                         test_context());
  sunindextype vector_reals = 0, vector_integers = 0;
  long reals = 0, integers = 0;
  N_VSpace(v, &vector_reals, &vector_integers);
  CHECK_OK(SUNMatSpace(A, &reals, &integers));
  CHECK(vector_reals == 15 && reals == 35 && integers == 4 + 7);
  SUNMatDestroy(A), N_VDestroy(v);
}
