// Each body's acceleration in a plane. Variants: direct, through local memory with rsqrt.
#define GROUP 128
#define SOFTENING 0.01f

__kernel void gravity(int n, __global const float* x, __global const float* y,
                      __global const float* mass, __global float* ax, __global float* ay) {
  const int i = get_global_id(0);
  const float my_x = x[min(i, n - 1)], my_y = y[min(i, n - 1)];
  float sum_x = 0.0f, sum_y = 0.0f;
#if VARIANT == 0
  for (int j = 0; j < n; ++j) {
    const float dx = x[j] - my_x, dy = y[j] - my_y;
    const float squared = dx * dx + dy * dy + SOFTENING;
    const float pull = mass[j] / squared / sqrt(squared);
    sum_x += pull * dx;
    sum_y += pull * dy;
  }
#else
  __local float4 bodies[GROUP];
  const int lane = get_local_id(0);
  for (int start = 0; start < n; start += GROUP) {
    const int j = start + lane;
    bodies[lane] = j < n ? (float4)(x[j], y[j], mass[j], 0.0f) : (float4)(0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = 0; b < GROUP; ++b) {
      const float4 body = bodies[b];
      const float dx = body.x - my_x, dy = body.y - my_y;
      const float inverse = rsqrt(dx * dx + dy * dy + SOFTENING);
      const float pull = body.z * inverse * inverse * inverse;
      sum_x = fma(pull, dx, sum_x);
      sum_y = fma(pull, dy, sum_y);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
  if (i >= n) return;
  ax[i] = sum_x;
  ay[i] = sum_y;
}
