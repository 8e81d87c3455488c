/* A tile of cells and its scratch table, compiled as C and as CUDA.
 *
 * A thread is one `worker` of one `lane`. Each lane is a cell, and its workers share out the
 * species, reactions or entries of that cell, with a barrier after each stage. Neighbouring threads
 * are neighbouring lanes: they run the same reaction, read its parameters as a broadcast, and touch
 * consecutive words of a row. On the host a tile is one cell with one worker. */
#ifndef KINETICS_TILE_H
#define KINETICS_TILE_H

#include <stddef.h>
#include <sundials/sundials_types.h>

#include "chemistry/formulas.h"
#include "chemistry/model.h"

typedef struct {
  double* table; /* row r of lane l is table[r * pitch + l] */
  int pitch;
  int lane, lanes, worker, workers;
  int first_cell;
  int cells; /* lanes beyond these repeat the last cell, and store nothing */
} kin_tile;

KIN_INLINE void kin_barrier(void) {
#ifdef __CUDACC__
  __syncthreads();
#endif
}

KIN_INLINE double* kin_row(kin_tile tile, int row) {
  return tile.table + tile.lane + (ptrdiff_t)(row * tile.pitch);
}

KIN_INLINE int kin_cell_of(kin_tile tile, int lane) {
  return tile.first_cell + (lane < tile.cells ? lane : tile.cells - 1);
}

/* The tile's states are contiguous, so its threads copy them in that order, whatever their lane. */
KIN_INLINE void kin_load_states(const kin_model* model, kin_tile tile, const sunrealtype* states) {
  const int n = model->unknowns;
  for (int i = tile.worker * tile.lanes + tile.lane; i < tile.lanes * n;
       i += tile.workers * tile.lanes) {
    const int lane = tile.lanes == 1 ? 0 : i / n;
    const int unknown = i - lane * n;
    tile.table[(model->rows.state + unknown) * tile.pitch + lane] =
        states[(size_t)kin_cell_of(tile, lane) * n + unknown];
  }
}

KIN_INLINE void kin_store_states(const kin_model* model, kin_tile tile, sunrealtype* states) {
  const int n = model->unknowns;
  for (int i = tile.worker * tile.lanes + tile.lane; i < tile.cells * n;
       i += tile.workers * tile.lanes) {
    const int lane = tile.lanes == 1 ? 0 : i / n;
    states[(size_t)tile.first_cell * n + i] =
        (sunrealtype)tile.table[(model->rows.state + i - lane * n) * tile.pitch + lane];
  }
}

KIN_INLINE double kin_sum_rows(kin_tile tile, int first, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++) sum += *kin_row(tile, first + i);
  return sum;
}

KIN_INLINE double kin_quotient_of_sums(kin_tile tile, int above, int below, int count) {
  double numerator = 0;
  double denominator = 0;
  for (int i = 0; i < count; i++) {
    numerator += *kin_row(tile, above + i);
    denominator += *kin_row(tile, below + i);
  }
  return numerator / denominator;
}

KIN_INLINE double kin_dot_rows(kin_tile tile, int left, int right, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++) sum += *kin_row(tile, left + i) * *kin_row(tile, right + i);
  return sum;
}

KIN_INLINE double kin_weighted_sum(kin_tile tile, const kin_sums* sums, int index) {
  const int end = sums->starts[index + 1];
  double sum = 0;
  KIN_UNROLL_SUM
  for (int i = sums->starts[index]; i < end; i++) {
    const kin_term term = sums->terms[i];
    sum += term.weight * *kin_row(tile, term.row);
  }
  return sum;
}

#endif
