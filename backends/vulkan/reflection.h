#ifndef HONE_BACKENDS_VULKAN_REFLECTION_H_
#define HONE_BACKENDS_VULKAN_REFLECTION_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/data_type.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/type_checks.h"
#include "hone/backends/vulkan/binding.h"
#include "hone/backends/vulkan/spirv_module.h"

namespace hone::vulkan {

struct SpecConstant {
  enum class Type : uint8_t { kBool, kSigned, kUnsigned, kFloat };

  uint32_t id = 0;
  std::string name;  // Empty if it has none.
  Type type = Type::kBool;
  uint32_t bits = 0;
};

// What can be set in a module before it is specialized.
struct ShaderConstants {
  std::vector<SpecConstant> all;
  std::array<std::optional<uint32_t>, 3> local_size_ids;
};

// One scalar: vectors, matrices, arrays and structures are taken apart.
struct PushConstant {
  std::string name;  // Such as "count", "tint[2]" or "p.stride".
  uint32_t offset = 0;
  ElementType type = ElementType::kUint32;
  std::optional<BufferType> pointee;  // Of a buffer reference, whose `type` is uint64.

  uint32_t size() const { return SizeOf(type); }
};

// What an entry point of a specialized module uses.
struct ShaderInterface {
  std::string entry;
  Dimensions local{};
  std::vector<Binding> bindings;  // By rising set and index.
  // Likewise, those that it declares and does not use with these constants.
  std::vector<Binding> unused_bindings;
  std::vector<PushConstant> push_constants;
  uint32_t push_bytes = 0;
  uint64_t shared_bytes = 0;
  uint32_t version = 0;  // Of SPIR-V, as in a module's header.
  std::vector<spv::Capability> capabilities;
  std::vector<std::string> extensions;
  std::vector<std::string> features;  // Vulkan's, that its instructions need beyond those.

  bool needs_full_subgroups() const {
    return std::ranges::count(capabilities, spv::Capability::CooperativeMatrixKHR) != 0;
  }
};

// `entry` matters only where the module has several compute entry points.
absl::StatusOr<ShaderConstants> ReflectConstants(const SpirvModule& spirv, std::string_view entry);
absl::StatusOr<ShaderInterface> ReflectInterface(const SpirvModule& spirv, std::string_view entry);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_REFLECTION_H_
