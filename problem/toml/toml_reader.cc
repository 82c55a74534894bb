#include "hone/problem/toml/toml_reader.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "hone/util/errors.h"

namespace hone {

using Node = toml::node;

std::vector<std::pair<std::string, const Node*>> Entries(const toml::table& table) {
  std::vector<std::pair<std::string, const Node*>> entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::ranges::sort(entries, [](const auto& a, const auto& b) {
    return a.second->source().begin < b.second->source().begin;
  });
  return entries;
}

std::vector<const Node*> Items(const Node* node) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  std::vector<const Node*> items;
  for (const Node& item : *node->as_array()) items.push_back(&item);
  return items;
}

std::string TomlReader::Place(const Node* node) const {
  if (node == nullptr) return path_.string();
  return absl::StrCat(path_.string(), ":", node->source().begin.line);
}

void TomlReader::Fail(const Node* node, std::string_view cause) {
  status_.Update(At(Place(node), absl::InvalidArgumentError(cause)));
}

void TomlReader::Misplaced(const Node* node, std::string_view key) {
  Fail(node, absl::StrCat(key, " belongs to the whole file; move it above the first [table]"));
}

const toml::table& TomlReader::Table(const Node* node, std::string_view what, const Words& keys) {
  if (node == nullptr) return empty_;
  if (!node->is_table()) {
    Fail(node, absl::StrCat(what, " must be a table"));
    return empty_;
  }
  for (const auto& [key, value] : Entries(*node->as_table())) {
    if (keys.empty() || std::ranges::find(keys, key) != keys.end()) continue;
    if (key == "constraints" || key == "exact" || key == "cache") Misplaced(value, key);
    Fail(value, absl::StrCat("unknown key ", key, " in ", what, Suggestion(key, keys)));
    break;
  }
  return *node->as_table();
}

std::vector<const Node*> TomlReader::Tables(const toml::table& file, std::string_view key,
                                            size_t most) {
  std::vector<const Node*> tables = Items(file.get(key));
  if (tables.size() <= most) return tables;
  Fail(tables[most], absl::StrCat("more [[", key, "]] tables than the limit of ", most));
  return {};
}

const Node* TomlReader::Required(const toml::table& table, std::string_view key) {
  if (!table.contains(key)) Fail(&table, absl::StrCat("the key ", key, " is missing here"));
  return table.get(key);
}

std::string TomlReader::Text(const Node* node, std::string_view what) {
  if (node == nullptr) return "";
  if (!node->is_string()) Fail(node, absl::StrCat(what, " must be a string"));
  return node->value_or("");
}

TomlReader::Words TomlReader::Texts(const Node* node, std::string_view what) {
  Words texts;
  for (const Node* item : Items(node)) texts.push_back(Text(item, what));
  return texts;
}

int TomlReader::Choice(const Node* node, std::string_view what, const Words& choices) {
  if (node == nullptr) return -1;
  const std::string word = absl::AsciiStrToLower(Text(node, what));
  const auto found = std::ranges::find(choices, word);
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  Fail(node, absl::StrCat("unknown ", what, " ", word, Suggestion(word, choices)));
  return -1;
}

std::optional<double> TomlReader::Number(const Node* node, std::string_view what) {
  if (node == nullptr) return {};
  if (!node->is_number()) Fail(node, absl::StrCat(what, " must be a number"));
  // toml++ gives no double for an integer that it would round.
  if (const auto* integer = node->as_integer()) return static_cast<double>(integer->get());
  return node->value<double>();
}

std::optional<bool> TomlReader::Flag(const Node* node, std::string_view what) {
  if (node == nullptr) return {};
  if (!node->is_boolean()) Fail(node, absl::StrCat(what, " must be true or false"));
  return node->value<bool>();
}

Value TomlReader::Literal(const Node* node, std::string_view what) {
  if (const auto* integer = node->as_integer()) return integer->get();
  if (const auto* real = node->as_floating_point()) return real->get();
  if (const auto* truth = node->as_boolean()) return truth->get();
  if (const auto* text = node->as_string()) return text->get();
  Value::List list;
  if (node->is_array()) {
    for (const Node* item : Items(node)) list.push_back(Literal(item, what));
  } else {
    Fail(node, absl::StrCat(what, " must be a number, a boolean, a string or a list"));
  }
  return list;
}

Bindings TomlReader::Values(const Node* table, std::string_view what, size_t most) {
  Bindings values;
  for (const auto& [name, node] : Entries(Table(table, what))) {
    if (name == "constraints" || (name == "exact" && node->is_array())) Misplaced(node, name);
    if (values.size() == most) {
      Fail(node, absl::StrCat("more values in [", what, "] than the limit of ", most));
      break;
    }
    values[name] = Literal(node, name);
  }
  return values;
}

Expression TomlReader::Formula(const Node* node, std::string_view what) {
  std::string origin = absl::StrCat(Place(node), ": ", what);
  if (node->is_string()) return {Text(node, what), std::move(origin)};
  return Expression::Literal(Literal(node, what), std::move(origin));
}

std::optional<Expression> TomlReader::OptionalFormula(const toml::table& table,
                                                      std::string_view key) {
  if (!table.contains(key)) return {};
  return Formula(table.get(key), key);
}

std::vector<Expression> TomlReader::Formulas(const Node* node, std::string_view what) {
  std::vector<Expression> formulas;
  for (const Node* item : Items(node)) formulas.push_back(Formula(item, what));
  return formulas;
}

}  // namespace hone
