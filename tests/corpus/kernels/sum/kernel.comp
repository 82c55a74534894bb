#version 450
// The sum of a vector. Variants: a tree, a tree of neighbours, one thread adding the partial sums.
#define GROUP 128
layout(local_size_x = GROUP) in;
layout(push_constant) uniform Sizes { int n; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) coherent buffer Total { uint total_bits; };
shared float partial[GROUP];

void main() {
  const int lane = int(gl_LocalInvocationID.x), stride = int(gl_NumWorkGroups.x) * GROUP;
  float mine = 0.0f;
  for (int i = int(gl_GlobalInvocationID.x); i < n; i += stride) mine += x[i];
  partial[lane] = mine;
#if VARIANT == 0
  for (int step = GROUP / 2; step > 0; step /= 2) {
    barrier();
    if (lane < step) partial[lane] += partial[lane + step];
  }
#elif VARIANT == 1
  for (int step = 1; step < GROUP; step *= 2) {
    barrier();
    if (lane % (2 * step) == 0) partial[lane] += partial[lane + step];
  }
#else
  barrier();
  if (lane == 0) {
    for (int other = 1; other < GROUP; ++other) partial[0] += partial[other];
  }
#endif
  if (lane != 0) return;
  uint seen = total_bits, assumed;
  do {
    assumed = seen;
    seen = atomicCompSwap(total_bits, assumed, floatBitsToUint(uintBitsToFloat(assumed) + partial[0]));
  } while (seen != assumed);
}
