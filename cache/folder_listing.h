#ifndef HONE_CACHE_FOLDER_LISTING_H_
#define HONE_CACHE_FOLDER_LISTING_H_

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <vector>

namespace hone {

// The entries of `folder` whose names end in `suffix`, sorted. A missing folder has none.
inline std::vector<std::filesystem::path> ListFolder(const std::filesystem::path& folder,
                                                     std::string_view suffix = "") {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().native().ends_with(suffix)) paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace hone

#endif  // HONE_CACHE_FOLDER_LISTING_H_
