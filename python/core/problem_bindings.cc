// Reads problems, and tells Python about their arguments.

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/kernels/builtin.h"
#include "hone/keys/api.h"
#include "hone/problem/outline/outline_reader.h"
#include "hone/problem/problem_file.h"
#include "hone/problem/source_file.h"
#include "hone/problem/t1_file.h"
#include "hone/python/core/bindings.h"
#include "hone/python/core/conversions.h"
#include "hone/util/errors.h"

namespace hone::python {
namespace {

const char* AccessName(Access access) {
  constexpr std::array kNames = {"scalar",  "read",  "write",   "read_write",
                                 "scratch", "local", "sampler", "records"};
  return kNames.at(static_cast<size_t>(access));
}

// Serves `files` from memory, and any other from disk.
FileReader ReaderOf(const nb::dict& files) {
  std::map<std::filesystem::path, std::string> texts;
  for (const auto [name, bytes] : files) texts[nb::cast<std::string>(name)] = BytesOf(bytes);
  return [texts = std::move(texts)](const std::filesystem::path& path, size_t max_bytes) {
    const auto found = texts.find(path.lexically_normal());
    return found == texts.end() ? ReadFile(path, max_bytes) : found->second;
  };
}

Problem Load(const std::string& name, nb::handle shape) {
  const Bindings changes = BindingsOf(shape);
  const std::vector<std::string> builtins = BuiltinProblemNames();
  if (std::ranges::count(builtins, name) != 0) return Take(BuiltinProblem(name, changes));
  if (absl::EndsWithIgnoreCase(name, ".json")) return Take(ReadT1Problem(name, changes)).problem;
  if (ApiOfSource(name)) {
    Check(absl::InvalidArgumentError(
        absl::StrCat(name, " is a kernel; give it as source=Path(...), with its arguments")));
  }
  if (std::error_code error;
      !absl::StrContains(name, '.') && !std::filesystem::exists(name, error)) {
    Check(absl::NotFoundError(absl::StrCat(name, " is neither a file nor a built-in problem",
                                           Suggestion(name, builtins))));
  }
  Problem problem = Take(ReadProblem(name));
  Check(At("shape", problem.SetShape(changes)));
  return problem;
}

// Whether it is a scalar that follows the shape, the parameters or the device.
bool IsComputed(const Argument& argument) {
  if (argument.access != Access::kScalar || !argument.value) return false;
  return std::ranges::any_of(argument.value->names(), [](const std::string& name) {
    return name != "inf" && name != "nan";
  });
}

nb::list Arguments(const Problem& problem) {
  const auto text = [](const std::optional<Expression>& expression) {
    return expression ? std::optional(expression->text()) : std::nullopt;
  };
  nb::list all;
  for (const Argument& argument : problem.arguments) {
    nb::list fields;
    for (const Field& field : argument.record.fields) {
      fields.append(
          nb::make_tuple(field.name, std::string(TypeName(field.type)), field.count, field.offset));
    }
    const nb::dict dict;
    dict["name"] = argument.name;
    dict["type"] = std::string(TypeName(argument.type));
    dict["access"] = AccessName(argument.access);
    dict["length"] = text(argument.length);
    dict["value"] = text(argument.value);
    dict["fields"] = fields;
    dict["stride"] = argument.record.size;
    dict["is_image"] = argument.image.has_value();
    dict["is_field"] = problem.RecordsOf(argument) != nullptr;
    dict["is_computed"] = IsComputed(argument);
    all.append(dict);
  }
  return all;
}

nb::tuple Outline(const std::string& file, const nb::dict& files,
                  const std::vector<std::string>& options, const std::string& api_name,
                  const std::string& entry, nb::handle macros) {
  std::vector<Definition> definitions;
  const Api api = ApiNamed(api_name).value();
  const Source source = Take(ReadSource("", file, options, ReaderOf(files), api));
  for (const auto& [name, value] : IsSpirv(*source.code) ? Bindings() : BindingsOf(macros)) {
    const bool* truth = value.get_if<bool>();
    definitions.push_back({name, (truth != nullptr ? Value(int{*truth}) : value).ToString()});
  }
  const KernelOutline outline = Take(OutlineKernel(source, api, entry, definitions));
  nb::list arguments;
  for (const KernelOutline::Argument& argument : outline.arguments) {
    // A call has to describe these itself.
    if (argument.access == Access::kLocal || argument.binding.is_symbol) continue;
    const std::vector<Field>& fields = argument.type.record.fields;
    const bool is_one_number = fields.size() == 1 && fields[0].count == 1;
    const nb::dict dict;
    dict["name"] = argument.name;
    dict["access"] = AccessName(argument.access);
    dict["type"] = is_one_number ? std::string(TypeName(fields[0].type)) : "";
    dict["set"] = argument.binding.set;
    dict["binding"] = argument.binding.number;
    arguments.append(dict);
  }
  return nb::make_tuple(outline.entry, arguments);
}

nb::dict SourceEndings() {
  nb::dict endings;
  for (const ApiTraits& traits : AllApis()) {
    endings[ToPython(std::string(traits.name))] =
        std::vector<std::string>(traits.source_endings.begin(), traits.source_endings.end());
  }
  return endings;
}

}  // namespace

void BindProblems(nb::module_& module) {
  nb::class_<Problem>(module, "Problem")
      .def_static("load", Load)
      .def_static("parse",
                  [](const std::string& path, const nb::dict& files) {
                    return Take(ReadProblem(path, ReaderOf(files)));
                  })
      .def_ro("name", &Problem::name)
      .def_prop_ro("shape", [](const Problem& problem) { return ToPython(problem.shape); })
      .def_prop_ro("arguments", Arguments);
  module.def("outline", Outline);
  module.def("source_endings", SourceEndings);
  module.def("evaluate", [](std::string text, std::string origin, nb::handle variables) {
    const Expression expression(std::move(text), std::move(origin));
    return ToPython(Take(expression.Evaluate(BindingsOf(variables))));
  });
}

}  // namespace hone::python
