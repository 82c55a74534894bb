#ifndef HONE_BACKENDS_COMPILER_OPTIONS_H_
#define HONE_BACKENDS_COMPILER_OPTIONS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/kernel_source.h"

namespace hone {

// Splits at white space, and takes quotes and backslashes as a POSIX shell does. Expands nothing.
absl::StatusOr<std::vector<std::string>> ShellWords(std::string_view text);

// The text that ShellWords turns into this one word.
std::string ShellQuoted(std::string_view word);

// The macro of -D's `NAME=VALUE`, or of `NAME`, whose value is 1.
Definition DefinitionOf(std::string_view assignment);

// A compiler's command line.
struct CompilerOptions {
  // Each of `options` may hold several words.
  static absl::StatusOr<CompilerOptions> Parse(std::span<const std::string> options);

  std::vector<Definition> macros;   // From -D.
  std::vector<std::string> others;  // One word each.
};

}  // namespace hone

#endif  // HONE_BACKENDS_COMPILER_OPTIONS_H_
