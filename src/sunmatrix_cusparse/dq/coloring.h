/* Groups of columns that share no row, so that one perturbation reveals them all (Curtis, Powell
 * and Reid). */
#ifndef SMC_DQ_COLORING_H
#define SMC_DQ_COLORING_H

#include "matrix/pattern.h"

/* A zeroed struct is the absent colouring. */
typedef struct smc_coloring {
  int count;
  int* color;   /* of each column */
  int* start;   /* count + 1 offsets into columns */
  int* columns; /* ordered by colour */
} smc_coloring;

/* Gives each column, from left to right, the lowest colour that its rows have not seen. That is
 * the fewest possible for a band. The colouring is absent after an error. */
SUNErrCode smc_color_columns(const smc_pattern* pattern, SUNContext sunctx, smc_coloring* coloring);

void smc_coloring_free(smc_coloring* coloring);

#endif
