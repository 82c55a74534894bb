// A step of the Adam optimiser, in place. Variants: as published, with fma and four weights a thread.
__kernel void adam(int n, float rate, __global const float* gradient, __global float* mean,
                   __global float* variance, __global float* weight) {
#if VARIANT == 0
  const int i = get_global_id(0);
  if (i >= n) return;
  const float g = gradient[i];
  const float m = 0.9f * mean[i] + 0.1f * g;
  const float v = 0.999f * variance[i] + 0.001f * g * g;
  mean[i] = m;
  variance[i] = v;
  const float root = sqrt(v) + 1e-8f;
  const float change = rate * m / root;
  weight[i] = weight[i] - change;
#else
  for (int item = 0; item < 4; ++item) {
    const int i = 4 * get_global_id(0) + item;
    if (i >= n) return;
    const float g = gradient[i];
    const float m = fma(0.1f, g - mean[i], mean[i]);
    const float v = fma(0.001f * g, g, 0.999f * variance[i]);
    mean[i] = m;
    variance[i] = v;
    const float step = m / (sqrt(v) + 1e-8f);
    weight[i] = fma(-rate, step, weight[i]);
  }
#endif
}
