/* From a block's work array in shared memory to the tape that Solve reads.
 *
 * If single-precision factors would not fit float's range, they are those of the block with row i
 * scaled by 2^-r_i and column j by 2^-c_j. Powers of two do not change rounding, so the block is
 * factored as it is, and only the stored values are scaled. */
#ifndef SMC_CUDA_LU_STORE_CUH
#define SMC_CUDA_LU_STORE_CUH

#include "cuda/lu.cuh"

namespace smc::lu {

/* 2^e is a normal double for |e| up to this. */
constexpr int exponent_bound = 1022;

/* A Crew is the threads that share a block. It has
 *   rank, size, work;      exponents: room for r and then c, by pivot;
 *   sync(), and any(flag) among its threads;
 *   slots(), pivot_slot(k), and tape_slot(packet, place in it), which is SMC_NONE for padding. */

/* Exponents that bring each row's, and then each column's, largest entry of L and of D U into about
 * [1, 2), where D holds the pivots. Those two scale as the block does. */
template <class Crew> __device__ void find_exponents(const smc_lu_arrays& lu, const Crew& crew) {
  const int n = lu.plan.n;
  crew.sync();
  for (int i = crew.rank; i < 2 * n; i += crew.size) crew.exponents[i] = -exponent_bound;
  crew.sync();
#pragma unroll 1
  for (int pass = 0; pass < 2; pass++) {
#pragma unroll 1
    for (int slot = crew.rank; slot < crew.slots(); slot += crew.size) {
      const int row = lu.plan.slot_place[slot] >> 16;
      const int column = lu.plan.slot_place[slot] & 0xffff;
      if (crew.work[slot] == 0) continue;
      const real value = (row == column ? 1 : crew.work[slot]) /
                         (row <= column ? crew.work[crew.pivot_slot(row)] : 1);
      if (value == 0 || !isfinite(value)) continue;
      atomicMax(&crew.exponents[pass ? n + column : row],
                min(ilogb(value) - (pass ? crew.exponents[row] : 0), exponent_bound));
    }
    crew.sync();
  }
}

template <class Crew>
__device__ real equilibrated(const smc_lu_arrays& lu, const Crew& crew, int slot) {
  const int i = lu.plan.slot_place[slot] >> 16;
  const int j = lu.plan.slot_place[slot] & 0xffff;
  const int column = crew.exponents[lu.plan.n + j];
  const int row = i < j ? -crew.exponents[lu.plan.n + i] : crew.exponents[i];
  return scalbn(crew.work[slot], i == j ? row + column : -row - column);
}

/* Says whether this thread's share was finite. */
template <class Stored, bool Scaled, class Crew>
__device__ bool write_tape(const smc_lu_arrays& lu, const Crew& crew, int64_t block) {
  using packet_type = packet<Stored>;
  const int lanes = lu.plan.taped.lanes;
  const int lane_bits = __ffs(lanes) - 1;
  const int packets = lu.plan.tape / packet_type::size;
  const int in_tile = static_cast<int>(block) & (lu.plan.tile - 1);
  packet_type* target =
      static_cast<packet_type*>(lu.factors) + (block - in_tile) * packets + in_tile * lanes;
  Stored poison = 0;
#pragma unroll(Scaled ? 1 : 4)
  for (int index = crew.rank; index < packets; index += crew.size) {
    packet_type out;
#pragma unroll
    for (int v = 0; v < packet_type::size; v++) {
      const int slot = crew.tape_slot(packets, index, v);
      out.value[v] = slot == SMC_NONE ? 0 : Scaled ? equilibrated(lu, crew, slot) : crew.work[slot];
      poison = fma(out.value[v], Stored(0), poison);
    }
    target[(index >> lane_bits) * SMC_WARP + (index & (lanes - 1))] = out;
  }
  return poison == 0;
}

/* Writes the block's tape and its state. */
template <class Crew>
__device__ void store_block(const smc_lu_arrays& lu, const Crew& crew, int block, findings found,
                            smc_lu_outcome* outcome) {
  bool finite = true;
  if (!lu.plan.single) {
    finite = write_tape<real, false>(lu, crew, block);
  } else {
    const bool scaled = crew.any(!write_tape<float, false>(lu, crew, block) || found.extreme);
    if (crew.rank == 0) lu.scaled[block] = scaled;
    if (scaled) {
      find_exponents(lu, crew);
      finite = write_tape<float, true>(lu, crew, block);
      const int n = lu.plan.n;
      int16_t* exponents = static_cast<int16_t*>(lu.scales) + int64_t{block} * 2 * n;
      for (int k = crew.rank; k < n; k += crew.size) {
        exponents[lu.plan.row_of[k]] = static_cast<int16_t>(crew.exponents[k]);
        exponents[n + lu.plan.row_of[k]] = static_cast<int16_t>(crew.exponents[n + k]);
      }
    }
  }
  const bool rejected = crew.any(!finite || found.state == SMC_REJECTED);
  const bool doubtful = crew.any(found.state != SMC_SOUND);
  if (crew.rank == 0) {
    post_state(lu, block, rejected ? SMC_REJECTED : doubtful ? SMC_DOUBTFUL : SMC_SOUND, outcome);
  }
}

} // namespace smc::lu

#endif
