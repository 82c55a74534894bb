// Scaled products of queries and keys, under a causal mask. Variants: scaled last, scaled first with the query in local memory.
#define GROUP 64
#define MASKED (-1e9f)

__kernel void scores(int tokens, int depth, __global const float* q, __global const float* k,
                     __global float* s) {
  const int key = get_global_id(0), query = get_global_id(1);
  const float root = sqrt((float)depth);
  float sum = 0.0f;
#if VARIANT == 0
  if (key >= tokens) return;
  for (int d = 0; d < depth; ++d) sum += q[query * depth + d] * k[key * depth + d];
  s[query * tokens + key] = key <= query ? sum / root : MASKED;
#else
  __local float scaled[GROUP];
  const int lane = get_local_id(0);
  if (lane < depth) scaled[lane] = q[query * depth + lane] / root;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (key >= tokens) return;
  if (key > query) {
    s[query * tokens + key] = MASKED;
    return;
  }
  for (int d = 0; d < depth; ++d) sum = fma(scaled[d], k[key * depth + d], sum);
  s[query * tokens + key] = sum;
#endif
}
