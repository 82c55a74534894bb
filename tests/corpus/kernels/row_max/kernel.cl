// The greatest element of each row. Variants: a thread a row, two chains a row, a workgroup a row.
#define GROUP 128

__kernel void row_max(int rows, int cols, __global const float* x, __global float* result) {
#if VARIANT == 0
  const int row = get_global_id(0);
  if (row >= rows) return;
  float best = -INFINITY;
  for (int c = 0; c < cols; ++c) best = fmax(best, x[row * cols + c]);
  result[row] = best;
#elif VARIANT == 1
  const int row = get_global_id(0);
  if (row >= rows) return;
  float even = -INFINITY, odd = -INFINITY;
  for (int c = 0; c < cols; c += 2) {
    even = fmax(even, x[row * cols + c]);
    if (c + 1 < cols) odd = fmax(odd, x[row * cols + c + 1]);
  }
  result[row] = fmax(even, odd);
#else
  __local float partial[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float best = -INFINITY;
  for (int c = lane; c < cols; c += GROUP) best = fmax(best, x[row * cols + c]);
  partial[lane] = best;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (lane < step) partial[lane] = fmax(partial[lane], partial[lane + step]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) result[row] = partial[0];
#endif
}
