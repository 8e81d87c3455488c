/* A tile of cells and its scratch table.
 *
 * A thread is one `worker` of one lane, and a lane has the KIN_WIDTH cells of a kin_real. The
 * workers of a lane share out its species, reactions or entries, with a barrier after each stage.
 * Neighbouring threads are neighbouring lanes: they run the same reaction, and touch consecutive
 * words of a row. On the host a tile is one lane with one worker.
 *
 *              lane 0          lane 1
 *     row r    cell 0, cell 1  cell 2, cell 3  ...
 */
#ifndef KINETICS_TILE_H
#define KINETICS_TILE_H

#include <stddef.h>

#include "chemistry/elementary.h"
#include "chemistry/evaluator.h"

typedef struct {
  char* table;         /* this lane's part of row 0 */
  int pitch;           /* the bytes of a row */
  int worker, workers; /* the second is a power of two */
  int warp_workers;    /* so is this */
  int turn;            /* the worker that takes the next task */
  /* The cells' rows in the call's arrays. Beyond the end, the last one repeats. */
  int places[KIN_WIDTH];
} kin_tile;

KIN_INLINE void kin_place_lane(kin_tile* tile, int first, int count) {
  KIN_EACH(i, KIN_WIDTH) tile->places[i] = i < count - first ? first + i : count - 1;
}

KIN_INLINE kin_real* kin_row(const kin_tile* tile, int row) {
  return (kin_real*)(tile->table + (ptrdiff_t)row * tile->pitch);
}

/* This worker's first task in a list. The next list starts with the warp after this one's last, so
 * that short lists run side by side. */
KIN_INLINE int kin_first_task(kin_tile* tile, int count) {
  const int first = (tile->worker - tile->turn) & (tile->workers - 1);
  tile->turn += (count + tile->warp_workers - 1) & -tile->warp_workers;
  return first;
}

#define KIN_SHARE(i, tile, count)                                                                  \
  for (int i = kin_first_task(tile, count); (i) < (count); (i) += (tile)->workers)

/* Likewise in groups, where member g has the task kin_member(i, g, count). A group at the end
 * repeats the last task, so a task must not overwrite its own input. */
#define KIN_SHARE_GROUPS(i, tile, count)                                                           \
  for (int i = kin_first_task(tile, count) * KIN_GROUP; (i) < (count);                             \
       (i) += (tile)->workers * KIN_GROUP)

KIN_INLINE int kin_member(int first, int g, int count) {
  return g == 0 || first + g < count ? first + g : count - 1;
}

/* Column `column` of an array with `width` numbers for each of the given rows. */
KIN_INLINE kin_real kin_gather(const sunrealtype* array, const int* rows, int width, int column) {
  kin_real x = kin_all(0);
  KIN_EACH(i, KIN_WIDTH) x[i] = array[(ptrdiff_t)rows[i] * width + column];
  return x;
}

KIN_INLINE void kin_scatter(sunrealtype* array, const int* rows, int width, int column,
                            kin_real x) {
  KIN_EACH(i, KIN_WIDTH) array[(ptrdiff_t)rows[i] * width + column] = (sunrealtype)x[i];
}

/* Likewise for an array that is indexed by cell. */
KIN_INLINE kin_real kin_parameter(const kin_tile* tile, const kin_call* call,
                                  const sunrealtype* array, int width, int column) {
  int cells[KIN_WIDTH];
  KIN_EACH(i, KIN_WIDTH) cells[i] = call->cells ? call->cells[tile->places[i]] : tile->places[i];
  return kin_gather(array, cells, width, column);
}

KIN_INLINE kin_real kin_sum_rows(const kin_tile* tile, int first, int count) {
  kin_real sums[4];
  KIN_EACH(j, 4) sums[j] = kin_all(0);
  int i = 0;
  for (; i + 4 <= count; i += 4) {
    KIN_EACH(j, 4) sums[j] = sums[j] + *kin_row(tile, first + i + j);
  }
  for (; i < count; i++) sums[0] = sums[0] + *kin_row(tile, first + i);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* The GPU copies a record in few wide loads. The host takes its operands straight from memory. */
#ifdef __CUDACC__
#define KIN_RECORD(type, name, source)                                                             \
  const type name##_copy = (source);                                                               \
  const type* const name = &name##_copy
#else
#define KIN_RECORD(type, name, source) const type* const name = &(source)
#endif

/* Sum `index`, with `offset` added to its rows. `multiple` is that of its shape: 1 or 2. */
KIN_INLINE kin_real kin_weighted_sum(const kin_tile* tile, const kin_sums* sums, int index,
                                     int offset, int multiple) {
  kin_tile shifted = *tile;
  shifted.table = (char*)kin_row(tile, offset);
  kin_real parts[4];
  KIN_EACH(j, 4) parts[j] = kin_all(0);
  const int end = sums->sums[index + 1].first_pair;
  KIN_UNROLL_SUM
  for (int i = sums->sums[index].first_pair; i < end; i += multiple) {
    KIN_EACH(m, multiple) {
      KIN_RECORD(kin_term_pair, pair, sums->pairs[i + m]);
      KIN_EACH(j, 2) {
        const kin_term* term = &pair->terms[j];
        parts[2 * m + j] =
            kin_fma(kin_weight_of(term), *kin_row(&shifted, term->row), parts[2 * m + j]);
      }
    }
  }
  return multiple == 1 ? parts[0] + parts[1] : (parts[0] + parts[1]) + (parts[2] + parts[3]);
}

#endif
