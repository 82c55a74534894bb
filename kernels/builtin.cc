#include "hone/kernels/builtin.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/problem/element_type.h"
#include "hone/problem/problem.h"
#include "hone/problem/problem_file.h"
#include "hone/space/value.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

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

// CUDA gets the OpenCL sources, with a second prelude. That is not among their includes, because
// stored decisions are keyed by all of a source's text.
void AddCudaSources(Problem& problem) {
  static const auto* const prelude = new std::string(ReadEmbedded("prelude.inc", 0).value());
  static const auto* const for_cuda = new std::string(ReadEmbedded("prelude_cuda.inc", 0).value());
  for (auto* launches : {&problem.launches, &problem.reference}) {
    for (LaunchSpec& launch : *launches) {
      Source source = launch.sources.at(Api::kOpenCl);
      std::string code = *source.code;
      source.code = Share(std::move(code.insert(code.find(*prelude) + prelude->size(), *for_cuda)));
      launch.sources[Api::kCuda] = std::move(source);
    }
  }
}

// A problem file states one type and one range for a buffer. Here they follow the shape, with
// inputs whose results expose a mistake: a long product of most numbers is 0.
absl::Status FitReductionBuffers(Problem& problem) {
  HONE_ASSIGN_OR_RETURN(const ElementType type, TypeNamed(problem.shape.at("type").ToString()));
  problem.shape["type"] = std::string(TypeName(type));
  const auto op = problem.shape.find("op");
  const bool is_product = op != problem.shape.end() && op->second.ToString() == "product";
  for (Argument& argument : problem.arguments) {
    if (argument.name == "elements" || argument.name == "values") argument.type = type;
    if (argument.name != "elements") continue;
    if (IsFloat(type)) {
      if (is_product) argument.random = {0.998, 1.002};
    } else if (is_product) {
      argument.random.reset();
      argument.value = "i * 7919 % 10007 * 2 + 1";
    } else {
      argument.random = {-1e9, 1e9};
    }
  }
  return absl::OkStatus();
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

absl::StatusOr<Problem> BuiltinProblem(std::string_view name, const Bindings& shape_changes) {
  const std::vector<std::string> names = BuiltinProblemNames();
  if (!std::ranges::binary_search(names, name, std::less<>())) {
    return absl::NotFoundError(
        absl::StrCat("there is no built-in problem \"", name, "\"", Suggestion(name, names)));
  }
  HONE_ASSIGN_OR_RETURN(Problem problem,
                        ReadProblem(absl::StrCat(name, kProblemSuffix), ReadEmbedded));
  AddCudaSources(problem);
  HONE_RETURN_IF_ERROR(problem.SetShape(shape_changes));
  if (problem.shape.contains("type")) HONE_RETURN_IF_ERROR(FitReductionBuffers(problem));
  return problem;
}

}  // namespace hone
