// The arguments that all kernels of reduce and topk take, and how they read and write elements.
// The input is outer by extent by inner. A kernel holds an element as the bits of a float or an int.

#define type_float32 0
#define type_float16 1
#define type_int32 2
#define IS_INTEGER (TYPE == type_int32)

#if defined(VULKAN) && TYPE == type_float16
#extension GL_EXT_shader_16bit_storage : require
#endif
#include "../prelude.inc"

#ifdef VULKAN

#if TYPE == type_float16
#define Element float16_t
#define Quad f16vec4
#define LOAD_ONE(at) floatBitsToInt(float(elements[at]))
#define LOAD_QUAD(at) floatBitsToInt(vec4(quads[at]))
#define STORE(at, bits) values[at] = float16_t(intBitsToFloat(bits))
#else
#define Element int
#define Quad ivec4
#define LOAD_ONE(at) elements[at]
#define LOAD_QUAD(at) quads[at]
#define STORE(at, bits) values[at] = (bits)
#endif

layout(local_size_x_id = 0) in;
layout(push_constant) uniform Shape { int outer, extent, inner; };
layout(binding = 0) readonly buffer Elements { Element elements[]; };
layout(binding = 0) readonly buffer Quads { Quad quads[]; };
layout(binding = 1) writeonly buffer Values { Element values[]; };
layout(binding = 2) writeonly buffer Indices { int indices[]; };
layout(binding = 3) buffer Partials { ivec2 partials[]; };

// Opens a kernel that has `board`, an array of ints in shared memory.
#define BEGIN_KERNEL(name, board_size) \
  shared int board[board_size];        \
  void main() {

#else

// Conditions on definitions are constant by design, and PoCL would warn on standard error.
#pragma clang diagnostic ignored "-Wconstant-logical-operand"

#if TYPE == type_float16
#define Element half
#define LOAD_ONE(at) as_int(vload_half(at, elements))
#define LOAD_QUAD(at) as_int4(vloada_half4(at, elements))
#define STORE(at, bits) vstore_half(as_float(bits), at, values)
#else
#define Element int
#define LOAD_ONE(at) elements[at]
#define LOAD_QUAD(at) ((__global const int4*)elements)[at]
#define STORE(at, bits) values[at] = (bits)
#endif

#define BEGIN_KERNEL(name, board_size)                                                      \
  __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void name(                  \
      int outer, int extent, int inner, __global const Element* restrict elements,          \
      __global Element* values, __global int* indices, __global int2* partials) {           \
    __local int board[board_size];

#endif

#define END_KERNEL }

SETTING(1, THREADS)

// Vulkan allows only 65,535 workgroups along an axis, so they fill two.
#define GROUP_NUMBER (GROUP_ID(1) * GROUP_COUNT(0) + GROUP_ID(0))

// Loads PACK elements into to[first] and those after it. `at` counts in packs.
#define LOAD_PACK(to, first, at)       \
  if (PACK == 1) {                     \
    to[first] = LOAD_ONE(at);          \
  } else {                             \
    const int4 quad = LOAD_QUAD(at);   \
    to[(first) + 0 % PACK] = quad.x;   \
    to[(first) + 1 % PACK] = quad.y;   \
    to[(first) + 2 % PACK] = quad.z;   \
    to[(first) + 3 % PACK] = quad.w;   \
  }
