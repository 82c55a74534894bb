#ifndef HONE_PROBLEM_TOML_TOML_READER_H_
#define HONE_PROBLEM_TOML_TOML_READER_H_

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/problem/source_file.h"
#include "hone/space/expression.h"
#include "hone/space/value.h"
#include "hone/util/toml.h"

namespace hone {

// The entries of a table in the author's order, which toml++ does not keep.
std::vector<std::pair<std::string, const toml::node*>> Entries(const toml::table& table);

// A list's items. One item may stand for a list of one.
std::vector<const toml::node*> Items(const toml::node* node);

// Takes values out of a problem file's nodes. It remembers the first error and reads on with
// blanks, which keeps its callers the shape of the file. A null node is a key that is left out,
// and `what` names the value in errors.
class TomlReader {
 public:
  using Node = toml::node;
  using Words = std::vector<std::string>;

  TomlReader(std::filesystem::path path, const FileReader& read)
      : path_(std::move(path)), read_(read) {}

  const absl::Status& status() const { return status_; }
  // Where the files that the problem names are, and how to read them.
  std::filesystem::path folder() const { return path_.parent_path(); }
  const FileReader& files() const { return read_; }

  // Such as "gemm.toml:12".
  std::string Place(const Node* node) const;
  void Fail(const Node* node, std::string_view cause);
  // TOML puts a key that follows a [table] into that table, which surprises many.
  void Misplaced(const Node* node, std::string_view key);

  template <typename T>
  T Take(const Node* node, absl::StatusOr<T> result) {
    if (result.ok()) return *std::move(result);
    Fail(node, result.status().message());
    return {};
  }

  // With `keys`, any other key is an error.
  const toml::table& Table(const Node* node, std::string_view what, const Words& keys = {});
  // Each may name files, so they are counted before any is read.
  std::vector<const Node*> Tables(const toml::table& file, std::string_view key, size_t most);
  const Node* Required(const toml::table& table, std::string_view key);

  std::string Text(const Node* node, std::string_view what);
  Words Texts(const Node* node, std::string_view what);
  // The position of the word among `choices`, or -1 if there is no word.
  int Choice(const Node* node, std::string_view what, const Words& choices);
  std::optional<double> Number(const Node* node, std::string_view what);
  std::optional<bool> Flag(const Node* node, std::string_view what);
  Value Literal(const Node* node, std::string_view what);
  Bindings Values(const Node* table, std::string_view what, size_t most);

  // A string is an expression, and anything else stands for itself.
  Expression Formula(const Node* node, std::string_view what);
  std::optional<Expression> OptionalFormula(const toml::table& table, std::string_view key);
  std::vector<Expression> Formulas(const Node* node, std::string_view what);

 private:
  const std::filesystem::path path_;
  const FileReader& read_;
  const toml::table empty_;
  absl::Status status_;
};

}  // namespace hone

#endif  // HONE_PROBLEM_TOML_TOML_READER_H_
