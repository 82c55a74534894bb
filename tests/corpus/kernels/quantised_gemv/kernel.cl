// A matrix of bytes, with a scale for each block of 32, times a vector. Variants: scaling each weight, scaling each block's sum.
#define BLOCK 32

__kernel void gemv(int rows, int blocks, __global const uchar* weights, __global const float* scales,
                   __global const float* x, __global float* y) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0.0f;
  for (int b = 0; b < blocks; ++b) {
    const int block = row * blocks + b;
#if VARIANT == 0
    for (int j = 0; j < BLOCK; ++j) {
      const float level = weights[block * BLOCK + j];
      sum += (level - 128.0f) * scales[block] * x[b * BLOCK + j];
    }
#else
    float inner = 0.0f;
    for (int j = 0; j < BLOCK; ++j) {
      const float weight = weights[block * BLOCK + j] - 128.0f;
      inner = fma(weight, x[b * BLOCK + j], inner);
    }
    sum = fma(scales[block], inner, sum);
#endif
  }
  y[row] = sum;
}
