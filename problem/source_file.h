#ifndef HONE_PROBLEM_SOURCE_FILE_H_
#define HONE_PROBLEM_SOURCE_FILE_H_

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/problem/problem.h"
#include "hone/util/files.h"

namespace hone {

inline constexpr size_t kMaxProblemBytes = size_t{1} << 20;
inline constexpr size_t kMaxDataBytes = size_t{1} << 31;

// Gives a file's bytes as ReadFile does, and kNotFound for a missing one.
using FileReader =
    std::function<absl::StatusOr<std::string>(const std::filesystem::path&, size_t max_bytes)>;

// The text of a problem file in any format.
absl::StatusOr<std::string> ReadProblemText(const std::filesystem::path& path,
                                            const FileReader& read);

// By the ending of the file's name.
std::optional<Api> ApiOfSource(const std::filesystem::path& file);

// Reads a kernel's text or binary, with every #include replaced by its file. That way the
// fingerprint covers the includes, and so do drivers' own caches, which may overlook them.
//
// Includes are looked for beside the including file, and then in the folders of the -I options,
// which are relative to `folder` as `name` is. The result keeps the other options. Options are
// split into words as a shell splits them. An include that is not found is left to the compiler, if
// that has headers of its own. Without `api`, the ending of the file's name tells it.
absl::StatusOr<Source> ReadSource(const std::filesystem::path& folder, const std::string& name,
                                  const std::vector<std::string>& options,
                                  const FileReader& read = ReadFile, std::optional<Api> api = {});

// The same for files that are compiled as one text, in this order. The last one names the source.
absl::StatusOr<Source> ReadSources(const std::filesystem::path& folder,
                                   const std::vector<std::string>& names,
                                   const std::vector<std::string>& options,
                                   const FileReader& read = ReadFile, std::optional<Api> api = {});

}  // namespace hone

#endif  // HONE_PROBLEM_SOURCE_FILE_H_
