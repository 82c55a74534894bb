#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Scalars { int n; };
layout(binding = 0) buffer X { float x[]; };
layout(binding = 1) buffer Staged { float staged[]; };
layout(binding = 2) buffer Y { float y[]; };

void main() {
  const int i = int(gl_GlobalInvocationID.x);
#include "faults.inc"
}
