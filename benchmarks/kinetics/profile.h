/* Splits the time of a step among its parts. This waits for the device around each part. */
#ifndef BENCH_KINETICS_PROFILE_H
#define BENCH_KINETICS_PROFILE_H

#include "step/reactors.h"

typedef enum { PART_RHS, PART_JACOBIAN, PART_SETUP, PART_SOLVE, PARTS } profile_part;

/* Times the one SUNKinetics_Advance between these calls. The reactors must have advanced before.
 * Under CVODE, the cells must be one batch. */
void profile_start(SUNKinetics reactors);
void profile_stop(SUNKinetics reactors, double seconds[PARTS]);

#endif
