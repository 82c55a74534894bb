#include "hone/bench/commands/output_file.h"

#include <system_error>

#include "absl/strings/str_cat.h"
#include "hone/bench/commands/cache_selection.h"

namespace hone {

absl::Status CheckOutputFile(std::string_view flag, const std::string& output,
                             std::vector<std::filesystem::path> inputs,
                             const std::string& cache_dir) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(output, ignored)) return absl::OkStatus();
  if (const absl::StatusOr<CacheFolder> cache = CacheFlags{.cache_dir = cache_dir}.Folder();
      cache.ok()) {
    for (const auto& files : {cache->DecisionFiles(), cache->JournalFiles()}) {
      inputs.insert(inputs.end(), files.begin(), files.end());
    }
  }
  for (const std::filesystem::path& input : inputs) {
    if (!std::filesystem::equivalent(input, output, ignored)) continue;
    return absl::InvalidArgumentError(absl::StrCat(output, " is an input; give another ", flag));
  }
  return absl::OkStatus();
}

}  // namespace hone
