/* A plan says which kernels serve a pattern and a batch size, how they lay the factors out, and
 * holds the tables that steer them. docs/design.md explains the words and draws the layout.
 *
 * The "tape" is one block's factors in the order that Solve consumes them, padding included. A
 * "tile" is the blocks whose tapes are stored interleaved. A "slot" is a place in a factor kernel's
 * work array. */
#ifndef SMC_LU_PLAN_H
#define SMC_LU_PLAN_H

#include <stddef.h>

#include "lu/schedule.h"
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

/* What a lane does in a step of Solve, and in a step of the warp's Factor. */
enum { SMC_LOADS = 1, SMC_STORES = 2, SMC_SUBTRACTS = 4 };
enum { SMC_UPDATES = 4, SMC_SCALES = 8, SMC_INVERTS = 16 };

enum {
  SMC_OFFSET_UNIT = 8,
  SMC_ON_DIAGONAL = 1 << 15,
  SMC_PACKET_BYTES = 16,
  SMC_STEP_GROUP = 4,        /* steps are read in groups, so tables are padded with idle ones */
  SMC_SOLVE_READ_AHEAD = 32, /* and so is the end of a taped Solve's */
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

/* A copy of one value, from and to places that its table explains. */
typedef struct smc_host_move {
  int from, to;
} smc_host_move;

/* SMC_PLAN_HOST. The tape is the rows of L, then those of U from its last position down. The
 * columns from `head` on are factored in dense panels, whose slots are row * SMC_HOST_PANEL +
 * column. */
enum { SMC_HOST_PANEL = 8 };
typedef struct smc_host_plan {
  int head;
  const int* column;      /* by tape index */
  const int* lower_start; /* by pivot, and one more: its row of L in the tape */
  const int*
      upper_end; /* by pivot, and one more: its row of U ends there, and begins at the next */
  const int* upper_head; /* by pivot: where the head's columns begin in its row of U */
  const int* mirror;     /* by tape index in L: smc_symbolic's mirror, as a tape index */
  /* From 2 * entry, plus 1 on the user's diagonal, to a column of the head or a slot of a panel. */
  const smc_host_move* loads;
  const int* load_start;       /* by row, then by panel, and one more */
  const smc_host_move* stores; /* from a slot to a tape index */
  const int* store_start;      /* by panel, and one more */
} smc_host_plan;

/* target -= left * right, target *= left, or target = 1 / target; all three are slots. */
typedef struct smc_warp_step {
  uint16_t target, left, right, flags;
} smc_warp_step;

/* SMC_PLAN_WARP. The 16-bit tables name slots. */
typedef struct smc_warp_plan {
  int lanes; /* that share a block */
  int steps;
  int work_stride; /* reals of shared memory for each block */
  int tail;        /* rows of the trailing block that is kept in registers */
  int border;      /* pivots just before the tail whose updates to it are done in registers */
  int empty_count;
  const uint16_t* entry_slot;   /* by entry, plus SMC_ON_DIAGONAL where the identity is added */
  const uint16_t* empty_slots;  /* those that no entry fills */
  const uint16_t* pivot_slot;   /* by pivot */
  const smc_warp_step* program; /* [step][lane] */
  const uint16_t*
      border_slots;           /* [pivot] of 4 x 16 in its column of L, then 8 x 8 in its row of U */
  const uint16_t* tail_slots; /* [register / 2][lane][register % 2] */
  const uint16_t* growth_start; /* by pivot, and one more: where its pairs begin */
  const uint16_t* growth_pairs; /* l_kj and u_jk, for the j that the tail does not cover */
} smc_warp_plan;

/* SMC_PLAN_STAGED and SMC_PLAN_IN_PLACE. Slots are positions. */
typedef struct smc_wide_plan {
  int threads;
  int work_stride; /* reals of shared memory, when staged */
  int tail;
  const int *start, *column, *diagonal, *mirror; /* as in smc_symbolic */
  const int* source;        /* by position: 2 * entry, plus 1 on the user's diagonal; or SMC_NONE */
  const int* below_start;   /* by pivot, and one more: where its column of L begins in `below` */
  const int* below;         /* pairs of a position in L and the end of its row */
  const int* tape_position; /* by tape index, when staged; SMC_NONE for padding */
} smc_wide_plan;

/* Solve under SMC_PLAN_WARP and SMC_PLAN_STAGED. A warp solves a tile of 32 / lanes blocks. Each
 * lane loads a 16-byte packet that serves `packet` of its steps, and a tile is stored as [step /
 * packet][block][lane][step % packet], so that a warp reads 512 adjacent bytes at a time. */
typedef struct smc_taped_plan {
  int lanes; /* that share a block */
  int steps;
  int packet;
  bool few_warps;   /* too few to fill the device */
  int cached_tiles; /* the first ones, which Solve tries to keep in cache */
  int x_stride;     /* between blocks' x in shared memory */
  /* [step / 4][lane][step % 4]. A step is two offsets into the block's x, at SMC_OFFSET_UNIT for
   * each entry: the source's above, and the target's below with the flags in its low bits. */
  const uint32_t* program;
} smc_taped_plan;

typedef struct smc_gather_step {
  int target, source, position, flags;
} smc_gather_step;

/* Solve under SMC_PLAN_IN_PLACE. */
typedef struct smc_gathered_plan {
  int lanes;
  int steps;
  bool x_on_chip;
  const smc_gather_step* program; /* [step][lane] */
} smc_gathered_plan;

/* Only the parts that the kind uses are filled in. */
typedef struct smc_plan {
  smc_plan_kind kind;
  bool single;
  int n;
  int entries;
  int fill;
  int tile;
  int tape; /* values stored for each block */

  /* On the device. */
  const int* row_of;          /* as in smc_symbolic */
  const int* home_of_column;  /* the row whose pivot is in each column; NULL if all are diagonal */
  const uint32_t* slot_place; /* each slot's row << 16 | column; only for single precision */

  smc_host_plan host;
  smc_warp_plan warp;
  smc_wide_plan wide;
  smc_taped_plan taped;
  smc_gathered_plan gathered;
} smc_plan;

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

enum { SMC_MOST_TABLES = 16, SMC_TABLE_ALIGNMENT = 256 };

static inline size_t smc_table_aligned(size_t bytes) {
  return (bytes + SMC_TABLE_ALIGNMENT - 1) / SMC_TABLE_ALIGNMENT * SMC_TABLE_ALIGNMENT;
}

/* A plan whose tables are on the host, and the list by which they are freed or moved. */
typedef struct smc_owned_plan {
  smc_plan plan;
  int count;
  struct {
    void* data;
    size_t bytes;
    size_t field; /* the offset of the plan's pointer to it */
  } tables[SMC_MOST_TABLES];
} smc_owned_plan;

/* False if memory ran out. The plan needs smc_plan_free either way. */
bool smc_plan_make(const smc_symbolic* symbolic, const smc_plan_request* request,
                   smc_owned_plan* owned);
void smc_plan_free(smc_owned_plan* owned);

/* Packing copies all tables into one zeroed buffer of that many bytes, and gives the plan as it
 * will be once the buffer has been copied to `destination`. */
size_t smc_plan_packed_bytes(const smc_owned_plan* owned);
smc_plan smc_plan_pack(const smc_owned_plan* owned, char* buffer, const char* destination);

#ifdef __cplusplus
}
#endif

#endif
