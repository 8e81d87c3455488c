/* The batched LU's entry points on the device, and the kernels of its fallback. */
#include "cuda/lu.cuh"

#include "lu/pivoted.h"

namespace smc::lu {
namespace {

SUNErrCode describe(const smc_exec* exec, smc_machine* machine) {
  const smc_cuda_device* device = nullptr;
  SMC_TRY(SMC_CUDA(exec, smc_cuda_current_device(&device)));
  *machine = {device->multiprocessors, device->shared_per_multiprocessor, device->shared_per_block,
              device->cache_bytes};
  return SUN_SUCCESS;
}

smc_lu_sizes sizes(const smc_plan* plan, int blocks) {
  const size_t padded = (static_cast<size_t>(blocks) + plan->tile - 1) / plan->tile * plan->tile;
  smc_lu_sizes result = {};
  result.factors = padded * plan->tape * (plan->single ? sizeof(float) : sizeof(real));
  result.scales = plan->single ? padded * 2 * plan->n * sizeof(int16_t) : 0;
  result.work = plan->kind == SMC_PLAN_IN_PLACE && !plan->gathered.x_on_chip
                    ? padded * plan->n * sizeof(real)
                    : 0;
  return result;
}

SUNErrCode factor(const smc_exec* exec, const smc_lu* lu, const smc_lu_input* input,
                  smc_lu_outcome* outcome) {
  smc_cuda_mailbox* mailbox = nullptr;
  SMC_TRY(smc_cuda_mailbox_take(exec, &mailbox));
  auto* posted = static_cast<smc_lu_outcome*>(mailbox->host);
  *posted = {};
  SUNErrCode status = lu->plan.kind == SMC_PLAN_WARP
                          ? factor_by_warps(exec, *lu, *input, posted)
                          : factor_by_thread_blocks(exec, *lu, *input, posted);
  if (status == SUN_SUCCESS) status = smc_wait(exec);
  *outcome = *posted;
  smc_cuda_mailbox_return(mailbox);
  return status;
}

SUNErrCode solve(const smc_exec* exec, const smc_lu* lu, const smc_lu_system* system) {
  return lu->plan.kind == SMC_PLAN_IN_PLACE ? solve_gathered(exec, *lu, *system)
                                            : solve_taped(exec, *lu, *system);
}

/* A thread block for each rejected block. */
__global__ void factor_pivoted_kernel(const smc_pivoted pivoted, const smc_lu_input input) {
  __shared__ real work[SMC_PIVOTED_WORK];
  smc_pivoted_factor(&pivoted, &input, blockIdx.x, work);
}

__global__ void solve_pivoted_kernel(const smc_pivoted pivoted, const smc_lu_system system) {
  __shared__ real work[SMC_PIVOTED_WORK];
  smc_pivoted_solve(&pivoted, &system, blockIdx.x, work);
}

int thread_for_each_row(const smc_pivoted* pivoted) {
  return (pivoted->n + SMC_WARP - 1) / SMC_WARP * SMC_WARP;
}

SUNErrCode factor_pivoted(const smc_exec* exec, const smc_pivoted* pivoted,
                          const smc_lu_input* input) {
  return launch(exec, factor_pivoted_kernel, {pivoted->count, thread_for_each_row(pivoted), 0},
                *pivoted, *input);
}

SUNErrCode solve_pivoted(const smc_exec* exec, const smc_pivoted* pivoted,
                         const smc_lu_system* system) {
  return launch(exec, solve_pivoted_kernel, {pivoted->count, thread_for_each_row(pivoted), 0},
                *pivoted, *system);
}

SUNErrCode copy_strided(const smc_exec* exec, real* target, int64_t target_stride,
                        const real* source, int64_t source_stride, int n) {
  if (target_stride == 1 && source_stride == 1) {
    return smc_copy(exec, target, source, n * sizeof(real));
  }
  return SMC_CUDA(exec, cudaMemcpy2DAsync(target, target_stride * sizeof(real), source,
                                          source_stride * sizeof(real), sizeof(real), n,
                                          cudaMemcpyDefault, exec->stream));
}

SUNErrCode read_block(const smc_exec* exec, const smc_view* view, int block, int n, real* values) {
  SMC_TRY(copy_strided(exec, values, 1, view->data + block * view->block_stride, view->entry_stride,
                       n));
  return smc_wait(exec);
}

SUNErrCode write_block(const smc_exec* exec, const smc_view* view, int block, int n,
                       const real* values) {
  SMC_TRY(copy_strided(exec, view->data + block * view->block_stride, view->entry_stride, values, 1,
                       n));
  return smc_wait(exec);
}

} // namespace
} // namespace smc::lu

const smc_lu_kernels smc_cuda_lu = {
    smc::lu::describe,       smc::lu::sizes,         smc::lu::factor,     smc::lu::solve,
    smc::lu::factor_pivoted, smc::lu::solve_pivoted, smc::lu::read_block, smc::lu::write_block};
