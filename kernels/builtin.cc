#include "hone/kernels/builtin.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/problem/problem.h"
#include "hone/problem/problem_file.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

struct File {
  std::string_view name;  // Without its folder, so unique among all kernels.
  std::string_view text;
};

constexpr auto kFiles = std::to_array<File>({
#include "kernels/builtin_files.inc"
});

constexpr std::string_view kProblemSuffix = ".toml";

absl::StatusOr<std::string> ReadEmbedded(const std::filesystem::path& path, size_t /*max_bytes*/) {
  for (const File& file : kFiles) {
    if (path.filename() == file.name) return std::string(file.text);
  }
  return absl::NotFoundError(absl::StrCat(path.string(), " is not built in"));
}

}  // namespace

std::vector<std::string> BuiltinProblemNames() {
  std::vector<std::string> names;
  for (const File& file : kFiles) {
    if (std::string_view name = file.name; absl::ConsumeSuffix(&name, kProblemSuffix)) {
      names.emplace_back(name);
    }
  }
  std::ranges::sort(names);
  return names;
}

absl::StatusOr<Problem> BuiltinProblem(std::string_view name) {
  const std::vector<std::string> names = BuiltinProblemNames();
  if (!std::ranges::binary_search(names, name, std::less<>())) {
    return absl::NotFoundError(
        absl::StrCat("there is no built-in problem \"", name, "\"", Suggestion(name, names)));
  }
  return ReadProblem(absl::StrCat(name, kProblemSuffix), ReadEmbedded);
}

}  // namespace hone
