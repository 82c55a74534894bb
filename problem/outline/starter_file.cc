#include "hone/problem/outline/starter_file.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/compiler_options.h"
#include "hone/keys/quoting.h"
#include "hone/problem/outline/parameter_guesses.h"
#include "hone/problem/outline/starter_arguments.h"

namespace hone {
namespace {

using Knob = KernelOutline::Knob;
using Origin = Knob::Origin;

// Beyond those that are needed. A small space ends soon, and shows whether the rest is right.
constexpr int kMostLikelyParameters = 4;
constexpr size_t kMostListed = 24;
constexpr size_t kMostIfdefMacros = 6;

std::string TomlValue(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return Quoted(*text);
  return value.ToString();
}

std::string TomlList(const auto& items) {
  const auto append = [](std::string* out, const Value& item) { *out += TomlValue(item); };
  return absl::StrCat("[", absl::StrJoin(items, ", ", append), "]");
}

struct ParameterTables {
  std::string parameters;
  std::string defaults;
  std::string comments;
  std::set<std::string> names;
  std::vector<std::string> overrides;
};

void AddParameter(const Knob& knob, const KernelOutline& outline, ParameterTables& tables) {
  const Value::List values = LikelyValues(knob, outline);
  const bool has_own = knob.value && std::ranges::count(values, *knob.value) > 0;
  absl::StrAppend(&tables.parameters, knob.name, " = ", TomlList(values), "  # guess",
                  knob.origin == Origin::kUndefined ? ": nothing defines it\n" : "\n");
  absl::StrAppend(&tables.defaults, knob.name, " = ",
                  TomlValue(has_own ? *knob.value : values.front()), "\n");
  tables.names.insert(knob.name);
  if (knob.origin == Origin::kFixed) tables.overrides.push_back(knob.name);
}

std::string IfdefComment(std::vector<std::string> names) {
  if (names.empty()) return "";
  const size_t others = names.size() - std::min(names.size(), kMostIfdefMacros);
  names.resize(names.size() - others);
  return absl::StrCat("# Undefined, and tested by #ifdef: ", absl::StrJoin(names, ", "),
                      others == 0 ? "" : absl::StrCat(" and ", others, " more"), "\n");
}

ParameterTables ChooseParameters(const KernelOutline& outline) {
  ParameterTables tables;
  int likely = 0;
  size_t listed = 0;
  for (const Knob& knob : outline.knobs) {
    if (IsNeeded(knob, outline) || (IsLikely(knob) && ++likely <= kMostLikelyParameters)) {
      AddParameter(knob, outline, tables);
      continue;
    }
    Knob if_open = knob;
    if_open.origin = Origin::kFallback;
    const bool is_fixed = knob.origin == Origin::kFixed;
    if (knob.origin == Origin::kGiven || (is_fixed && !IsLikely(if_open)) || ++listed > kMostListed)
      continue;
    absl::StrAppend(&tables.comments, "# ", knob.name, " = [", TomlValue(*knob.value), "]",
                    is_fixed ? "  # Name it in the launch's `override` too.\n" : "\n");
  }
  if (listed > kMostListed)
    absl::StrAppend(&tables.comments, "# ... and ", listed - kMostListed, " more\n");
  if (listed > 0)
    tables.comments.insert(
        0,
        "# These keep their values. To tune one, uncomment it and add others after the first.\n");
  tables.comments += IfdefComment(outline.ifdef_macros);
  return tables;
}

std::string LaunchTable(const KernelOutline& outline, const StarterSource& source,
                        ParameterTables tables) {
  std::vector<std::string> options;
  std::vector<std::string> defines;
  if (outline.is_hlsl && !absl::EndsWithIgnoreCase(source.files.back(), ".hlsl"))
    options.emplace_back("-x hlsl");
  for (const std::string& folder : source.include_folders)
    options.push_back(ShellQuoted("-I" + folder));
  for (const Definition& macro : source.macros) {
    if (tables.names.contains(macro.name)) continue;
    const auto knob = std::ranges::find(outline.knobs, macro.name, &Knob::name);
    // Unlike an option, a define also reaches a specialization constant.
    if (knob != outline.knobs.end() && knob->is_constant) {
      defines.push_back(absl::StrCat(macro.name, " = ", TomlValue(*knob->value)));
    } else {
      options.push_back(ShellQuoted(absl::StrCat("-D", macro.name, "=", macro.value)));
    }
  }
  std::vector<std::string> groups;
  for (const std::string& size : outline.local)
    groups.push_back(size == "1" ? "n" : absl::StrCat("ceil_div(n, ", size, ")"));
  if (outline.can_override_local) tables.overrides.emplace_back("local");

  std::string text = absl::StrCat(
      "[[launch]]\nsource = ",
      source.files.size() == 1 ? Quoted(source.files[0]) : TomlList(source.files), "\n");
  if (!outline.entry.empty()) absl::StrAppend(&text, "entry = ", Quoted(outline.entry), "\n");
  if (!options.empty())
    absl::StrAppend(&text, "options = ", Quoted(absl::StrJoin(options, " ")), "\n");
  if (!defines.empty())
    absl::StrAppend(&text, "defines = { ", absl::StrJoin(defines, ", "), " }\n");
  if (!tables.overrides.empty())
    absl::StrAppend(&text, "override = ", TomlList(tables.overrides), "\n");
  Value::List local;
  for (const std::string& size : outline.local) local.push_back(Value::FromWord(size));
  const bool is_fixed =
      std::ranges::all_of(local, [](const Value& size) { return size.AsInteger().has_value(); });
  return absl::StrCat(text, "local = ", TomlList(local),
                      is_fixed ? "  # The source fixes it. `override` can change that." : "",
                      "\ngroups = ", TomlList(groups), "  # guess: a thread for each element\n");
}

std::string Constraints(const KernelOutline& outline) {
  const std::vector<std::string> factors = WorkgroupFactors(outline);
  if (factors.empty() || (factors.size() == 1 && outline.most_threads.empty())) return "";
  const std::string most = outline.most_threads.empty() ? "max_group_size" : outline.most_threads;
  return absl::StrCat("constraints = [",
                      Quoted(absl::StrCat(absl::StrJoin(factors, " * "), " <= ", most)), "]\n");
}

}  // namespace

std::string StarterFile(KernelOutline outline, const StarterSource& source) {
  constexpr std::array kSides = {1 << 20, 1 << 10, 1 << 7};
  ChooseWorkgroup(outline);
  const ParameterTables tables = ChooseParameters(outline);
  std::string text = absl::StrCat(
      "# Check each line that says \"guess\".\nname = ", Quoted(source.problem_name), "\n");
  text += Constraints(outline);
  absl::StrAppend(&text, StarterArguments(outline),
                  "\n[shape]\nn = ", kSides.at(outline.local.size() - 1),
                  "  # guess\n\n[parameters]\n", tables.parameters, tables.comments, "\n");
  if (!tables.defaults.empty()) {
    absl::StrAppend(&text,
                    "# Every configuration must give the same outputs as this one.\n[defaults]\n",
                    tables.defaults, "\n");
  }
  return text + LaunchTable(outline, source, tables);
}

}  // namespace hone
