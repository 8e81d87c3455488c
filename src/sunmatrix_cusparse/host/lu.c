/* Batched LU on the host: SIMD across the blocks of a tile, OpenMP across tiles. */
#include <string.h>

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#endif

#include "lu/kernels.h"
#include "lu/pivoted.h"

enum { CACHE_LINE = 64, THREADED_VALUES = 1 << 15, RUN_VALUES = 1 << 15 };

/* What comparing two reals gives in a lane. */
#ifdef SUNDIALS_SINGLE_PRECISION
typedef int32_t lane_flag;
#else
typedef int64_t lane_flag;
#endif

/* The loader picks the version that the processor can run. Neither uses fused multiply-adds, so
 * results do not depend on the pick. */
#ifdef __x86_64__
#define TILE_FUNCTION __attribute__((target_clones("avx2", "default"))) static
#else
#define TILE_FUNCTION static
#endif
#define TILE_INLINE static inline __attribute__((always_inline))

/* Solve's loads wait on its arithmetic, so the hardware alone does not keep memory busy. */
TILE_INLINE void fetch_ahead(const void* address) {
  enum { DISTANCE = 2048 };
  __builtin_prefetch((const void*)((uintptr_t)address + DISTANCE));
}

/* Factor fetches a line of the next tile's values and factors for each entry of L, which is about
 * the rate at which it uses them up. */
typedef struct {
  uintptr_t values, factors; /* not pointers: the last tile has no next */
} next_tile;

TILE_INLINE void fetch_line(next_tile* next) {
  __builtin_prefetch((const void*)next->values, 0, 2);
  __builtin_prefetch((const void*)next->factors, 0, 2);
  next->values += CACHE_LINE;
  next->factors += CACHE_LINE;
}

#define WIDTH ((int)(SMC_HOST_TILE_BYTES / sizeof(sunrealtype)))
#define TILE(name) name##_wide
#include "host/lu_tile.h"
#undef WIDTH
#undef TILE

#define WIDTH 1
#define TILE(name) name##_alone
#include "host/lu_tile.h"
#undef WIDTH
#undef TILE

static SUNErrCode describe(const smc_exec* exec, smc_machine* machine) {
  (void)exec;
  *machine = (smc_machine){0};
  return SUN_SUCCESS;
}

static int64_t tiles_of(const smc_plan* plan, int blocks) {
  return ((int64_t)blocks + plan->tile - 1) / plan->tile;
}

