// A long FIR filter. Its parameters are template arguments, its taps lie in constant memory, and a
// block's samples in dynamic shared memory, of which large blocks need more than 48 KiB.

#include "taps.cuh"

namespace signal {

template <int THREADS, int ITEMS>
__global__ void __launch_bounds__(THREADS) filter(int n, const float* __restrict__ x, float* y) {
  extern __shared__ float window[];
  const int first = blockIdx.x * THREADS * ITEMS;
  for (int i = threadIdx.x; i < THREADS * ITEMS + kTaps - 1; i += THREADS) {
    window[i] = first + i < n + kTaps - 1 ? x[first + i] : 0.0f;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < THREADS * ITEMS && first + i < n; i += THREADS) {
    float sum = 0.0f;
#pragma unroll UNROLL
    for (int tap = 0; tap < kTaps; ++tap) sum += taps[tap] * window[i + tap];
    y[first + i] = gain * sum;
  }
}

}  // namespace signal
