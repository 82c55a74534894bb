#ifndef HONE_BACKENDS_SOURCE_TEXT_H_
#define HONE_BACKENDS_SOURCE_TEXT_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hone/backends/kernel_source.h"

// What the kernel languages have in common as text.

namespace hone {

// The code with continued lines joined, and a space in place of each comment.
std::string WithoutComments(std::string_view code);

// The identifiers in text that has no comments.
absl::flat_hash_set<std::string> Identifiers(std::string_view text);

// "sum", of "blas::sum<float, 4>".
std::string_view FunctionName(std::string_view entry);

// Tells which macros can make a difference to a source.
class MacroFilter {
 public:
  explicit MacroFilter(std::string_view code);

  // Those that the code or the options mention, directly or through one another, sorted by name.
  std::vector<Definition> Mentioned(std::span<const Definition> definitions,
                                    std::span<const std::string> options) const;

 private:
  absl::flat_hash_set<std::string> identifiers_;
  bool hides_names_ = false;
};

// A #define line for each.
std::string DefineLines(std::span<const Definition> definitions);

}  // namespace hone

#endif  // HONE_BACKENDS_SOURCE_TEXT_H_
