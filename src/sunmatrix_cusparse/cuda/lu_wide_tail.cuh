/* The trailing block of a large, nearly dense pattern, factored in a thread block's registers.
 *
 * Lane c of warp w holds the tail's rows 16 i + w and columns 32 j + c. A pivot's column is thus
 * within each warp, and only its row passes through shared memory. Pivots and their rows are left
 * unscaled, as the rest of the kernel leaves them. */
#ifndef SMC_CUDA_LU_WIDE_TAIL_CUH
#define SMC_CUDA_LU_WIDE_TAIL_CUH

#include "cuda/lu.cuh"

namespace smc::lu {

/* The first position from `low` on whose column is j or more; `high` is the last candidate. */
__device__ inline int search(const int* column, int low, int high, int j) {
  while (low < high) {
    const int middle = (low + high) / 2;
    if (__ldg(column + middle) < j) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

class wide_tail {
public:
  /* Applies every earlier pivot to the tail, and then its own. `pivot_rows` has room for
   * SMC_WIDE_TAIL_REALS. */
  __device__ void factor(const smc_lu_arrays& lu, real* work, real* pivot_rows) {
    for_each(lu,
             [&](real& value, int position) { value = position == SMC_NONE ? 0 : work[position]; });
    apply_head(lu, work, pivot_rows);
    const int unused = SMC_WIDE_TAIL - lu.plan.wide.tail;
#pragma unroll
    for (int group = 0; group < rows; group++) {
#pragma unroll 1
      for (int owner = max(0, unused - warps * group); owner < warps; owner++) {
        eliminate(group, owner, pivot_rows + owner % 2 * SMC_WIDE_TAIL);
      }
    }
    for_each(lu, [&](real& value, int position) {
      if (position != SMC_NONE) work[position] = value;
    });
  }

private:
  static constexpr int warps = SMC_WIDE_TAIL_THREADS / SMC_WARP;
  static constexpr int rows = SMC_WIDE_TAIL / warps;
  static constexpr int columns = SMC_WIDE_TAIL / SMC_WARP;

  /* Calls visit(register, its position or SMC_NONE). */
  template <class Visit> __device__ void for_each(const smc_lu_arrays& lu, Visit visit) {
    const int n = lu.plan.n;
    const int* column = lu.plan.wide.column;
#pragma unroll
    for (int i = 0; i < rows; i++) {
      const int row = n - SMC_WIDE_TAIL + warps * i + warp;
      const int begin = __ldg(lu.plan.wide.start + max(row, 0));
      const int end = __ldg(lu.plan.wide.start + max(row, 0) + 1);
#pragma unroll
      for (int j = 0; j < columns; j++) {
        const int wanted = n - SMC_WIDE_TAIL + SMC_WARP * j + lane;
        int position = SMC_NONE;
        if (row >= n - lu.plan.wide.tail && wanted >= n - lu.plan.wide.tail) {
          position =
              search(column, max(begin, end - (n - wanted)), min(end - 1, begin + wanted), wanted);
          if (__ldg(column + position) != wanted) position = SMC_NONE;
        }
        visit(a[i][j], position);
      }
    }
  }

  /* The warp writes pivot k's scaled row, as far as it lies in the tail, as a dense row. */
  __device__ void spread_row(const smc_lu_arrays& lu, const real* work, int k, real* dense) const {
    const int begin = lu.plan.n - lu.plan.wide.tail;
    for (int j = lane; j < SMC_WIDE_TAIL; j += SMC_WARP) dense[j] = 0;
    __syncwarp();
    if (k >= begin) return;
    const int diagonal = __ldg(lu.plan.wide.diagonal + k);
    const int end = __ldg(lu.plan.wide.start + k + 1);
    const real inverse = 1 / work[diagonal];
    for (int p = max(diagonal + 1, end - lu.plan.wide.tail) + lane; p < end; p += SMC_WARP) {
      const int j = __ldg(lu.plan.wide.column + p);
      if (j >= begin) dense[j - (lu.plan.n - SMC_WIDE_TAIL)] = work[p] * inverse;
    }
  }

  /* In rounds of a pivot for each warp. Each row walks its own entries of L, so zeros cost nothing.
   */
  __device__ void apply_head(const smc_lu_arrays& lu, const real* work, real* pivot_rows) {
    const int begin = lu.plan.n - lu.plan.wide.tail;
    int next[rows]; /* each row's first position that has not been applied */
#pragma unroll
    for (int i = 0; i < rows; i++) {
      const int row = lu.plan.n - SMC_WIDE_TAIL + warps * i + warp;
      next[i] = row >= begin ? __ldg(lu.plan.wide.start + row) : lu.plan.fill - 1;
    }
    for (int first = 0; first < begin; first += warps) {
      spread_row(lu, work, first + warp, pivot_rows + warp * SMC_WIDE_TAIL);
      __syncthreads();
#pragma unroll
      for (int i = 0; i < rows; i++) {
        /* The row's diagonal ends the run of lanes whose pivot is in this round. */
        const int position = min(next[i] + lane, lu.plan.fill - 1);
        const int pivot = __ldg(lu.plan.wide.column + position);
        const int count = __ffs(__ballot_sync(full_warp, pivot >= min(first + warps, begin))) - 1;
        const real own_left = lane < count ? work[position] : 0;
        next[i] += count;
        for (int e = 0; e < count; e++) {
          const real left = __shfl_sync(full_warp, own_left, e);
          const real* right =
              pivot_rows + (__shfl_sync(full_warp, pivot, e) - first) * SMC_WIDE_TAIL;
#pragma unroll
          for (int j = 0; j < columns; j++)
            a[i][j] = fma(-left, right[SMC_WARP * j + lane], a[i][j]);
        }
      }
      __syncthreads();
    }
  }

  /* The pivot in row 16 group + owner. Once unrolled, only `group` indexes registers. */
  __device__ void eliminate(int group, int owner, real* pivot_row) {
    const int from = group * warps / SMC_WARP;
    const int pivot_lane = (group * warps + owner) % SMC_WARP;
    if (warp == owner) {
      const real inverse = 1 / __shfl_sync(full_warp, a[group][from], pivot_lane);
#pragma unroll
      for (int j = 0; j < columns; j++) {
        if (j < from) continue;
        pivot_row[SMC_WARP * j + lane] = j > from || lane > pivot_lane ? a[group][j] * inverse : 0;
      }
    }
    __syncthreads();
    real right[columns];
#pragma unroll
    for (int j = 0; j < columns; j++) {
      if (j >= from) right[j] = pivot_row[SMC_WARP * j + lane];
    }
#pragma unroll
    for (int i = 0; i < rows; i++) {
      if (i < group || (i == group && warp <= owner)) continue;
      const real left = __shfl_sync(full_warp, a[i][from], pivot_lane);
#pragma unroll
      for (int j = 0; j < columns; j++) {
        if (j >= from) a[i][j] = fma(-left, right[j], a[i][j]);
      }
    }
  }

  const int lane = static_cast<int>(threadIdx.x) % SMC_WARP;
  const int warp = static_cast<int>(threadIdx.x) / SMC_WARP;
  real a[rows][columns];
};

} // namespace smc::lu

#endif
