#include "hone/problem/problem_file.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "hone/problem/npy.h"
#include "hone/problem/validate.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "hone/util/toml.h"

namespace hone {
namespace {

using Node = toml::node;
using Words = std::vector<std::string>;

// The entries of a table in the author's order, which toml++ does not keep.
std::vector<std::pair<std::string, const Node*>> Entries(const toml::table& table) {
  std::vector<std::pair<std::string, const Node*>> entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::ranges::sort(entries, [](const auto& a, const auto& b) {
    return a.second->source().begin < b.second->source().begin;
  });
  return entries;
}

// A list's items. One item may stand for a list of one.
std::vector<const Node*> Items(const Node* node) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  std::vector<const Node*> items;
  for (const Node& item : *node->as_array()) items.push_back(&item);
  return items;
}

// Turns TOML into a Problem. It remembers the first error and reads on with blanks, which keeps
// the code the shape of the file.
class ProblemReader {
 public:
  ProblemReader(std::filesystem::path path, const FileReader& read)
      : path_(std::move(path)), read_(read) {}

  absl::StatusOr<Problem> Read(const toml::table& file) {
    Table(&file, "the file",
          {"name", "constraints", "exact", "cache", "shape", "parameters", "defaults", "argument",
           "launch", "reference"});
    Problem problem;
    problem.name = file.contains("name") ? Text(file.get("name"), "name") : path_.stem().string();
    problem.exact = Texts(file.get("exact"), "exact");
    problem.warm_cache = Choice(file.get("cache"), "cache", {"cold", "warm"}) == 1;
    problem.shape = Values(file.get("shape"), "shape", kMaxShapeValues);
    problem.defaults = Values(file.get("defaults"), "defaults", kMaxParameters);
    problem.defaults_origin = Place(file.get("defaults"));
    for (const auto& [name, node] : Entries(Table(file.get("parameters"), "parameters"))) {
      if (name == "constraints") Misplaced(node, name);
      problem.space.parameters.push_back({name, Formula(node, "parameter " + name)});
    }
    problem.space.constraints = Formulas(file.get("constraints"), "constraint");
    for (const Node* node : Tables(file, "argument", kMaxArguments)) {
      problem.arguments.push_back(ReadArgument(node));
    }
    for (const Node* node : Tables(file, "launch", kMaxLaunches)) {
      problem.launches.push_back(ReadLaunch(node));
    }
    for (const Node* node : Tables(file, "reference", kMaxLaunches)) {
      problem.reference.push_back(ReadLaunch(node));
    }
    if (problem.space.parameters.empty() && problem.launches.empty()) {
      Fail(nullptr, "it has no [parameters] and no [[launch]]");
    }
    HONE_RETURN_IF_ERROR(status_);
    HONE_RETURN_IF_ERROR(Validate(problem));
    return problem;
  }

 private:
  std::string Place(const Node* node) const {
    if (node == nullptr) return path_.string();
    return absl::StrCat(path_.string(), ":", node->source().begin.line);
  }

  void Fail(const Node* node, std::string_view cause) {
    status_.Update(At(Place(node), absl::InvalidArgumentError(cause)));
  }

  // TOML puts a key that follows a [table] into that table, which surprises many.
  void Misplaced(const Node* node, std::string_view key) {
    Fail(node, absl::StrCat(key, " belongs to the whole file; move it above the first [table]"));
  }

  template <typename T>
  T Take(const Node* node, absl::StatusOr<T> result) {
    if (result.ok()) return *std::move(result);
    Fail(node, result.status().message());
    return {};
  }

