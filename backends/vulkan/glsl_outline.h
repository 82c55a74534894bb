#ifndef HONE_BACKENDS_VULKAN_GLSL_OUTLINE_H_
#define HONE_BACKENDS_VULKAN_GLSL_OUTLINE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/source_text.h"

namespace hone::vulkan {

// Tells a shader's macros from its specialization constants. That must be known before compiling,
// because a macro of a constant's name would break the constant's declaration.
class GlslOutline {
 public:
  using Names = absl::flat_hash_set<std::string>;

  explicit GlslOutline(std::string_view code);

  // The definitions that the source mentions at all.
  std::vector<Definition> Mentioned(const KernelSource& source) const;

  // Those of `mentioned` that can decide which constants are declared.
  std::vector<Definition> Conditions(std::vector<Definition> mentioned) const;

  struct Constants {
    Names declared;
    Names tested;  // By an #if, which takes them for 0.
  };
  // Runs the preprocessor, since declarations may be conditional or come from macros.
  Constants FindConstants(KernelSource source, const std::vector<Definition>& conditions,
                          uint32_t api_version) const;

 private:
  MacroFilter filter_;
  Names plainly_declared_;
  Names in_conditions_;
  // The code with a marker before each #if that tests a constant. Empty if it has no constants.
  std::string probe_;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_GLSL_OUTLINE_H_
