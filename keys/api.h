#ifndef HONE_KEYS_API_H_
#define HONE_KEYS_API_H_

#include <cstdint>
#include <optional>
#include <string_view>

namespace hone {

enum class Api : uint8_t { kOpenCl, kVulkan };

constexpr std::string_view ApiName(Api api) { return api == Api::kOpenCl ? "opencl" : "vulkan"; }

constexpr std::optional<Api> ApiNamed(std::string_view name) {
  for (const Api api : {Api::kOpenCl, Api::kVulkan}) {
    if (name == ApiName(api)) return api;
  }
  return std::nullopt;
}

}  // namespace hone

#endif  // HONE_KEYS_API_H_
