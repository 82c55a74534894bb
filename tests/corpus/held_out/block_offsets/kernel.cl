// Exclusive running sums of each block of 256 counts, in place. Variants: Blelloch's scan, Sklansky's.
#define BLOCK 256

__kernel void offsets(int n, __global uint* counts) {
  __local uint tree[BLOCK];
  const int lane = get_local_id(0), i = get_global_id(0);
  const uint mine = i < n ? counts[i] : 0;
  tree[lane] = mine;
#if VARIANT == 0
  for (int step = 1; step < BLOCK; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((lane + 1) % (2 * step) == 0) tree[lane] += tree[lane - step];
  }
  if (lane == BLOCK - 1) tree[lane] = 0;
  for (int step = BLOCK / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((lane + 1) % (2 * step) == 0) {
      const uint left = tree[lane - step];
      tree[lane - step] = tree[lane];
      tree[lane] += left;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < n) counts[i] = tree[lane];
#else
  for (int step = 1; step < BLOCK; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane & step) tree[lane] += tree[lane / step * step - 1];
  }
  if (i < n) counts[i] = tree[lane] - mine;
#endif
}
