#include "hone/problem/toml/contents_reader.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/problem/arguments.h"
#include "hone/problem/npy.h"
#include "hone/problem/png_file.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using Node = toml::node;

bool IsByField(const Node* tolerance) {
  return tolerance != nullptr && tolerance->is_table() &&
         std::ranges::any_of(Entries(*tolerance->as_table()),
                             [](const auto& entry) { return entry.second->is_table(); });
}

// Whether `key` is the field, or a struct that holds it.
bool Leads(std::string_view key, std::string_view field) {
  return field.starts_with(key) && (field.size() == key.size() || field[key.size()] == '.');
}

void CheckNamesBelow(TomlReader& reader, const toml::table& table, const std::string& prefix,
                     const std::vector<std::string>& fields) {
  for (const auto& [key, node] : Entries(table)) {
    const std::string path = prefix + key;
    if (std::ranges::count(fields, path) != 0) continue;
    if (std::ranges::none_of(fields, [&](const std::string& each) { return Leads(path, each); })) {
      reader.Fail(node, absl::StrCat("unknown field ", path, Suggestion(path, fields)));
      return;
    }
    if (node->is_table()) CheckNamesBelow(reader, *node->as_table(), path + ".", fields);
  }
}

}  // namespace

const Node* ForField(const Node* node, std::string_view field) {
  if (node == nullptr || !node->is_table() || field.empty()) return node;
  for (size_t end = field.size(); end != std::string_view::npos && end > 0;
       end = field.rfind('.', end - 1)) {
    if (const Node* entry = node->as_table()->get(field.substr(0, end))) {
      return ForField(entry, field.substr(std::min(end + 1, field.size())));
    }
  }
  return nullptr;
}

void CheckFieldNames(TomlReader& reader, const Node* node, const RecordType& record) {
  if (node == nullptr || !node->is_table()) return;
  std::vector<std::string> fields;
  fields.reserve(record.fields.size());
  for (const Field& field : record.fields) fields.push_back(field.name);
  CheckNamesBelow(reader, *node->as_table(), "", fields);
}

Expression ReadValue(TomlReader& reader, const Node* node, std::string_view what) {
  if (!node->is_array()) return reader.Formula(node, what);
  const auto text = [](std::string* out, const Expression& item) { out->append(item.text()); };
  return {absl::StrCat("[", absl::StrJoin(reader.Formulas(node, what), ", ", text), "]"),
          absl::StrCat(reader.Place(node), ": ", what)};
}

ContentsReader::ContentsReader(TomlReader& reader, const toml::table& table, const Problem& problem,
                               const RecordType& record)
    : reader_(reader),
      table_(table),
      problem_(problem),
      record_(record),
      input_(ReadFile("file")),
      expected_(ReadFile("expected")) {
  if (record.fields.empty()) return;
  CheckFieldNames(reader, table.get("value"), record);
  CheckFieldNames(reader, table.get("random"), record);
  if (IsByField(table.get("tolerance"))) CheckFieldNames(reader, table.get("tolerance"), record);
}

void ContentsReader::Fill(Argument& argument, const Field* field) {
  const std::string_view name = field == nullptr ? "" : std::string_view(field->name);
  const Node* value = ForField(table_.get("value"), name);
  const Node* random = ForField(table_.get("random"), name);
  // What is said of one field comes before what is said of all.
  if (value != nullptr && random != nullptr && field != nullptr) {
    const bool value_is_own = value != table_.get("value");
    const bool random_is_own = random != table_.get("random");
    if (value_is_own != random_is_own) (value_is_own ? random : value) = nullptr;
  }
  if (value != nullptr) argument.value = ReadValue(reader_, value, "value");
  if (random != nullptr) ReadRandom(random, argument);
  argument.data = Elements(input_, argument, field);
  argument.expected = Elements(expected_, argument, field);
  ReadTolerance(field, argument);
  argument.count = reader_.OptionalFormula(table_, "count");
  argument.order = reader_.Text(table_.get("order"), "order");
  if (argument.order == "any") argument.order = reader_.Text(table_.get("name"), "name");
}

ContentsReader::File ContentsReader::ReadFile(std::string_view key) {
  File file = {table_.get(key)};
  if (file.node == nullptr || !reader_.status().ok()) return file;
  file.path = reader_.folder() / reader_.Text(file.node, "a file name");
  file.bytes = reader_.Take(file.node, reader_.files()(file.path, kMaxDataBytes));
  return file;
}

SharedBytes ContentsReader::Elements(const File& file, const Argument& argument,
                                     const Field* field) {
  if (file.node == nullptr || !reader_.status().ok()) return nullptr;
  absl::StatusOr<std::string> elements = field != nullptr ? ParseNpy(file.bytes, record_, *field)
                                         : argument.image ? Texels(file.bytes, *argument.image)
                                                          : ParseNpy(file.bytes, argument.type);
  if (elements.ok()) return Share(*std::move(elements));
  reader_.Fail(file.node, At(file.path, elements.status()).message());
  return nullptr;
}

absl::StatusOr<std::string> ContentsReader::Texels(std::string_view file,
                                                   const ImageSpec& image) const {
  if (!IsPng(file)) return ParseNpy(file, image.type.format);
  HONE_ASSIGN_OR_RETURN(Picture picture, ParsePng(file, image.type.format));
  HONE_ASSIGN_OR_RETURN(const Dimensions extent, ExtentOf(image, Constants(problem_.shape, {})));
  const uint64_t rows = uint64_t{extent[1]} * extent[2];
  if (picture.width == extent[0] && picture.height == rows) return std::move(picture.channels);
  return absl::InvalidArgumentError(
      absl::StrCat("it is ", picture.width, " x ", picture.height, ", but at the file's shape the ",
                   "image needs ", extent[0], " x ", rows, "; correct the shape or the size"));
}

void ContentsReader::ReadRandom(const Node* node, Argument& argument) {
  const std::vector<const Node*> range = Items(node);
  if (range.size() != 2) {
    reader_.Fail(node, "random must be [low, high]");
  } else if (range[0]->is_string() || range[1]->is_string()) {
    argument.random_range = ReadValue(reader_, node, "random");
  } else {
    argument.random = {reader_.Number(range[0], "random").value_or(0),
                       reader_.Number(range[1], "random").value_or(0)};
  }
}

void ContentsReader::ReadTolerance(const Field* field, Argument& argument) {
  const Node* node = table_.get("tolerance");
  if (field != nullptr && IsByField(node)) {
    node = ForField(node, field->name);
  } else if (field != nullptr && !IsFloat(field->type)) {
    return;  // A tolerance for all fields is not meant for indices and flags.
  }
  const toml::table& tolerance = reader_.Table(node, "tolerance", {"relative", "absolute"});
  argument.tolerance = {reader_.Number(tolerance.get("relative"), "relative"),
                        reader_.Number(tolerance.get("absolute"), "absolute")};
}

}  // namespace hone
