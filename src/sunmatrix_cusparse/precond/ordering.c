#include "precond/ordering.h"

#include <stdint.h>
#include <stdlib.h>

/* Rows that would need a later colour share the last. That costs parallelism, not correctness. */
enum { COLORS = 64 };

/* Leaves each row's colour in marks. Until its turn, a row's mark is the set of colours of the
 * earlier rows that refer to it, so an unsymmetric pattern needs no transpose. */
static void color_rows(const smc_pattern* pattern, uint64_t* marks) {
  for (int row = 0; row < pattern->rows; row++) {
    const int* begin = pattern->colind + pattern->rowptrs[row];
    const int* end = pattern->colind + pattern->rowptrs[row + 1];
    uint64_t taken = marks[row];
    for (const int* column = begin; column < end; column++) {
      if (*column < row) taken |= UINT64_C(1) << marks[*column];
    }
    int color = 0;
    while (color < COLORS - 1 && (taken >> color & 1)) color++;
    marks[row] = (uint64_t)color;
    for (const int* column = begin; column < end; column++) {
      if (*column > row) marks[*column] |= UINT64_C(1) << color;
    }
  }
}

SUNErrCode smc_order_by_color(const smc_pattern* pattern, int* order, SUNContext sunctx) {
  uint64_t* colors = calloc((size_t)pattern->rows, sizeof *colors);
  if (!colors) return SMC_OUT_OF_MEMORY(sunctx);
  color_rows(pattern, colors);
  int next_place[COLORS + 1] = {0};
  for (int row = 0; row < pattern->rows; row++) next_place[colors[row] + 1]++;
  for (int color = 0; color < COLORS; color++) next_place[color + 1] += next_place[color];
  for (int row = 0; row < pattern->rows; row++) order[next_place[colors[row]]++] = row;
  free(colors);
  return SUN_SUCCESS;
}

void smc_order_by_cell(int cells, int species, int* order) {
  for (int cell = 0; cell < cells; cell++) {
    for (int entry = 0; entry < species; entry++) {
      order[cell * species + entry] = entry * cells + cell;
    }
  }
}
