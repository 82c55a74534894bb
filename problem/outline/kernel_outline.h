#ifndef HONE_PROBLEM_OUTLINE_KERNEL_OUTLINE_H_
#define HONE_PROBLEM_OUTLINE_KERNEL_OUTLINE_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hone/backends/declared_argument.h"
#include "hone/backends/image_type.h"
#include "hone/backends/type_checks.h"
#include "hone/problem/problem.h"
#include "hone/space/value.h"

namespace hone {

// What a kernel's source tells about how to call it, and about what could be tuned.
struct KernelOutline {
  struct Argument {
    std::string name;
    DeclaredArgument::Kind kind = DeclaredArgument::Kind::kScalar;
    Access access = Access::kScalar;
    BufferType type;  // Of a value, or of a buffer's elements. No fields stand for raw bytes.
    ImageType image;
    BindingPoint binding;
    std::optional<uint64_t> length;     // In elements of `type`, if the source states it.
    bool is_sampled_in_texels = false;  // The image brings its own sampler, as CUDA's textures do.
  };

  // A macro, a specialization constant or a template's parameter that could be a parameter.
  struct Knob {
    enum class Origin : uint8_t {
      kUndefined,  // The code computes with it, and nothing defines it.
      kTested,     // Only #if reads it, and nothing defines it.
      kFallback,   // It has a value under #ifndef, or is a specialization constant.
      kGiven,      // By -D.
      kFixed,      // By a plain #define.
      kTemplate,   // The entry passes it to the kernel's template.
    };

    std::string name;
    Origin origin = Origin::kUndefined;
    std::optional<Value> value;  // What it is unless it becomes a parameter.
    std::set<int64_t> compared_with;
    bool is_in_code = false;   // Otherwise only an #if outside the functions reads it.
    bool is_constant = false;  // A specialization constant, and no macro.
  };

  std::string entry;  // Empty for a shader's `main`.
  std::vector<Argument> arguments;
  std::vector<Knob> knobs;
  std::vector<std::string> ifdef_macros;  // Undefined, and only asked whether they are defined.
  // An expression of knobs for each axis of the workgroup. An empty one is left to the launch.
  std::vector<std::string> local;
  size_t axes = 1;  // The fewest that the launch needs. Sizes other than 1 may add to them.
  std::string most_threads;  // An expression of knobs, if the kernel bounds its workgroup.
  // Whether the source fixes the workgroup's size, though no thread can tell what it is.
  bool can_override_local = false;
  bool is_hlsl = false;
  std::set<std::string> bounds;  // Names that follow a `<` or a `>=`, as sizes do.
};

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_KERNEL_OUTLINE_H_
