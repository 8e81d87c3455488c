/* A plan says which kernels serve a pattern and a batch size, how they lay the factors out, and
 * holds the tables that steer them. docs/design.md has the picture.
 *
 * The "stream" is one block's factors in the order that Solve consumes them, padding included. On
 * the device, `solve_lanes` lanes share a block, so a warp solves a tile of 32 / solve_lanes
 * blocks. Each lane loads a 16-byte packet that serves `packet` of its steps, and a tile is stored
 * as [step / packet][block][lane][step % packet], so that a warp reads 512 adjacent bytes at a
 * time. */
#ifndef SMC_SYMBOLIC_PLAN_H
#define SMC_SYMBOLIC_PLAN_H

#include <stddef.h>

#include "symbolic/schedule.h"
#include "symbolic/symbolic.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum smc_plan_kind {
  SMC_PLAN_HOST,    /* a tile of blocks in the lanes of a SIMD register */
  SMC_PLAN_WARP,    /* a warp, or part of one, factors a block in shared memory and registers */
  SMC_PLAN_STAGED,  /* a thread block factors a block in shared memory */
  SMC_PLAN_IN_PLACE /* ... in global memory; the factors stay by rows, and Solve gathers them */
} smc_plan_kind;

/* A "slot" is a place in a factor kernel's work array: a position, except under SMC_PLAN_WARP. */
typedef enum smc_plan_table {
  /* For all kinds on the device. */
  SMC_ROW_OF,         /* int, as in smc_symbolic */
  SMC_HOME_OF_COLUMN, /* int: the row whose pivot is in each column; absent if all are diagonal */
  SMC_SOLVE_STEPS,    /* [step / 4][lane][step % 4] of uint32_t; in place, smc_gather_step */
  SMC_SLOT_PLACE,     /* uint32_t: each slot's row << 16 | column; only for single precision */

  /* SMC_PLAN_WARP. All are uint16_t, and name slots. */
  SMC_ENTRY_SLOT,   /* by entry, plus SMC_ON_DIAGONAL where the identity is to be added */
  SMC_EMPTY_SLOTS,  /* those that no entry fills */
  SMC_PIVOT_SLOT,   /* by pivot */
  SMC_FACTOR_STEPS, /* [step][lane] of target, left, right, flags */
  SMC_BORDER_SLOTS, /* [pivot] of 4 x 16 in its column of L, then 8 x 8 in its row of U */
  SMC_TAIL_SLOTS,   /* [register / 2][lane][register % 2] */
  SMC_GROWTH_START, /* by pivot, and one more: where its pairs begin */
  SMC_GROWTH_PAIRS, /* l_kj and u_jk, for the j that the tail does not cover */

  /* SMC_PLAN_STAGED and SMC_PLAN_IN_PLACE. All are int; the first four are smc_symbolic's. */
  SMC_START,
  SMC_COLUMN,
  SMC_DIAGONAL,
  SMC_MIRROR,
  SMC_POSITION_SOURCE, /* by position: 2 * entry, plus 1 on the user's diagonal; or SMC_NONE */
  SMC_BELOW_START,     /* by pivot, and one more: where its column of L begins in SMC_BELOW */
  SMC_BELOW,           /* pairs of a position in L and the end of its row */
  SMC_STREAM_POSITION, /* by stream index; SMC_NONE for padding */

  /* SMC_PLAN_HOST. The stream is the rows of L, then those of U from its last position down. */
  SMC_STREAM_COLUMN, /* int, by stream index */
  SMC_UPPER_START,   /* int, by pivot: its row of U in the stream */
  SMC_STREAM_MIRROR, /* int, by stream index in L: smc_symbolic's mirror as a stream index */
  SMC_PLAN_TABLES
} smc_plan_table;

/* A streamed step of Solve is a word of two offsets into the block's x, at SMC_OFFSET_UNIT for each
 * entry: the source's above, and the target's below with the flags in its low bits. */
enum { SMC_LOADS = 1, SMC_STORES = 2, SMC_SUBTRACTS = 4, SMC_OFFSET_UNIT = 8 };

/* Flags of a factor step besides SMC_LOADS and SMC_STORES. */
enum { SMC_UPDATES = 4, SMC_SCALES = 8, SMC_INVERTS = 16 };

