#include "hone/keys/api.h"

#include <array>

namespace hone {
namespace {

constexpr auto kOpenClEndings = std::to_array<std::string_view>({".cl", ".opencl", ".ocl"});
constexpr auto kOpenClSharedWords = std::to_array<std::string_view>({"__local", "local"});
constexpr KernelDialect kOpenClC = {.prologue = R"(
#define FUNCTION static inline
#define GLOBAL_ID ((uint)get_global_id(0))
#define GLOBAL_SIZE ((uint)get_global_size(0))
#define TO(type, value) ((type)(value))
#define FLOAT_OF(bits) as_float(bits)
#define BITS_OF(value) as_uint(value)
#define FLOAT_ABS(value) fabs(value)
#define ATOMIC_ADD(word, value) atomic_add(&word, value)
#define ATOMIC_MAX(word, value) atomic_max(&word, value)
$HELPERS
__kernel void $NAME($SCALARS$BUFFERS))",
                                    .scalar = "$TYPE $NAME, ",
                                    .input_buffer = "__global const $TYPE* $NAME",
                                    .output_buffer = "__global $TYPE* $NAME",
                                    .between_buffers = ", ",
                                    .shared_memory_words = kOpenClSharedWords,
                                    .staggered_barriers = R"(
void hone_stall(uint line) {
  const uint thread = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  const uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  HONE_STALL(thread, group, line, mem_fence(CLK_LOCAL_MEM_FENCE))
}
void hone_barrier(cl_mem_fence_flags flags, uint line) { barrier(flags); hone_stall(line); }
#undef barrier
#define barrier(flags) hone_barrier(flags, __LINE__)
#define HONE_STALL_HERE hone_stall(__LINE__);
)"};

constexpr auto kVulkanEndings =
    std::to_array<std::string_view>({".comp", ".glsl", ".hlsl", ".spv"});
constexpr auto kGlslSharedWords = std::to_array<std::string_view>({"shared"});
constexpr KernelDialect kGlsl = {
    .prologue = R"(#version 450
#define FUNCTION
#define GLOBAL_ID gl_GlobalInvocationID.x
#define GLOBAL_SIZE (gl_NumWorkGroups.x * gl_WorkGroupSize.x)
#define TO(type, value) type(value)
#define FLOAT_OF(bits) uintBitsToFloat(bits)
#define BITS_OF(value) floatBitsToUint(value)
#define FLOAT_ABS(value) abs(value)
#define ATOMIC_ADD(word, value) atomicAdd(word, value)
#define ATOMIC_MAX(word, value) atomicMax(word, value)
layout(local_size_x = $GROUP_SIZE) in;
$HELPERS
layout(push_constant) uniform Scalars { $SCALARS};
$BUFFERS
void main())",
    .scalar = "$TYPE $NAME; ",
    .input_buffer = "layout(binding = $INDEX) readonly buffer Buffer$INDEX { $TYPE $NAME[]; };",
    .output_buffer = "layout(binding = $INDEX) buffer Buffer$INDEX { $TYPE $NAME[]; };",
    .between_buffers = "\n",
    .shared_memory_words = kGlslSharedWords,
    .fixed_entry = "main",
    .staggered_barriers = R"(
#define HONE_GROUP ((gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define HONE_STALL_HERE HONE_STALL(gl_LocalInvocationIndex, HONE_GROUP, uint(__LINE__), memoryBarrierShared())
#define barrier() do { barrier(); HONE_STALL_HERE } while (false)
)"};

constexpr auto kCudaEndings =
    std::to_array<std::string_view>({".cu", ".cuh", ".ptx", ".cubin", ".fatbin"});
constexpr auto kCudaSharedWords = std::to_array<std::string_view>({"__shared__"});
constexpr KernelDialect kCudaCpp = {.prologue = R"(
#define FUNCTION static __device__ inline
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_SIZE (gridDim.x * blockDim.x)
#define TO(type, value) ((type)(value))
#define FLOAT_OF(bits) __uint_as_float(bits)
#define BITS_OF(value) __float_as_uint(value)
#define FLOAT_ABS(value) fabsf(value)
#define ATOMIC_ADD(word, value) atomicAdd(&word, value)
#define ATOMIC_MAX(word, value) atomicMax(&word, value)
$HELPERS
extern "C" __global__ void $NAME($SCALARS$BUFFERS))",
                                    .scalar = "$TYPE $NAME, ",
                                    .input_buffer = "const $TYPE* $NAME",
                                    .output_buffer = "$TYPE* $NAME",
                                    .between_buffers = ", ",
                                    .shared_memory_words = kCudaSharedWords,
                                    .staggered_barriers = R"(
static __device__ void hone_stall(uint hone_line) {
  const uint hone_thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const uint hone_group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  HONE_STALL(hone_thread, hone_group, hone_line, __threadfence_block())
}
static __device__ void hone_barrier(uint hone_line) { __syncthreads(); hone_stall(hone_line); }
#define __syncthreads() hone_barrier(__LINE__)
#define HONE_STALL_HERE hone_stall(__LINE__);
)"};

constexpr auto kApis = std::to_array<ApiTraits>({
    {.api = Api::kOpenCl,
     .name = "opencl",
     .title = "OpenCL",
     .source_endings = kOpenClEndings,
     .what_to_install = "your GPU's OpenCL driver, or pocl-opencl-icd for the CPU",
     .needs_entry = true,
     .compiles_in_parallel = false,
     .specializes = false,
     .dialect = kOpenClC},
    {.api = Api::kVulkan,
     .name = "vulkan",
     .title = "Vulkan",
     .source_endings = kVulkanEndings,
     .what_to_install = "your GPU's driver for Vulkan 1.2 or later, with push descriptors, or "
                        "mesa-vulkan-drivers for the CPU",
     .needs_entry = false,
     .compiles_in_parallel = true,
     .specializes = true,
     .dialect = kGlsl},
    {.api = Api::kCuda,
     .name = "cuda",
     .title = "CUDA",
     .source_endings = kCudaEndings,
     .what_to_install = "NVIDIA's driver 550 or later, and NVRTC",
     .needs_entry = true,
     .compiles_in_parallel = true,
     .specializes = false,
     .has_system_headers = true,
     .has_null_stream = true,
     .dialect = kCudaCpp},
});

}  // namespace

std::span<const ApiTraits> AllApis() { return kApis; }

std::optional<Api> ApiNamed(std::string_view name) {
  for (const ApiTraits& traits : kApis) {
    if (traits.name == name) return traits.api;
  }
  return std::nullopt;
}

std::vector<std::string> ApiNames() {
  std::vector<std::string> names;
  names.reserve(kApis.size());
  for (const ApiTraits& traits : kApis) names.emplace_back(traits.name);
  return names;
}

}  // namespace hone