  const toml::table& Table(const Node* node, std::string_view what, const Words& keys = {}) {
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

  // Each may name files, so they are counted before any is read.
  std::vector<const Node*> Tables(const toml::table& file, std::string_view key, size_t most) {
    std::vector<const Node*> tables = Items(file.get(key));
    if (tables.size() <= most) return tables;
    Fail(tables[most], absl::StrCat("more [[", key, "]] tables than the limit of ", most));
    return {};
  }

  const Node* Required(const toml::table& table, std::string_view key) {
    if (!table.contains(key)) Fail(&table, absl::StrCat("the key ", key, " is missing here"));
    return table.get(key);
  }

  std::string Text(const Node* node, std::string_view what) {
    if (node == nullptr) return "";
    if (!node->is_string()) Fail(node, absl::StrCat(what, " must be a string"));
    return node->value_or("");
  }

  Words Texts(const Node* node, std::string_view what) {
    Words texts;
    for (const Node* item : Items(node)) texts.push_back(Text(item, what));
    return texts;
  }

  // The position of the word among `choices`, or -1 if there is no word.
  int Choice(const Node* node, std::string_view what, const Words& choices) {
    if (node == nullptr) return -1;
    const std::string word = absl::AsciiStrToLower(Text(node, what));
    const auto found = std::ranges::find(choices, word);
    if (found != choices.end()) return static_cast<int>(found - choices.begin());
    Fail(node, absl::StrCat("unknown ", what, " ", word, Suggestion(word, choices)));
    return -1;
  }

  std::optional<double> Number(const Node* node, std::string_view what) {
    if (node == nullptr) return {};
    if (!node->is_number()) Fail(node, absl::StrCat(what, " must be a number"));
    return node->value<double>();
  }

  Value Literal(const Node* node, std::string_view what) {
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

  Bindings Values(const Node* table, std::string_view what, size_t most) {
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

  // A string is an expression, and anything else stands for itself.
  Expression Formula(const Node* node, std::string_view what) {
    std::string origin = absl::StrCat(Place(node), ": ", what);
    if (node->is_string()) return {Text(node, what), std::move(origin)};
    return Expression::Literal(Literal(node, what), std::move(origin));
  }

  std::optional<Expression> OptionalFormula(const toml::table& table, std::string_view key) {
    if (!table.contains(key)) return {};
    return Formula(table.get(key), key);
  }

  std::vector<Expression> Formulas(const Node* node, std::string_view what) {
    std::vector<Expression> formulas;
    for (const Node* item : Items(node)) formulas.push_back(Formula(item, what));
    return formulas;
  }

  SharedBytes Data(const Node* node, ElementType type) {
    if (node == nullptr || !status_.ok()) return nullptr;
    const std::filesystem::path file = path_.parent_path() / Text(node, "a file name");
    absl::StatusOr<std::string> elements = ParseNpy(Take(node, read_(file, kMaxDataBytes)), type);
    if (elements.ok()) return Share(*std::move(elements));
    Fail(node, At(file.string(), elements.status()).message());
    return nullptr;
  }

  Argument ReadArgument(const Node* node) {
    const toml::table& table = Table(
        node, "an argument",
        {"name", "type", "access", "length", "value", "file", "random", "expected", "tolerance"});
    Argument argument = {.name = Text(Required(table, "name"), "name"), .origin = Place(node)};
    const Node* type = Required(table, "type");
    argument.type = Take(type, TypeNamed(Text(type, "type")));
    argument.access =
        static_cast<Access>(1 + Choice(table.get("access"), "access",
                                       {"read", "write", "read_write", "scratch", "local"}));
    argument.length = OptionalFormula(table, "length");
    argument.value = OptionalFormula(table, "value");
    argument.data = Data(table.get("file"), argument.type);
    argument.expected = Data(table.get("expected"), argument.type);
    if (const std::vector<const Node*> range = Items(table.get("random")); range.size() == 2) {
      argument.random = {Number(range[0], "random").value_or(0),
                         Number(range[1], "random").value_or(0)};
    } else if (table.contains("random")) {
      Fail(table.get("random"), "random must be [low, high]");
    }
    const toml::table& tolerance =
        Table(table.get("tolerance"), "tolerance", {"relative", "absolute"});
    argument.tolerance = {Number(tolerance.get("relative"), "relative"),
                          Number(tolerance.get("absolute"), "absolute")};
    return argument;
  }

  // The API's entry if `node` is a table with one per API, and otherwise `node` itself.
  const Node* ForApi(const Node* node, std::string_view what, Api api) {
    if (node == nullptr || !node->is_table()) return node;
    return Table(node, what, {"opencl", "vulkan"}).get(ApiName(api));
  }

  std::optional<Api> ApiOfFile(const Node* node) {
    const std::string name = Text(node, "source");
    if (const std::optional<Api> api = ApiOfSource(name)) return api;
    Fail(node,
         absl::StrCat("the name ", name, " does not tell its API; write source = { opencl = \"",
                      name, "\" } or { vulkan = \"", name, "\" }"));
    return {};
  }

  LaunchSpec ReadLaunch(const Node* node) {
    const toml::table& table = Table(node, "a launch",
                                     {"source", "entry", "local", "groups", "when", "subgroup_size",
                                      "defines", "options", "arguments"});
    LaunchSpec launch = {.entry = Text(table.get("entry"), "entry"), .origin = Place(node)};
    const Node* sources = Required(table, "source");
    for (const Api api : {Api::kOpenCl, Api::kVulkan}) {
      const Node* source = ForApi(sources, "source", api);
      if (source == nullptr || (source == sources && ApiOfFile(source) != api)) continue;
      const Words options = Texts(ForApi(table.get("options"), "options", api), "options");
      if (!status_.ok()) break;
      launch.sources[api] =
          Take(source, ReadSource(path_.parent_path(), Text(source, "source"), options, read_));
    }
    launch.local = Formulas(Required(table, "local"), "local");
    launch.groups = Formulas(Required(table, "groups"), "groups");
    launch.when = OptionalFormula(table, "when");
    launch.subgroup_size = OptionalFormula(table, "subgroup_size");
    for (const auto& [name, value] : Entries(Table(table.get("defines"), "defines"))) {
      launch.defines.emplace(name, Formula(value, "define " + name));
    }
    if (table.contains("arguments")) launch.arguments = Texts(table.get("arguments"), "arguments");
    return launch;
  }

  const std::filesystem::path path_;
  const FileReader& read_;
  const toml::table empty_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Problem> ReadProblem(const std::filesystem::path& path, const FileReader& read) {
  HONE_ASSIGN_OR_RETURN(const std::string text, ReadProblemText(path, read));
  HONE_ASSIGN_OR_RETURN(const toml::table file, ParseToml(text, path.native()));
  return ProblemReader(path, read).Read(file);
}

}  // namespace hone
