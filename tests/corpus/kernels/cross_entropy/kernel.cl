// The loss of each row of logits. Variants: two passes, the online form.
__kernel void cross_entropy(int rows, int classes, __global const float* logits,
                            __global const int* labels, __global float* loss) {
  const int row = get_global_id(0), base = row * classes;
  if (row >= rows) return;
  float top = -FLT_MAX, total = 0.0f;
#if VARIANT == 0
  for (int c = 0; c < classes; ++c) top = fmax(top, logits[base + c]);
  for (int c = 0; c < classes; ++c) total += exp(logits[base + c] - top);
#else
  for (int c = 0; c < classes; ++c) {
    const float value = logits[base + c];
    if (value > top) {
      total = total * exp(top - value) + 1.0f;
      top = value;
    } else {
      total += exp(value - top);
    }
  }
#endif
  const int label = labels[row];
  loss[row] = log(total) + (top - logits[base + label]);
}
