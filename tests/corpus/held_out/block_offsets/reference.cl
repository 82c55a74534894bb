__kernel void reference(int n, __global uint* counts) {
  uint running = 0;
  for (int i = 0; i < n; ++i) {
    if (i % 256 == 0) running = 0;
    const uint count = counts[i];
    counts[i] = running;
    running += count;
  }
}
