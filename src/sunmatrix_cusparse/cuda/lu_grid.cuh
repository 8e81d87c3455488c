/* Dense elimination in the registers of a grid of lanes, laid out as lu/grid.h says. A pivot's row
 * and column travel by shuffles. */
#ifndef SMC_CUDA_LU_GRID_CUH
#define SMC_CUDA_LU_GRID_CUH

#include "cuda/lu.cuh"
#include "lu/grid.h"

namespace smc::lu {

template <int Lanes> struct grid {
  static constexpr int rows = SMC_GRID_ROWS(Lanes);
  static constexpr int columns = Lanes / rows;

  const int r = static_cast<int>(threadIdx.x) % rows;
  const int c = smc_grid_column(Lanes, static_cast<int>(threadIdx.x) % Lanes);

  __device__ static real from_lane(real value, int row, int column) {
    if constexpr (Lanes == 1) return value;
    return __shfl_sync(full_warp, value, smc_grid_lane(Lanes, row, column), Lanes);
  }

  __device__ bool on_diagonal() const { return r == c % rows; }
};

using warp_grid = grid<SMC_WARP>;

/* a -= L U, for four pivots. Lane (r, c) gives the r-th pivot's L in the rows 8 i + c, and its U in
 * the columns 8 j + c. The tensor cores add in the pivots' order and round as fma does, so both
 * versions give the same bits. */
template <int Lefts, int Rights>
__device__ void subtract_product([[maybe_unused]] warp_grid g, real (&a)[2 * Lefts][Rights],
                                 const real (&left)[Lefts], const real (&right)[Rights]) {
#if __CUDA_ARCH__ >= 800 && !defined(SUNDIALS_SINGLE_PRECISION)
  /* The instruction sees the transposed product. */
#pragma unroll
  for (int i = 0; i < Lefts; i++) {
#pragma unroll
    for (int j = 0; j < Rights; j++) {
#if __CUDA_ARCH__ >= 900
      /* Hopper does two squares in the time of one. */
      if (j % 2) continue;
      if (const int k = j + 1; k < Rights) {
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
            "{%0, %1, %2, %3};"
            : "+d"(a[2 * i][j]), "+d"(a[2 * i + 1][j]), "+d"(a[2 * i][k]), "+d"(a[2 * i + 1][k])
            : "d"(right[j]), "d"(right[k]), "d"(-left[i]));
        continue;
      }
#endif
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+d"(a[2 * i][j]), "+d"(a[2 * i + 1][j])
          : "d"(right[j]), "d"(-left[i]));
    }
  }
#else
#pragma unroll 1
  for (int k = 0; k < SMC_RANK; k++) {
    real row[Rights];
#pragma unroll
    for (int j = 0; j < Rights; j++) row[j] = g.from_lane(right[j], k, g.c);
#pragma unroll
    for (int i = 0; i < 2 * Lefts; i++) {
      const real factor = g.from_lane(left[i / 2], k, i % 2 * SMC_RANK + g.r);
#pragma unroll
      for (int j = 0; j < Rights; j++) a[i][j] = fma(-factor, row[j], a[i][j]);
    }
  }
#endif
}

/* Adds up what the four lanes of a grid's column hold. */
__device__ inline real sum_of_column(real value) {
  value += __shfl_xor_sync(full_warp, value, 1);
  return value + __shfl_xor_sync(full_warp, value, 2);
}

/* Rows x Columns registers in each lane. A "group" is the pivots whose rows share a register. */
template <int Lanes, int Rows, int Columns> struct register_matrix {
  static constexpr int group_size = grid<Lanes>::rows;
  static constexpr int ratio = grid<Lanes>::columns / group_size;

  grid<Lanes> g;
  real a[Rows][Columns];
  real growth[Rows / ratio] = {}; /* of the columns' pivots; right only on the grid's diagonal */

  /* Eliminates all pivots but the first `skipped`, with the least code. */
  __device__ void factor(int skipped) {
#pragma unroll
    for (int group = 0; group < Rows; group++) {
      real own_inverse = 0;
#pragma unroll 1
      for (int pivot_r = max(0, skipped - group_size * group); pivot_r < group_size; pivot_r++) {
        eliminate(group, pivot_r, own_inverse);
      }
      scale_rows(group, own_inverse);
    }
  }

  /* The pivot in that row of the group. Gives this lane's part of its U, within the pivot's own
   * register. Once unrolled, only `group` indexes registers. */
  __device__ real eliminate(int group, int pivot_r, real& own_inverse) {
    const int from = group / ratio;
    const int pivot_c = group % ratio * group_size + pivot_r;
    const real inverse = inverse_of(g.from_lane(a[group][from], pivot_r, pivot_c));
    if (g.r == pivot_r) own_inverse = inverse;
    real right[Columns];
#pragma unroll
    for (int j = 0; j < Columns; j++) {
      if (j >= from) right[j] = g.from_lane(a[group][j], pivot_r, g.c) * inverse;
    }
    if (g.c <= pivot_c) right[from] = 0;
    real own_left = 0; /* in the row of this lane's column */
#pragma unroll
    for (int i = 0; i < Rows; i++) {
      if (i < group) continue;
      real left = g.from_lane(a[i][from], g.r, pivot_c);
      if (i == group && g.r <= pivot_r) left = 0;
#pragma unroll
      for (int j = 0; j < Columns; j++) {
        if (j >= from) a[i][j] = fma(-left, right[j], a[i][j]);
      }
      if (i % ratio == 0 || g.c >= group_size) own_left = left;
      if (i % ratio == ratio - 1) {
        growth[i / ratio] = fma(smc_abs(own_left), smc_abs(right[i / ratio]), growth[i / ratio]);
      }
    }
    return right[from];
  }

  /* Turns the group's rows into those of U, with the pivots' inverses on the diagonal. */
  __device__ void scale_rows(int group, real inverse) {
    const int from = group / ratio;
    const int pivot_c = group % ratio * group_size + g.r;
#pragma unroll
    for (int j = 0; j < Columns; j++) {
      if (j > from || (j == from && g.c > pivot_c)) a[group][j] *= inverse;
    }
    if (g.c == pivot_c) a[group][from] = inverse;
  }
};

} // namespace smc::lu

#endif
