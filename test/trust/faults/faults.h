/* Fails each of the library's allocations in turn. */
#ifndef TEST_TRUST_FAULTS_H
#define TEST_TRUST_FAULTS_H

#include <stdbool.h>

#include "support/test.h"

/* Runs the scenario once for each allocation that it makes, failing that one, and checks that
 * nothing leaks. It does so with the library's own memory helper (NULL) and with a user's. */
void fail_each_allocation(void (*scenario)(SUNMemoryHelper helper));

/* The same for a scenario that takes no helper, and whose errors `last_report` gives. */
void fail_each_own_allocation(void (*scenario)(SUNMemoryHelper), const char* (*last_report)(void));

/* One step of a scenario. It may fail only because an allocation did, must then say so, and must
 * work when it is tried again with the same objects. */
#define STEP(succeeds)                                                                             \
  do {                                                                                             \
    const bool first_try = (succeeds);                                                             \
    if (!first_try) {                                                                              \
      expect_fault_report(__FILE__, __LINE__);                                                     \
      const bool second_try = (succeeds);                                                          \
      CHECK_MSG(second_try, "the second try failed: %s", fault_report());                          \
    }                                                                                              \
  } while (0)
#define STEP_OK(call) STEP((call) == SUN_SUCCESS)

/* A call that must allocate nothing. */
#define WITHOUT_ALLOCATING(call)                                                                   \
  do {                                                                                             \
    const long allocations_before = allocations_so_far();                                          \
    CHECK_OK(call);                                                                                \
    CHECK_EQ(allocations_so_far(), allocations_before);                                            \
  } while (0)

const char* fault_report(void);
void expect_fault_report(const char* file, int line);
long allocations_so_far(void);
/* Those not yet freed. Each array on the device has a record on the host, so it counts too. */
int allocations_alive(void);

#endif
