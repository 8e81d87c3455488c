/* The analysis and the GPU's plans, checked without a GPU. */
#include <stdlib.h>

#include "sample.h"
#include "support/test.h"

enum { MAX_N = 120 };

static bool has_entry(const sample* s, int row, int column) {
  for (int e = s->start[row]; e < s->start[row + 1]; e++) {
    if (s->column[e] == column) return true;
  }
  return false;
}

TEST(fill_is_that_of_dense_boolean_elimination) {
  static bool filled[MAX_N][MAX_N];
  for (int trial = 0; trial < 100; trial++) {
    const int n = test_random_int(1, MAX_N);
    sample* s = analyse_random(n, test_random_real(0, 5), trial % 3);
    const smc_symbolic* symbolic = &s->symbolic;
    for (int i = 0; i < n * n; i++) {
      filled[i / n][i % n] = has_entry(s, symbolic->row_of[i / n], symbolic->column_of[i % n]);
    }
    for (int k = 0; k < n; k++) {
      CHECK(has_entry(s, symbolic->row_of[k], symbolic->column_of[k]));
      CHECK(trial % 3 != 0 || symbolic->row_of[k] == symbolic->column_of[k]);
      for (int i = k + 1; i < n; i++) {
        for (int j = k + 1; filled[i][k] && j < n; j++) filled[i][j] |= filled[k][j];
      }
    }
    for (int i = 0; i < n * n; i++) {
      CHECK_EQ(smc_symbolic_find(symbolic, i / n, i % n) >= 0, filled[i / n][i % n]);
    }
    CHECK_EQ(symbolic->fill, symbolic->estimated_fill);
    free_sample(s);
  }
}

enum { TASKS = 60, MAX_OPERATIONS = 8 * TASKS };

static int random_operations(smc_operation* operations, int* last_of_task) {
  int count = 0;
  for (int task = 0; task < TASKS; task++) {
    last_of_task[task] = SMC_NONE;
    for (int left = test_random_int(0, MAX_OPERATIONS / TASKS); left > 0; left--) {
      last_of_task[task] = count;
      operations[count++] = (smc_operation){
          task, {test_random_int(SMC_NONE, task - 1), test_random_int(SMC_NONE, task - 1)}};
    }
  }
  return count;
}

/* Follows where each task's value is: in memory, or in one lane's register. */
static void replay(const smc_operation* operations, const smc_schedule* schedule, int lanes,
                   int* step_of) {
  int holder[TASKS];
  for (int task = 0; task < TASKS; task++) holder[task] = SMC_NONE;
  for (int i = 0; i < schedule->steps * lanes; i++) {
    const smc_turn turn = schedule->turns[i];
    if (turn.operation == SMC_NONE) continue;
    CHECK_EQ(step_of[turn.operation], 0);
    step_of[turn.operation] = 1 + i / lanes;
    const int task = operations[turn.operation].task;
    CHECK_EQ(holder[task], turn.loads ? SMC_NONE : i % lanes);
    CHECK(turn.stores || schedule->turns[i + lanes].operation == turn.operation + 1);
    holder[task] = turn.stores ? SMC_NONE : i % lanes;
  }
}

TEST(a_schedule_runs_each_operation_once_and_after_what_it_needs) {
  for (int trial = 0; trial < 120; trial++) {
    const int lanes = 1 << trial % 6;
    smc_operation operations[MAX_OPERATIONS];
    int last_of_task[TASKS];
    int step_of[MAX_OPERATIONS] = {0};
    const int count = random_operations(operations, last_of_task);
    smc_schedule schedule;
    CHECK(smc_schedule_make(operations, count, TASKS, lanes, &schedule));
    CHECK(lanes > 1 || schedule.steps == count);
    replay(operations, &schedule, lanes, step_of);
    for (int op = 0; op < count; op++) {
      CHECK(step_of[op] > 0);
      if (op > 0 && operations[op - 1].task == operations[op].task) {
        CHECK(step_of[op] > step_of[op - 1]);
      }
      for (int i = 0; i < 2; i++) {
        const int needed = operations[op].needs[i];
        if (needed == SMC_NONE || last_of_task[needed] == SMC_NONE) continue;
        CHECK(step_of[op] > step_of[last_of_task[needed]]);
      }
    }
    free(schedule.turns);
  }
}

/* Without its tables. */
static smc_plan plan_for(const sample* s, smc_machine machine, int blocks) {
  smc_owned_plan owned = plan_sample(s, machine, blocks, false);
  const smc_plan plan = owned.plan;
  smc_plan_free(&owned);
  return plan;
}

TEST(large_batches_pad_their_factors_by_a_quarter_at_most) {
  for (int trial = 0; trial < 100; trial++) {
    sample* s = analyse_random(test_random_int(5, MAX_N), test_random_real(0, 8), 0);
    const smc_plan plan = plan_for(s, h100, 65536);
    CHECK_MSG(plan.tape <= 1.25 * plan.fill, "%d rows: %d values for %d entries", plan.n, plan.tape,
              plan.fill);
    free_sample(s);
  }
}

TEST(plans_fit_the_shared_memory_of_small_gpus_too) {
  for (int trial = 0; trial < 100; trial++) {
    sample* s = analyse_random(test_random_int(1, MAX_N), test_random_real(0, 30), 0);
    const smc_plan plan = plan_for(s, turing, 1 << trial % 20);
    const int reals = plan.kind == SMC_PLAN_WARP
                          ? SMC_WARP / plan.warp.lanes * plan.warp.work_stride
                          : plan.wide.work_stride;
    CHECK(reals * (int)sizeof(double) <= turing.shared_per_block);
    CHECK(plan.tile * plan.taped.x_stride * (int)sizeof(double) <= turing.shared_per_block);
    free_sample(s);
  }
}
