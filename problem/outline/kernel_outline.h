#ifndef HONE_PROBLEM_OUTLINE_KERNEL_OUTLINE_H_
#define HONE_PROBLEM_OUTLINE_KERNEL_OUTLINE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/keys/api.h"
#include "hone/problem/problem.h"
#include "hone/space/value.h"

namespace hone {

// What a kernel's text tells about how to call it. A kernel with parameters does not compile until
// they are known, so this cannot come from a compiler.
struct KernelOutline {
  struct Argument {
    std::string name;
    std::string written_type;
    std::optional<ElementType> type;  // Of one lane. None for a structure or an open macro.
    int lanes = 1;
    Access access = Access::kScalar;
  };
  // A macro that the source leaves open, or a specialization constant.
  struct Knob {
    std::string name;
    std::optional<Value> fallback;  // What the source uses if it is given nothing.
    bool only_tested = false;       // By #if, and never compared there.
  };

  std::string entry;
  std::vector<Argument> arguments;
  std::vector<Knob> knobs;
  // The workgroup's size as the source fixes it. An empty text leaves that axis to the launch.
  std::vector<std::string> local;
};

// `entry` chooses among several OpenCL kernels.
absl::StatusOr<KernelOutline> OutlineKernel(std::string_view code, Api api, std::string_view entry);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_KERNEL_OUTLINE_H_
