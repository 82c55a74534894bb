#include "hone/runtime/policy.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/cache_folder.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

absl::StatusOr<Policy> ChoosePolicy(Policy wanted) {
  std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(Variable("HONE_POLICY")));
  if (name.empty()) return wanted;
  std::ranges::replace(name, '-', '_');
  const std::vector<std::string> names = {"tune", "background", "cache_only", "frozen"};
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Policy>(found - names.begin());
  return absl::InvalidArgumentError(
      absl::StrCat("HONE_POLICY: there is no policy \"", name, "\"", Suggestion(name, names)));
}

absl::StatusOr<std::filesystem::path> ChooseCacheRoot(
    const std::optional<std::filesystem::path>& wanted) {
  if (wanted && Variable("HONE_CACHE_DIR").empty()) return *wanted;
  return CacheFolder::DefaultRoot();
}

}  // namespace hone
