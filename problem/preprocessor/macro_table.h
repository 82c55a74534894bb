#ifndef HONE_PROBLEM_PREPROCESSOR_MACRO_TABLE_H_
#define HONE_PROBLEM_PREPROCESSOR_MACRO_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/problem/preprocessor/token.h"

namespace hone {

// The macros that are defined at one point of a source. Expands them by C99's rules, with `#`, `##`
// and `...`.
class MacroTable {
 public:
  // Takes what follows #define.
  absl::Status Define(TokenSpan definition);
  void Undefine(const std::string& name) { macros_.erase(name); }
  bool IsDefined(const std::string& name) const { return macros_.contains(name); }

  // Fails once all calls together have made more tokens than any real kernel has.
  absl::StatusOr<Tokens> Expand(Tokens tokens) { return Expand(std::move(tokens), 0); }

 private:
  struct Macro {
    // The position among the parameters of each name. A last `...` is named __VA_ARGS__.
    std::optional<absl::flat_hash_map<std::string, size_t>> parameters;
    bool is_variadic = false;
    Tokens body;
    bool is_expanding = false;
  };

  absl::StatusOr<Tokens> Expand(Tokens tokens, int depth);
  // `pending` holds the tokens that are still to be read, with the next one last.
  void DropEndsOfMacros(Tokens& pending);
  std::optional<Token> Next(Tokens& pending);
  absl::StatusOr<std::vector<Tokens>> TakeArguments(const std::string& name, const Macro& macro,
                                                    Tokens& pending);
  absl::StatusOr<Tokens> Substitute(const Macro& macro, const std::vector<Tokens>& arguments,
                                    int depth);
  absl::Status Charge(TokenSpan tokens);

  absl::flat_hash_map<std::string, Macro> macros_;
  size_t cost_ = 0;
};

}  // namespace hone

#endif  // HONE_PROBLEM_PREPROCESSOR_MACRO_TABLE_H_
