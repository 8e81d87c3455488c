/* The matrix's pattern guard and its passes over the values. */
#include <sundials/sundials_math.h>

#include "cuda/comparison.cuh"
#include "cuda/matvec.h"
#include "cuda/reduce.cuh"

namespace {

using namespace smc;

constexpr int threads = reduce_threads;

/* Values that a thread has in flight, a thread block's width apart. */
constexpr int depth = 32 / sizeof(sunrealtype);

/* Indices that a thread compares at a time. Most block patterns then need one thread block. */
constexpr int compare_depth = 8;
constexpr int compare_stretch = threads * compare_depth;

__global__ void __launch_bounds__(threads)
    guard_kernel(const __grid_constant__ smc_guard guard, reduce_mailbox box) {
  sunrealtype differs = thread_sees_difference<compare_depth>(guard.comparisons[0]);
  if (guard.count > 1 && thread_sees_difference<compare_depth>(guard.comparisons[1])) differs = 1;
  if (reduce_grid<SMC_REDUCE_MAX_ABS>(box, 0, blockIdx.x, gridDim.x, differs)) {
    if (guard.gate) *guard.gate = differs == 0;
    post(box, 0, differs);
  }
}

SUNErrCode guard_begin(const smc_exec* exec, smc_guard* guard) {
  constexpr int most_blocks = 1024;
  static_assert(most_blocks <= max_reduce_blocks, "the partial results must fit the mailbox");
  int64_t indices = 0;
  for (int k = 0; k < guard->count; k++) {
    const smc_snapshot& expected = guard->comparisons[k].expected;
    indices = SUNMAX(indices, int64_t{expected.rows} + expected.nnz);
  }
  smc_cuda_mailbox* mailbox = nullptr;
  SMC_TRY(smc_cuda_mailbox_take(exec, &mailbox));
  const unsigned blocks = SUNMIN(indices / compare_stretch + 1, most_blocks);
  guard_kernel<<<blocks, threads, 0, exec->stream>>>(*guard, open_mailbox(mailbox, 1));
  const SUNErrCode status = SMC_CUDA_LAUNCHED(exec);
  if (status != SUN_SUCCESS) smc_cuda_mailbox_return(mailbox);
  guard->pending = mailbox;
  return status;
}

SUNErrCode guard_end(const smc_exec* exec, smc_guard* guard) {
  auto* mailbox = static_cast<smc_cuda_mailbox*>(guard->pending);
  sunrealtype differs = 1;
  const SUNErrCode status = await_results(exec, mailbox, 1, &differs);
  smc_cuda_mailbox_return(mailbox);
  guard->held = differs == 0;
  return status;
}

enum class term { diagonal, gathered, parallel };

/* The values are one flat array, whatever the block size. The gate is read together with them, so
 * that waiting for it costs nothing; reading is safe under any pattern. */
template <term Term>
__global__ void __launch_bounds__(threads) update_kernel(smc_update job, const int* gate) {
  const int64_t first = int64_t{blockIdx.x} * threads * depth + threadIdx.x;
  const int64_t left = job.count - first;
  sunrealtype values[depth];
  sunrealtype terms[depth];
#pragma unroll
  for (int d = 0; d < depth; d++)
    values[d] = d * threads < left ? job.values[first + d * threads] : 0;
  const bool open = !gate || __ldg(gate);

  /* One division finds the period and the entry; steps of `threads` follow by addition. */
  const unsigned period = job.period;
  int64_t p = Term == term::parallel ? 0 : first / period;
  unsigned e = first - p * period;
#pragma unroll
  for (int d = 0; d < depth; d++) {
    terms[d] = 0;
    if (d * threads >= left) continue;
    if (Term == term::diagonal) {
      terms[d] = __ldg(job.diagonal + e);
    } else if (Term == term::gathered) {
      const int source = __ldg(job.source + e);
      if (source >= 0) terms[d] = job.addend[p * job.addend_period + source];
    } else {
      terms[d] = job.addend[first + d * threads];
    }
    p += threads / period;
    e += threads % period;
    if (e >= period) {
      e -= period;
      p++;
    }
  }
#pragma unroll
  for (int d = 0; d < depth; d++) {
    if (open && d * threads < left) job.values[first + d * threads] = job.c * values[d] + terms[d];
  }
}

SUNErrCode update(const smc_exec* exec, const smc_update* job, const int* gate) {
  const auto kernel = job->diagonal ? update_kernel<term::diagonal>
                      : job->source ? update_kernel<term::gathered>
                                    : update_kernel<term::parallel>;
  const unsigned blocks = groups_of(job->count, threads * depth);
  kernel<<<blocks, threads, 0, exec->stream>>>(*job, gate);
  return SMC_CUDA_LAUNCHED(exec);
}

SUNErrCode spread(const smc_exec* exec, sunrealtype* target, int stride, const sunrealtype* source,
                  int size, int nblocks) {
  const size_t width = size * sizeof *source;
  return SMC_CUDA(exec, cudaMemcpy2DAsync(target, stride * sizeof *target, source, width, width,
                                          nblocks, cudaMemcpyDefault, exec->stream));
}

} // namespace

extern "C" const smc_matrix_kernels smc_cuda_matrix = {guard_begin, guard_end, update,
                                                       smc_cuda_multiply, spread};
