// Adds each token's gradient to its row of an embedding table. Variants: a thread for each element of the table, of the gradient, or for each token.
#include "../atomic_add_float.h"

__kernel void scatter_add(int tokens, int width, int words, __global const int* ids,
                          __global const float* gradient, __global float* table) {
  const int i = get_global_id(0);
#if VARIANT == 0
  const int word = i / width, c = i % width;
  if (word >= words) return;
  float sum = 0.0f;
  for (int t = 0; t < tokens; ++t) {
    if (ids[t] == word) sum += gradient[t * width + c];
  }
  table[i] += sum;
#elif VARIANT == 1
  const int t = i / width, c = i % width;
  if (t < tokens) atomic_add_float(&table[ids[t] * width + c], gradient[i]);
#else
  if (i >= tokens) return;
  for (int c = 0; c < width; ++c) atomic_add_float(&table[ids[i] * width + c], gradient[i * width + c]);
#endif
}
