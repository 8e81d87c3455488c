/* Following the slot lists of lu/plan.h. */
#ifndef SMC_CUDA_LU_SLOTS_CUH
#define SMC_CUDA_LU_SLOTS_CUH

#include "cuda/lu.cuh"

namespace smc::lu {

/* A thread's next four places in a slot list. */
using quad = uint2;

/* A block's slots in shared memory. */
struct work_array {
  unsigned address; /* in the shared window */

  __device__ explicit work_array(const real* first)
      : address(static_cast<unsigned>(__cvta_generic_to_shared(first))) {}

  /* One instruction picks the 16-bit slot, scales it, and adds the address. */
  __device__ unsigned address_of(const quad& slots, int place) const {
    constexpr unsigned size = sizeof(real);
    return __dp2a_lo(place < 2 ? slots.x : slots.y, place % 2 ? size << 8 : size, address);
  }

  __device__ static real& at_address(unsigned where) {
    return *static_cast<real*>(__cvta_shared_to_generic(where));
  }

  __device__ real& at(const quad& slots, int place) const {
    return at_address(address_of(slots, place));
  }

  __device__ real& operator[](int slot) const {
    return at_address(address + slot * static_cast<unsigned>(sizeof(real)));
  }
};

/* Calls visit(number of the first, quads) for this thread's quads, Depth at a time, and meanwhile
 * reads the next ones. Beyond the list's end they are zero. */
template <int Depth, class Crew, class Visit>
__device__ void follow_list(const uint16_t* list, int quads, const Crew& crew, Visit visit) {
  const quad* source = read_as<quad>(list) + crew.rank;
  quad next[Depth];
#pragma unroll
  for (int d = 0; d < Depth; d++) next[d] = d < quads ? __ldg(source + d * crew.size) : quad{};
#pragma unroll 1
  for (int done = 0; done < quads; done += Depth) {
    source += Depth * crew.size;
    quad now[Depth];
#pragma unroll
    for (int d = 0; d < Depth; d++) {
      now[d] = next[d];
      next[d] = Depth + d < quads - done ? __ldg(source + d * crew.size) : quad{};
    }
    visit(done, now);
  }
}

} // namespace smc::lu

#endif
