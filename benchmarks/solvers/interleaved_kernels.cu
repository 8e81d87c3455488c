#include "interleaved_kernels.h"

#include <cstdint>

namespace {

constexpr int threads = 4 * INTERLEAVED_GROUP;

__device__ int64_t own_group() {
  return (int64_t{blockIdx.x} * threads + threadIdx.x) / INTERLEAVED_GROUP;
}

/* This thread's block of an array with `count` values in each. */
class own_values {
public:
  __device__ own_values(double* array, int count)
      : first(array + own_group() * count * INTERLEAVED_GROUP + threadIdx.x % INTERLEAVED_GROUP) {}

  __device__ double& operator[](int index) const { return first[index * INTERLEAVED_GROUP]; }

private:
  double* first;
};

/* Crout's method by rows. The diagonal gets the pivots' inverses. */
__global__ void factor_kernel(interleaved_batch batch) {
  if (own_group() >= batch.groups) return;
  const own_values a(batch.values, batch.fill);
  const int2* products = reinterpret_cast<const int2*>(batch.products);
  int p = 0;
  int product = 0;
  for (int i = 0; i < batch.n; i++) {
    const int diagonal = __ldg(batch.diagonal + i);
    double inverse = 1;
    for (const int end = __ldg(batch.start + i + 1); p < end; p++) {
      double value = a[p];
      const int last = __ldg(batch.product_start + p + 1);
      if (p < diagonal && product == last) continue;
#pragma unroll 4
      for (; product < last; product++) {
        const int2 pair = __ldg(products + product);
        value -= a[pair.x] * a[pair.y];
      }
      if (p == diagonal) inverse = 1 / value;
      a[p] = p == diagonal ? inverse : value * inverse;
    }
  }
}

__device__ double row_sum(const interleaved_batch& batch, own_values a, own_values x, int row,
                          int begin, int end) {
  double sum = x[row];
#pragma unroll 4
  for (int p = begin; p < end; p++) sum -= a[p] * x[__ldg(batch.column + p)];
  return sum;
}

__global__ void solve_kernel(interleaved_batch batch) {
  if (own_group() >= batch.groups) return;
  const own_values a(batch.values, batch.fill);
  const own_values x(batch.x, batch.n);
  for (int i = 0; i < batch.n; i++) {
    const int diagonal = __ldg(batch.diagonal + i);
    const double inverse = a[diagonal];
    x[i] = row_sum(batch, a, x, i, __ldg(batch.start + i), diagonal) * inverse;
  }
  for (int i = batch.n - 2; i >= 0; i--) {
    x[i] = row_sum(batch, a, x, i, __ldg(batch.diagonal + i) + 1, __ldg(batch.start + i + 1));
  }
}

int launch(void (*kernel)(interleaved_batch), const interleaved_batch& batch) {
  constexpr int groups = threads / INTERLEAVED_GROUP;
  kernel<<<(batch.groups + groups - 1) / groups, threads>>>(batch);
  return cudaGetLastError();
}

} // namespace

int interleaved_factor(const interleaved_batch* batch) {
  return launch(factor_kernel, *batch);
}

int interleaved_solve(const interleaved_batch* batch) {
  return launch(solve_kernel, *batch);
}
