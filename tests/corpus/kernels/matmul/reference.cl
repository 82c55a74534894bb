#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void reference(int m, int n, int k, __global const float* a, __global const float* b,
                        __global float* c) {
  const int col = get_global_id(0), row = get_global_id(1);
  double sum = 0.0;
  for (int p = 0; p < k; ++p) sum += (double)a[row * k + p] * b[p * n + col];
  c[row * n + col] = sum;
}
