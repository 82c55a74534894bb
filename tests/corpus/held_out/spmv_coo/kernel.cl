// y += A x, for a sparse matrix that is a list of entries. Variants: an entry a thread, runs of one row added first.
#include "../../kernels/atomic_add_float.h"
#define ITEMS 8

__kernel void spmv(int entries, __global const int* rows, __global const int* columns,
                   __global const float* values, __global const float* x, __global float* y) {
#if VARIANT == 0
  const int e = get_global_id(0);
  if (e < entries) atomic_add_float(&y[rows[e]], values[e] * x[columns[e]]);
#else
  const int first = get_global_id(0) * ITEMS;
  if (first >= entries) return;
  int row = rows[first];
  float sum = 0.0f;
  for (int e = first; e < first + ITEMS && e < entries; ++e) {
    if (rows[e] != row) {
      atomic_add_float(&y[row], sum);
      row = rows[e];
      sum = 0.0f;
    }
    sum = fma(values[e], x[columns[e]], sum);
  }
  atomic_add_float(&y[row], sum);
#endif
}
