#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const int ID = 0;
layout(push_constant) uniform Scalars { int n; };
layout(binding = 0) buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
shared float near[64];

void main() {
  const int i = int(gl_GlobalInvocationID.x);
  if (i >= n) return;
#include "faulty.inc"
#if FAULT == 4
  // lavapipe checks the bounds of buffers, but not those of shared memory.
  near[n * 400000 + i] = sum;
  y[i] = near[i % 64];
#endif
}