enum {
  SMC_ON_DIAGONAL = 1 << 15,
  SMC_PACKET_BYTES = 16,
  SMC_STEP_GROUP = 4,        /* steps are read in groups, so tables are padded with idle ones */
  SMC_SOLVE_READ_AHEAD = 32, /* and so is the end of a streamed Solve's */
  /* The tail is spread cyclically over a grid of 4 x 8 lanes. */
  SMC_GRID_ROWS = 4,
  SMC_GRID_COLUMNS = 8,
  SMC_BORDER_ROW_SLOTS = 16,
  SMC_BORDER_COLUMN_SLOTS = 8,
  SMC_BORDER_STRIDE =
      SMC_GRID_ROWS * SMC_BORDER_ROW_SLOTS + SMC_GRID_COLUMNS * SMC_BORDER_COLUMN_SLOTS,
  SMC_MIN_TAIL = 16,
  SMC_MAX_TAIL = 48,
  /* A thread block's tail. */
  SMC_WIDE_TAIL = 128,
  SMC_WIDE_TAIL_THREADS = 512,
  SMC_WIDE_TAIL_REALS = SMC_WIDE_TAIL * SMC_WIDE_TAIL_THREADS / SMC_WARP, /* a row a warp */
  SMC_HOST_TILE_BYTES = 32
};

typedef struct smc_gather_step {
  int target, source, position, flags;
} smc_gather_step;

typedef struct smc_machine {
  int multiprocessors; /* 0 on the host */
  int shared_per_multiprocessor;
  int shared_per_block;
  int cache_bytes;
} smc_machine;

/* All ints, so that requests can be compared as bytes. */
typedef struct smc_plan_request {
  smc_machine machine;
  int blocks; /* roughly */
  int real_bytes;
  int single; /* the user's wish for single-precision factors */
} smc_plan_request;

typedef struct smc_plan_shape {
  smc_plan_kind kind;
  bool single;
  int n;
  int entries;
  int fill;
  int tile;   /* blocks that are stored interleaved */
  int stream; /* values stored for each block */

  int solve_lanes;
  int solve_steps;
  int packet;
  bool few_solve_warps; /* too few to fill the device */
  int cached_tiles;     /* the first ones, which Solve tries to keep in cache */
  int x_stride;         /* between blocks' x in shared memory; 0 if x does not fit there */

  int factor_lanes; /* that share a block */
  int factor_steps;
  int work_stride; /* reals of shared memory for each block */
  int tail;        /* rows of the trailing block that is kept in registers */
  int border;      /* pivots just before the tail whose updates to it are done in registers */
  int empty_slots;
} smc_plan_shape;

typedef struct smc_plan {
  smc_plan_shape shape;
  void* table[SMC_PLAN_TABLES];
  size_t table_bytes[SMC_PLAN_TABLES];
} smc_plan;

/* False if memory ran out. The plan needs smc_plan_free either way. */
bool smc_plan_make(const smc_symbolic* symbolic, const smc_plan_request* request, smc_plan* plan);
void smc_plan_free(smc_plan* plan);

/* The parts of smc_plan_make. All return false, or NULL, if memory ran out. */

/* A zeroed table of at least one element. */
void* smc_plan_new_table(smc_plan* plan, smc_plan_table table, size_t count, size_t element_bytes);
bool smc_plan_copy_table(smc_plan* plan, smc_plan_table table, const int* source, int count);

/* The least stride from `reals` on that puts the lanes of neighbouring blocks in distinct banks. */
int smc_plan_skewed_stride(int reals, int lanes);

/* Chooses the lanes, and makes the steps. stream_of gets each position's stream index. */
bool smc_plan_streamed_solve(const smc_symbolic* symbolic, const smc_plan_request* request,
                             smc_plan* plan, int* stream_of);
bool smc_plan_gathered_solve(const smc_symbolic* symbolic, const smc_plan_request* request,
                             smc_plan* plan);

/* Sets the shape's factor fields for SMC_PLAN_WARP, and says whether that kernel suits. */
bool smc_plan_choose_warp(const smc_symbolic* symbolic, const smc_plan_request* request,
                          smc_plan_shape* shape);
bool smc_plan_warp_factor(const smc_symbolic* symbolic, const int* slot_of, smc_plan* plan);
bool smc_plan_wide_factor(const smc_symbolic* symbolic, smc_plan* plan);
bool smc_plan_host(const smc_symbolic* symbolic, const smc_plan_request* request, smc_plan* plan);

#ifdef __cplusplus
}
#endif

#endif
