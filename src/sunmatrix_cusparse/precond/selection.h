/* Every preconditioner factors a private matrix whose entries are picked from the user's. This is
 * that matrix's pattern, and where each of its values comes from. All arrays are on the host. */
#ifndef SMC_PRECOND_SELECTION_H
#define SMC_PRECOND_SELECTION_H

#include "matrix/pattern.h"

typedef struct smc_selection_rule {
  const int* order;          /* renumbers rows and columns first; NULL keeps them */
  int part_rows;             /* then cuts out diagonal parts of this size, which divides the rows */
  const unsigned char* keep; /* by entry; NULL keeps all */
  sunbooleantype symmetric;  /* the original lower triangle stands for the upper one too */
} smc_selection_rule;

/* The parts share the union of their patterns, with sorted rows and a full diagonal. */
typedef struct smc_selection {
  int parts;
  int rows; /* of one part, like nnz */
  int nnz;
  int* rowptrs;
  int* columns;
  int* sources; /* part after part: the user's entry, or -1 for a zero */
} smc_selection;

/* The caller frees the selection, also after a failure. */
SUNErrCode smc_select(const smc_pattern* pattern, const smc_selection_rule* rule,
                      smc_selection* selection, SUNContext sunctx);

void smc_selection_free(smc_selection* selection);

#endif
