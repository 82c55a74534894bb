#version 450
#include "../prelude.inc"

// gemm.toml explains these, and sets them all.
layout(constant_id = 0) const int BLOCK_M = 64;
layout(constant_id = 1) const int BLOCK_N = 64;
layout(constant_id = 2) const int THREAD_M = 4;
layout(constant_id = 3) const int THREAD_N = 4;
layout(constant_id = 4) const int LANES_N = 8;
layout(constant_id = 5) const int ZIGZAG = 0;
layout(constant_id = 6) const int DEPTH = 8;
layout(constant_id = 7) const int UNROLL = 4;
layout(constant_id = 8) const int READER = 1;
layout(constant_id = 9) const int PREFETCH = 0;
layout(constant_id = 10) const int LOADERS_A = 2;
layout(constant_id = 11) const int LOADERS_B = 16;
layout(constant_id = 12) const int BAND = 1;
layout(constant_id = 13) const int SPLIT_K = 1;
layout(constant_id = 14) const int IN_PLACE = 0;
layout(constant_id = 15) const int RAGGED = 1;
layout(constant_id = 16) const int ALIGNED_K = 0;
layout(constant_id = 17) const int ALIGNED_N = 0;
layout(local_size_x_id = 18) in;

#include "gemm_tiles.inc"

layout(push_constant) uniform Shape { int m, n, k; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 0) readonly buffer AQuads { vec4 a_quads[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 1) readonly buffer BQuads { vec4 b_quads[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(binding = 2) writeonly buffer CQuads { vec4 c_quads[]; };
layout(binding = 2) buffer CBits { uint c_bits[]; };
shared vec4 a_tiles[A_TILES_QUADS];
shared vec4 b_tiles[B_TILES_QUADS];

void main() {
#include "gemm_body.inc"
}
