#version 450
// A step of the Adam optimiser, in place. Variants: as published, with mix and four weights a thread.
layout(local_size_x = 64) in;
layout(push_constant) uniform Step { int n; float rate; };
layout(binding = 0) readonly buffer Gradient { float gradient[]; };
layout(binding = 1) buffer Mean { float mean[]; };
layout(binding = 2) buffer Variance { float variance[]; };
layout(binding = 3) buffer Weight { float weight[]; };

void main() {
#if VARIANT == 0
  const int i = int(gl_GlobalInvocationID.x);
  if (i >= n) return;
  const float g = gradient[i];
  mean[i] = 0.9f * mean[i] + 0.1f * g;
  variance[i] = 0.999f * variance[i] + 0.001f * g * g;
  const float change = rate * mean[i] / (sqrt(variance[i]) + 1e-8f);
  weight[i] = weight[i] - change;
#else
  for (int item = 0; item < 4; ++item) {
    const int i = 4 * int(gl_GlobalInvocationID.x) + item;
    if (i >= n) return;
    const float g = gradient[i];
    const float m = mix(mean[i], g, 0.1f), v = mix(variance[i], g * g, 0.001f);
    mean[i] = m;
    variance[i] = v;
    const float step = m / (sqrt(v) + 1e-8f);
    weight[i] = fma(-rate, step, weight[i]);
  }
#endif
}
