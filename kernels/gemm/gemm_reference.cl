#include "../prelude.inc"

__kernel void gemm_reference(int m, int n, int k, __global const float* a, __global const float* b,
                             __global float* c) {
#include "gemm_reference.inc"
}
