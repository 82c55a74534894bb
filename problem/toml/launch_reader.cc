#include "hone/problem/toml/launch_reader.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/problem/source_file.h"
#include "hone/problem/source_overrides.h"

namespace hone {
namespace {

using Node = toml::node;

// Each name costs a pass over the source.
constexpr size_t kMaxOverrides = 64;

// The API's entry if `node` is a table with one per API, and otherwise `node` itself.
const Node* ForApi(TomlReader& reader, const Node* node, std::string_view what, Api api) {
  if (node == nullptr || !node->is_table()) return node;
  return reader.Table(node, what, ApiNames()).get(ApiName(api));
}

std::optional<Api> ApiOfFile(TomlReader& reader, const Node* node) {
  const std::vector<std::string> names = reader.Texts(node, "source");
  const std::string name = names.empty() ? "" : names.back();
  if (const std::optional<Api> api = ApiOfSource(name)) return api;
  const auto choice = [&](std::string* out, const ApiTraits& traits) {
    absl::StrAppend(out, "{ ", traits.name, " = \"", name, "\" }");
  };
  reader.Fail(node, absl::StrCat("the name ", name, " does not tell its API; write source = ",
                                 absl::StrJoin(AllApis(), " or ", choice)));
  return {};
}

void ReadOverrides(TomlReader& reader, const toml::table& table, LaunchSpec& launch) {
  for (const std::string_view key : {"override", "ifdef"}) {
    const Node* node = table.get(key);
    const std::vector<std::string> names = reader.Texts(node, key);
    if (names.size() > kMaxOverrides) {
      reader.Fail(node, absl::StrCat("more names in ", key, " than the limit of ", kMaxOverrides));
    }
    for (const std::string& name : names) {
      if (!reader.status().ok()) return;
      const absl::Status status = key == "ifdef"    ? DefineOnlyIfTrue(name, launch)
                                  : name == "local" ? OverrideWorkgroupSize(launch)
                                                    : OverrideMacro(name, launch);
      if (!status.ok()) reader.Fail(node, status.message());
    }
  }
}

TensorMapSpec ReadTensorMap(TomlReader& reader, const std::string& name, const Node* node) {
  const toml::table& table =
      reader.Table(node, "a tensor map", {"of", "size", "strides", "box", "swizzle"});
  return {.buffer = table.contains("of") ? reader.Text(table.get("of"), "of") : name,
          .size = reader.Formulas(reader.Required(table, "size"), "size"),
          .strides = reader.Formulas(table.get("strides"), "strides"),
          .box = reader.Formulas(reader.Required(table, "box"), "box"),
          .swizzle_bytes = reader.OptionalFormula(table, "swizzle")};
}

}  // namespace

LaunchSpec ReadLaunch(TomlReader& reader, const Node* node) {
  const toml::table& table = reader.Table(
      node, "a launch",
      {"source", "entry", "local", "groups", "when", "subgroup_size", "defines", "options",
       "arguments", "override", "ifdef", "timed", "cluster", "cooperative", "tensor_maps"});
  LaunchSpec launch = {.entry = reader.Text(table.get("entry"), "entry"),
                       .origin = reader.Place(node)};
  const Node* sources = reader.Required(table, "source");
  for (const ApiTraits& traits : AllApis()) {
    const Api api = traits.api;
    const Node* source = ForApi(reader, sources, "source", api);
    if (source == nullptr || (source == sources && ApiOfFile(reader, source) != api)) continue;
    const std::vector<std::string> options =
        reader.Texts(ForApi(reader, table.get("options"), "options", api), "options");
    if (!reader.status().ok()) break;
    launch.sources[api] = reader.Take(
        source,
        ReadSources(reader.folder(), reader.Texts(source, "source"), options, reader.files(), api));
  }
  launch.local = reader.Formulas(reader.Required(table, "local"), "local");
  launch.groups = reader.Formulas(reader.Required(table, "groups"), "groups");
  launch.when = reader.OptionalFormula(table, "when");
  launch.subgroup_size = reader.OptionalFormula(table, "subgroup_size");
  for (const auto& [name, value] : Entries(reader.Table(table.get("defines"), "defines"))) {
    launch.defines.emplace(name, reader.Formula(value, "define " + name));
  }
  if (table.contains("arguments"))
    launch.arguments = reader.Texts(table.get("arguments"), "arguments");
  launch.timed = reader.Flag(table.get("timed"), "timed").value_or(true);
  launch.cluster = reader.Formulas(table.get("cluster"), "cluster");
  launch.cooperative = reader.Flag(table.get("cooperative"), "cooperative").value_or(false);
  for (const auto& [name, map] : Entries(reader.Table(table.get("tensor_maps"), "tensor_maps"))) {
    launch.tensor_maps.emplace(name, ReadTensorMap(reader, name, map));
  }
  ReadOverrides(reader, table, launch);
  return launch;
}

}  // namespace hone
