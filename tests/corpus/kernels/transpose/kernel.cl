// A matrix's transpose. Variants: direct, through a tile in local memory.
#define TILE 16

__kernel void transpose(int rows, int cols, __global const float* in, __global float* out) {
  const int col = get_global_id(0), row = get_global_id(1);
#if VARIANT == 0
  if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
#else
  __local float tile[TILE][TILE + 1];
  const int x = get_local_id(0), y = get_local_id(1);
  if (row < rows && col < cols) tile[y][x] = in[row * cols + col];
  barrier(CLK_LOCAL_MEM_FENCE);
  const int out_row = col - x + y, out_col = row - y + x;
  if (out_row < cols && out_col < rows) out[out_row * rows + out_col] = tile[x][y];
#endif
}
