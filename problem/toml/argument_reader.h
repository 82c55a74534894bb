#ifndef HONE_PROBLEM_TOML_ARGUMENT_READER_H_
#define HONE_PROBLEM_TOML_ARGUMENT_READER_H_

#include <vector>

#include "hone/problem/problem.h"
#include "hone/problem/toml/toml_reader.h"

namespace hone {

// Reads the [[argument]] tables, with the data files that they name. A table may give several of a
// problem's arguments, such as one for each number of a vector. `problem` has its shape and its
// parameters already.
std::vector<Argument> ReadArguments(TomlReader& reader, const toml::table& file,
                                    const Problem& problem);

}  // namespace hone

#endif  // HONE_PROBLEM_TOML_ARGUMENT_READER_H_
