// What the examples compute, in the plainest way.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define EACH(i, count) \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (count); i += gridDim.x * blockDim.x)

__global__ void transpose(int rows, int columns, const float* from, float* to) {
  EACH(i, rows * columns) to[i % columns * rows + i / columns] = from[i];
}

__global__ void histogram(int n, const unsigned* keys, unsigned* counts) {
  EACH(i, n) atomicAdd(&counts[keys[i] % 1024], 1u);
}

__global__ void product(int n, const half* a, const half* b, __nv_bfloat16* c) {
  EACH(i, n * n) {
    float sum = 0.0f;
    for (int k = 0; k < n; ++k) sum += __half2float(a[i / n * n + k]) * __half2float(b[k * n + i % n]);
    c[i] = __float2bfloat16(sum);
  }
}
