#include "hone/problem/t1_file.h"

#include "absl/log/log.h"
#include "hone/problem/t1/field.h"
#include "hone/problem/t1/kernel.h"
#include "hone/problem/t1/search.h"
#include "hone/problem/validate.h"
#include "hone/space/space.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

void ReadShape(const T1Field& size, Problem& problem) {
  std::vector<std::string> sizes;
  for (const T1Field& item : size.Items()) {
    if (sizes.size() == 3) return size.Fail("has more than three dimensions");
    const std::string name = absl::StrCat("ProblemSize", std::string(1, "XYZ"[sizes.size()]));
    const std::optional<int64_t> length = item.Literal().AsInteger();
    sizes.push_back(length ? name : absl::StrCat("(", item.Formula().text(), ")"));
    if (!length) continue;
    problem.shape[name] = *length;
    // Scalars and most lengths are plain numbers in T1, so they would not follow to another size.
    problem.exact.push_back(name);
  }
  size.reading().problem_size = std::move(sizes);
}

void ReadParameters(const T1Field& parameters, Problem& problem) {
  std::map<std::string, std::string> lists;
  for (const T1Field& field : parameters.Items(kMaxParameters)) {
    field.AllowKeys({"Name", "Type", "Values", "Default"});
    field["Type"].Choice({"int", "uint", "float", "double", "bool", "string"});
    const std::string name = field.Required("Name").Text();
    const Expression values = field.Required("Values").Formula();
    problem.space.parameters.push_back({name, values});
    lists[name] = absl::StrCat("(", values.text(), ")");
    const std::vector<T1Field> defaults = field["Default"].Items();
    if (defaults.size() > 1) field["Default"].Fail("must be one value");
    if (!defaults.empty()) problem.defaults[name] = defaults.front().Literal();
  }
  if (lists.empty()) parameters.Fail("there is no parameter");
  problem.defaults_origin = parameters.Origin();
  parameters.reading().values = std::move(lists);
}

