// The mean of the pixels within two steps that lie in the image. Variants: direct, rows first in local memory.
#define TILE 16
#define RADIUS 2

__kernel void blur(int width, int height, __global const float* image, __global float* blurred) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0.0f;
#if VARIANT == 0
  if (x >= width || y >= height) return;
  float count = 0.0f;
  for (int sy = max(y - RADIUS, 0); sy <= y + RADIUS && sy < height; ++sy) {
    for (int sx = max(x - RADIUS, 0); sx <= x + RADIUS && sx < width; ++sx) {
      sum += image[sy * width + sx];
      count += 1.0f;
    }
  }
#else
  __local float across[TILE + 2 * RADIUS][TILE];
  const int tx = get_local_id(0), ty = get_local_id(1);
  for (int r = ty; r < TILE + 2 * RADIUS; r += TILE) {
    const int sy = y - ty + r - RADIUS;
    float line = 0.0f;
    for (int sx = max(x - RADIUS, 0); sx <= x + RADIUS && sx < width; ++sx) {
      if (sy >= 0 && sy < height) line += image[sy * width + sx];
    }
    across[r][tx] = line;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x >= width || y >= height) return;
  for (int r = 0; r <= 2 * RADIUS; ++r) sum += across[ty + r][tx];
  const int columns = min(x + RADIUS, width - 1) - max(x - RADIUS, 0) + 1;
  const float count = columns * (min(y + RADIUS, height - 1) - max(y - RADIUS, 0) + 1);
#endif
  blurred[y * width + x] = sum / count;
}
