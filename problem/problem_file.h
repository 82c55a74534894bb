#ifndef HONE_PROBLEM_PROBLEM_FILE_H_
#define HONE_PROBLEM_PROBLEM_FILE_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "hone/problem/problem.h"
#include "hone/problem/source_file.h"
#include "hone/util/files.h"

namespace hone {

// Reads and validates a TOML problem file, with the sources and data that it names.
absl::StatusOr<Problem> ReadProblem(const std::filesystem::path& path,
                                    const FileReader& read = ReadFile);

}  // namespace hone

#endif  // HONE_PROBLEM_PROBLEM_FILE_H_
