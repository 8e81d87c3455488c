/* The batch vector as the rest of the library sees it. */
#ifndef SMC_VECTOR_VECTOR_H
#define SMC_VECTOR_VECTOR_H

#include <stdint.h>

#include <nvector/nvector_batch.h>

#include "core/exec.h"
#include "core/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a vector shares with its clones. */
typedef struct smc_vector_family {
  smc_exec exec;
  int nblocks;  /* active */
  int capacity; /* blocks that each member has room for */
  int blocksize;
  SUNBatchLayout layout;
  SUNBatchNorm norm;
  int failed;  /* an operation failed and could not say so; atomic */
  int members; /* atomic */
} smc_vector_family;

typedef struct smc_vector {
  smc_vector_family* family;
  sunrealtype* data;
  SUNMemory memory; /* NULL if data is the caller's */
} smc_vector;

/* The content of a batch vector. NULL, with no report, for any other vector and for NULL. */
smc_vector* smc_vector_of(N_Vector v);

static inline int64_t smc_vector_length(const smc_vector* vector) {
  return (int64_t)vector->family->nblocks * vector->family->blocksize;
}

#ifdef __cplusplus
}
#endif

#endif
