/* A batch vector beside a SUNDIALS serial vector that goes through the same operations. */
#ifndef TEST_VECTOR_TWIN_H
#define TEST_VECTOR_TWIN_H

#include <nvector/nvector_batch.h>
#include <nvector/nvector_serial.h>

#include "support/test.h"

typedef struct twin {
  N_Vector ours;
  N_Vector serial;
} twin;

/* Entries of either sign, between 0.5 and 2 in size. */
twin twin_new(int nblocks, int blocksize);
void twin_set(twin pair, sunindextype i, sunrealtype value);
/* Gives our vector the serial one's entries. */
void twin_upload(twin pair);
/* Entries agree to within that many roundoffs, relative to 1 or to themselves. */
void twin_check(twin pair, double roundoffs);
void twin_free(twin pair);

#endif
