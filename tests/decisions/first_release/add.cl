// y += x. The larger TIME is, the longer it takes.
__kernel void add(__global const float* x, __global float* y) {
  for (uint i = get_local_id(0); i < N; i += 64) {
    float one = 1;
    for (int step = 0; step < 10 * TIME; ++step) one = sqrt(one + 0 * x[i]);
    y[i] += one * x[i];
  }
}
