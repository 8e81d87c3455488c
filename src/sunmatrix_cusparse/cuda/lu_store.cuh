/* From a block's work array in shared memory to the tape that Solve reads.
 *
 * Single-precision factors are those of the block with row i scaled by 2^-r_i and column j by
 * 2^-c_j, so that they fit float's range. Powers of two do not change rounding, so the block is
 * factored as it is, and only the stored values are scaled. */
#ifndef SMC_CUDA_LU_STORE_CUH
#define SMC_CUDA_LU_STORE_CUH

#include "cuda/lu.cuh"

namespace smc::lu {

/* The threads that share a block, and where they keep it. */
struct team {
  int rank;
  int size;
  real* work;
  int* exponents; /* r, then c, by pivot */
};

/* 2^e is a normal double for |e| up to this. */
constexpr int exponent_bound = 1022;

/* Exponents that bring each row's, and then each column's, largest entry into [1, 2). */
template <class Sync>
__device__ void find_exponents(const smc_lu& lu, const team& t, int slots, Sync sync) {
  const int n = lu.plan.n;
  const auto* place = lu.plan.slot_place;
  for (int i = t.rank; i < 2 * n; i += t.size) t.exponents[i] = -exponent_bound;
  sync();
#pragma unroll 1
  for (int pass = 0; pass < 2; pass++) {
#pragma unroll 4
    for (int slot = t.rank; slot < slots; slot += t.size) {
      const real value = t.work[slot];
      const int row = place[slot] >> 16;
      const int column = place[slot] & 0xffff;
      if (value == 0 || !isfinite(value)) continue;
      atomicMax(&t.exponents[pass ? n + column : row],
                min(ilogb(value) - (pass ? t.exponents[row] : 0), exponent_bound));
    }
    sync();
  }
}

__device__ inline real equilibrated(const smc_lu& lu, const team& t, int slot) {
  const uint32_t place = lu.plan.slot_place[slot];
  const int i = place >> 16;
  const int j = place & 0xffff;
  const int column = t.exponents[lu.plan.n + j];
  const int row = i < j ? -t.exponents[lu.plan.n + i] : t.exponents[i];
  return scalbn(t.work[slot], i == j ? row + column : -row - column);
}

/* Writes the block's tape and says whether this thread's share was finite. slot_of(packet, place
 * in it) is a slot, or SMC_NONE for padding. */
template <class Stored, class SlotOf>
__device__ bool store_tape(const smc_lu& lu, const team& t, int64_t block, SlotOf slot_of) {
  using packet_type = packet<Stored>;
  constexpr bool rounded = sizeof(Stored) < sizeof(real);
  const int lanes = lu.plan.taped.lanes;
  const int lane_bits = __ffs(lanes) - 1;
  const int packets = lu.plan.tape / packet_type::size;
  const int in_tile = static_cast<int>(block) & (lu.plan.tile - 1);
  packet_type* target =
      static_cast<packet_type*>(lu.factors) + (block - in_tile) * packets + in_tile * lanes;
  Stored poison = 0;
#pragma unroll 4
  for (int index = t.rank; index < packets; index += t.size) {
    packet_type out;
#pragma unroll
    for (int v = 0; v < packet_type::size; v++) {
      const int slot = slot_of(index, v);
      out.value[v] = slot == SMC_NONE ? 0 : rounded ? equilibrated(lu, t, slot) : t.work[slot];
      poison = fma(out.value[v], Stored(0), poison);
    }
    target[(index >> lane_bits) * SMC_WARP + (index & (lanes - 1))] = out;
  }
  if constexpr (rounded) {
    const int n = lu.plan.n;
    int16_t* exponents = static_cast<int16_t*>(lu.scales) + block * 2 * n;
    for (int k = t.rank; k < n; k += t.size) {
      const int home = lu.plan.row_of[k];
      exponents[home] = static_cast<int16_t>(t.exponents[k]);
      exponents[n + home] = static_cast<int16_t>(t.exponents[n + k]);
    }
  }
  return poison == 0;
}

} // namespace smc::lu

#endif
