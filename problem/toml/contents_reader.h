#ifndef HONE_PROBLEM_TOML_CONTENTS_READER_H_
#define HONE_PROBLEM_TOML_CONTENTS_READER_H_

#include <string>
#include <string_view>

#include "hone/problem/problem.h"
#include "hone/problem/toml/toml_reader.h"

namespace hone {

// Reads what an [[argument]] table says of its buffer's contents and of how they are compared.
class ContentsReader {
 public:
  // `problem` has its shape already. `record` has no fields unless the buffer holds records.
  ContentsReader(TomlReader& reader, const toml::table& table, const Problem& problem,
                 const RecordType& record);

  // For a buffer or an image, or with `field` for the argument of one field of the records.
  void Fill(Argument& argument, const Field* field = nullptr);

 private:
  struct File {
    const toml::node* node = nullptr;
    std::string path;
    std::string bytes;
  };

  File ReadFile(std::string_view key);
  SharedBytes Elements(const File& file, const Argument& argument, const Field* field);
  absl::StatusOr<std::string> Texels(std::string_view file, const ImageSpec& image) const;
  void ReadRandom(const toml::node* node, Argument& argument);
  void ReadTolerance(const Field* field, Argument& argument);

  TomlReader& reader_;
  const toml::table& table_;
  const Problem& problem_;
  const RecordType& record_;
  const File input_;
  const File expected_;
};

// Where `node` is a table by field, such as a struct's `value`, the field's entry or null.
// Otherwise `node` itself, which stands for every field.
const toml::node* ForField(const toml::node* node, std::string_view field);

// Fails if such a table names a field that the record lacks.
void CheckFieldNames(TomlReader& reader, const toml::node* node, const RecordType& record);

// A `value`, which for a vector may be a list of numbers and expressions.
Expression ReadValue(TomlReader& reader, const toml::node* node, std::string_view what);

}  // namespace hone

#endif  // HONE_PROBLEM_TOML_CONTENTS_READER_H_