/* For each thread, in whole cache lines. */
static size_t work_reals(const smc_plan* plan) {
  const size_t reals = ((size_t)plan->n + (plan->single ? plan->fill : 0)) * plan->tile;
  return (reals + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static smc_lu_sizes sizes(const smc_plan* plan, int blocks) {
  const int64_t tiles = tiles_of(plan, blocks);
  const size_t padded = (size_t)tiles * plan->tile;
  const int workers = omp_get_max_threads() < tiles ? omp_get_max_threads() : (int)tiles;
  return (smc_lu_sizes){.factors = padded * plan->fill *
                                   (plan->single ? sizeof(float) : sizeof(sunrealtype)),
                        .scales = plan->single ? padded * 2 * plan->n * sizeof(sunrealtype) : 0,
                        .work = workers * work_reals(plan) * sizeof(sunrealtype),
                        .workers = workers};
}

static inline int threads_for(const smc_lu* lu) {
  if ((int64_t)lu->blocks * lu->plan.fill < THREADED_VALUES) return 1;
  return omp_get_max_threads() < lu->workers ? omp_get_max_threads() : lu->workers;
}

static sunrealtype* thread_work(const smc_lu* lu) {
  return lu->work + omp_get_thread_num() * work_reals(&lu->plan);
}

static SUNErrCode factor(const smc_exec* exec, const smc_lu* lu, const smc_lu_input* input,
                         smc_lu_outcome* outcome) {
  (void)exec;
  const size_t rows = (size_t)lu->plan.n + 1;
  outcome->pattern_changed =
      memcmp(input->rowptrs, input->analysed, rows * sizeof(int)) != 0 ||
      memcmp(input->colind, input->analysed + rows, lu->plan.entries * sizeof(int)) != 0;
  if (outcome->pattern_changed) return SUN_SUCCESS;
  const int64_t tiles = tiles_of(&lu->plan, lu->blocks);
  int any = 0;
#pragma omp parallel for schedule(static) num_threads(threads_for(lu)) reduction(| : any)
  for (int64_t tile = 0; tile < tiles; tile++) {
    any |= lu->plan.tile > 1 ? factor_wide(lu, input, tile, thread_work(lu))
                             : factor_alone(lu, input, tile, thread_work(lu));
  }
  outcome->any_rejected = any;
  return SUN_SUCCESS;
}

/* A thread keeps to its own share of the tiles. Going backwards, it still reads runs of them
 * forwards, which is what prefetching follows. */
static SUNErrCode solve(const smc_exec* exec, const smc_lu* lu, const smc_lu_system* system) {
  (void)exec;
  const int64_t tiles = tiles_of(&lu->plan, lu->blocks);
  const int64_t run = RUN_VALUES / ((int64_t)lu->plan.fill * lu->plan.tile) + 1;
  const int shares = threads_for(lu);
#pragma omp parallel for schedule(static) num_threads(shares)
  for (int share = 0; share < shares; share++) {
    const int64_t begin = tiles * share / shares;
    const int64_t end = tiles * (share + 1) / shares;
    const int64_t runs = (end - begin + run - 1) / run;
    for (int64_t r = 0; r < runs; r++) {
      const int64_t first = begin + run * (system->backwards ? runs - 1 - r : r);
      for (int64_t tile = first; tile < first + run && tile < end; tile++) {
        (lu->plan.tile > 1 ? solve_wide : solve_alone)(lu, system, tile, thread_work(lu));
      }
    }
  }
  return SUN_SUCCESS;
}

static SUNErrCode factor_pivoted(const smc_exec* exec, const smc_pivoted* pivoted,
                                 const smc_lu_input* input) {
  (void)exec;
#pragma omp parallel for if (pivoted->count * (int64_t)pivoted->entries >= THREADED_VALUES)
  for (int index = 0; index < pivoted->count; index++) {
    sunrealtype work[SMC_PIVOTED_WORK];
    smc_pivoted_factor(pivoted, input, index, work);
  }
  return SUN_SUCCESS;
}

static SUNErrCode solve_pivoted(const smc_exec* exec, const smc_pivoted* pivoted,
                                const smc_lu_system* system) {
  (void)exec;
#pragma omp parallel for if (pivoted->count * (int64_t)pivoted->entries >= THREADED_VALUES)
  for (int index = 0; index < pivoted->count; index++) {
    sunrealtype work[SMC_PIVOTED_WORK];
    smc_pivoted_solve(pivoted, system, index, work);
  }
  return SUN_SUCCESS;
}

static SUNErrCode read_block(const smc_exec* exec, const smc_view* view, int block, int n,
                             sunrealtype* values) {
  (void)exec;
  for (int i = 0; i < n; i++) {
    values[i] = view->data[block * view->block_stride + i * view->entry_stride];
  }
  return SUN_SUCCESS;
}

static SUNErrCode write_block(const smc_exec* exec, const smc_view* view, int block, int n,
                              const sunrealtype* values) {
  (void)exec;
  for (int i = 0; i < n; i++) {
    view->data[block * view->block_stride + i * view->entry_stride] = values[i];
  }
  return SUN_SUCCESS;
}

const smc_lu_kernels smc_host_lu = {
    .describe = describe,
    .sizes = sizes,
    .factor = factor,
    .solve = solve,
    .factor_pivoted = factor_pivoted,
    .solve_pivoted = solve_pivoted,
    .read_block = read_block,
    .write_block = write_block,
};
