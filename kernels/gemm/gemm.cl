#include "../prelude.inc"
#include "gemm_tiles.inc"

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
void gemm(int m, int n, int k, __global const float* restrict a, __global const float* restrict b,
          __global float* restrict c) {
  __global const float4* a_quads = (__global const float4*)a;
  __global const float4* b_quads = (__global const float4*)b;
  __global float4* c_quads = (__global float4*)c;
  __global uint* c_bits = (__global uint*)c;
  __local float4 a_tiles[A_TILES_QUADS];
  __local float4 b_tiles[B_TILES_QUADS];
#include "gemm_body.inc"
}
