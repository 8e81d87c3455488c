/* Difference quotients on the host. */
#include "dq/kernels.h"

/* Blocks are taken a tile at a time, so that a cache line of either layout is fetched once. */
enum { TILE = 32, PARALLEL_WORK = 1 << 15 };

static int64_t tile_end(const smc_dq_shape* shape, int64_t first) {
  return first + TILE < shape->nblocks ? first + TILE : shape->nblocks;
}

static SUNErrCode begin(const smc_exec* exec, const smc_dq_shape* shape, const smc_dq_point* point,
                        const smc_dq_rule* rule) {
  (void)exec;
  const int64_t length = (int64_t)shape->nblocks * shape->blocksize;
#pragma omp parallel for if (length > PARALLEL_WORK)
  for (int64_t i = 0; i < length; i++) smc_dq_begin_at(point, rule, i);
  return SUN_SUCCESS;
}

static SUNErrCode move(const smc_exec* exec, const smc_dq_shape* shape, const smc_dq_point* point,
                       const int* columns, int restored, int count) {
  (void)exec;
#pragma omp parallel for if ((int64_t)shape->nblocks * count > PARALLEL_WORK)
  for (int64_t first = 0; first < shape->nblocks; first += TILE) {
    const int64_t end = tile_end(shape, first);
    for (int k = 0; k < count; k++) {
      const int64_t offset = columns[k] * shape->entry_stride;
      for (int64_t block = first; block < end; block++) {
        smc_dq_move_at(point, k < restored, block * shape->block_stride + offset);
      }
    }
  }
  return SUN_SUCCESS;
}

static SUNErrCode divide(const smc_exec* exec, const smc_dq_shape* shape,
                         const smc_dq_group* group) {
  (void)exec;
#pragma omp parallel for if ((int64_t)shape->nblocks * group->count > PARALLEL_WORK)
  for (int64_t first = 0; first < shape->nblocks; first += TILE) {
    const int64_t end = tile_end(shape, first);
    for (int k = 0; k < group->count; k++) {
      const smc_dq_entry entry = group->entries[k];
      for (int64_t block = first; block < end; block++) {
        group->values[block * group->blocknnz + entry.position] =
            smc_dq_quotient(shape, group, &entry, block);
      }
    }
  }
  return SUN_SUCCESS;
}

const smc_dq_kernels smc_host_dq = {.begin = begin, .move = move, .divide = divide};
