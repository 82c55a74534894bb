#version 450
#include "../prelude.inc"

layout(constant_id = 0) const int SLICES = 0;
layout(local_size_x_id = 1) in;
layout(push_constant) uniform Shape { int m, n; };
layout(binding = 0) readonly buffer Slices { float slices[]; };
layout(binding = 1) writeonly buffer C { float c[]; };

void main() {
#include "gemm_sum.inc"
}
