// `bench init`: a first problem file, from what a kernel's text tells.

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "hone/bench/commands/commands.h"
#include "hone/cache/storage/record.h"
#include "hone/problem/outline/kernel_outline.h"
#include "hone/problem/source_file.h"
#include "hone/util/errors.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

template <typename T>
std::string TomlOf(const T& value) {
  return RecordText(Syntax::kToml, value);
}

namespace fs = std::filesystem;
using Knob = KernelOutline::Knob;

// Gives a knob to each axis of the workgroup that the source leaves open.
void ChooseWorkgroup(KernelOutline& outline) {
  for (size_t axis = 0; axis < outline.local.size(); ++axis) {
    if (!outline.local[axis].empty()) continue;
    const std::string suffix = absl::StrCat("_", std::string(1, "XYZ"[axis]));
    const RE2 usual(absl::StrCat("(?i)((WORK_?)?GROUP|BLOCK|LOCAL|WG|THREADS)(_?SIZE)?(", suffix,
                                 axis == 0 ? ")?" : ")"));
    const auto knob = std::ranges::find_if(
        outline.knobs, [&](const Knob& each) { return RE2::FullMatch(each.name, usual); });
    if (knob != outline.knobs.end()) {
      outline.local[axis] = knob->name;
    } else {
      outline.local[axis] = absl::StrCat("GROUP", outline.local.size() == 1 ? "" : suffix);
      outline.knobs.push_back({outline.local[axis]});
    }
  }
}

Value::List GuessValues(const Knob& knob, const KernelOutline& outline) {
  const auto is_its_type = [&](const auto& argument) { return argument.written_type == knob.name; };
  if (knob.fallback && knob.fallback->get_if<bool>() != nullptr) return {false, true};
  if (knob.fallback && knob.fallback->get_if<int64_t>() == nullptr) return {*knob.fallback};
  if (std::ranges::any_of(outline.arguments, is_its_type)) return {"float"};
  Value::List values = {1, 2, 4, 8};
  if (knob.only_tested || absl::StartsWithIgnoreCase(knob.name, "use_")) values = {0, 1};
  if (std::ranges::find(outline.local, knob.name) != outline.local.end()) {
    values = outline.local.size() == 1 ? Value::List{32, 64, 128, 256} : Value::List{4, 8, 16, 32};
  }
  if (knob.fallback && std::ranges::find(values, *knob.fallback) == values.end()) {
    values.push_back(*knob.fallback);
    std::ranges::sort(values, {}, &Value::AsInteger);
  }
  return values;
}

std::string ArgumentTable(const KernelOutline::Argument& argument, const KernelOutline& outline) {
  constexpr std::string_view kAccesses[] = {"", "read", "write", "read_write", "scratch", "local"};
  const ElementType type = argument.type.value_or(ElementType::kFloat32);
  std::string text = absl::StrCat("\n[[argument]]\nname = ", TomlOf(argument.name), "\ntype = \"",
                                  TypeName(type), "\"");
  if (!argument.type || (argument.lanes > 1 && argument.access == Access::kScalar)) {
    absl::StrAppend(&text, "  # guess: the kernel says ", argument.written_type);
  }
  if (argument.access == Access::kScalar) {
    const char* whole = SizeOf(type) >= sizeof(int32_t) ? "\"n\"" : "1";
    return absl::StrCat(text, "\nvalue = ", IsFloat(type) ? "1.0" : whole, "  # guess\n");
  }
  std::vector<std::string> factors = outline.local;
  if (argument.access != Access::kLocal) factors.assign(factors.size(), "n");
  if (argument.lanes > 1) factors.insert(factors.begin(), absl::StrCat(argument.lanes));
  return absl::StrCat(text, "\nlength = ", TomlOf(absl::StrJoin(factors, " * ")),
                      "  # guess\naccess = \"", kAccesses[static_cast<size_t>(argument.access)],
                      "\"\n");
}

