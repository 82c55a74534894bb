// The softmax of each row. Variants: three passes, the online form, a workgroup a row.
#define GROUP 128

__kernel void softmax(int rows, int cols, __global const float* x, __global float* y) {
#if VARIANT == 0
  const int row = get_global_id(0), base = row * cols;
  if (row >= rows) return;
  float top = -FLT_MAX;
  for (int c = 0; c < cols; ++c) top = fmax(top, x[base + c]);
  float total = 0.0f;
  for (int c = 0; c < cols; ++c) total += exp(x[base + c] - top);
  for (int c = 0; c < cols; ++c) y[base + c] = exp(x[base + c] - top) / total;
#elif VARIANT == 1
  const int row = get_global_id(0), base = row * cols;
  if (row >= rows) return;
  float top = -FLT_MAX, total = 0.0f;
  for (int c = 0; c < cols; ++c) {
    const float value = x[base + c];
    const float higher = fmax(top, value);
    total = total * exp(top - higher) + exp(value - higher);
    top = higher;
  }
  const float scale = 1.0f / total;
  for (int c = 0; c < cols; ++c) y[base + c] = exp(x[base + c] - top) * scale;
#else
  __local float partial[GROUP];
  const int base = get_group_id(0) * cols, lane = get_local_id(0);
  float top = -FLT_MAX;
  for (int c = lane; c < cols; c += GROUP) top = fmax(top, x[base + c]);
  partial[lane] = top;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (lane < step) partial[lane] = fmax(partial[lane], partial[lane + step]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  top = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  float total = 0.0f;
  for (int c = lane; c < cols; c += GROUP) total += exp(x[base + c] - top);
  partial[lane] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (lane < step) partial[lane] += partial[lane + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int c = lane; c < cols; c += GROUP) y[base + c] = exp(x[base + c] - top) / partial[0];
#endif
}
