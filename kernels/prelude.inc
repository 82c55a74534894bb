// What lets one kernel body be both OpenCL C and GLSL. A body uses OpenCL's type names, and ints
// for indexes. It tests parameters with a plain `if`, since in GLSL they are specialization
// constants, which #if cannot see.

#ifdef VULKAN

#extension GL_EXT_control_flow_attributes : require

#define float4 vec4
#define int2 ivec2
#define int4 ivec4
#define INT2(x, y) ivec2(x, y)
#define TO(type, value) type(value)
#define FUNCTION
// Declares a definition that the launch makes.
#define SETTING(id, name) layout(constant_id = id) const int name = 1;
#define ZERO4 vec4(0.0)
#define CONSTANT(name, value) const int name = (value)
#define UNROLLED [[unroll]]
#define ROLLED [[dont_unroll]]
#define LOCAL_ID(axis) int(gl_LocalInvocationID[axis])
#define GROUP_ID(axis) int(gl_WorkGroupID[axis])
#define GLOBAL_ID(axis) int(gl_GlobalInvocationID[axis])
#define GLOBAL_SIZE(axis) int(gl_NumWorkGroups[axis] * gl_WorkGroupSize[axis])
#define GROUP_COUNT(axis) int(gl_NumWorkGroups[axis])
#define BARRIER() barrier()
// One float of an array of float4 in shared memory.
#define SHARED_FLOAT(array, quad, component) array[quad][component]
#define BITS_OF(value) floatBitsToUint(value)
#define FLOAT_OF(bits) uintBitsToFloat(bits)
#define COMPARE_AND_SWAP(word, expected, desired) atomicCompSwap(word, expected, desired)
#define ATOMIC_MAX(word, value) atomicMax(word, value)
#define HIGHEST_BIT(bits) findMSB(bits)

#else

#define INT2(x, y) ((int2)(x, y))
#define TO(type, value) ((type)(value))
#define FUNCTION static inline
#define SETTING(id, name)
#define ZERO4 ((float4)(0.0f))
#define CONSTANT(name, value) enum { name = (value) }
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define LOCAL_ID(axis) ((int)get_local_id(axis))
#define GROUP_ID(axis) ((int)get_group_id(axis))
#define GLOBAL_ID(axis) ((int)get_global_id(axis))
#define GLOBAL_SIZE(axis) ((int)get_global_size(axis))
#define GROUP_COUNT(axis) ((int)get_num_groups(axis))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define SHARED_FLOAT(array, quad, component) ((__local float*)array)[4 * (quad) + (component)]
#define BITS_OF(value) as_uint(value)
#define FLOAT_OF(bits) as_float(bits)
#define COMPARE_AND_SWAP(word, expected, desired) atomic_cmpxchg(&word, expected, desired)
#define ATOMIC_MAX(word, value) atomic_max(&word, value)
#define HIGHEST_BIT(bits) (31 - (int)clz(bits))

#endif

// A loop of a constant length, unrolled so that the arrays it indexes stay in registers.
#define EACH(index, count) UNROLLED for (int index = 0; index < (count); ++index)

// Adds to the float whose bits are in `word`. Not every device has an instruction for that.
#define ATOMIC_ADD(word, value)                                                       \
  {                                                                                   \
    uint assumed;                                                                     \
    uint found = 0u;                                                                  \
    do {                                                                              \
      assumed = found;                                                                \
      found = COMPARE_AND_SWAP(word, assumed, BITS_OF(FLOAT_OF(assumed) + (value)));  \
    } while (found != assumed);                                                       \
  }
