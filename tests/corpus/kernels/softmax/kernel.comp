#version 450
// The softmax of each row. Variants: three passes, through the logarithm of the sum, a workgroup a row.
#define GROUP 128
#define FLT_MAX 3.402823466e38f
layout(local_size_x = GROUP) in;
layout(push_constant) uniform Sizes { int rows; int cols; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
shared float tops[GROUP];
shared float totals[GROUP];

void main() {
#if VARIANT != 2
  const int row = int(gl_GlobalInvocationID.x), base = row * cols;
  if (row >= rows) return;
  float top = -FLT_MAX, total = 0.0f;
  for (int c = 0; c < cols; ++c) top = max(top, x[base + c]);
  for (int c = 0; c < cols; ++c) total += exp(x[base + c] - top);
#endif
#if VARIANT == 0
  for (int c = 0; c < cols; ++c) y[base + c] = exp(x[base + c] - top) / total;
#elif VARIANT == 1
  const float shift = log(total);
  for (int c = 0; c < cols; ++c) {
    precise float centred = x[base + c] - top;
    y[base + c] = exp(centred - shift);
  }
#else
  const int base = int(gl_WorkGroupID.x) * cols, lane = int(gl_LocalInvocationID.x);
  float top = -FLT_MAX, total = 0.0f;
  for (int c = lane; c < cols; c += GROUP) top = max(top, x[base + c]);
  tops[lane] = top;
  barrier();
  for (int other = 0; other < GROUP; ++other) top = max(top, tops[other]);
  for (int c = lane; c < cols; c += GROUP) total += exp(x[base + c] - top);
  totals[lane] = total;
  barrier();
  total = 0.0f;
  for (int other = 0; other < GROUP; ++other) total += totals[other];
  for (int c = lane; c < cols; c += GROUP) y[base + c] = exp(x[base + c] - top) / total;
#endif
}
