/* Splits the time of a step among its parts. This waits for the device around each part. */
#ifndef BENCH_KINETICS_PROFILE_H
#define BENCH_KINETICS_PROFILE_H

#include "step/reactors.h"

/* Under either integrator, the parts are the phases of SUNBatchBDF that come before its control. */
enum { PARTS = SUNBATCH_PHASE_CONTROL };

/* Times the one SUNKinetics_Advance between these calls. The reactors must have advanced before.
 * Under CVODE, the cells must be one batch. */
void profile_start(SUNKinetics reactors);
void profile_stop(SUNKinetics reactors, double seconds[PARTS]);

#endif
