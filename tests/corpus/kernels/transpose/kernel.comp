#version 450
// A matrix's transpose. Variants: direct, through a tile in shared memory.
#define TILE 16
layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant) uniform Sizes { int rows; int cols; };
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
shared float tile[TILE][TILE + 1];

void main() {
  const int col = int(gl_GlobalInvocationID.x), row = int(gl_GlobalInvocationID.y);
#if VARIANT == 0
  if (row < rows && col < cols) target[col * rows + row] = source[row * cols + col];
#else
  const int x = int(gl_LocalInvocationID.x), y = int(gl_LocalInvocationID.y);
  if (row < rows && col < cols) tile[y][x] = source[row * cols + col];
  barrier();
  const int out_row = col - x + y, out_col = row - y + x;
  if (out_row < cols && out_col < rows) target[out_row * rows + out_col] = tile[x][y];
#endif
}
