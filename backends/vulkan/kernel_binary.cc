#include "hone/backends/vulkan/kernel_binary.h"

#include <cstddef>
#include <cstring>
#include <span>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

constexpr uint32_t kFormatVersion = 1;

// Then come the module, the entry point's name and the pipeline cache.
struct Header {
  uint32_t format_version = 0;
  uint32_t api_version = 0;
  uint32_t module_words = 0;
  uint32_t entry_bytes = 0;
};

template <typename T>
std::string_view BytesOf(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace

std::string KernelBinary::Format(uint32_t api_version) const {
  const std::string& entry = shader.interface.entry;
  const Header header = {kFormatVersion, api_version, static_cast<uint32_t>(shader.words.size()),
                         static_cast<uint32_t>(entry.size())};
  return absl::StrCat(BytesOf<Header>({&header, 1}), BytesOf<uint32_t>(shader.words), entry,
                      pipeline_cache);
}

absl::StatusOr<KernelBinary> KernelBinary::Parse(std::string_view bytes, uint32_t api_version) {
  Header header;
  if (bytes.size() >= sizeof(header)) std::memcpy(&header, bytes.data(), sizeof(header));
  const size_t module_bytes = header.module_words * sizeof(uint32_t);
  if (header.format_version != kFormatVersion || header.api_version != api_version ||
      module_bytes == 0 || bytes.size() < sizeof(header) + module_bytes + header.entry_bytes) {
    return absl::InvalidArgumentError("the binary is cut short, or is for another version");
  }
  KernelBinary binary;
  binary.shader.words.resize(header.module_words);
  std::memcpy(binary.shader.words.data(), &bytes[sizeof(header)], module_bytes);
  bytes.remove_prefix(sizeof(header) + module_bytes);
  binary.pipeline_cache = bytes.substr(header.entry_bytes);
  HONE_ASSIGN_OR_RETURN(const SpirvModule spirv, SpirvModule::Parse(binary.shader.words));
  HONE_ASSIGN_OR_RETURN(binary.shader.interface,
                        ReflectInterface(spirv, bytes.substr(0, header.entry_bytes)));
  return binary;
}

}  // namespace hone::vulkan
