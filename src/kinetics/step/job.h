/* One call of SUNKinetics_Advance, and the parts that work on its present chunk. A function that
 * returns false has reported why. */
#ifndef KINETICS_JOB_H
#define KINETICS_JOB_H

#include <pthread.h>

#include "step/reactors.h"

typedef struct {
  SUNKinetics reactors;
  int64_t cells;
  kin_view arrays[KIN_ARRAYS]; /* of all cells */

  pthread_t caller;
  double next_progress; /* on the clock */
  atomic_bool stopped;

  kin_chunk chunk;
  int64_t first; /* the chunk's place among all cells */
  bool staged[KIN_ARRAYS], staged_history;
  int *status, *steps, *rhs_evals; /* the chunk's part of the report */
  double relative_tolerance, absolute_tolerance;

  /* The output times after 0, and where their states go. */
  int later_outputs;
  const double* later_times;
  double* later_snapshots;
} kin_job;

static inline bool kin_copy(const kin_job* job, void* to, const void* from, size_t bytes) {
  return job->reactors->backend->copy(to, from, bytes, job->reactors->stream);
}

/* The number of entries that one of the caller's arrays has for each cell. */
static inline int kin_width(const kin_job* job, int array) {
  const bool by_species =
      array == SUNKINETICS_MASS_FRACTIONS || array == SUNKINETICS_SPECIES_SOURCES;
  return by_species ? job->chunk.species : 1;
}

/* staging.c: points the chunk at its part of the caller's arrays, or at copies of those that the
 * back end cannot reach; and returns the results from such copies. */
bool kin_stage_in(kin_job* job);
bool kin_stage_out(kin_job* job);

/* bdf.c, cvode.c: advance the cells whose status is SUNKINETICS_CELL_NOT_REACHED, and fill in the
 * report. A failed cell is left with its last good state. They return false only after a failure of
 * the system, and not after one of a cell or a stop. */
bool kin_integrate_bdf(kin_job* job);
bool kin_integrate_cvode(kin_job* job);

/* job.c: what both integrators need. */

/* A call of the evaluator, complete but for its rows. */
kin_call kin_chunk_call(const kin_job* job);
/* A matrix with the Jacobian's pattern, or NULL. */
SUNMatrix kin_new_matrix(SUNKinetics reactors, int cells, SUNContext context);
/* Notes that so many cells of the chunk are done. Any thread may call it. Returns whether to go on.
 */
bool kin_progress(kin_job* job, double done);

/* report.c */
bool kin_report_start(kin_report* report, int64_t cells);
bool kin_report_chunk(kin_job* job);
void kin_report_finish(kin_report* report);
/* Reports the failed cells, if there are any, and then returns false. */
bool kin_report_verdict(const kin_report* report);

#endif
