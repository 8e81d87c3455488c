/* Shares a pattern's rows among a GPU's threads, so that a few long rows do not hold up the rest.
 */
#include "matrix/row_shares.h"

#include <stdlib.h>

enum { MOST_LANES = 32, ENTRIES_PER_LANE = 4 };

static int lanes_for(const int* rowptrs, int row) {
  int lanes = 1;
  while (lanes < MOST_LANES && lanes * ENTRIES_PER_LANE < rowptrs[row + 1] - rowptrs[row]) {
    lanes *= 2;
  }
  return lanes;
}

/* Wider rows come first, and the end is padded to the widest. Every row then starts at a multiple
 * of its lanes, also when copies of the list follow each other, and so lies within one warp. */
SUNErrCode smc_make_row_shares(const smc_exec* exec, const int* rowptrs, int rows, SUNMemory* table,
                               int64_t* count) {
  int64_t used = 0;
  int widest = 1;
  for (int row = 0; row < rows; row++) {
    const int lanes = lanes_for(rowptrs, row);
    used += lanes;
    if (lanes > widest) widest = lanes;
  }
  *count = (used + widest - 1) / widest * widest;
  smc_row_share* shares = calloc((size_t)used + MOST_LANES, sizeof *shares);
  if (!shares) return SMC_OUT_OF_MEMORY(exec->sunctx);
  smc_row_share* next = shares;
  for (int lanes = widest; lanes >= 1; lanes /= 2) {
    for (int row = 0; row < rows; row++) {
      if (lanes_for(rowptrs, row) != lanes) continue;
      for (int lane = 0; lane < lanes; lane++) {
        *next++ = (smc_row_share){rowptrs[row] + lane, rowptrs[row + 1], lane ? -1 : row, lanes};
      }
    }
  }
  while (next < shares + *count) *next++ = (smc_row_share){.row = -1, .lanes = 1};
  const SUNErrCode status = smc_alloc_from(exec, shares, (size_t)*count * sizeof *shares, table);
  free(shares);
  return status;
}
