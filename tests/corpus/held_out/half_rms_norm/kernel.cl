// Divides each row by its root mean square, in place and in half precision. Variants: a thread a row, a workgroup a row.
#define GROUP 128

__kernel void rms_norm(int rows, int cols, __global const half* gain, __global half* x) {
  float squares = 0.0f;
#if VARIANT == 0
  const int row = get_global_id(0), base = row * cols;
  if (row >= rows) return;
  for (int c = 0; c < cols; ++c) squares += pown(vload_half(base + c, x), 2);
  const float root = sqrt(squares / cols + 1e-6f);
  for (int c = 0; c < cols; ++c) {
    const float value = vload_half(base + c, x) * vload_half(c, gain);
    vstore_half(value / root, base + c, x);
  }
#else
  __local float partial[GROUP];
  const int base = get_group_id(0) * cols, lane = get_local_id(0);
  for (int c = lane; c < cols; c += GROUP) {
    const float value = vload_half(base + c, x);
    squares = fma(value, value, squares);
  }
  partial[lane] = squares;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (lane < step) partial[lane] += partial[lane + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const float scale = rsqrt(partial[0] / cols + 1e-6f);
  for (int c = lane; c < cols; c += GROUP) {
    vstore_half(vload_half(base + c, x) * scale * vload_half(c, gain), base + c, x);
  }
#endif
}
