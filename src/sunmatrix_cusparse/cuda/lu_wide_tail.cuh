/* A thread block's tail, factored by panels of eight pivots with the tensor cores.
 *
 * Panel K is the diagonal square, the squares of U to its right and those of L below it. Each is
 * read once, gets the products of all earlier panels and then the panel's own pivots, and is
 * written once. A warp takes two squares of U and the two of L that mirror them. Every warp factors
 * the diagonal square for itself, so one barrier for each panel is enough. */
#ifndef SMC_CUDA_LU_WIDE_TAIL_CUH
#define SMC_CUDA_LU_WIDE_TAIL_CUH

#include "cuda/lu_grid.cuh"

namespace smc::lu {

/* This lane's view of the squares; see smc_square_slot. */
struct squares {
  real* first;
  int count; /* in a row */

  __device__ real& at(int row, int column, int half) const {
    return first[(row * count + column) * SMC_SQUARE_SLOTS + half * SMC_WARP];
  }
};

/* A warp's part of a panel: its squares from `first` on, as far as there are any. */
class panel_part {
public:
  static constexpr int width = 2;

  __device__ panel_part(squares tail, int panel, int first)
      : tail(tail), panel(panel), first(first) {}

  __device__ void factor(int padding) {
#pragma unroll
    for (int half = 0; half < 2; half++) {
      upper.a[half][0] = tail.at(panel, panel, half);
#pragma unroll
      for (int w = 0; w < width; w++) {
        upper.a[half][1 + w] = tail.at(panel, own(w), half);
        lower[half][w] = tail.at(own(w), panel, half);
      }
    }
    apply_earlier_panels();
    eliminate(padding);
#pragma unroll
    for (int w = 0; w < width; w++) {
      if (first + w >= tail.count) continue;
#pragma unroll
      for (int half = 0; half < 2; half++) {
        tail.at(panel, first + w, half) = upper.a[half][1 + w];
        tail.at(first + w, panel, half) = lower[half][w];
      }
    }
  }

  __device__ real diagonal(int half) const { return upper.a[half][0]; }
  __device__ real growth() const { return upper.growth[0]; }

private:
  __device__ int own(int w) const { return min(first + w, tail.count - 1); }

  __device__ void apply_earlier_panels() {
    real growth = 0;
#pragma unroll 2
    for (int p = 0; p < panel; p++) {
#pragma unroll
      for (int half = 0; half < 2; half++) {
        const real l_of_panel[] = {tail.at(panel, p, half)};
        const real u_of_panel[] = {tail.at(p, panel, half)};
        real u[1 + width] = {u_of_panel[0]};
        real l[width];
#pragma unroll
        for (int w = 0; w < width; w++) {
          u[1 + w] = tail.at(p, own(w), half);
          l[w] = tail.at(own(w), p, half);
        }
        subtract_product(upper.g, upper.a, l_of_panel, u);
        subtract_product(upper.g, lower, u_of_panel, l);
        growth = fma(smc_abs(l_of_panel[0]), smc_abs(u_of_panel[0]), growth);
      }
    }
    upper.growth[0] = sum_of_column(growth);
  }

  /* Pivots that are padding become 1, so that the code has no branch. */
  __device__ void eliminate(int padding) {
#pragma unroll
    for (int group = 0; group < 2; group++) {
      if (upper.g.c < padding && upper.g.c == group * SMC_RANK + upper.g.r) upper.a[group][0] = 1;
      real own_inverse = 0;
#pragma unroll
      for (int pivot_r = 0; pivot_r < SMC_RANK; pivot_r++) {
        update_lower(group, pivot_r, upper.eliminate(group, pivot_r, own_inverse));
      }
      upper.scale_rows(group, own_inverse);
    }
  }

  /* `u` is the pivot's row of U within the diagonal square. */
  __device__ void update_lower(int group, int pivot_r, real u) {
    const warp_grid& g = upper.g;
    real l[width];
#pragma unroll
    for (int w = 0; w < width; w++) l[w] = g.from_lane(lower[group][w], pivot_r, g.c);
#pragma unroll
    for (int half = 0; half < 2; half++) {
      if (half < group) continue;
      const real right = g.from_lane(u, 0, half * SMC_RANK + g.r);
#pragma unroll
      for (int w = 0; w < width; w++) lower[half][w] = fma(-l[w], right, lower[half][w]);
    }
  }

  const squares tail;
  const int panel, first;
  register_matrix<SMC_WARP, 2, 1 + width> upper; /* the diagonal square, and those of U */
  real lower[2][width];
};

/* Adds to the pivots' growths too. */
__device__ inline void factor_wide_tail(const smc_lu_arrays& lu, real* slots, real* growths) {
  const warp_grid g;
  const int warp = __shfl_sync(full_warp, threadIdx.x / SMC_WARP, 0); /* known to be uniform */
  const int stride = blockDim.x / SMC_WARP * panel_part::width;
  const squares tail = {slots + threadIdx.x % SMC_WARP, lu.plan.wide.tail / SMC_SQUARE};
  for (int panel = 0; panel < tail.count; panel++) {
    real diagonal[2] = {};
    real growth = 0;
    /* The last panel has only its diagonal square. */
    const int end = max(tail.count, panel + 2);
    for (int first = panel + 1 + warp * panel_part::width; first < end; first += stride) {
      panel_part part(tail, panel, first);
      part.factor(lu.plan.wide.tail - lu.plan.n - panel * SMC_SQUARE);
      diagonal[0] = part.diagonal(0);
      diagonal[1] = part.diagonal(1);
      growth = part.growth();
    }
    __syncthreads();
    /* No warp reads the diagonal square any more. */
    if (warp == 0) {
      tail.at(panel, panel, 0) = diagonal[0];
      tail.at(panel, panel, 1) = diagonal[1];
      if (g.on_diagonal()) growths[panel * SMC_SQUARE + g.c] += growth;
    }
  }
  __syncthreads();
}

} // namespace smc::lu

#endif
