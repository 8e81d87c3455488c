#include "lu/schedule.h"

#include <stdlib.h>

typedef struct {
  int next, end;    /* the operations left */
  int first_waiter; /* the list of tasks that wait for this one */
  int next_waiter;
  int depth_after; /* the longest chain of operations that waits for this task */
} task_state;

typedef struct {
  const smc_operation* operations;
  task_state* tasks;
  int* ready; /* a heap of tasks, the most urgent first */
  int ready_count;
  int lanes;
  int running[SMC_WARP];
} scheduler;

/* The fewest steps from the task's next operation to the end of the schedule. */
static int urgency(const scheduler* s, int task) {
  return s->tasks[task].end - s->tasks[task].next + s->tasks[task].depth_after;
}

static void push_ready(scheduler* s, int task) {
  int place = s->ready_count++;
  for (; place > 0 && urgency(s, s->ready[(place - 1) / 2]) < urgency(s, task);
       place = (place - 1) / 2) {
    s->ready[place] = s->ready[(place - 1) / 2];
  }
  s->ready[place] = task;
}

static int pop_ready(scheduler* s) {
  const int top = s->ready[0];
  const int moved = s->ready[--s->ready_count];
  int place = 0;
  for (int child = 1; child < s->ready_count; place = child, child = 2 * child + 1) {
    if (child + 1 < s->ready_count &&
        urgency(s, s->ready[child + 1]) > urgency(s, s->ready[child])) {
      child++;
    }
    if (urgency(s, s->ready[child]) <= urgency(s, moved)) break;
    s->ready[place] = s->ready[child];
  }
  s->ready[place] = moved;
  return top;
}

static bool finished(const scheduler* s, int task) {
  return task == SMC_NONE || s->tasks[task].next == s->tasks[task].end;
}

/* Whether the task's next operation can run. If not, the task joins the list of what it needs. */
static bool can_run_or_wait(scheduler* s, int task) {
  const int* needs = s->operations[s->tasks[task].next].needs;
  for (int i = 0; i < 2; i++) {
    if (finished(s, needs[i])) continue;
    s->tasks[task].next_waiter = s->tasks[needs[i]].first_waiter;
    s->tasks[needs[i]].first_waiter = task;
    return false;
  }
  return true;
}

static void prepare_tasks(scheduler* s, int count, int tasks) {
  for (int task = 0; task < tasks; task++) s->tasks[task].first_waiter = SMC_NONE;
  for (int op = count - 1; op >= 0; op--) {
    const smc_operation* operation = &s->operations[op];
    task_state* task = &s->tasks[operation->task];
    if (task->end == 0) task->end = op + 1;
    task->next = op;
    const int depth = urgency(s, operation->task);
    for (int i = 0; i < 2; i++) {
      if (operation->needs[i] == SMC_NONE) continue;
      task_state* needed = &s->tasks[operation->needs[i]];
      if (needed->depth_after < depth) needed->depth_after = depth;
    }
  }
  for (int task = 0; task < tasks; task++) {
    if (!finished(s, task) && can_run_or_wait(s, task)) push_ready(s, task);
  }
  for (int lane = 0; lane < s->lanes; lane++) s->running[lane] = SMC_NONE;
}

/* Idle lanes take the most urgent tasks. A busy lane changes task only for one that would otherwise
 * be left to finish alone, since each change costs a store and a load. */
static void assign_lanes(scheduler* s, int operations_left) {
  for (int lane = 0; lane < s->lanes && s->ready_count > 0; lane++) {
    if (s->running[lane] == SMC_NONE) s->running[lane] = pop_ready(s);
  }
  while (s->ready_count > 0 && urgency(s, s->ready[0]) > operations_left / s->lanes) {
    int calmest = 0;
    for (int lane = 1; lane < s->lanes; lane++) {
      if (urgency(s, s->running[lane]) < urgency(s, s->running[calmest])) calmest = lane;
    }
    const int displaced = s->running[calmest];
    if (urgency(s, s->ready[0]) <= urgency(s, displaced) + 1) break;
    s->running[calmest] = pop_ready(s);
    push_ready(s, displaced);
  }
}

static void release_waiters(scheduler* s, int task) {
  for (int waiter = s->tasks[task].first_waiter, next = 0; waiter != SMC_NONE; waiter = next) {
    next = s->tasks[waiter].next_waiter;
    if (can_run_or_wait(s, waiter)) push_ready(s, waiter);
  }
}

/* Runs one step and returns its number of operations. */
static int run_step(scheduler* s, smc_turn* turns) {
  int count = 0;
  for (int lane = 0; lane < s->lanes; lane++) {
    const int task = s->running[lane];
    turns[lane] = (smc_turn){.operation = task == SMC_NONE ? SMC_NONE : s->tasks[task].next++};
    count += task != SMC_NONE;
  }
  for (int lane = 0; lane < s->lanes; lane++) {
    const int task = s->running[lane];
    if (task == SMC_NONE) continue;
    if (finished(s, task)) release_waiters(s, task);
    if (finished(s, task) || !can_run_or_wait(s, task)) s->running[lane] = SMC_NONE;
  }
  return count;
}

static void mark_loads_and_stores(const smc_operation* operations, int lanes,
                                  smc_schedule* schedule) {
  const size_t total = (size_t)schedule->steps * lanes;
  for (size_t i = 0; i < total; i++) {
    smc_turn* turn = &schedule->turns[i];
    if (turn->operation == SMC_NONE) continue;
    smc_turn* before = i >= (size_t)lanes ? turn - lanes : NULL;
    const bool continues = before && before->operation != SMC_NONE &&
                           operations[before->operation].task == operations[turn->operation].task;
    turn->loads = !continues;
    turn->stores = true;
    if (continues) before->stores = false;
  }
}

static bool run_all_steps(scheduler* s, int count, smc_schedule* schedule) {
  int capacity = 0;
  for (int left = count; left > 0; schedule->steps++) {
    if (schedule->steps == capacity) {
      capacity = 2 * capacity + count / s->lanes + 1;
      smc_turn* grown = realloc(schedule->turns, (size_t)capacity * s->lanes * sizeof *grown);
      if (!grown) return false;
      schedule->turns = grown;
    }
    assign_lanes(s, left);
    left -= run_step(s, schedule->turns + (size_t)schedule->steps * s->lanes);
  }
  mark_loads_and_stores(s->operations, s->lanes, schedule);
  return true;
}

bool smc_schedule_make(const smc_operation* operations, int count, int tasks, int lanes,
                       smc_schedule* schedule) {
  *schedule = (smc_schedule){0};
  scheduler s = {.operations = operations, .lanes = lanes};
  s.tasks = calloc((size_t)tasks, sizeof *s.tasks);
  s.ready = calloc((size_t)tasks, sizeof *s.ready);
  bool done = s.tasks && s.ready;
  if (done) {
    prepare_tasks(&s, count, tasks);
    done = run_all_steps(&s, count, schedule);
  }
  free(s.tasks);
  free(s.ready);
  return done;
}
