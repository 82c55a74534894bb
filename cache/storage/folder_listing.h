#ifndef HONE_CACHE_STORAGE_FOLDER_LISTING_H_
#define HONE_CACHE_STORAGE_FOLDER_LISTING_H_

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string_view>
#include <system_error>
#include <utility>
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

// By the time of the last write. Each time is read once, because other processes may change it.
inline void SortNewestFirst(std::vector<std::filesystem::path>& paths) {
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> dated;
  std::error_code ignored;
  for (const std::filesystem::path& path : paths)
    dated.emplace_back(std::filesystem::last_write_time(path, ignored), path);
  std::ranges::sort(dated, std::greater<>());
  paths.clear();
  for (auto& [time, path] : dated) paths.push_back(std::move(path));
}

}  // namespace hone

#endif  // HONE_CACHE_STORAGE_FOLDER_LISTING_H_
