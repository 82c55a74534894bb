__kernel void reference(int n, __global const uchar* data, __global uint* counts) {
  for (int i = 0; i < n; ++i) ++counts[data[i]];
}
