/* Keeps books on what passes through a memory helper, and can refuse one allocation. */
#ifndef SMC_TEST_LEDGER_H
#define SMC_TEST_LEDGER_H

#include <sundials/sundials_memory.h>

extern struct test_ledger {
  long allocations; /* asked for, granted or not */
  long live;
  long failing; /* the value of `allocations` at which one is refused; 0 for none */
} ledger;

/* Takes over a helper, one at a time, and clears the ledger. */
SUNMemoryHelper ledger_open(SUNMemoryHelper helper);

/* Checks that the helper was used and that all was given back, and destroys it. */
void ledger_close(SUNMemoryHelper helper);

#endif
