#ifndef HONE_TESTS_CUDA_EXAMPLES_H_
#define HONE_TESTS_CUDA_EXAMPLES_H_

#include <array>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/problem/problem_file.h"

namespace hone {

inline constexpr auto kCudaExamples = std::to_array<std::string_view>(
    {"cuda/filter", "cuda/histogram", "cuda/normalize", "cuda/product", "cuda/shift",
     "cuda/transpose", "saxpy/saxpy"});

inline absl::StatusOr<Problem> ReadExample(std::string_view name) {
  return ReadProblem(absl::StrCat("examples/", name, ".toml"));
}

}  // namespace hone

#endif  // HONE_TESTS_CUDA_EXAMPLES_H_
