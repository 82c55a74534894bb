// Counts bytes. Variants: global atomics, a histogram for each workgroup, runs counted first.
#define GROUP 128
#define BINS 256

__kernel void histogram(int n, __global const uchar* data, __global uint* counts) {
  const int stride = get_global_size(0);
#if VARIANT == 0
  for (int i = get_global_id(0); i < n; i += stride) atomic_inc(&counts[data[i]]);
#elif VARIANT == 1
  __local uint bins[BINS];
  for (int b = get_local_id(0); b < BINS; b += GROUP) bins[b] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += stride) atomic_inc(&bins[data[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int b = get_local_id(0); b < BINS; b += GROUP) atomic_add(&counts[b], bins[b]);
#else
  uint last = 0, run = 0;
  for (int i = get_global_id(0); i < n; i += stride) {
    const uint value = data[i];
    if (value != last) {
      atomic_add(&counts[last], run);
      last = value;
      run = 0;
    }
    ++run;
  }
  atomic_add(&counts[last], run);
#endif
}
