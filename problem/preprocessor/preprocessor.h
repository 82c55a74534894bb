#ifndef HONE_PROBLEM_PREPROCESSOR_PREPROCESSOR_H_
#define HONE_PROBLEM_PREPROCESSOR_PREPROCESSOR_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/kernel_source.h"
#include "hone/problem/preprocessor/token.h"

// C's preprocessor. Unlike a compiler's, it also tells which macros a source leaves to its user,
// and where they matter.

namespace hone {

// One macro in the condition of an #if, #ifdef or #elif that was evaluated.
struct MacroTest {
  std::string name;
  bool asks_if_defined = false;  // Otherwise it reads the value.
  std::optional<int64_t> compared_with;
  size_t position = 0;  // Of the token that follows the directive.
};

struct PreprocessedSource {
  // Without directives. Since it may read macros, `#pragma unroll COUNT` stays as `_Pragma(COUNT)`.
  Tokens tokens;
  std::vector<MacroTest> tests;
  std::set<std::string> defined;  // By the source, at any point.
  // Those that the source defines only under `#ifndef NAME`, in order.
  std::vector<Definition> fallbacks;
  // For each macro whose #define was skipped, the undefined macros that the skipping #if tests.
  std::map<std::string, std::set<std::string>> skipped_for_lack_of;
};

// `code` has its includes expanded already. `name` is its file's, for errors.
absl::StatusOr<PreprocessedSource> Preprocess(std::string_view name, std::string_view code,
                                              std::span<const Definition> macros);

}  // namespace hone

#endif  // HONE_PROBLEM_PREPROCESSOR_PREPROCESSOR_H_
