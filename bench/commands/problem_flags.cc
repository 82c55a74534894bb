#include "hone/bench/commands/problem_flags.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "hone/kernels/builtin.h"
#include "hone/problem/problem_file.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

bool IsT1(const std::string& name) { return absl::EndsWithIgnoreCase(name, ".json"); }

absl::StatusOr<Problem> LoadNamed(const std::string& name, const Bindings& changes,
                                  const FileReader& read = ReadFile) {
  const std::vector<std::string> builtins = BuiltinProblemNames();
  if (std::ranges::find(builtins, name) != builtins.end()) {
    absl::StatusOr<Problem> problem = BuiltinProblem(name, changes);
    HONE_RETURN_IF_ERROR(At("--shape", problem.status()));
    return problem;
  }
  std::error_code ignored;
  if (name.find_first_of("./") != std::string::npos || std::filesystem::exists(name, ignored)) {
    if (ApiOfSource(name)) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " is a kernel; `bench init` writes a problem file for it"));
    }
    HONE_ASSIGN_OR_RETURN(Problem problem, ReadProblem(name, read));
    HONE_RETURN_IF_ERROR(At("--shape", problem.SetShape(changes)));
    return problem;
  }
  return absl::NotFoundError(
      absl::StrCat(name, " is neither a file nor a built-in problem", Suggestion(name, builtins)));
}

Value ParseValue(std::string_view word) {
  // As in the problem file, 1_000 is a number.
  const Value number = Value::FromWord(absl::StrReplaceAll(word, {{"_", ""}}));
  return number.get_if<int64_t>() != nullptr ? number : Value::FromWord(word);
}

}  // namespace

absl::StatusOr<Bindings> ParseAssignments(std::string_view flag,
                                          const std::vector<std::string>& words) {
  Bindings values;
  for (const std::string& word : words) {
    for (const std::string_view part : absl::StrSplit(word, ',')) {
      const std::pair<std::string_view, std::string_view> sides =
          absl::StrSplit(part, absl::MaxSplits('=', 1));
      const std::string_view name = absl::StripAsciiWhitespace(sides.first);
      const std::string_view value = absl::StripAsciiWhitespace(sides.second);
      if (name.empty() || value.empty()) {
        return absl::InvalidArgumentError(
            absl::StrCat(flag, " ", word, ": write NAME=VALUE, or several apart by commas"));
      }
      if (!values.emplace(name, ParseValue(value)).second) {
        return absl::InvalidArgumentError(absl::StrCat(flag, ": ", name, " is given twice"));
      }
    }
  }
  return values;
}

Flag ProblemFlags::NameFlag() {
  return {"PROBLEM", "A .toml problem file, a T1 .json file, or a built-in problem's name", &name};
}

Flag ProblemFlags::ShapeFlag() {
  return {"--shape", "Changes the problem's shape: n=4096 or m=64,n=64", &shape};
}

Flag ProblemFlags::ChangesResultFlag() {
  return {"--changes-result",
          "A parameter that is meant to change the outputs; each value gets its own reference",
          &changes_result};
}

Flag ProblemFlags::PinFlag() { return {"--pin", "Fixes a parameter: GROUP=64", &pins}; }

Flag DeviceFlag(std::string& device) {
  return {"--device",
          "opencl, vulkan, vulkan:1 or a pattern of the name; by default the best. tune also takes "
          "all and vulkan:0,2",
          &device};
}

Flag BenchmarkOutFlag(std::string& file) {
  return {"--benchmark-out", "A file to write the times to, as google-benchmark's JSON", &file};
}

absl::StatusOr<Problem> ProblemFlags::Load() const {
  HONE_ASSIGN_OR_RETURN(T1Problem loaded, LoadWithSettings());
  return std::move(loaded.problem);
}

std::vector<std::filesystem::path> ProblemFlags::Files() const {
  std::vector<std::filesystem::path> files;
  LoadWithSettings([&](const std::filesystem::path& path, size_t max_bytes) {
    return ReadFile(files.emplace_back(path), max_bytes);
  }).IgnoreError();
  return files;
}

absl::StatusOr<T1Problem> ProblemFlags::LoadWithSettings(const FileReader& read) const {
  HONE_ASSIGN_OR_RETURN(const Bindings changes, ParseAssignments("--shape", shape));
  T1Problem loaded;
  if (IsT1(name)) {
    HONE_ASSIGN_OR_RETURN(loaded, ReadT1Problem(name, changes, read));
  } else {
    HONE_ASSIGN_OR_RETURN(loaded.problem, LoadNamed(name, changes, read));
  }
  std::vector<std::string>& names = loaded.problem.changes_result;
  for (const std::string& word : changes_result) {
    for (const std::string_view part : absl::StrSplit(word, ',', absl::SkipWhitespace())) {
      const std::string parameter(absl::StripAsciiWhitespace(part));
      if (std::ranges::count(names, parameter) == 0) names.push_back(parameter);
    }
  }
  return loaded;
}

absl::StatusOr<Problem> ProblemFlags::LoadSpace() const {
  HONE_ASSIGN_OR_RETURN(const Bindings changes, ParseAssignments("--shape", shape));
  return IsT1(name) ? ReadT1Space(name, changes) : LoadNamed(name, changes);
}

absl::StatusOr<PlanFilter> ProblemFlags::Filter() const {
  HONE_ASSIGN_OR_RETURN(Bindings values, ParseAssignments("--pin", pins));
  return PlanFilter(std::move(values));
}

}  // namespace hone