// JSON's strings, numbers and lists are TOML's too.
std::string StarterText(KernelOutline outline, const std::string& name, const fs::path& source) {
  constexpr int kSides[] = {1 << 20, 1 << 10, 1 << 7};
  ChooseWorkgroup(outline);
  std::string text =
      absl::StrCat("# Check each line that says \"guess\".\nname = ", TomlOf(name), "\n");
  if (outline.local.size() > 1) {
    absl::StrAppend(&text, "constraints = [",
                    TomlOf(absl::StrJoin(outline.local, " * ") + " <= max_group_size"), "]\n");
  }
  absl::StrAppend(&text, "\n[shape]\nn = ", kSides[outline.local.size() - 1], "  # guess\n");
  std::string defaults;
  text += "\n[parameters]\n";
  for (const Knob& knob : outline.knobs) {
    const Value::List values = GuessValues(knob, outline);
    absl::StrAppend(&text, knob.name, " = ", TomlOf(values), "  # guess\n");
    absl::StrAppend(&defaults, knob.name, " = ", TomlOf(knob.fallback.value_or(values[0])), "\n");
  }
  absl::StrAppend(&text, "\n# Every configuration must give the same outputs as this one.\n",
                  "[defaults]\n", defaults);
  for (const auto& argument : outline.arguments) text += ArgumentTable(argument, outline);

  std::vector<std::string> groups;
  for (const std::string& size : outline.local)
    groups.push_back(absl::StrCat("ceil_div(n, ", size, ")"));
  absl::StrAppend(&text, "\n[[launch]]\nsource = ", TomlOf(source.generic_string()), "\n");
  if (!outline.entry.empty()) absl::StrAppend(&text, "entry = ", TomlOf(outline.entry), "\n");
  return absl::StrCat(text, "local = ", TomlOf(outline.local), "\ngroups = ", TomlOf(groups),
                      "  # guess: a thread for each element\n");
}

struct InitFlags {
  std::string kernel;
  std::string entry;
  std::string output;
};

absl::Status Init(const InitFlags& flags) {
  const fs::path kernel = flags.kernel;
  const std::optional<Api> api = ApiOfSource(kernel);
  if (!api || absl::EndsWithIgnoreCase(flags.kernel, ".spv")) {
    return absl::InvalidArgumentError(absl::StrCat(
        flags.kernel, ": give OpenCL C in a .cl file, or GLSL in a .comp or .glsl file"));
  }
  HONE_ASSIGN_OR_RETURN(const Source source, ReadSource("", flags.kernel, {}));
  const absl::StatusOr<KernelOutline> outline = OutlineKernel(*source.code, *api, flags.entry);
  HONE_RETURN_IF_ERROR(At(flags.kernel, outline.status()));
  const fs::path output =
      flags.output.empty() ? fs::path(kernel).replace_extension(".toml") : fs::path(flags.output);
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(output, ignored))) {
    return absl::InvalidArgumentError(
        absl::StrCat(output.string(), " exists already; remove it, or give another --output"));
  }
  const fs::path from_output = fs::proximate(fs::absolute(kernel, ignored),
                                             fs::absolute(output, ignored).parent_path(), ignored);
  const std::string name = flags.entry.empty() ? kernel.stem().string() : flags.entry;
  HONE_RETURN_IF_ERROR(ReplaceFile(output, StarterText(*outline, name, from_output)));
  std::cout << "Wrote " << output.string()
            << ". Check its guesses, then give it to `bench tune`.\n";
  return absl::OkStatus();
}

}  // namespace

Subcommand InitCommand() {
  const auto flags = std::make_shared<InitFlags>();
  return {"init",
          "Write a starter problem file for a kernel",
          "bench init saxpy.cl",
          {
              {"KERNEL", "An OpenCL C or GLSL file", &flags->kernel},
              {"--entry", "Which OpenCL kernel, if the file has several", &flags->entry},
              {"--output", "The file to write; by default the kernel's, as .toml", &flags->output},
          },
          [=] { return Init(*flags); }};
}

}  // namespace hone
