/* A matrix's settings. Some reach its clones too, since an integrator's saved Jacobian is one that
 * the user cannot get at. */
#include <limits.h>
#include <pthread.h>

#include "matrix/operations.h"

/* Guards the links of all rings: threads may clone one template at the same time. */
static pthread_mutex_t rings_lock = PTHREAD_MUTEX_INITIALIZER;

void smc_ring_join(smc_matrix* clone, smc_matrix* source) {
  pthread_mutex_lock(&rings_lock);
  clone->previous_clone = source;
  clone->next_clone = source->next_clone;
  source->next_clone->previous_clone = clone;
  source->next_clone = clone;
  pthread_mutex_unlock(&rings_lock);
}

void smc_ring_leave(smc_matrix* matrix) {
  pthread_mutex_lock(&rings_lock);
  matrix->previous_clone->next_clone = matrix->next_clone;
  matrix->next_clone->previous_clone = matrix->previous_clone;
  pthread_mutex_unlock(&rings_lock);
}

static SUNErrCode apply_to_ring(smc_matrix* matrix, SUNErrCode (*apply)(smc_matrix*, const void*),
                                const void* value) {
  SUNErrCode status = SUN_SUCCESS;
  pthread_mutex_lock(&rings_lock);
  smc_matrix* member = matrix;
  do {
    status = apply(member, value);
    member = member->next_clone;
  } while (member != matrix && status == SUN_SUCCESS);
  pthread_mutex_unlock(&rings_lock);
  return status;
}

static int total(int nblocks, int per_block) {
  return (int64_t)nblocks * per_block > INT_MAX ? -1 : nblocks * per_block;
}

void smc_matrix_set_block_count(smc_matrix* matrix, int nblocks) {
  SUNMatrix_Content_cuSparse content = &matrix->content;
  content->nblocks = nblocks;
  content->M = total(nblocks, content->blockrows);
  content->N = total(nblocks, content->blockcols);
  content->NNZ = total(nblocks, content->blocknnz);
}

/* This matrix alone, without its clones. */
static SUNErrCode move_to_stream(smc_matrix* matrix, cudaStream_t stream) {
  SMC_TRY(smc_order(&matrix->exec, matrix->exec.stream, stream));
  if (smc_on_device(&matrix->exec)) matrix->exec.stream = stream;
  return SUN_SUCCESS;
}

static SUNErrCode apply_stream(smc_matrix* member, const void* stream) {
  return move_to_stream(member, *(const cudaStream_t*)stream);
}

static SUNErrCode apply_block_count(smc_matrix* member, const void* nblocks) {
  smc_matrix_set_block_count(member, *(const int*)nblocks);
  return SUN_SUCCESS;
}

static SUNErrCode apply_layout(smc_matrix* member, const void* layout) {
  member->layout = *(const SUNBatchLayout*)layout;
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_SetStream(SUNMatrix A, cudaStream_t stream) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  return apply_to_ring(matrix, apply_stream, (const void*)&stream);
}

SUNErrCode SUNMatrix_cuSparse_SetActiveBlocks(SUNMatrix A, int nblocks) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  if (nblocks < 1 || nblocks > matrix->capacity) {
    return SMC_FAIL(A->sunctx, SUN_ERR_ARG_OUTOFRANGE,
                    "cannot make %d blocks active: the matrix was made with %d", nblocks,
                    matrix->capacity);
  }
  return apply_to_ring(matrix, apply_block_count, &nblocks);
}

SUNErrCode SUNMatrix_cuSparse_SetVectorLayout(SUNMatrix A, SUNBatchLayout layout) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  if (layout != SUNBATCH_CELL_MAJOR && layout != SUNBATCH_SPECIES_MAJOR) {
    return SMC_FAIL(A->sunctx, SUN_ERR_ARG_OUTOFRANGE, "%d is not a SUNBatchLayout", (int)layout);
  }
  return apply_to_ring(matrix, apply_layout, &layout);
}

SUNErrCode SUNMatrix_cuSparse_SetFixedPattern(SUNMatrix A, sunbooleantype yesno) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  matrix->content.fixed_pattern = yesno;
  return SUN_SUCCESS;
}

SUNErrCode SUNMatrix_cuSparse_SetKernelExecPolicy(SUNMatrix A, SUNCudaExecPolicy* exec_policy) {
  smc_matrix* matrix = NULL;
  SMC_TRY(smc_matrix_get(A, &matrix));
  SUNCudaExecPolicy* policy = exec_policy ? smc_policy_clone(exec_policy, A->sunctx) : NULL;
  if (exec_policy && !policy) return SUN_ERR_OP_FAIL;
  const SUNErrCode status =
      move_to_stream(matrix, policy ? smc_policy_stream(policy) : matrix->first_stream);
  smc_policy_destroy(status == SUN_SUCCESS ? matrix->content.exec_policy : policy);
  if (status == SUN_SUCCESS) matrix->content.exec_policy = policy;
  return status;
}
