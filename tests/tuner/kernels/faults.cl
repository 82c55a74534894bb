__kernel void scale(int n, __global float* x, __global float* staged, __global float* y) {
  const int i = get_global_id(0);
#include "faults.inc"
}
