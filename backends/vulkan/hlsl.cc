#include "hone/backends/vulkan/hlsl.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "hone/backends/source_text.h"
#include "re2/re2.h"

namespace hone::vulkan {
namespace {

// Direct3D numbers each class of registers from 0, so t0 and u0 are two resources. Vulkan has one
// range of bindings for all. Empty if no two classes share a number, and otherwise how many numbers
// each class takes.
std::map<char, uint32_t> CollidingRegisterCounts(std::string_view code) {
  static constexpr LazyRE2 kRegister = {
      R"(\bregister\s*\(\s*([btsu])(\d{1,4})\s*(?:,\s*space(\d+))?)", RE2::Latin1};
  const std::string text = absl::AsciiStrToLower(WithoutComments(code));
  std::string_view rest = text;
  std::map<std::pair<std::string, uint32_t>, char> classes;
  std::map<char, uint32_t> counts;
  bool collide = false;
  char letter = 0;
  uint32_t number = 0;
  for (std::string space; RE2::FindAndConsume(&rest, *kRegister, &letter, &number, &space);) {
    const auto first = classes.try_emplace({space.empty() ? "0" : space, number}, letter).first;
    collide |= first->second != letter;
    counts[letter] = std::max(counts[letter], number + 1);
  }
  return collide ? counts : std::map<char, uint32_t>();
}

}  // namespace

void ConfigureHlsl(std::string_view code, shaderc::CompileOptions& options) {
  options.SetSourceLanguage(shaderc_source_language_hlsl);
  options.SetHlslIoMapping(true);
  options.SetAutoBindUniforms(true);
  std::map<char, uint32_t> counts = CollidingRegisterCounts(code);
  uint32_t base = counts['b'];
  for (const auto& [letter, kind] :
       {std::pair('t', shaderc_uniform_kind_texture), std::pair('s', shaderc_uniform_kind_sampler),
        std::pair('u', shaderc_uniform_kind_unordered_access_view)}) {
    options.SetBindingBase(kind, base);
    base += counts[letter];
  }
}

}  // namespace hone::vulkan
