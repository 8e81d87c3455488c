#include "support/ledger.h"

#include "support/test.h"

struct test_ledger ledger;

static struct SUNMemoryHelper_Ops_ original;

static SUNErrCode counted_alloc(SUNMemoryHelper helper, SUNMemory* memory, size_t bytes,
                                SUNMemoryType type, void* queue) {
  if (++ledger.allocations == ledger.failing) return SUN_ERR_MALLOC_FAIL;
  ledger.live++;
  return original.alloc(helper, memory, bytes, type, queue);
}

static SUNErrCode counted_dealloc(SUNMemoryHelper helper, SUNMemory memory, void* queue) {
  ledger.live--;
  return original.dealloc(helper, memory, queue);
}

SUNMemoryHelper ledger_open(SUNMemoryHelper helper) {
  CHECK(helper);
  ledger = (struct test_ledger){0};
  original = *helper->ops;
  helper->ops->alloc = counted_alloc;
  helper->ops->dealloc = counted_dealloc;
  return helper;
}

void ledger_close(SUNMemoryHelper helper) {
  CHECK(ledger.allocations > 0);
  CHECK_EQ(ledger.live, 0);
  CHECK_OK(SUNMemoryHelper_Destroy(helper));
}
