// The variance of each column. Variants: two passes, Welford's update, eight threads a column.
#define WIDE 16
#define DEEP 8

__kernel void variance(int rows, int cols, __global const float* x, __global float* result) {
  const int col = get_global_id(0);
  float mean = 0.0f, squares = 0.0f;
#if VARIANT == 0
  if (col >= cols) return;
  for (int r = 0; r < rows; ++r) mean += x[r * cols + col];
  mean /= rows;
  for (int r = 0; r < rows; ++r) squares += pown(x[r * cols + col] - mean, 2);
  result[col] = squares / rows;
#elif VARIANT == 1
  if (col >= cols) return;
  for (int r = 0; r < rows; ++r) {
    const float value = x[r * cols + col];
    const float delta = value - mean;
    mean += delta / (r + 1);
    squares = fma(delta, value - mean, squares);
  }
  result[col] = squares / rows;
#else
  __local float sums[DEEP][WIDE], spreads[DEEP][WIDE];
  const int lane = get_local_id(0), slice = get_local_id(1);
  float mine = 0.0f;
  for (int r = slice; r < rows && col < cols; r += DEEP) mine += x[r * cols + col];
  sums[slice][lane] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = 0; s < DEEP; ++s) mean += sums[s][lane];
  mean /= rows;
  for (int r = slice; r < rows && col < cols; r += DEEP) squares += pown(x[r * cols + col] - mean, 2);
  spreads[slice][lane] = squares;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice != 0 || col >= cols) return;
  for (int s = 1; s < DEEP; ++s) squares += spreads[s][lane];
  result[col] = squares / rows;
#endif
}
