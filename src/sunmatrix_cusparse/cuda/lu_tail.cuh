/* The warp kernel's tail, factored as a dense matrix in the registers of the block's lanes. */
#ifndef SMC_CUDA_LU_TAIL_CUH
#define SMC_CUDA_LU_TAIL_CUH

#include "cuda/lu_grid.cuh"
#include "cuda/lu_slots.cuh"

namespace smc::lu {

template <int Lanes, int Tail> class tail_block {
public:
  /* Finishes the factors in `work`, and adds to their pivots' growths there. */
  template <class Crew>
  __device__ void factor(const smc_lu_arrays& lu, const Crew& crew, work_array work) {
    for_each(lu, crew, work, [](real& value, unsigned at) { value = work_array::at_address(at); });
    if constexpr (Lanes == SMC_WARP) apply_border(lu, crew, work);
    const int begin = lu.plan.n - Tail;
    m.factor(-begin);
    __syncwarp();

    const unsigned zero =
        work.address + lu.plan.warp.zero_slot * static_cast<unsigned>(sizeof(real));
    for_each(lu, crew, work, [zero](real& value, unsigned at) {
      if (at != zero) work_array::at_address(at) = value;
    });
#pragma unroll
    for (int j = 0; j < columns; j++) {
      const int k = begin + grid<Lanes>::columns * j + m.g.c;
      if (m.g.on_diagonal() && k >= 0) work[lu.plan.n + k] += m.growth[j];
    }
    __syncwarp();
  }

private:
  static constexpr int rows = Tail / grid<Lanes>::rows;
  static constexpr int columns = Tail / grid<Lanes>::columns;

  /* Calls visit(register, its slot's address). The compiler may not merge these loads with earlier
   * ones, which would keep the addresses in registers meanwhile. */
  template <class Crew, class Visit>
  __device__ void for_each(const smc_lu_arrays& lu, const Crew& crew, work_array work,
                           Visit visit) {
    constexpr int quads = (rows * columns + SMC_QUAD - 1) / SMC_QUAD;
    quad slots[quads];
#pragma unroll
    for (int q = 0; q < quads; q++) {
      slots[q] = load_now(read_as<quad>(lu.plan.warp.tail_slots) + crew.rank + q * Lanes);
    }
#pragma unroll
    for (int v = 0; v < rows * columns; v++) {
      visit(m.a[v / columns][v % columns], work.address_of(slots[v / SMC_QUAD], v % SMC_QUAD));
    }
  }

  __device__ void apply_four_pivots(const quad* slots, work_array work) {
    real left[columns];
    real right[columns];
#pragma unroll
    for (int j = 0; j < columns; j++) {
      left[j] = work.at(slots[j / 2], j % 2 * 2);
      right[j] = work.at(slots[j / 2], j % 2 * 2 + 1);
      m.growth[j] = fma(smc_abs(left[j]), smc_abs(right[j]), m.growth[j]);
    }
    subtract_product(m.g, m.a, left, right);
  }

  template <class Crew>
  __device__ void apply_border(const smc_lu_arrays& lu, const Crew& crew, work_array work) {
    constexpr int each = (columns + 1) / 2;
    constexpr int depth = each * (Tail <= 24 ? 3 : 2);
    const int quads = lu.plan.warp.border / SMC_RANK * each;
    follow_list<depth>(lu.plan.warp.border_slots, quads, crew, [&](int done, const quad* slots) {
#pragma unroll
      for (int q = 0; q < depth; q += each) {
        if (done + q < quads) apply_four_pivots(slots + q, work);
      }
    });
#pragma unroll
    for (real& growth : m.growth) growth = sum_of_column(growth);
  }

  register_matrix<Lanes, rows, columns> m;
};

} // namespace smc::lu

#endif
