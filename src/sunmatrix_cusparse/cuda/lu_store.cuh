/* From a block's work array in shared memory to the tape that Solve reads.
 *
 * If single-precision factors would not fit float's range, they are those of the block with row i
 * scaled by 2^-r_i and column j by 2^-c_j. Powers of two do not change rounding, so the block is
 * factored as it is, and only the stored values are scaled.
 *
 * The Crew also needs sync(), and any_in_step(flag) among all threads that have to sync together.
 */
#ifndef SMC_CUDA_LU_STORE_CUH
#define SMC_CUDA_LU_STORE_CUH

#include "cuda/lu_slots.cuh"

namespace smc::lu {

/* 2^e is a normal double for |e| up to this. */
constexpr int exponent_bound = 1022;

/* A block's packets, among those of its tile. */
template <class Stored> class tape_of_block {
public:
  __device__ tape_of_block(const smc_lu_arrays& lu, int block)
      : packets(lu.plan.tape / packet<Stored>::size), lanes(lu.plan.taped.lanes),
        tile(lu.plan.tile), in_tile(block & (tile - 1)),
        first(static_cast<packet<Stored>*>(lu.factors) + int64_t{block - in_tile} * packets +
              in_tile * lanes) {}

  __device__ packet<Stored>& operator[](unsigned number) const {
    return first[number + (number & -lanes) * (tile - 1)];
  }

  const int packets;

private:
  const int lanes, tile, in_tile;
  packet<Stored>* const first;
};

/* Says whether this thread's share was finite. Past the end it reads slot 0, which is finite if the
 * factors are. */
template <class Stored, class Crew>
__device__ bool write_tape(const smc_lu_arrays& lu, const Crew& crew, work_array work, int block) {
  constexpr int depth = 4;
  constexpr int size = packet<Stored>::size;
  constexpr int in_quad = SMC_QUAD / size;
  const tape_of_block<Stored> tape(lu, block);
  const int quads = (tape.packets + in_quad * crew.size - 1) / (in_quad * crew.size);
  Stored poison[size] = {};
  follow_list<depth>(lu.plan.tape_slots, quads, crew, [&](int first, const quad(&slots)[depth]) {
    packet<Stored> out[depth * in_quad];
#pragma unroll
    for (int v = 0; v < depth * SMC_QUAD; v++) {
      Stored& value = out[v / size].value[v % size];
      value = work.at(slots[v / SMC_QUAD], v % SMC_QUAD);
      poison[v % size] = fma(value, Stored(0), poison[v % size]);
    }
    const int number = first * in_quad * crew.size + crew.rank;
    if ((first + depth) * in_quad * crew.size <= tape.packets) {
#pragma unroll
      for (int p = 0; p < depth * in_quad; p++) tape[number + p * crew.size] = out[p];
      return;
    }
#pragma unroll
    for (int p = 0; p < depth * in_quad; p++) {
      if (number + p * crew.size < tape.packets) tape[number + p * crew.size] = out[p];
    }
  });
#pragma unroll
  for (int v = 1; v < size; v++) poison[0] += poison[v];
  return poison[0] == 0;
}

/* The rare case of single-precision factors. A packet of them is one quad of the slot list. */
template <class Crew> struct equilibration {
  const smc_lu_arrays& lu;
  const Crew& crew;
  work_array work;
  int* exponents; /* r and then c, by pivot */

  /* Exponents that bring each row's, and then each column's, largest entry of L and of D U into
   * about [1, 2), where D holds the pivots. Those two scale as the block does. */
  __device__ void find_exponents() const {
    const int n = lu.plan.n;
    crew.sync();
    for (int i = crew.rank; i < 2 * n; i += crew.size) exponents[i] = -exponent_bound;
    crew.sync();
#pragma unroll 1
    for (int pass = 0; pass < 2; pass++) {
#pragma unroll 1
      for (int index = crew.rank; index < lu.plan.tape; index += crew.size) {
        const int row = lu.plan.tape_places[index] >> 16;
        const int column = lu.plan.tape_places[index] & 0xffff;
        const real factor = work[lu.plan.tape_slots[index]];
        if (factor == 0) continue;
        const real value =
            (row == column ? 1 : factor) / (row <= column ? work[lu.plan.pivot_slot[row]] : 1);
        if (value == 0 || !isfinite(value)) continue;
        atomicMax(&exponents[pass ? n + column : row],
                  min(ilogb(value) - (pass ? exponents[row] : 0), exponent_bound));
      }
      crew.sync();
    }
  }

  __device__ float scaled(int index) const {
    const int i = lu.plan.tape_places[index] >> 16;
    const int j = lu.plan.tape_places[index] & 0xffff;
    const int column = exponents[lu.plan.n + j];
    const int row = i < j ? -exponents[lu.plan.n + i] : exponents[i];
    return scalbn(work[lu.plan.tape_slots[index]], i == j ? row + column : -row - column);
  }

  /* Says whether this thread's share was finite. */
  __device__ bool write(int block) const {
    const int n = lu.plan.n;
    int16_t* scales = static_cast<int16_t*>(lu.scales) + int64_t{block} * 2 * n;
#pragma unroll 1
    for (int k = crew.rank; k < n; k += crew.size) {
      scales[lu.plan.row_of[k]] = static_cast<int16_t>(exponents[k]);
      scales[n + lu.plan.row_of[k]] = static_cast<int16_t>(exponents[n + k]);
    }
    const tape_of_block<float> tape(lu, block);
    bool finite = true;
#pragma unroll 1
    for (int number = crew.rank; number < tape.packets; number += crew.size) {
#pragma unroll 1
      for (int v = 0; v < SMC_QUAD; v++) {
        const float value = scaled(number * SMC_QUAD + v);
        finite &= isfinite(value);
        tape[number].value[v] = value;
      }
    }
    return finite;
  }
};

/* Writes the block's tape and its state. From `spare_slot` on, n slots are free. */
template <class Crew>
__device__ void store_block(const smc_lu_arrays& lu, const Crew& crew, work_array work,
                            int spare_slot, int block, findings found, smc_lu_outcome* outcome) {
  bool finite = true;
  if (sizeof(real) == sizeof(float) || !lu.plan.single) {
    finite = write_tape<real>(lu, crew, work, block);
  } else {
    const bool scaled = crew.any(!write_tape<float>(lu, crew, work, block) || found.extreme);
    if (crew.rank == 0) lu.scaled[block] = scaled;
    if (crew.any_in_step(scaled)) {
      const equilibration<Crew> scaling = {lu, crew, work,
                                           reinterpret_cast<int*>(&work[spare_slot])};
      scaling.find_exponents();
      if (scaled) finite = scaling.write(block);
    }
  }
  post_state(lu, crew, block, finite ? found.state : SMC_REJECTED, outcome);
}

} // namespace smc::lu

#endif
