// A matrix times a vector, stored in half precision. Variants: a thread a row, backwards with fma, a workgroup a row.
#define GROUP 128

__kernel void gemv(int rows, int cols, __global const half* a, __global const half* x, __global half* y) {
  float sum = 0.0f;
#if VARIANT == 0
  const int row = get_global_id(0);
  if (row >= rows) return;
  for (int c = 0; c < cols; ++c) sum += vload_half(row * cols + c, a) * vload_half(c, x);
  vstore_half(sum, row, y);
#elif VARIANT == 1
  const int row = get_global_id(0);
  if (row >= rows) return;
  for (int c = cols - 1; c >= 0; --c) {
    const float entry = vload_half(row * cols + c, a), factor = vload_half(c, x);
    sum = fma(entry, factor, sum);
  }
  vstore_half(sum, row, y);
#else
  __local float partial[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  for (int c = lane; c < cols; c += GROUP) sum += vload_half(row * cols + c, a) * vload_half(c, x);
  partial[lane] = sum;
  for (int step = GROUP / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) partial[lane] += partial[lane + step];
  }
  if (lane == 0) vstore_half(partial[0], row, y);
#endif
}
