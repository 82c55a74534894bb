#ifndef HONE_PROBLEM_OUTLINE_KNOBS_H_
#define HONE_PROBLEM_OUTLINE_KNOBS_H_

#include <span>

#include "absl/status/status.h"
#include "hone/backends/kernel_source.h"
#include "hone/problem/outline/kernel_code.h"
#include "hone/problem/outline/kernel_outline.h"
#include "hone/problem/preprocessor/preprocessor.h"

namespace hone {

// Fills the outline's `knobs` and `ifdef_macros` with the macros that matter to the kernel. Fails,
// and names them, if it needs macros that cannot be guessed, such as the name of a type.
absl::Status FindKnobs(const PreprocessedSource& source, const KernelCode& code,
                       std::span<const Definition> given, KernelOutline& outline);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_KNOBS_H_
