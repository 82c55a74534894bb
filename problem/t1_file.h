#ifndef HONE_PROBLEM_T1_FILE_H_
#define HONE_PROBLEM_T1_FILE_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "hone/problem/problem.h"
#include "hone/problem/source_file.h"
#include "hone/problem/t1_settings.h"
#include "hone/util/files.h"

// T1 is the JSON problem format of Kernel Tuner and KTT.

namespace hone {

struct T1Problem {
  Problem problem;
  T1Settings settings;
};

// `changes` applies to the shape, whose values are ProblemSizeX, ProblemSizeY and ProblemSizeZ.
absl::StatusOr<T1Problem> ReadT1Problem(const std::filesystem::path& path,
                                        const Bindings& changes = {},
                                        const FileReader& read = ReadFile);

// The space alone, of a problem in any language. Opens no other file.
absl::StatusOr<Problem> ReadT1Space(const std::filesystem::path& path, const Bindings& changes = {},
                                    const FileReader& read = ReadFile);

}  // namespace hone

#endif  // HONE_PROBLEM_T1_FILE_H_
