#ifndef HONE_PROBLEM_TOML_TYPE_READER_H_
#define HONE_PROBLEM_TOML_TYPE_READER_H_

#include <optional>

#include "hone/backends/data_type.h"
#include "hone/problem/problem.h"
#include "hone/problem/toml/toml_reader.h"

namespace hone {

// What an argument's `type` says.
struct TypeSpec {
  // A type that is no table has one field with no name.
  RecordType layout = {{Field()}, sizeof(float)};
  uint32_t alignment = 1;
  // Where it depends on parameters. `layout` then has the least precise type that it can give.
  std::optional<Expression> by_parameters;

  bool is_struct() const { return !layout.fields.front().name.empty(); }
};

// `problem` has its shape and its parameters already.
TypeSpec ReadType(TomlReader& reader, const toml::node* type, const Problem& problem);

}  // namespace hone

#endif  // HONE_PROBLEM_TOML_TYPE_READER_H_
