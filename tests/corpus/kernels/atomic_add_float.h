// OpenCL 1.2 has no atomic addition of floats.
void atomic_add_float(volatile __global float* target, float term) {
  volatile __global uint* bits = (volatile __global uint*)target;
  uint seen = *bits, assumed;
  do {
    assumed = seen;
    seen = atomic_cmpxchg(bits, assumed, as_uint(as_float(assumed) + term));
  } while (seen != assumed);
}
