// Multiplies by a SiLU gate, in place. Variants: by division, without overflow of the exponential in a strided loop.
__kernel void swiglu(int n, __global const float* gate, __global float* x) {
#if VARIANT == 0
  const int i = get_global_id(0);
  if (i >= n) return;
  const float g = gate[i];
  const float divisor = 1.0f + exp(-g);
  const float silu = g / divisor;
  x[i] = x[i] * silu;
#else
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    const float g = gate[i];
    const float small = exp(-fabs(g));
    const float divisor = 1.0f + small;
    const float sigmoid = g >= 0.0f ? 1.0f / divisor : small / divisor;
    x[i] *= g * sigmoid;
  }
#endif
}
