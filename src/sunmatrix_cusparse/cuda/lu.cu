/* The batched LU's entry points on the device, and its kernels for blocks that are not sound. */
#include "cuda/lu.cuh"

#include "lu/blockwise.h"

namespace smc::lu {
namespace {

SUNErrCode describe(const smc_exec* exec, smc_machine* machine) {
  const smc_cuda_device* device = nullptr;
  SMC_TRY(SMC_CUDA(exec, smc_cuda_current_device(&device)));
  *machine = {device->multiprocessors, device->shared_per_multiprocessor, device->shared_per_block,
              device->cache_bytes};
  return SUN_SUCCESS;
}

smc_lu_sizes sizes(const smc_plan* plan, int blocks, bool) {
  const size_t padded = (static_cast<size_t>(blocks) + plan->tile - 1) / plan->tile * plan->tile;
  const bool x_off_chip = !smc_plan_is_taped(plan) && !plan->gathered.x_on_chip;
  smc_lu_sizes result = {};
  result.factors = padded * plan->tape * (plan->single ? sizeof(float) : sizeof(real));
  result.scales = plan->single ? padded * 2 * plan->n * sizeof(int16_t) : 0;
  result.work = x_off_chip ? padded * plan->n * sizeof(real) : 0;
  return result;
}

SUNErrCode launch_factor(const smc_exec* exec, const smc_lu_arrays& lu, const smc_factor_job& job,
                         smc_lu_outcome* outcome) {
  if (lu.plan.kind == SMC_PLAN_WARP) return factor_by_warps(exec, lu, job, outcome);
  if (lu.plan.kind == SMC_PLAN_SEARCHED) return factor_by_searching(exec, lu, job, outcome);
  return factor_by_thread_blocks(exec, lu, job, outcome);
}

SUNErrCode factor(const smc_exec* exec, const smc_lu_arrays* lu, const smc_factor_job* job,
                  smc_lu_outcome* outcome) {
  if (!outcome) return launch_factor(exec, *lu, *job, nullptr);
  smc_cuda_mailbox* mailbox = nullptr;
  SMC_TRY(smc_cuda_mailbox_take(exec, &mailbox));
  auto* posted = static_cast<smc_lu_outcome*>(mailbox->host);
  *posted = {};
  SUNErrCode status = launch_factor(exec, *lu, *job, posted);
  if (status == SUN_SUCCESS) status = smc_wait(exec);
  *outcome = *posted;
  smc_cuda_mailbox_return(mailbox);
  return status;
}

SUNErrCode solve(const smc_exec* exec, const smc_lu_arrays* lu, const smc_solve_job* job) {
  return smc_plan_is_taped(&lu->plan) ? solve_taped(exec, *lu, *job)
                                      : solve_gathered(exec, *lu, *job);
}

/* A team of `lanes` threads for each item. */

__global__ void screen_kernel(const __grid_constant__ smc_lu_arrays lu,
                              const __grid_constant__ smc_factor_job job, int lanes) {
  const int64_t item = thread_index() / lanes;
  if (item < job.subset.count) smc_screen_block(&lu, &job, item, smc_team_of(lanes));
}

__global__ void spoil_kernel(const __grid_constant__ smc_lu_arrays lu,
                             const __grid_constant__ smc_solve_job job, int lanes) {
  const int64_t item = thread_index() / lanes;
  if (item < job.subset.count) smc_spoil_block(&lu, &job, item, smc_team_of(lanes));
}

__global__ void refine_kernel(const __grid_constant__ smc_refinement job, int lanes) {
  const int64_t item = thread_index() / lanes;
  if (item < job.count) smc_refine_block(&job, item, smc_team_of(lanes));
}

template <class Kernel, class... Arguments>
SUNErrCode launch_teams(const smc_exec* exec, Kernel kernel, int items, int rows,
                        const Arguments&... arguments) {
  int lanes = 1;
  while (lanes < warp_size && 2 * lanes <= rows) lanes *= 2;
  return launch(exec, kernel, {grid_for(int64_t{items} * lanes), usual_threads, 0}, arguments...,
                lanes);
}

SUNErrCode screen(const smc_exec* exec, const smc_lu_arrays* lu, const smc_factor_job* job) {
  return launch_teams(exec, screen_kernel, job->subset.count, lu->plan.n, *lu, *job);
}

SUNErrCode spoil(const smc_exec* exec, const smc_lu_arrays* lu, const smc_solve_job* job) {
  return launch_teams(exec, spoil_kernel, job->subset.count, lu->plan.n, *lu, *job);
}

SUNErrCode refine(const smc_exec* exec, const smc_refinement* job) {
  return launch_teams(exec, refine_kernel, job->count, job->pattern.rows, *job);
}

} // namespace
} // namespace smc::lu

const smc_lu_kernels smc_cuda_lu = {smc::lu::describe, smc::lu::sizes,  smc::lu::factor,
                                    smc::lu::solve,    smc::lu::screen, smc::lu::spoil,
                                    smc::lu::refine};
