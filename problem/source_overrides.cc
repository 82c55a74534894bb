#include "hone/problem/source_overrides.h"

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/kernel_source.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr std::array<std::string_view, 3> kLocalMacros = {"HONE_LOCAL_X", "HONE_LOCAL_Y",
                                                          "HONE_LOCAL_Z"};

absl::Status EditSources(LaunchSpec& launch, const std::function<void(std::string&, Api)>& edit) {
  for (auto& [api, source] : launch.sources) {
    if (IsSpirv(*source.code)) {
      return absl::InvalidArgumentError(
          absl::StrCat(source.name, " is compiled already, so only its specialization constants ",
                       "can change; give its source in its place"));
    }
    std::string code = *source.code;
    edit(code, api);
    source.code = Share(std::move(code));
  }
  return absl::OkStatus();
}

std::string WithLocalMacros(std::string_view code, Api api) {
  static constexpr LazyRE2 kDeclaration = {
      R"(\b(layout|numthreads|reqd_work_group_size)\s*(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)))",
      RE2::Latin1};
  const std::string qualifiers =
      absl::StrCat("(local_size_x = ", kLocalMacros[0], ", local_size_y = ", kLocalMacros[1],
                   ", local_size_z = ", kLocalMacros[2], ")");
  const bool is_glsl = api == Api::kVulkan && !absl::StrContains(code, "numthreads");
  std::string result;
  std::array<std::string_view, 3> found;
  while (kDeclaration->Match(code, 0, code.size(), RE2::UNANCHORED, found.data(), found.size())) {
    const auto& [whole, keyword, sizes] = found;
    result += code.substr(0, sizes.data() - code.data());
    if (keyword != "layout") {
      absl::StrAppend(&result, "(", absl::StrJoin(kLocalMacros, ", "), ")");
    } else {
      result += absl::StrContains(sizes, "local_size_") ? qualifiers : sizes;
    }
    code.remove_prefix(whole.data() + whole.size() - code.data());
  }
  // GLSL may declare no size at all, and may declare the same one twice.
  return absl::StrCat(result, code, is_glsl ? absl::StrCat("layout", qualifiers, " in;\n") : "");
}

// What gives the macro its value. Validation then refuses a name that is no parameter.
absl::StatusOr<Expression> ValueOfMacro(const std::string& name, LaunchSpec& launch) {
  static constexpr LazyRE2 kIdentifier = {R"([A-Za-z_]\w*)"};
  if (!RE2::FullMatch(name, *kIdentifier)) {
    return absl::InvalidArgumentError(absl::StrCat("\"", name, "\" is not a macro's name"));
  }
  return launch.defines.try_emplace(name, name, absl::StrCat(launch.origin, ": macro"))
      .first->second;
}

}  // namespace

absl::Status OverrideWorkgroupSize(LaunchSpec& launch) {
  for (size_t axis = 0; axis < kLocalMacros.size(); ++axis) {
    launch.defines.insert_or_assign(std::string(kLocalMacros[axis]), axis < launch.local.size()
                                                                         ? launch.local[axis]
                                                                         : Expression("1"));
  }
  return EditSources(launch, [](std::string& code, Api api) { code = WithLocalMacros(code, api); });
}

absl::Status OverrideMacro(const std::string& name, LaunchSpec& launch) {
  HONE_RETURN_IF_ERROR(ValueOfMacro(name, launch).status());
  const RE2 directive(
      absl::StrCat(R"((?m)^([ \t]*#[ \t]*(?:define|undef)[ \t]+)()", name, R"()\b)"), RE2::Latin1);
  int count = 0;
  // Renamed, not removed, since a definition or its comment may go on for several lines.
  HONE_RETURN_IF_ERROR(EditSources(launch, [&](std::string& code, Api /*api*/) {
    count += RE2::GlobalReplace(&code, directive, R"(\1HONE_OVERRIDDEN_\2)");
  }));
  if (count > 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the source has no #define ", name,
                                                 " to override; for the workgroup's size, ",
                                                 "write override = [\"local\"]"));
}

absl::Status DefineOnlyIfTrue(const std::string& name, LaunchSpec& launch) {
  static constexpr LazyRE2 kThroughVersion = {R"((?ms)\A(.*?^[ \t]*#[ \t]*version\b[^\n]*\n))",
                                              RE2::Latin1};
  HONE_ASSIGN_OR_RETURN(const Expression value, ValueOfMacro(name, launch));
  const std::string condition = absl::StrCat("HONE_HAS_", name);
  launch.defines.try_emplace(condition, absl::StrCat("bool(", value.text(), ")"),
                             absl::StrCat(launch.origin, ": ifdef"));
  return EditSources(launch, [&](std::string& code, Api /*api*/) {
    // In GLSL, nothing may come before #version.
    std::string_view head;
    RE2::PartialMatch(code, *kThroughVersion, &head);
    code.insert(head.size(), absl::StrCat("#if !", condition, "\n#undef ", name, "\n#endif\n#line ",
                                          std::ranges::count(head, '\n') + 1, "\n"));
  });
}

}  // namespace hone