// Kernel Tuner and KTT do not start from the defaults, so published files have impossible ones.
absl::Status DropImpossibleDefaults(const T1Field& parameters, Problem& problem) {
  const Bindings constants = Constants(problem.shape, {});
  // A mistake in the space itself must not pass for one in the defaults.
  if (absl::Status status = CheckConfig(problem.space, constants, {}); IsBadInput(status))
    return status;
  for (const Parameter& parameter : problem.space.parameters) {
    const auto value = problem.defaults.find(parameter.name);
    if (value == problem.defaults.end()) continue;
    if (CheckConfig({{parameter}}, constants, {*value}).ok()) continue;
    parameters.Note(absl::StrCat("the Default of ", parameter.name,
                                 " is not among its Values, so the first valid one stands in"));
    problem.defaults.erase(value);
  }
  if (problem.defaults.empty()) return absl::OkStatus();
  const absl::StatusOr<Space> space =
      Space::Create(problem.space, {constants, PlanFilter(problem.defaults)});
  if (space.ok() && !space->WhyEmpty()) return absl::OkStatus();
  parameters.Note("the Defaults break a condition, so the first configuration that runs stands in");
  problem.defaults.clear();
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadDevice(const T1Field& device, const Problem& problem) {
  device.AllowKeys({"PlatformId", "DeviceId", "Name"});
  const std::vector<Api> apis = problem.Apis();
  if (!device || apis.empty()) return "";
  const std::string api(ApiName(apis.front()));
  if (device["Name"]) return absl::StrCat(api, ":", device["Name"].Text());
  if (device["PlatformId"].Number().value_or(0) != 0) {
    return device["PlatformId"].Error(
        "hone does not number platforms; choose one of `bench devices` with --device");
  }
  return absl::StrCat(api, ":", device["DeviceId"].Number().value_or(0));
}

void CheckOuterKeys(const T1Field& file) {
  if (!file["ConfigurationSpace"] && (file["results"] || file["cache"])) {
    file.Fail("holds results, not a problem; `bench report` and `bench replay` read those");
  }
  // BenchmarkConfig and Misc are free-form, and no tuner reads them.
  file.AllowKeys({"General", "ConfigurationSpace", "KernelSpecification", "Search", "Budget"},
                 {"BenchmarkConfig", "$schema"});
  file["General"].AllowKeys({}, {"BenchmarkName", "FormatVersion", "LoggingLevel", "TimeUnit",
                                 "OutputFile", "OutputFormat"});
  file.Required("ConfigurationSpace").AllowKeys({"TuningParameters", "Conditions"});
  file["KernelSpecification"].AllowKeys(
      {"Language", "KernelName", "KernelTypeNames", "KernelFile", "CompilerOptions", "Device",
       "GlobalSize", "GlobalSizeType", "LocalSize", "ProblemSize", "GridDivX", "GridDivY",
       "GridDivZ", "Arguments", "ReferenceArguments", "SharedMemory", "SimulationInput"},
      {"Stream", "Profiling", "Misc", "BenchmarkName"});
}

absl::StatusOr<T1Problem> Read(const T1Field& file, const Bindings& changes, bool space_only) {
  T1Reading& reading = file.reading();
  CheckOuterKeys(file);
  const T1Field kernel =
      space_only ? file["KernelSpecification"] : file.Required("KernelSpecification");
  const T1Field parameters = file["ConfigurationSpace"].Required("TuningParameters");
  Problem problem = {.name = file["General"]["BenchmarkName"].Text()};
  if (problem.name.empty()) problem.name = reading.path.stem().string();
  ReadShape(kernel["ProblemSize"], problem);
  ReadParameters(parameters, problem);
  for (const T1Field& condition : file["ConfigurationSpace"]["Conditions"].Items(kMaxConstraints)) {
    condition.AllowKeys({"Expression"},
                        {"Parameters"});  // The list is often wrong, and not needed.
    problem.space.constraints.push_back(condition.Required("Expression").Formula());
  }
  HONE_RETURN_IF_ERROR(reading.malformed);
  HONE_RETURN_IF_ERROR(problem.SetShape(changes));
  HONE_RETURN_IF_ERROR(Validate(problem));

  T1Problem result = {problem, {.notes = reading.notes}};
  if (space_only) return result;

  ReadT1Kernel(kernel, problem);
  const absl::StatusOr<std::string> device = ReadDevice(kernel["Device"], problem);
  T1Search search(file);
  HONE_RETURN_IF_ERROR(reading.malformed);
  HONE_RETURN_IF_ERROR(reading.cannot_run);
  HONE_RETURN_IF_ERROR(Validate(problem));
  HONE_RETURN_IF_ERROR(DropImpossibleDefaults(parameters, problem));
  if (const T1Field output = file["General"]["OutputFile"]) {
    output.Note("hone keeps the results in its cache; `bench export` writes them as T4");
  }
  HONE_ASSIGN_OR_RETURN(result.settings, search.Finish(file, problem));
  result.settings.device = device;
  result.settings.notes = reading.notes;
  result.problem = std::move(problem);
  return result;
}

absl::StatusOr<T1Problem> Open(const std::filesystem::path& path, const Bindings& changes,
                               const FileReader& read, bool space_only) {
  HONE_ASSIGN_OR_RETURN(const std::string text, ReadProblemText(path, read));
  const JsonDocument document = ParseJson(text);
  HONE_RETURN_IF_ERROR(At(path.string(), document.status));
  T1Reading reading = {path, read};
  return Read(T1Field(document.root, reading), changes, space_only);
}

}  // namespace

absl::StatusOr<T1Problem> ReadT1Problem(const std::filesystem::path& path, const Bindings& changes,
                                        const FileReader& read) {
  return Open(path, changes, read, /*space_only=*/false);
}

absl::StatusOr<Problem> ReadT1Space(const std::filesystem::path& path, const Bindings& changes,
                                    const FileReader& read) {
  HONE_ASSIGN_OR_RETURN(T1Problem file, Open(path, changes, read, /*space_only=*/true));
  for (const std::string& note : file.settings.notes) LOG(WARNING) << "Note: " << note;
  return std::move(file.problem);
}

}  // namespace hone
