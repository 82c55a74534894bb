extern "C" __global__ void saxpy(unsigned count, float a, const float* x, float* y) {
  const unsigned first = blockIdx.x * GROUP * ITEMS + threadIdx.x;
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned i = first + item * GROUP;
    if (i < count) y[i] += a * x[i];
  }
}
