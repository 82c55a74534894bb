// A causal filter. Variants: direct, backwards with fma, from local memory.
#define GROUP 128
#define TAPS 17

__kernel void fir(int n, __global const float* x, __global const float* taps, __global float* y) {
  const int i = get_global_id(0);
  float sum = 0.0f;
#if VARIANT == 0
  if (i >= n) return;
  for (int t = 0; t < TAPS && t <= i; ++t) sum += taps[t] * x[i - t];
#elif VARIANT == 1
  if (i >= n) return;
  for (int t = min(TAPS - 1, i); t >= 0; --t) sum = fma(taps[t], x[i - t], sum);
#else
  __local float window[GROUP + TAPS - 1];
  const int lane = get_local_id(0);
  for (int k = lane; k < GROUP + TAPS - 1; k += GROUP) {
    const int source = i - lane + k - (TAPS - 1);
    window[k] = source >= 0 && source < n ? x[source] : 0.0f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i >= n) return;
  for (int t = 0; t < TAPS; ++t) sum += taps[t] * window[lane + TAPS - 1 - t];
#endif
  y[i] = sum;
}
