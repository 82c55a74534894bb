#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout(local_size_x_id = 0, local_size_y_id = 1) in;

layout(push_constant) uniform Shape { uint m, n, k; };
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

void main() {
  const uint row = gl_GlobalInvocationID.y, column = gl_GlobalInvocationID.x;
  if (row >= m || column >= n) return;
  float sum = 0.0;
  for (uint i = 0; i < k; ++i) sum += float(a[row * k + i]) * float(b[i * n + column]);
  c[row * n + column] = sum;
}
