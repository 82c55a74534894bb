__kernel void reference(int entries, __global const int* rows, __global const int* columns,
                        __global const float* values, __global const float* x, __global float* y) {
  for (int e = 0; e < entries; ++e) y[rows[e]] += values[e] * x[columns[e]];
}
