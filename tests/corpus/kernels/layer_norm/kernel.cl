// Layer normalisation. Variants: two passes, Welford's update, a workgroup a row.
#define GROUP 128

#if VARIANT == 2
float group_sum(float mine, __local float* partial) {
  const int lane = get_local_id(0);
  partial[lane] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (lane < step) partial[lane] += partial[lane + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const float total = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return total;
}
#endif

__kernel void layer_norm(int rows, int cols, __global const float* x, __global const float* gain,
                         __global const float* bias, __global float* y) {
  float mean = 0.0f, squares = 0.0f;
#if VARIANT == 0
  const int row = get_global_id(0), base = row * cols, first = 0, stride = 1;
  if (row >= rows) return;
  for (int c = 0; c < cols; ++c) mean += x[base + c];
  mean /= cols;
  for (int c = 0; c < cols; ++c) squares += pown(x[base + c] - mean, 2);
#elif VARIANT == 1
  const int row = get_global_id(0), base = row * cols, first = 0, stride = 1;
  if (row >= rows) return;
  for (int c = 0; c < cols; ++c) {
    const float value = x[base + c];
    const float delta = value - mean;
    mean += delta / (c + 1);
    squares += delta * (value - mean);
  }
#else
  __local float partial[GROUP];
  const int base = get_group_id(0) * cols, first = get_local_id(0), stride = GROUP;
  for (int c = first; c < cols; c += stride) mean += x[base + c];
  mean = group_sum(mean, partial) / cols;
  for (int c = first; c < cols; c += stride) squares += pown(x[base + c] - mean, 2);
  squares = group_sum(squares, partial);
#endif
  const float scale = rsqrt(squares / cols + 1e-5f);
  for (int c = first; c < cols; c += stride) {
    y[base + c] = (x[base + c] - mean) * scale * gain[c] + bias[c];
  }
}
