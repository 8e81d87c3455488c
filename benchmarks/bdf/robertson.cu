/* One thread owns one row. */
#include "robertson.h"

namespace {

constexpr int threads = 256;

template <bool Jacobian> __global__ void evaluate(const evaluation e) {
  const size_t row = size_t{blockIdx.x} * threads + threadIdx.x;
  if (row >= static_cast<size_t>(e.count)) return;
  Jacobian ? jacobian_of(&e, row) : rates_of(&e, row);
}

template <bool Jacobian> int launch(const evaluation& e) {
  evaluate<Jacobian><<<(e.count + threads - 1) / threads, threads>>>(e);
  return cudaGetLastError() == cudaSuccess ? 0 : -1;
}

} // namespace

int launch_rates(evaluation e) {
  return launch<false>(e);
}

int launch_jacobian(evaluation e) {
  return launch<true>(e);
}
