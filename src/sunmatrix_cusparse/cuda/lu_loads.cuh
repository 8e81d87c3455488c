/* The loads with which the kernels read ahead.
 *
 * They are volatile because the compiler would delay a plain load until its use. They are typed,
 * and zero what they skip, because any move of a loaded value would wait for it. */
#ifndef SMC_CUDA_LU_LOADS_CUH
#define SMC_CUDA_LU_LOADS_CUH

#include <cstdint>

namespace smc::lu {

__device__ inline uint4 load_now(const uint4* source) {
  uint4 loaded;
  asm volatile("ld.global.ca.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(loaded.x), "=r"(loaded.y), "=r"(loaded.z), "=r"(loaded.w)
               : "l"(source));
  return loaded;
}

__device__ inline uint2 load_now(const uint2* source) {
  uint2 loaded;
  asm volatile("ld.global.ca.v2.u32 {%0, %1}, [%2];"
               : "=r"(loaded.x), "=r"(loaded.y)
               : "l"(source));
  return loaded;
}

__device__ inline int load_now(const int* source) {
  int loaded;
  asm volatile("ld.global.ca.s32 %0, [%1];" : "=r"(loaded) : "l"(source));
  return loaded;
}

__device__ inline double load_now(const double* source) {
  double loaded;
  asm volatile("ld.global.ca.f64 %0, [%1];" : "=d"(loaded) : "l"(source));
  return loaded;
}

__device__ inline float load_now(const float* source) {
  float loaded;
  asm volatile("ld.global.ca.f32 %0, [%1];" : "=f"(loaded) : "l"(source));
  return loaded;
}

/* Eviction priorities came with Ampere. */
#if __CUDA_ARCH__ >= 800
#define SMC_STREAMING_LOAD(type, values, address, policy)                                          \
  "ld.global.L1::no_allocate.L2::cache_hint." type " " values ", " address ", " policy ";"
#else
#define SMC_STREAMING_LOAD(type, values, address, policy)                                          \
  "ld.global.cg." type " " values ", " address ";"
#endif

/* Loads packets of factors. They bypass L1, which is left to the steps, and unless they are to be
 * kept they are the first to leave L2, which is left to the vectors and to those that are. */
class factor_reader {
public:
  __device__ explicit factor_reader([[maybe_unused]] bool keep) {
#if __CUDA_ARCH__ >= 800
    if (keep) {
      asm("createpolicy.fractional.L2::evict_normal.b64 %0, 1.0;" : "=l"(policy));
    } else {
      asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    }
#endif
  }

  __device__ void load(const double* source, bool wanted, double* values) const {
    values[0] = values[1] = 0;
    if (wanted) {
      asm volatile(SMC_STREAMING_LOAD("v2.f64", "{%0, %1}", "[%2]", "%3")
                   : "=d"(values[0]), "=d"(values[1])
                   : "l"(source), "l"(policy));
    }
  }

  __device__ void load(const float* source, bool wanted, float* values) const {
    values[0] = values[1] = values[2] = values[3] = 0;
    if (wanted) {
      asm volatile(SMC_STREAMING_LOAD("v4.f32", "{%0, %1, %2, %3}", "[%4]", "%5")
                   : "=f"(values[0]), "=f"(values[1]), "=f"(values[2]), "=f"(values[3])
                   : "l"(source), "l"(policy));
    }
  }

private:
  uint64_t policy = 0;
};

} // namespace smc::lu

#endif
