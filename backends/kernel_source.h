#ifndef HONE_BACKENDS_KERNEL_SOURCE_H_
#define HONE_BACKENDS_KERNEL_SOURCE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hone/backends/declared_argument.h"

namespace hone {

using Dimensions = std::array<uint32_t, 3>;

// By its magic number, in either byte order.
inline bool IsSpirv(std::string_view code) {
  return code.starts_with("\x03\x02\x23\x07") || code.starts_with("\x07\x23\x02\x03");
}

// SPIR-V, a cubin or a fatbin.
inline bool IsBinary(std::string_view code) {
  return IsSpirv(code) || code.starts_with("\177ELF") || code.starts_with("\x50\xED\x55\xBA");
}

// A macro or, where a shader declares one of this name, a specialization constant.
struct Definition {
  std::string name;
  std::string value;  // As a macro's body: 64, 0.5, float4. Booleans are 1 and 0.
  // Something else reads it, such as the number of groups or another launch. Without this, SPIR-V
  // that has no constant of this name is an error, unless the value is its workgroup size.
  bool used_elsewhere = false;
};

// All that a backend needs to compile one kernel. Backends read no files.
struct KernelSource {
  std::string name;  // For messages, such as "saxpy.cl".
  // A kernel language's text with the user's includes already expanded, PTX, or a binary.
  std::shared_ptr<const std::string> code;
  // Names the kernel, in CUDA with any template arguments. For SPIR-V, chooses an entry point.
  std::string entry;
  std::vector<Definition> definitions;
  std::vector<std::string> options;
  // The workgroup size that it will be launched with. It sets a shader's local_size_x_id
  // constants, and a shader that declares another size is an error.
  Dimensions local = {1, 1, 1};
  uint32_t subgroup_size = 0;  // 0: the driver chooses.
  // Code that declares other types does not compile. With no list, types are not checked, and
  // launches can pass only buffers, local memory and scalars that are one number each.
  std::vector<DeclaredArgument> arguments;
  // CUDA only: how many workgroups make a cluster, and whether all must be resident at once.
  Dimensions cluster = {1, 1, 1};
  bool cooperative = false;
};

}  // namespace hone

#endif  // HONE_BACKENDS_KERNEL_SOURCE_H_
