// A sparse matrix in compressed rows, times a vector. Variants: a thread a row, eight threads a row.
#define GROUP 128
#define TEAM 8

__kernel void spmv(int rows, __global const int* starts, __global const int* columns,
                   __global const float* values, __global const float* x, __global float* y) {
  float sum = 0.0f;
#if VARIANT == 0
  const int row = get_global_id(0);
  if (row >= rows) return;
  for (int j = starts[row]; j < starts[row + 1]; ++j) sum = fma(values[j], x[columns[j]], sum);
  y[row] = sum;
#else
  __local float partial[GROUP];
  const int lane = get_local_id(0), member = lane % TEAM, row = get_global_id(0) / TEAM;
  if (row < rows) {
    for (int j = starts[row] + member; j < starts[row + 1]; j += TEAM) sum += values[j] * x[columns[j]];
  }
  partial[lane] = sum;
  for (int step = TEAM / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < step) partial[lane] += partial[lane + step];
  }
  if (member == 0 && row < rows) y[row] = partial[lane];
#endif
}
