#ifndef HONE_PROBLEM_OUTLINE_KERNEL_CODE_H_
#define HONE_PROBLEM_OUTLINE_KERNEL_CODE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/problem/outline/c_syntax.h"
#include "hone/problem/preprocessor/token.h"

namespace hone {

// How a language tells kernels from other functions.
struct KernelMarks {
  std::string_view words;    // One of them precedes the name. Each has a space around it.
  std::string_view name;     // A function of this name needs none.
  std::string_view example;  // For messages.
};

// The parts of a preprocessed source that matter to one kernel. It points into the tokens.
class KernelCode {
 public:
  enum class Place : uint8_t { kOutsideFunctions, kReached, kNotReached };

  // With no `entry`, the source must have one kernel only. `entry` has no template arguments.
  static absl::StatusOr<KernelCode> Find(TokenSpan tokens, const KernelMarks& marks,
                                         std::string_view entry);

  // With its namespace.
  std::string entry() const { return kernel().scope + kernel().name; }
  // All of the kernel's definition before its body, and of that its parameter list.
  TokenSpan head() const { return kernel().head; }
  TokenSpan parameters() const { return kernel().parameters; }
  // With their angle brackets. Empty if the kernel is no template.
  TokenSpan template_parameters() const { return kernel().template_parameters; }
  // What is no function: types, constants and a shader's blocks, each without its semicolon.
  const std::vector<TokenSpan>& declarations() const { return contents_.declarations; }
  bool IsInNamespace(TokenSpan declaration) const {
    return contents_.in_namespace.contains(declaration.data());
  }
  const IntegerConstants& constants() const { return constants_; }
  const std::vector<FunctionText>& functions() const { return contents_.functions; }
  // The kernel, and the functions that it calls, however indirectly.
  const std::vector<TokenSpan>& reached() const { return reached_; }

  // Where a directive lies that stands just before this token.
  Place PlaceBefore(const Token* token) const;

 private:
  explicit KernelCode(TokenSpan tokens);
  const FunctionText& kernel() const { return contents_.functions[kernel_]; }
  absl::Status ChooseEntry(const KernelMarks& marks, std::string_view entry);
  void FollowCalls();

  ScopeContents contents_;
  IntegerConstants constants_;
  std::vector<TokenSpan> reached_;
  std::vector<bool> is_reached_;  // For each function.
  size_t kernel_ = 0;
};

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_KERNEL_CODE_H_
