/* The integrator's data, as both back ends see it. Pointers are into the back end's memory.
 *
 * A cell at work has a slot, which it keeps until it is done, and a row in the dense arrays of each
 * round. A round ends with three passes: one measures each row's vectors, one decides what its cell
 * does next and gives it a row in the next round, and one applies that to the vectors. */
#ifndef SMC_BDF_STATE_H
#define SMC_BDF_STATE_H

#include <stdalign.h>
#include <stdbool.h>

#include <sunbatch/sunbatch_bdf.h>

#include "core/view.h"

enum { SMC_BDF_MAX_ORDER = 5 };

/* A slot's vectors. The first six are the Nordsieck array, h^j y^(j) / j!, of the last accepted
 * step. It is never stored predicted, so a failed step has nothing to undo. */
enum {
  SMC_BDF_CORRECTION = SMC_BDF_MAX_ORDER + 1, /* of the prediction, in the iterations so far */
  SMC_BDF_SAVED,                              /* that of the step before the order is reviewed */
  SMC_BDF_ATOL,                               /* if each cell has its own */
  SMC_BDF_VECTORS
};

/* Why a cell has asked for a right-hand side. */
typedef enum smc_bdf_purpose {
  SMC_BDF_SLOPE, /* at its present state, to begin a history */
  SMC_BDF_PROBE, /* a little along that slope, to estimate the first step */
  SMC_BDF_NEWTON
} smc_bdf_purpose;

/* What a step's size, its order and the steps before it determine. */
typedef struct smc_bdf_formula {
  double l[SMC_BDF_MAX_ORDER + 1]; /* the correction's share in each row of the history */
  double inverse_l1;               /* times the step, gives gamma */
  double error;                    /* times the correction's norm, gives the local error */
  double lower, higher;            /* likewise for the neighbouring orders */
  double derivative;               /* relates the correction to the next higher derivative */
} smc_bdf_formula;

typedef struct smc_bdf_cell {
  alignas(16) double start;
  double end;
  double elapsed; /* counted from the start, so that short steps keep their digits */
  double h;       /* of the step being tried; the history is scaled by it */
  double uncut;   /* its size before it was cut to meet the end */
  double last_step;
  double past[SMC_BDF_MAX_ORDER]; /* the accepted steps, latest first */
  smc_bdf_formula formula;
  double saved_derivative; /* the formula's, when the correction was saved */

  double factored_gamma;
  double scale; /* of the Newton update, which makes up for an old gamma */
  double rate;  /* of convergence */
  double last_update;

  int index;
  int steps, rhs_evals, jac_evals;
  int factored_at, jacobian_at; /* in steps */
  int outputs;                  /* the output times that lie behind it */
  unsigned char purpose, order;
  unsigned char wait;   /* steps until the order is reviewed */
  unsigned char steady; /* tries in a row with this size and order, as far as that matters */
  unsigned char iteration;
  unsigned char newton_failures, error_failures, sign_failures; /* of this step */
  unsigned char stalls; /* steps that were too short to move its time */
  bool fresh_jacobian;  /* made for this try */
  bool guessed;         /* the first step is the user's */
  bool ends;            /* this step meets the end */
} smc_bdf_cell;

/* What the passes over a row's vectors need to know of its cell. */
typedef struct smc_bdf_brief {
  alignas(16) sunrealtype scale; /* of the Newton update; for a probe, its h */
  sunrealtype last_l;
  sunrealtype trend; /* scales the saved correction to this step; 0 if no higher order is weighed */
  int jacobian_item; /* its place in this round's list, or -1 */
  unsigned char purpose, order;
  bool iterated, reviews;
} smc_bdf_brief;

/* The norms are weighted root mean squares. */
typedef struct smc_bdf_measures {
  /* Newton: the update's norm. Probe: that of the slope's change, times h. Slope: the fastest
   * relative change of a component. Not finite if the vectors are not. */
  alignas(16) sunrealtype change;
  sunrealtype correction;
  sunrealtype lower, higher; /* for the neighbouring orders' errors */
  sunrealtype negative;      /* of what is below zero and should not be */
  float reach;               /* the part of the step that stays at or above zero */
  signed char flag;          /* the sign of the callbacks' */
  unsigned char block;       /* the smc_block_state of its factors */
  bool bad_tolerance;
} smc_bdf_measures;

/* What happens to a slot's vectors: the update joins the correction, the step may be accepted, one
 * cell may leave and another enter, and the next try is predicted. */
