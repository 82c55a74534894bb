// The sum of a vector. Variants: one term a step, four terms a step, Kahan's compensation.
#include "../atomic_add_float.h"
#define GROUP 128

__kernel void sum(int n, __global const float* x, __global float* total) {
  __local float partial[GROUP];
  const int lane = get_local_id(0), stride = get_global_size(0);
  int i = get_global_id(0);
  float mine = 0.0f;
#if VARIANT == 0
  for (; i < n; i += stride) mine += x[i];
#elif VARIANT == 1
  for (; i + 3 * stride < n; i += 4 * stride) {
    mine += (x[i] + x[i + stride]) + (x[i + 2 * stride] + x[i + 3 * stride]);
  }
  for (; i < n; i += stride) mine += x[i];
#else
  float lost = 0.0f;
  for (; i < n; i += stride) {
    const float term = x[i] - lost;
    const float next = mine + term;
    lost = (next - mine) - term;
    mine = next;
  }
#endif
  partial[lane] = mine;
  for (int step = GROUP / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) partial[lane] += partial[lane + step];
  }
  if (lane == 0) atomic_add_float(&total[0], partial[0]);
}
