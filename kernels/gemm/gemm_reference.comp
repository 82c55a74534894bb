#version 450
#include "../prelude.inc"

layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(push_constant) uniform Shape { int m, n, k; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

void main() {
#include "gemm_reference.inc"
}
