// A step of the heat equation, with zeros beyond the edges. Variants: direct, from a tile in local memory.
#define TILE 16

__kernel void heat(int width, int height, float rate, __global const float* now, __global float* next) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
#if VARIANT == 0
  if (x >= width || y >= height) return;
  const float centre = now[at];
  const float west = x > 0 ? now[at - 1] : 0.0f;
  const float east = x + 1 < width ? now[at + 1] : 0.0f;
  const float north = y > 0 ? now[at - width] : 0.0f;
  const float south = y + 1 < height ? now[at + width] : 0.0f;
  next[at] = centre + rate * ((west - centre) + (east - centre) + (north - centre) + (south - centre));
#else
  __local float tile[TILE + 2][TILE + 2];
  const int tx = get_local_id(0), ty = get_local_id(1);
  for (int k = ty * TILE + tx; k < (TILE + 2) * (TILE + 2); k += TILE * TILE) {
    const int r = k / (TILE + 2), c = k % (TILE + 2);
    const int sx = x - tx + c - 1, sy = y - ty + r - 1;
    tile[r][c] = sx >= 0 && sx < width && sy >= 0 && sy < height ? now[sy * width + sx] : 0.0f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x >= width || y >= height) return;
  const float around = tile[ty + 1][tx] + tile[ty + 1][tx + 2] + tile[ty][tx + 1] + tile[ty + 2][tx + 1];
  next[at] = fma(rate, around, (1.0f - 4.0f * rate) * tile[ty + 1][tx + 1]);
#endif
}
