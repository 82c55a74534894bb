__kernel void add_one(int n, __global const float* x, __global float* y) {
  const int i = get_global_id(0);
  if (i >= n) return;
#include "faulty.inc"
#if FAULT == 4
  y[(long)n << 36] = sum;
#endif
}
