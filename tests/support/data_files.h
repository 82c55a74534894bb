#ifndef HONE_TESTS_SUPPORT_DATA_FILES_H_
#define HONE_TESTS_SUPPORT_DATA_FILES_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/problem/problem_file.h"

namespace hone {

template <typename T>
std::string BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()};
}

// `descr` and `shape` are Python literals.
inline std::string NpyFile(std::string_view descr, std::string_view shape, std::string_view data,
                           std::string_view fortran_order = "False") {
  const std::string header = absl::StrCat("{'descr': ", descr, ", 'fortran_order': ", fortran_order,
                                          ", 'shape': ", shape, ", }\n");
  return absl::StrCat(std::string("\x93NUMPY\x01\x00", 8),
                      BytesOf(std::vector{static_cast<uint16_t>(header.size())}), header, data);
}

// Reads `toml` as the file p.toml, beside these files.
inline absl::StatusOr<Problem> ProblemAmong(std::string toml,
                                            std::map<std::string, std::string> files) {
  files["p.toml"] = std::move(toml);
  return ReadProblem(
      "p.toml",
      [&](const std::filesystem::path& path, size_t /*max_bytes*/) -> absl::StatusOr<std::string> {
        if (files.contains(path)) return files[path];
        return absl::NotFoundError(path.string() + ": no such file");
      });
}

}  // namespace hone

#endif  // HONE_TESTS_SUPPORT_DATA_FILES_H_
