#ifndef HONE_PROBLEM_TOML_ARGUMENT_READER_H_
#define HONE_PROBLEM_TOML_ARGUMENT_READER_H_

#include "hone/problem/problem.h"
#include "hone/problem/toml/toml_reader.h"

namespace hone {

// Reads an [[argument]] table, with the data files that it names.
Argument ReadArgument(TomlReader& reader, const toml::node* node);

}  // namespace hone

#endif  // HONE_PROBLEM_TOML_ARGUMENT_READER_H_
