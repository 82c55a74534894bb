#ifndef HONE_PROBLEM_OUTLINE_KERNEL_CODE_H_
#define HONE_PROBLEM_OUTLINE_KERNEL_CODE_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/keys/api.h"
#include "hone/problem/preprocessor/token.h"

namespace hone {

// The parts of a preprocessed source that matter to one kernel. It points into the tokens.
class KernelCode {
 public:
  enum class Place : uint8_t { kOutsideFunctions, kReached, kNotReached };

  // With no `entry`, the source must have one kernel only.
  static absl::StatusOr<KernelCode> Find(TokenSpan tokens, Api api, std::string_view entry);

  const std::string& entry() const { return entry_->name; }
  // All of the kernel's definition before its body, and of that its parameter list.
  TokenSpan head() const { return entry_->head; }
  TokenSpan parameters() const { return entry_->parameters; }
  // What is no function: types, constants and a shader's blocks, each without its semicolon.
  const std::vector<TokenSpan>& declarations() const { return declarations_; }
  // The kernel, and the functions that it calls, however indirectly.
  const std::vector<TokenSpan>& reached() const { return reached_; }

  // Where a directive lies that stands just before this token.
  Place PlaceBefore(const Token* token) const;

  KernelCode(KernelCode&&) = default;

 private:
  struct Function {
    std::string name;
    TokenSpan whole;
    TokenSpan head;
    TokenSpan parameters;
    bool is_reached = false;
  };

  explicit KernelCode(TokenSpan tokens);
  absl::Status ChooseEntry(Api api, std::string_view entry);
  void FollowCalls();

  std::vector<Function> functions_;
  std::vector<TokenSpan> declarations_;
  std::vector<TokenSpan> reached_;
  Function* entry_ = nullptr;
};

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_KERNEL_CODE_H_
