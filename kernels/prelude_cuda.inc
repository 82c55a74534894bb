// CUDA compiles the kernels' OpenCL C, with this after the prelude. It gives OpenCL's words their
// meaning there, and replaces those of the prelude's macros that C++ would read differently.

#define __kernel extern "C" __global__
#define reqd_work_group_size(x, y, z) launch_bounds((x) * (y) * (z))
#define __global
#define __constant const
#define __local __shared__
#define restrict __restrict__
#define __NV_CL_C_VERSION 120  // Inline PTX works here too.

#undef INT2
#undef ZERO4
#undef CONSTANT
#undef BARRIER
#undef SHARED_FLOAT
#define INT2(x, y) make_int2(x, y)
#define ZERO4 make_float4(0.0f, 0.0f, 0.0f, 0.0f)
#define CONSTANT(name, value) constexpr int name = (value)
#define BARRIER() __syncthreads()
#define SHARED_FLOAT(array, quad, component) ((float*)array)[4 * (quad) + (component)]

#define ALONG(sizes, axis) ((axis) == 0 ? sizes.x : (axis) == 1 ? sizes.y : sizes.z)
#define get_local_id(axis) ALONG(threadIdx, axis)
#define get_group_id(axis) ALONG(blockIdx, axis)
#define get_num_groups(axis) ALONG(gridDim, axis)
#define get_global_id(axis) (ALONG(blockIdx, axis) * ALONG(blockDim, axis) + ALONG(threadIdx, axis))
#define get_global_size(axis) (ALONG(gridDim, axis) * ALONG(blockDim, axis))

#define as_int __float_as_int
#define as_uint __float_as_uint
#define as_float __uint_as_float
#define clz __clz
#define atomic_cmpxchg atomicCAS
#define atomic_max atomicMax

FUNCTION float4 operator*(float a, float4 b) { return make_float4(a * b.x, a * b.y, a * b.z, a * b.w); }
FUNCTION void operator+=(float4& a, float4 b) { a = make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w); }
FUNCTION int4 as_int4(float4 a) { return make_int4(as_int(a.x), as_int(a.y), as_int(a.z), as_int(a.w)); }

// cuda_fp16.h would double the time of a compile.
typedef unsigned short half;
FUNCTION float Widened(half bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
FUNCTION float vload_half(int at, const half* from) { return Widened(from[at]); }
FUNCTION float4 vloada_half4(int at, const half* from) {
  const ushort4 bits = ((const ushort4*)from)[at];
  return make_float4(Widened(bits.x), Widened(bits.y), Widened(bits.z), Widened(bits.w));
}
FUNCTION void vstore_half(float value, int at, half* to) {
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to[at]) : "f"(value));
}
