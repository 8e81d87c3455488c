/* Solve for factors that stay in their slots: a warp for each block, whose steps say where each
 * factor is. x is in shared memory if it fits, and otherwise in the solver's work space. */
#include "cuda/lu.cuh"

namespace smc::lu {
namespace {

constexpr int group_steps = 8;

struct step_group {
  uint4 steps[group_steps]; /* as smc_gather_step; zero is idle */
  real factors[group_steps];

  __device__ void load_steps(const smc_lu_arrays& lu, int first) {
    const int lanes = lu.plan.gathered.lanes;
    const uint4* source = read_as<uint4>(lu.plan.gathered.program) + first * lanes + threadIdx.x;
#pragma unroll
    for (int s = 0; s < group_steps; s++) {
      steps[s] = {};
      if (threadIdx.x < lanes && first + s < lu.plan.gathered.steps) {
        steps[s] = load_now(source + s * lanes);
      }
    }
  }

  /* An idle lane reads the first factor, and drops it. */
  __device__ void load_factors(const real* block) {
#pragma unroll
    for (int s = 0; s < group_steps; s++) {
      factors[s] = load_now(block + max(static_cast<int>(steps[s].z), 0));
    }
  }

  __device__ void run(real* x, real& sum) const {
#pragma unroll
    for (int s = 0; s < group_steps; s++) {
      const auto [target, source, slot, flags] = steps[s];
      if (flags & SMC_LOADS) sum = x[target];
      sum = flags & SMC_SUBTRACTS ? fma(-factors[s], x[source], sum) : sum * factors[s];
      if (flags & SMC_STORES) x[target] = sum;
      __syncwarp();
    }
  }
};

template <bool SharedX>
__global__ void __launch_bounds__(SMC_WARP)
    solve_kernel(const __grid_constant__ smc_lu_arrays lu,
                 const __grid_constant__ smc_solve_job job) {
  const int64_t block = smc_block_of(job.subset, blockIdx.x);
  if (block < 0) return;
  const int n = lu.plan.n;
  const real* factors = static_cast<const real*>(lu.factors) + block * lu.plan.tape;
  real* x = SharedX ? shared_reals() : lu.work + block * n;
#pragma unroll 8
  for (int i = threadIdx.x; i < n; i += SMC_WARP) {
    x[i] = *smc_at(&job.b, blockIdx.x, i);
  }
  __syncwarp();

  /* Steps are read two groups ahead, and their factors one. */
  step_group ring[3];
  ring[0].load_steps(lu, 0);
  ring[1].load_steps(lu, group_steps);
  ring[0].load_factors(factors);
  real sum = 0;
  for (int done = 0; done < lu.plan.gathered.steps; done += 3 * group_steps) {
#pragma unroll
    for (int g = 0; g < 3; g++) {
      ring[(g + 1) % 3].load_factors(factors);
      ring[(g + 2) % 3].load_steps(lu, done + (g + 2) * group_steps);
      ring[g].run(x, sum);
    }
  }

  const int* home = lu.plan.home_of_column;
#pragma unroll 8
  for (int j = threadIdx.x; j < n; j += SMC_WARP) {
    *smc_at(&job.x, blockIdx.x, j) = x[home ? home[j] : j];
  }
}

} // namespace

SUNErrCode solve_gathered(const smc_exec* exec, const smc_lu_arrays& lu, const smc_solve_job& job) {
  const bool on_chip = lu.plan.gathered.x_on_chip;
  return launch(exec, on_chip ? solve_kernel<true> : solve_kernel<false>,
                {job.subset.count, SMC_WARP, on_chip ? sizeof(real) * lu.plan.n : 0}, lu, job);
}

} // namespace smc::lu
