/* Solve for factors stored by rows: a warp for each block, whose steps say where each factor is.
 * x is in shared memory if it fits, and otherwise in the solver's work space. */
#include "cuda/lu.cuh"

namespace smc::lu {
namespace {

struct step_group {
  int4 steps[SMC_STEP_GROUP]; /* as smc_gather_step */
  real factors[SMC_STEP_GROUP];

  __device__ void load_steps(const smc_lu& lu, int first) {
    const int lane = threadIdx.x;
    const bool working = lane < lu.shape.solve_lanes && first < lu.shape.solve_steps;
#pragma unroll
    for (int s = 0; s < SMC_STEP_GROUP; s++) {
      const int4* step = table<int4>(lu, SMC_SOLVE_STEPS) + (first + s) * lu.shape.solve_lanes;
      steps[s] = working ? __ldg(step + lane) : make_int4(0, 0, SMC_NONE, 0);
    }
  }

  __device__ void load_factors(const real* block) {
#pragma unroll
    for (int s = 0; s < SMC_STEP_GROUP; s++) {
      factors[s] = steps[s].z == SMC_NONE ? 0 : __ldg(block + steps[s].z);
    }
  }

  __device__ void run(real* x, real& sum) const {
#pragma unroll
    for (int s = 0; s < SMC_STEP_GROUP; s++) {
      const auto [target, source, position, flags] = steps[s];
      if (flags & SMC_LOADS) sum = x[target];
      sum = flags & SMC_SUBTRACTS ? fma(-factors[s], x[source], sum) : sum * factors[s];
      if (flags & SMC_STORES) x[target] = sum;
      __syncwarp();
    }
  }
};

__global__ void __launch_bounds__(SMC_WARP)
    solve_kernel(const __grid_constant__ smc_lu lu, const __grid_constant__ smc_lu_system system) {
  const int64_t block = blockIdx.x;
  if (system.skip_rejected && lu.rejected[block]) return;
  const int n = lu.shape.n;
  const real* factors = static_cast<const real*>(lu.factors) + block * lu.shape.fill;
  real* x = lu.shape.x_stride ? shared_reals() : lu.work + block * n;
#pragma unroll 8
  for (int i = threadIdx.x; i < n; i += SMC_WARP) {
    x[i] = system.b.data[block * system.b.block_stride + i * system.b.entry_stride];
  }
  __syncwarp();

  /* Steps are read two groups ahead, and their factors one. */
  step_group now;
  step_group next;
  now.load_steps(lu, 0);
  next.load_steps(lu, SMC_STEP_GROUP);
  now.load_factors(factors);
  real sum = 0;
  for (int done = 0; done < lu.shape.solve_steps; done += SMC_STEP_GROUP) {
    step_group later = {};
    next.load_factors(factors);
    later.load_steps(lu, done + 2 * SMC_STEP_GROUP);
    now.run(x, sum);
    now = next;
    next = later;
  }

  const int* home = table<int>(lu, SMC_HOME_OF_COLUMN);
#pragma unroll 8
  for (int j = threadIdx.x; j < n; j += SMC_WARP) {
    system.x.data[block * system.x.block_stride + j * system.x.entry_stride] =
        x[home ? home[j] : j];
  }
}

} // namespace

SUNErrCode solve_gathered(const smc_exec* exec, const smc_lu& lu, const smc_lu_system& system) {
  return launch(exec, solve_kernel, {lu.blocks, SMC_WARP, sizeof(real) * lu.shape.x_stride}, lu,
                system);
}

} // namespace smc::lu
