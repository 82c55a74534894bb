#ifndef HONE_PROBLEM_TOML_LAUNCH_READER_H_
#define HONE_PROBLEM_TOML_LAUNCH_READER_H_

#include "hone/problem/problem.h"
#include "hone/problem/toml/toml_reader.h"

namespace hone {

// Reads a [[launch]] or [[reference]] table, with the sources that it names.
LaunchSpec ReadLaunch(TomlReader& reader, const toml::node* node);

}  // namespace hone

#endif  // HONE_PROBLEM_TOML_LAUNCH_READER_H_
