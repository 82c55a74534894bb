// C = A B. Variants: direct, tiles in local memory, two chains of fma.
#define TILE 16

__kernel void matmul(int m, int n, int k, __global const float* a, __global const float* b,
                     __global float* c) {
  const int col = get_global_id(0), row = get_global_id(1);
  float sum = 0.0f;
#if VARIANT == 0
  if (row >= m || col >= n) return;
  for (int p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + col];
#elif VARIANT == 1
  __local float left[TILE][TILE], right[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  for (int start = 0; start < k; start += TILE) {
    left[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
    right[y][x] = col < n && start + y < k ? b[(start + y) * n + col] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int p = 0; p < TILE; ++p) sum += left[y][p] * right[p][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row >= m || col >= n) return;
#else
  if (row >= m || col >= n) return;
  float odd = 0.0f;
  for (int p = 0; p < k; p += 2) {
    sum = fma(a[row * k + p], b[p * n + col], sum);
    if (p + 1 < k) odd = fma(a[row * k + p + 1], b[(p + 1) * n + col], odd);
  }
  sum += odd;
#endif
  c[row * n + col] = sum;
}
