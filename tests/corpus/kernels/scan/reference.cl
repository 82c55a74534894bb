__kernel void reference(int cols, __global const float* x, __global float* y) {
  const int base = get_global_id(0) * cols;
  float running = 0.0f;
  for (int c = 0; c < cols; ++c) y[base + c] = running += x[base + c];
}
