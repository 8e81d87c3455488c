/* How a dense tail is spread over lanes. Compiles as C and as CUDA.
 *
 * The lanes form a grid of R x C, and lane (r, c) holds the rows R i + r and the columns C j + c.
 * So the work stays balanced as the pivots advance. A whole warp is a grid of 4 x 8, numbered so
 * that its registers are the operands of the tensor cores as they stand:
 *
 *          c = 0   1   2   3   4   5   6   7
 *   r = 0      0   8  16  24   4  12  20  28
 *       1      1   9  17  25   5  13  21  29
 *       2      2  10  18  26   6  14  22  30
 *       3      3  11  19  27   7  15  23  31
 */
#ifndef SMC_LU_GRID_H
#define SMC_LU_GRID_H

#include "core/portable.h"

/* A "square" is 8 x 8 entries of a tail: two registers in each lane of a warp. */
enum { SMC_SQUARE = 8, SMC_SQUARE_SLOTS = SMC_SQUARE * SMC_SQUARE, SMC_RANK = 4 };

/* R, for 1, 4, 16 or 32 lanes. */
#define SMC_GRID_ROWS(lanes) ((lanes) >= 16 ? 4 : (lanes) >= 4 ? 2 : 1)

/* Calls X(lanes, rows) for each tail that a warp can keep in its registers. With fewer than 32
 * lanes it has to be the whole block. */
#define SMC_FOR_EACH_TAIL(X)                                                                       \
  X(1, 3)                                                                                          \
  X(1, 4) X(4, 8) X(4, 12) X(16, 16) X(16, 24) X(32, 16) X(32, 24) X(32, 32) X(32, 40) X(32, 48)

SMC_PORTABLE int smc_grid_lane(int lanes, int r, int c) {
  return lanes == 32 ? 8 * (c & 3) + (c & 4) + r : SMC_GRID_ROWS(lanes) * c + r;
}

SMC_PORTABLE int smc_grid_column(int lanes, int lane) {
  return lanes == 32 ? (lane >> 3) + (lane & 4) : lane / SMC_GRID_ROWS(lanes);
}

/* Where a thread block keeps entry (i, j) of its tail. The squares lie by rows, each as its first
 * register in all lanes and then its second. Those below the diagonal are transposed, so that in
 * both L and U a square's rows belong to the pivots. */
SMC_PORTABLE int smc_square_slot(int tail, int i, int j) {
  const int transposed = i / SMC_SQUARE > j / SMC_SQUARE;
  const int row = (transposed ? j : i) % SMC_SQUARE;
  const int column = (transposed ? i : j) % SMC_SQUARE;
  return (i / SMC_SQUARE * (tail / SMC_SQUARE) + j / SMC_SQUARE) * SMC_SQUARE_SLOTS +
         row / SMC_RANK * 32 + smc_grid_lane(32, row % SMC_RANK, column);
}

#endif
