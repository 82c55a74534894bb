// The running sums of each row. Variants: Hillis and Steele's scan in chunks, a piece for each thread.
#define GROUP 128

__kernel void scan(int cols, __global const float* x, __global float* y) {
  __local float sums[GROUP];
  const int base = get_group_id(0) * cols, lane = get_local_id(0);
#if VARIANT == 0
  float carry = 0.0f;
  for (int start = 0; start < cols; start += GROUP) {
    const int c = start + lane;
    sums[lane] = c < cols ? x[base + c] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 1; step < GROUP; step *= 2) {
      const float left = lane >= step ? sums[lane - step] : 0.0f;
      barrier(CLK_LOCAL_MEM_FENCE);
      sums[lane] += left;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (c < cols) y[base + c] = carry + sums[lane];
    carry += sums[GROUP - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#else
  const int piece = (cols + GROUP - 1) / GROUP, first = lane * piece;
  float total = 0.0f;
  for (int c = first; c < first + piece && c < cols; ++c) total += x[base + c];
  sums[lane] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  float running = 0.0f;
  for (int other = 0; other < lane; ++other) running += sums[other];
  for (int c = first; c < first + piece && c < cols; ++c) {
    running += x[base + c];
    y[base + c] = running;
  }
#endif
}