typedef struct smc_bdf_action {
  alignas(16) int slot;
  int row;               /* in the next round, or -1 */
  int leaving, entering; /* cells, or -1 */

  sunrealtype scale;     /* of the update; 0 if there is none */
  signed char old_order; /* -1 for a slot that was vacant */
  signed char order;
  signed char reshapes; /* the change of order: -1, 0 or 1 */
  bool iterated;        /* the slot holds a correction */
  bool iterates;        /* it is kept, for another iteration */
  bool accepts, saves, interpolates;

  sunrealtype stretch;              /* of the step */
  sunrealtype inverse_l1;           /* of the next try */
  sunrealtype slope;                /* times f, gives the second row of a new history */
  sunrealtype l[SMC_BDF_MAX_ORDER]; /* of the accepted step, from l_1 on */

  /* The rest is rare. With another order, the history gains this polynomial, times `gain` times
   * the correction or, for a lower order, times minus its last row. */
  alignas(16) sunrealtype shape[SMC_BDF_MAX_ORDER + 1];
  sunrealtype gain;

  /* The accepted step, and the output times within it. */
  double start, elapsed, h;
  int cell, first_output, outputs;
} smc_bdf_action;

/* The user's arrays, by cell. Any may be NULL. */
typedef struct smc_bdf_cell_arrays {
  const sunrealtype *start, *end, *first_step;
  const int* mask;
  int* status;
  sunrealtype *time, *last_step;
  int *steps, *rhs_evals, *jac_evals;
} smc_bdf_cell_arrays;

typedef struct smc_bdf_limits {
  int steps, order;
  double min_step, max_step, first_step;
} smc_bdf_limits;

/* What all working sets of a call add up. Zero at its start. */
typedef struct smc_bdf_tally {
  unsigned long long taken; /* from the queue of cells */
  unsigned long long finished, failed, steps;
  unsigned long long first_failure; /* an SMC_BDF_FAILURE_CODE */
} smc_bdf_tally;

/* One call of SUNBatchBDF_Advance. */
typedef struct smc_bdf_task {
  int cells, n;
  int pitch; /* between a slot's vectors: n, rounded up to whole strips */
  sunrealtype inverse_n;
  smc_view y;
  sunrealtype start, end;
  sunrealtype rtol;
  const sunrealtype* atol;        /* by component */
  smc_view cell_atol;             /* replaces that, unless its data is NULL */
  const sunrealtype* nonnegative; /* 1 or 0 by component, or NULL */
  smc_bdf_limits limits;
  smc_bdf_cell_arrays user;
  int output_count;
  const sunrealtype* output_times;
  sunrealtype* outputs;
  smc_bdf_tally* tally;
} smc_bdf_task;

/* The lists that a callback sees, and each row's slot. */
typedef struct smc_bdf_list {
  int *slots, *cells, *flags;
  sunrealtype* t;
} smc_bdf_list;

/* A working set. */
typedef struct smc_bdf_set {
  int slots;

  /* By slot. Only the back end's pass that decides knows how the cells are laid out. */
  smc_bdf_cell* cells;
  sunrealtype* vectors;
  sunrealtype* gammas; /* as last factored */
  const unsigned char* blocks;

  /* By row. The Newton update solves (I - gamma J) update = gamma f - known. */
  smc_bdf_list rows;
  int* next_slots; /* which become rows.slots after the round */
  int* solved;     /* the slots, or -1 for rows that are not in a Newton iteration */
  sunrealtype* row_gammas;
  sunrealtype *y, *f, *known, *update;
  smc_bdf_brief* briefs;
  smc_bdf_measures* measures;
  smc_bdf_action* actions;

  /* The cells that get a new Jacobian, with their rows, and those that get new factors. */
  smc_bdf_list jacobians;
  int* jacobian_rows;
  int* factored;
} smc_bdf_set;

/* The lengths of the next round's lists. */
typedef struct smc_bdf_counts {
  int rows, jacobians, factored;
  int finished;
  bool rejected; /* some cell waits for pivots of its own */
} smc_bdf_counts;

/* How a round ends. The first has no rows yet, and fills that many slots instead. */
typedef enum smc_bdf_turn { SMC_BDF_FILL, SMC_BDF_GO_ON, SMC_BDF_STOP } smc_bdf_turn;

/* The largest code belongs to the first cell. */
#define SMC_BDF_FAILURE_CODE(cell, status)                                                         \
  ((unsigned long long)(INT32_MAX - (cell)) << 8 | (unsigned)-(status))
#define SMC_BDF_FAILED_CELL(code) (INT32_MAX - (int)((code) >> 8))
#define SMC_BDF_FAILED_STATUS(code) (-(int)((code) & 0xff))

#endif
