/* Cells on their way through a working set: they wait in one queue, take a slot, get a row in each
 * round, and report when they are done. Compiles as C and as CUDA. */
#ifndef SMC_BDF_QUEUE_H
#define SMC_BDF_QUEUE_H

#include <string.h>

#include "bdf/control.h"

SMC_PORTABLE unsigned long long smc_bdf_add(unsigned long long* total, unsigned long long more) {
#ifdef __CUDACC__
  return atomicAdd(total, more);
#else
  return __atomic_fetch_add(total, more, __ATOMIC_RELAXED);
#endif
}

SMC_PORTABLE void smc_bdf_raise(unsigned long long* largest, unsigned long long value) {
#ifdef __CUDACC__
  atomicMax(largest, value);
#else
  unsigned long long seen = 0;
  while (seen < value && !__atomic_compare_exchange_n(largest, &seen, value, false,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

SMC_PORTABLE void smc_bdf_count_failure(smc_bdf_tally* tally, int cell, int status) {
  smc_bdf_add(&tally->failed, 1);
  smc_bdf_raise(&tally->first_failure, SMC_BDF_FAILURE_CODE(cell, status));
}

SMC_PORTABLE sunrealtype smc_bdf_start_of(const smc_bdf_task* task, int cell) {
  return task->user.start ? task->user.start[cell] : task->start;
}

SMC_PORTABLE sunrealtype smc_bdf_end_of(const smc_bdf_task* task, int cell) {
  return task->user.end ? task->user.end[cell] : task->end;
}

/* A cell's status before it has had a slot. Only those that are SUNBATCH_STOPPED get one. */
SMC_PORTABLE int smc_bdf_first_status(const smc_bdf_task* task, int cell) {
  if (task->user.mask && !task->user.mask[cell]) return SUNBATCH_SKIPPED;
  const sunrealtype span = smc_bdf_end_of(task, cell) - smc_bdf_start_of(task, cell);
  if (!isfinite(span)) return SUNBATCH_ILL_INPUT;
  return span == 0 ? SUNBATCH_SUCCESS : SUNBATCH_STOPPED;
}

/* Writes a cell's results as they are before any work. */
SMC_PORTABLE void smc_bdf_open_cell(const smc_bdf_task* task, int cell) {
  const smc_bdf_cell_arrays* user = &task->user;
  const int status = smc_bdf_first_status(task, cell);
  if (status == SUNBATCH_ILL_INPUT) smc_bdf_count_failure(task->tally, cell, status);
  if (status != SUNBATCH_STOPPED) smc_bdf_add(&task->tally->finished, 1);
  if (user->status) user->status[cell] = status;
  if (user->time) user->time[cell] = smc_bdf_start_of(task, cell);
  if (user->steps) user->steps[cell] = 0;
  if (user->rhs_evals) user->rhs_evals[cell] = 0;
  if (user->jac_evals) user->jac_evals[cell] = 0;
}

/* The same for the entry of the outputs that lies `at` from their start. */
SMC_PORTABLE void smc_bdf_open_output(const smc_bdf_task* task, int64_t at) {
  const int64_t length = (int64_t)task->cells * task->n;
  const int64_t entry = at % length;
  const int cell = (int)(task->y.entry_stride == 1 ? entry / task->n : entry % task->cells);
  if (task->user.mask && !task->user.mask[cell]) return;
  const bool at_start = task->output_times[at / length] == smc_bdf_start_of(task, cell);
  task->outputs[at] = at_start ? task->y.data[entry] : (sunrealtype)NAN;
}

/* Which output time a cell passes after it has passed that many. */
SMC_PORTABLE int smc_bdf_output_index(const smc_bdf_task* task, double direction, int passed) {
  return direction > 0 ? passed : task->output_count - 1 - passed;
}

SMC_PORTABLE void smc_bdf_pass_outputs(const smc_bdf_task* task, smc_bdf_cell* cell) {
  const double span = cell->end - cell->start;
  for (; cell->outputs < task->output_count; cell->outputs++) {
    const double t = task->output_times[smc_bdf_output_index(task, span, cell->outputs)];
    if (span > 0 ? t - cell->start > cell->elapsed : t - cell->start < cell->elapsed) break;
  }
}

SMC_PORTABLE double smc_bdf_time_at(const smc_bdf_cell* cell, double elapsed) {
  const double t = cell->start + elapsed;
  return cell->end > cell->start ? smc_bdf_min(t, cell->end) : smc_bdf_max(t, cell->end);
}

SMC_PORTABLE void smc_bdf_report(const smc_bdf_task* task, const smc_bdf_cell* cell, int status) {
  const smc_bdf_cell_arrays* user = &task->user;
  const int index = cell->index;
  const double t = status == SUNBATCH_SUCCESS ? cell->end : smc_bdf_time_at(cell, cell->elapsed);
  if (user->status) user->status[index] = status;
  if (user->time) user->time[index] = (sunrealtype)t;
  if (user->last_step && cell->steps > 0) user->last_step[index] = (sunrealtype)cell->last_step;
  if (user->steps) user->steps[index] = cell->steps;
  if (user->rhs_evals) user->rhs_evals[index] = cell->rhs_evals;
  if (user->jac_evals) user->jac_evals[index] = cell->jac_evals;
  smc_bdf_add(&task->tally->steps, (unsigned)cell->steps);
  if (status == SUNBATCH_STOPPED) return;
  smc_bdf_add(&task->tally->finished, 1);
  if (status < 0) smc_bdf_count_failure(task->tally, index, status);
}

/* The next cell that needs work, or -1. One thread may have to pass a long run of masked cells, so
 * it looks ahead instead of taking each. */
SMC_PORTABLE int smc_bdf_take(const smc_bdf_task* task) {
  enum { LOOK_AHEAD = 128 };
  const unsigned cells = (unsigned)task->cells;
  for (;;) {
    const unsigned long long next = smc_bdf_add(&task->tally->taken, 1);
    if (next >= cells) return -1;
    unsigned idle = (unsigned)next;
    while (idle < cells && idle < next + LOOK_AHEAD &&
           smc_bdf_first_status(task, (int)idle) != SUNBATCH_STOPPED) {
      idle++;
    }
    if (idle == next) return (int)next;
    smc_bdf_raise(&task->tally->taken, idle);
  }
}

SMC_PORTABLE int smc_bdf_admit(const smc_bdf_task* task, int index, smc_bdf_cell* cell) {
  memset(cell, 0, sizeof *cell);
  cell->index = index;
  cell->start = smc_bdf_start_of(task, index);
  cell->end = smc_bdf_end_of(task, index);
  cell->wait = 2;
  smc_bdf_pass_outputs(task, cell);
  const double guess =
      task->user.first_step ? fabs(task->user.first_step[index]) : task->limits.first_step;
  cell->guessed = guess > 0;
  return smc_bdf_ask_slope(cell, cell->guessed ? guess : 0);
}

/* Ends a slot's round. Returns what it needs in the next one, which is 0 if it stays vacant. A slot
 * that is being filled has no cell and no measures yet. */
SMC_PORTABLE int smc_bdf_decide(const smc_bdf_task* task, smc_bdf_turn turn, int slot,
                                smc_bdf_cell* cell, const smc_bdf_measures* measures,
                                smc_bdf_action* action) {
  /* These say which other members count. Clearing all would cost a tiny system a tenth more. */
  action->iterated = action->accepts = action->saves = action->iterates = false;
  action->interpolates = false;
  action->scale = action->slope = 0;
  action->reshapes = 0;
  action->slot = slot;
  action->row = action->leaving = action->entering = -1;
  action->old_order = (signed char)(turn == SMC_BDF_FILL ? -1 : cell->order);
  action->stretch = 1;
  if (turn != SMC_BDF_FILL) {
    const int decision = turn == SMC_BDF_STOP
                             ? SUNBATCH_STOPPED
                             : smc_bdf_judge(&task->limits, cell, measures, action);
    if (action->accepts) {
      action->first_output = cell->outputs;
      smc_bdf_pass_outputs(task, cell);
      action->outputs = cell->outputs - action->first_output;
      action->interpolates = action->outputs > 0;
      action->cell = cell->index;
    }
    if (decision > 0) return decision;
    smc_bdf_report(task, cell, decision);
    action->leaving = cell->index;
  }
  if (turn != SMC_BDF_STOP) action->entering = smc_bdf_take(task);
  return action->entering < 0 ? 0 : smc_bdf_admit(task, action->entering, cell);
}

SMC_PORTABLE smc_bdf_brief smc_bdf_brief_of(const smc_bdf_task* task, const smc_bdf_cell* cell,
                                            int jacobian_item) {
  const bool iterates = cell->purpose == SMC_BDF_NEWTON;
  double last_l = 0; /* the last that is not 0; an index would keep the cell out of registers */
  SMC_BDF_UP(j, 1) last_l = cell->formula.l[j] != 0 ? cell->formula.l[j] : last_l;
  const smc_bdf_brief brief = {(sunrealtype)(iterates ? cell->scale : cell->h),
                               (sunrealtype)last_l,
                               (sunrealtype)(iterates ? smc_bdf_trend(&task->limits, cell) : 0),
                               jacobian_item,
                               cell->purpose,
                               cell->order,
                               cell->iteration > 0,
                               cell->wait == 1};
  return brief;
}

/* Puts a cell into the next round's lists, at the places that `at` gives. */
SMC_PORTABLE void smc_bdf_enlist(const smc_bdf_task* task, const smc_bdf_set* set, int needs,
                                 const smc_bdf_counts* at, const smc_bdf_cell* cell,
                                 smc_bdf_action* action) {
  const int slot = action->slot, row = at->rows;
  const bool iterates = cell->purpose == SMC_BDF_NEWTON;
  const double ahead = cell->purpose == SMC_BDF_SLOPE ? 0 : cell->h;
  const sunrealtype t =
      (sunrealtype)(iterates && cell->ends ? cell->end
                                           : smc_bdf_time_at(cell, cell->elapsed + ahead));
  const double inverse_l1 = iterates ? cell->formula.inverse_l1 : 0;
  action->row = row;
  action->order = (signed char)cell->order;
  action->inverse_l1 = (sunrealtype)inverse_l1;
  set->next_slots[row] = slot;
  set->rows.cells[row] = cell->index;
  set->rows.flags[row] = 0;
  set->rows.t[row] = t;
  set->solved[row] = iterates ? slot : -1;
  set->row_gammas[row] = (sunrealtype)(cell->h * inverse_l1);
  if (needs & SMC_BDF_NEEDS_FACTORS) {
    set->factored[at->factored] = slot;
    set->gammas[slot] = (sunrealtype)cell->factored_gamma;
  }
  set->briefs[row] =
      smc_bdf_brief_of(task, cell, needs & SMC_BDF_NEEDS_JACOBIAN ? at->jacobians : -1);
  if (!(needs & SMC_BDF_NEEDS_JACOBIAN)) return;
  set->jacobian_rows[at->jacobians] = row;
  set->jacobians.slots[at->jacobians] = slot;
  set->jacobians.cells[at->jacobians] = cell->index;
  set->jacobians.flags[at->jacobians] = 0;
  set->jacobians.t[at->jacobians] = t;
}

#endif
