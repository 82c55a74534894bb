#include "../prelude.inc"

__kernel void gemm_sum(int m, int n, __global const float* slices, __global float* c) {
#include "gemm_sum.inc"
}
