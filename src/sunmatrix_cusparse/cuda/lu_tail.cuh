/* The trailing block, factored as a dense matrix in a warp's registers.
 *
 * The lanes form a 4 x 8 grid. Lane 8 r + c holds the tail's rows 4 i + r and columns 8 j + c, so
 * the work stays balanced as the pivots advance, and a pivot's row and column travel by shuffles.
 */
#ifndef SMC_CUDA_LU_TAIL_CUH
#define SMC_CUDA_LU_TAIL_CUH

#include "cuda/lu.cuh"

namespace smc::lu {

template <int Tail> class tail_block {
public:
  __device__ explicit tail_block(int lane) : lane(lane), r(lane / 8), c(lane % 8) {}

  /* Finishes the factors in `work`, and judges this lane's pivots. */
  __device__ void factor(const smc_lu_arrays& lu, const smc_bounds& bounds, real* work,
                         const real* first_values, findings& found) {
    load(lu, work);
    apply_border(lu, work);
    const int begin = lu.plan.n - Tail;
#pragma unroll
    for (int group = 0; group < rows; group++) {
#pragma unroll 1
      for (int pivot_r = max(0, -begin - 4 * group); pivot_r < 4; pivot_r++) {
        eliminate(group, pivot_r);
      }
    }
    store(lu, work);

#pragma unroll
    for (int j = 0; j < columns; j++) {
      const int k = begin + 8 * j + c;
      const real inverse = c < 4 ? a[2 * j][j] : a[2 * j + 1][j];
      if (r == c % 4 && k >= 0) found.judge(bounds, growth[j], first_values[k], inverse);
    }
  }

private:
  static constexpr int rows = Tail / SMC_GRID_ROWS;
  static constexpr int columns = Tail / SMC_GRID_COLUMNS;

  /* Eight 16-bit slots. */
  __device__ static int slot_in(const uint4& slots, int index) {
    const unsigned words[] = {slots.x, slots.y, slots.z, slots.w};
    return index % 2 ? words[index / 2] >> 16 : words[index / 2] & 0xffff;
  }

  __device__ int tail_slot(const smc_lu_arrays& lu, int i, int j) const {
    const int reg = i * columns + j;
    const uint32_t pair =
        __ldg(read_as<uint32_t>(lu.plan.warp.tail_slots) + reg / 2 * SMC_WARP + lane);
    return reg % 2 ? pair >> 16 : pair & 0xffff;
  }

  __device__ void load(const smc_lu_arrays& lu, const real* work) {
#pragma unroll
    for (int i = 0; i < rows; i++) {
#pragma unroll
      for (int j = 0; j < columns; j++) a[i][j] = work[tail_slot(lu, i, j)];
    }
    __syncwarp();
  }

  __device__ void store(const smc_lu_arrays& lu, real* work) const {
    __syncwarp();
#pragma unroll
    for (int i = 0; i < rows; i++) {
#pragma unroll
      for (int j = 0; j < columns; j++) {
        const int slot = tail_slot(lu, i, j);
        if (slot != lu.plan.tape) work[slot] = a[i][j];
      }
    }
  }

  /* Row i's part of a rank-one update, from column group `from` on. The growth is right only in the
   * lanes that hold the diagonal. */
  __device__ void update_row(int i, real left, const real (&right)[columns], int from) {
#pragma unroll
    for (int j = 0; j < columns; j++) {
      if (j >= from) a[i][j] = fma(-left, right[j], a[i][j]);
    }
    if (c / 4 == i % 2) growth[i / 2] = fma(smc_abs(left), smc_abs(right[i / 2]), growth[i / 2]);
  }

  __device__ void apply_border(const smc_lu_arrays& lu, const real* work) {
    constexpr int stride = SMC_BORDER_STRIDE / 8;
    const uint4* in_column = read_as<uint4>(lu.plan.warp.border_slots) + 2 * r;
    const uint4* in_row = read_as<uint4>(lu.plan.warp.border_slots) + 2 * SMC_GRID_ROWS + c;
    uint4 lefts[2] = {__ldg(in_column), __ldg(in_column + 1)};
    uint4 rights = __ldg(in_row);
#pragma unroll 1
    for (int k = 1; k <= lu.plan.warp.border; k++) {
      const uint4 now[2] = {lefts[0], lefts[1]};
      real right[columns];
#pragma unroll
      for (int j = 0; j < columns; j++) right[j] = work[slot_in(rights, j)];
      rights = __ldg(in_row + k * stride);
      lefts[0] = __ldg(in_column + k * stride);
      if (rows > 8) lefts[1] = __ldg(in_column + k * stride + 1);
#pragma unroll
      for (int i = 0; i < rows; i++) update_row(i, work[slot_in(now[i / 8], i % 8)], right, 0);
    }
  }

  /* The pivot in row 4 group + pivot_r. Once unrolled, only `group` indexes registers. */
  __device__ void eliminate(int group, int pivot_r) {
    const int from = group / 2;
    const int pivot_c = group % 2 * 4 + pivot_r;
    const real inverse = 1 / __shfl_sync(full_warp, a[group][from], 8 * pivot_r + pivot_c);
    real right[columns];
#pragma unroll
    for (int j = 0; j < columns; j++) {
      if (j < from) continue;
      right[j] = __shfl_sync(full_warp, a[group][j], 8 * pivot_r + c) * inverse;
      if (r == pivot_r && (j > from || c > pivot_c)) a[group][j] = right[j];
    }
    if (c <= pivot_c) right[from] = 0;
#pragma unroll
    for (int i = 0; i < rows; i++) {
      if (i < group) continue;
      const real left = __shfl_sync(full_warp, a[i][from], 8 * r + pivot_c);
      update_row(i, i == group && r <= pivot_r ? 0 : left, right, from);
    }
    if (r == pivot_r && c == pivot_c) a[group][from] = inverse;
  }

  const int lane, r, c;
  real a[rows][columns];
  real growth[columns] = {};
};

} // namespace smc::lu

#endif
