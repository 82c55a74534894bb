#include "hone/problem/problem_file.h"

#include "hone/problem/toml/argument_reader.h"
#include "hone/problem/toml/launch_reader.h"
#include "hone/problem/toml/toml_reader.h"
#include "hone/problem/validate.h"
#include "hone/util/status_macros.h"
#include "hone/util/toml.h"

namespace hone {

absl::StatusOr<Problem> ReadProblem(const std::filesystem::path& path, const FileReader& read) {
  HONE_ASSIGN_OR_RETURN(const std::string text, ReadProblemText(path, read));
  HONE_ASSIGN_OR_RETURN(const toml::table file, ParseToml(text, path.native()));
  TomlReader reader(path, read);
  reader.Table(&file, "the file",
               {"name", "constraints", "exact", "changes_result", "cache", "shape", "parameters",
                "defaults", "argument", "launch", "reference"});
  Problem problem;
  problem.name =
      file.contains("name") ? reader.Text(file.get("name"), "name") : path.stem().string();
  problem.exact = reader.Texts(file.get("exact"), "exact");
  problem.changes_result = reader.Texts(file.get("changes_result"), "changes_result");
  problem.warm_cache = reader.Choice(file.get("cache"), "cache", {"cold", "warm"}) == 1;
  problem.shape = reader.Values(file.get("shape"), "shape", kMaxShapeValues);
  problem.defaults = reader.Values(file.get("defaults"), "defaults", kMaxParameters);
  problem.defaults_origin = reader.Place(file.get("defaults"));
  for (const auto& [name, node] : Entries(reader.Table(file.get("parameters"), "parameters"))) {
    if (name == "constraints") reader.Misplaced(node, name);
    problem.space.parameters.push_back({name, reader.Formula(node, "parameter " + name)});
  }
  problem.space.constraints = reader.Formulas(file.get("constraints"), "constraint");
  problem.arguments = ReadArguments(reader, file, problem);
  for (const toml::node* node : reader.Tables(file, "launch", kMaxLaunches)) {
    problem.launches.push_back(ReadLaunch(reader, node));
  }
  for (const toml::node* node : reader.Tables(file, "reference", kMaxLaunches)) {
    problem.reference.push_back(ReadLaunch(reader, node));
  }
  if (problem.space.parameters.empty() && problem.launches.empty()) {
    reader.Fail(nullptr, "it has no [parameters] and no [[launch]]");
  }
  HONE_RETURN_IF_ERROR(reader.status());
  HONE_RETURN_IF_ERROR(Validate(problem));
  return problem;
}

}  // namespace hone
