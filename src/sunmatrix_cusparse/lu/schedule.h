/* List scheduling of dependent operations onto the lanes that share one block.
 *
 * A task computes one value by a fixed sequence of operations, so every schedule rounds alike. An
 * operation may need the finished values of two earlier tasks. A lane keeps its task's value in a
 * register while it can, and stores it only when it turns to another task. */
#ifndef SMC_LU_SCHEDULE_H
#define SMC_LU_SCHEDULE_H

#include <stdbool.h>

enum { SMC_WARP = 32, SMC_NONE = -1 };

typedef struct smc_operation {
  int task;     /* ascending; a task's operations are in their order of execution */
  int needs[2]; /* earlier tasks, or SMC_NONE. A task without operations is finished. */
} smc_operation;

/* One lane's part in one step. */
typedef struct smc_turn {
  int operation; /* SMC_NONE if the lane idles */
  bool loads;    /* the lane does not hold the task's value yet */
  bool stores;   /* it lets go of the value after this step */
} smc_turn;

typedef struct smc_schedule {
  int steps;
  smc_turn* turns; /* steps x lanes; the caller frees it */
} smc_schedule;

/* At most SMC_WARP lanes. False if memory ran out. */
bool smc_schedule_make(const smc_operation* operations, int count, int tasks, int lanes,
                       smc_schedule* schedule);

#endif
