#include "hone/problem/toml/argument_reader.h"

#include "hone/problem/npy.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

using Node = toml::node;

SharedBytes Data(TomlReader& reader, const Node* node, ElementType type) {
  if (node == nullptr || !reader.status().ok()) return nullptr;
  const std::filesystem::path file = reader.folder() / reader.Text(node, "a file name");
  absl::StatusOr<std::string> elements =
      ParseNpy(reader.Take(node, reader.files()(file, kMaxDataBytes)), type);
  if (elements.ok()) return Share(*std::move(elements));
  reader.Fail(node, At(file.string(), elements.status()).message());
  return nullptr;
}

}  // namespace

Argument ReadArgument(TomlReader& reader, const Node* node) {
  const toml::table& table = reader.Table(
      node, "an argument",
      {"name", "type", "access", "length", "value", "file", "random", "expected", "tolerance"});
  Argument argument = {.name = reader.Text(reader.Required(table, "name"), "name"),
                       .origin = reader.Place(node)};
  const Node* type = reader.Required(table, "type");
  argument.type = reader.Take(type, TypeNamed(reader.Text(type, "type")));
  argument.access =
      static_cast<Access>(1 + reader.Choice(table.get("access"), "access",
                                            {"read", "write", "read_write", "scratch", "local"}));
  argument.length = reader.OptionalFormula(table, "length");
  argument.value = reader.OptionalFormula(table, "value");
  argument.data = Data(reader, table.get("file"), argument.type);
  argument.expected = Data(reader, table.get("expected"), argument.type);
  if (const std::vector<const Node*> range = Items(table.get("random")); range.size() == 2) {
    argument.random = {reader.Number(range[0], "random").value_or(0),
                       reader.Number(range[1], "random").value_or(0)};
  } else if (table.contains("random")) {
    reader.Fail(table.get("random"), "random must be [low, high]");
  }
  const toml::table& tolerance =
      reader.Table(table.get("tolerance"), "tolerance", {"relative", "absolute"});
  argument.tolerance = {reader.Number(tolerance.get("relative"), "relative"),
                        reader.Number(tolerance.get("absolute"), "absolute")};
  return argument;
}

}  // namespace hone
