// The first position of each row's greatest element. Variants: a thread a row, a workgroup a row.
#define GROUP 128

__kernel void argmax(int rows, int cols, __global const float* x, __global int* position) {
#if VARIANT == 0
  const int row = get_global_id(0);
  if (row >= rows) return;
  float best = -INFINITY;
  int where = -1;
  for (int c = 0; c < cols; ++c) {
    const float value = x[row * cols + c];
    if (value > best) {
      best = value;
      where = c;
    }
  }
  position[row] = where;
#else
  __local float values[GROUP];
  __local int places[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float best = -INFINITY;
  int where = -1;
  for (int c = lane; c < cols; c += GROUP) {
    const float value = x[row * cols + c];
    if (value > best) {
      best = value;
      where = c;
    }
  }
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (lane >= step && lane < 2 * step) {
      values[lane] = best;
      places[lane] = where;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) {
      const float value = values[lane + step];
      const int place = places[lane + step];
      if (value > best || (value == best && place < where)) {
        best = value;
        where = place;
      }
    }
  }
  if (lane == 0) position[row] = where;
#endif
}
