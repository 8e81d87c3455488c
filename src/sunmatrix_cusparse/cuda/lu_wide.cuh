/* What the kernels share that give a block a whole thread block. */
#ifndef SMC_CUDA_LU_WIDE_CUH
#define SMC_CUDA_LU_WIDE_CUH

#include "cuda/lu.cuh"

namespace smc::lu {

/* Loads that a thread has under way at once, when it passes over the slots. */
constexpr int slots_in_flight = 12;

struct whole_crew {
  const int rank = static_cast<int>(threadIdx.x);
  const int size = static_cast<int>(blockDim.x);

  __device__ void sync() const { __syncthreads(); }
  __device__ bool any(bool flag) const { return __syncthreads_or(flag); }
  __device__ bool any_in_step(bool flag) const { return flag; }
};

__device__ inline real* factors_of(const smc_lu_arrays& lu, int64_t block) {
  return static_cast<real*>(lu.factors) + block * lu.plan.tape;
}

/* This thread block's block of the input. */
class own_input {
public:
  __device__ own_input(const smc_lu_input& input, int64_t block)
      : values(input.values + block * input.stride), scale(smc_scale_of(&input, block)),
        shift(input.shift) {}

  __device__ void prefetch(const smc_lu_arrays& lu) const {
    prefetch_values(values, lu.plan.entries, threadIdx.x, blockDim.x);
  }

  __device__ real at(const smc_lu_arrays& lu, int slot) const {
    const int source = __ldg(lu.plan.source + slot);
    return combine(source, fetch(source));
  }

  /* Gives the slots from `begin` to `end` their first values. */
  __device__ void load(const smc_lu_arrays& lu, int begin, int end, real* work) const {
    const int threads = blockDim.x;
    for (; begin < end; begin += slots_in_flight * threads) {
      const int first = begin + threadIdx.x;
      int source[slots_in_flight];
      real value[slots_in_flight];
#pragma unroll
      for (int s = 0; s < slots_in_flight; s++) {
        const int slot = first + s * threads;
        source[s] = load_now(lu.plan.source + min(slot, end - 1));
      }
      __syncwarp(); /* or the compiler would wait for some loads before it starts others */
#pragma unroll
      for (int s = 0; s < slots_in_flight; s++) value[s] = fetch(source[s]);
      __syncwarp();
#pragma unroll
      for (int s = 0; s < slots_in_flight; s++) {
        const real result = combine(source[s], value[s]);
        if (first + s * threads < end) work[first + s * threads] = result;
      }
    }
  }

private:
  __device__ real fetch(int source) const {
    return source < 0 ? 0 : load_now(values + (source >> 1));
  }

  __device__ real combine(int source, real value) const {
    return fma(scale, value, source >= 0 && source & 1 ? shift : real(0));
  }

  const real* values;
  real scale, shift;
};

/* Rejects if this thread's share of the slots is not finite. Copies them too, if there is a place.
 */
__device__ inline int check_slots(int begin, int end, const real* work, real* copy) {
  const int threads = blockDim.x;
  real poison = 0;
  for (int first = begin + threadIdx.x; first < end; first += slots_in_flight * threads) {
    real value[slots_in_flight];
#pragma unroll
    for (int s = 0; s < slots_in_flight; s++) {
      value[s] = first + s * threads < end ? work[first + s * threads] : 0;
    }
#pragma unroll
    for (int s = 0; s < slots_in_flight; s++) {
      poison = fma(value[s], real(0), poison);
      if (copy && first + s * threads < end) copy[first + s * threads] = value[s];
    }
  }
  return poison == 0 ? SMC_SOUND : SMC_REJECTED;
}

} // namespace smc::lu

#endif
