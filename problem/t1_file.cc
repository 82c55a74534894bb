#include "hone/problem/t1_file.h"

#include <cmath>

#include "absl/strings/str_join.h"
#include "hone/problem/validate.h"
#include "hone/space/space.h"
#include "hone/util/status_macros.h"
#include "problem/t1_field.h"
#include "problem/t1_kernel.h"
#include "re2/re2.h"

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

double Positive(const T1Field& field, double highest) {
  const double number = field.Number().value_or(highest);
  if (number > 0 && number <= highest) return number;
  field.Fail(absl::StrCat("must be above 0, and at most ", highest));
  return highest;
}

// Gathers Search and Budget. Of several limits, the first that is reached ends the search.
class SearchReader {
 public:
  void ReadBudget(const T1Field& budget) {
    budget.AllowKeys({"Type", "BudgetValue"});
    const std::string type = budget.Required("Type").Choice(
        {"TuningDuration", "ConfigurationCount", "ConfigurationFraction"});
    const T1Field value = budget.Required("BudgetValue");
    if (type == "TuningDuration") Lower(settings_.max_seconds, Positive(value, kLargest));
    if (type == "ConfigurationCount") Lower(trials_, Positive(value, kLargest));
    if (type == "ConfigurationFraction") Lower(fraction_, Positive(value, 1));
  }

  void ReadSearch(const T1Field& search) {
    static constexpr std::pair<std::string_view, std::string_view> kStrategies[] = {
        {"Deterministic", "exhaustive"},
        {"brute_force", "exhaustive"},
        {"Random", "random"},
        {"random_sample", "random"},
        {"bayes_opt", "bayesian"},
        {"genetic_algorithm", "genetic"},
        {"simulated_annealing", "annealing"}};
    search.AllowKeys({"Name", "Attributes"});
    if (!search) return;
    const std::string name = search.Required("Name").Text();
    T1Strategy strategy;
    std::vector<std::string> known;
    for (const auto& [theirs, ours] : kStrategies) {
      known.emplace_back(theirs);
      if (absl::EqualsIgnoreCase(name, theirs) || absl::EqualsIgnoreCase(name, ours)) {
        strategy.name = ours;
      }
    }
    absl::Status status;
    if (strategy.name.empty()) {
      status = search["Name"].Error(
          absl::StrCat("the method ", name, " is not supported", Suggestion(name, known), kCure));
    }
    for (const T1Field& attribute : search["Attributes"].Items()) {
      status.Update(ReadAttribute(attribute, strategy));
    }
    // Kernel Tuner's default.
    if (name == "random_sample" && !trials_ && !fraction_) fraction_ = 0.1;
    settings_.strategy = status.ok() ? absl::StatusOr<T1Strategy>(strategy) : status;
  }

  absl::StatusOr<T1Settings> Finish(const T1Field& file, const Problem& problem) {
    if (fraction_) {
      HONE_ASSIGN_OR_RETURN(const Space space,
                            Space::Create(problem.space, {Constants(problem.shape, {})}));
      if (!space.size()) return file.Error("the space is too large to take a fraction of");
      // 0.07 * 100 is a little over 7.
      Lower(trials_, std::max(1.0, *fraction_ * static_cast<double>(*space.size()) - 1e-6));
    }
    if (trials_) settings_.max_trials = static_cast<int64_t>(std::ceil(*trials_));
    return settings_;
  }

 private:
  static constexpr double kLargest = 1e9;
  static constexpr std::string_view kCure = "; change it, or choose a search with --strategy";

  static void Lower(std::optional<double>& limit, double value) {
    limit = std::min(limit.value_or(value), value);
  }

  absl::Status ReadAttribute(const T1Field& attribute, T1Strategy& strategy) {
    attribute.AllowKeys({"Name", "Value"});
    const std::string name = attribute.Required("Name").Text();
    const T1Field value = attribute.Required("Value");
    if (name == "max_fevals") {
      Lower(trials_, Positive(value, kLargest));
    } else if (name == "time_limit") {
      Lower(settings_.max_seconds, Positive(value, kLargest));
    } else if (name == "fraction" && strategy.name == "random") {
      Lower(fraction_, Positive(value, 1));
    } else if (name == "popsize" && strategy.name == "genetic") {
      strategy.population = static_cast<int>(Positive(value, kLargest));
    } else if (name == "maxiter" && strategy.name == "genetic") {
      strategy.generations = static_cast<int>(Positive(value, kLargest));
    } else if (name == "T" && strategy.name == "annealing") {
      strategy.temperature = Positive(value, kLargest);
    } else if (name == "alpha" && strategy.name == "annealing") {
      strategy.cooling_rate = Positive(value, 1);
    } else if (name != "constraint_aware" || value.Literal() != true) {
      return attribute.Error(absl::StrCat("the attribute ", name, " is not supported", kCure));
    }
    return absl::OkStatus();
  }

  T1Settings settings_;
  std::optional<double> trials_;
  std::optional<double> fraction_;
};

void CheckOuterKeys(const T1Field& file) {
  if (!file["ConfigurationSpace"] && (file["results"] || file["cache"])) {
    file.Fail("holds results, not a problem; `bench report` and `bench replay` read those");
  }
  // BenchmarkConfig and Misc are free-form, and no tuner reads them.
  file.AllowKeys({"General", "ConfigurationSpace", "KernelSpecification", "Search", "Budget",
                  "BenchmarkConfig", "$schema"});
  file["General"].AllowKeys(
      {"BenchmarkName", "FormatVersion", "LoggingLevel", "TimeUnit", "OutputFile", "OutputFormat"});
  file.Required("ConfigurationSpace").AllowKeys({"TuningParameters", "Conditions"});
  file["KernelSpecification"].AllowKeys(
      {"Language",   "KernelName",     "KernelFile", "CompilerOptions",    "Device",
       "GlobalSize", "GlobalSizeType", "LocalSize",  "ProblemSize",        "GridDivX",
       "GridDivY",   "GridDivZ",       "Arguments",  "ReferenceArguments", "SharedMemory",
       "Stream",     "Profiling",      "Misc",       "SimulationInput",    "BenchmarkName"});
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
    condition.AllowKeys({"Expression", "Parameters"});  // The list is often wrong, and not needed.
    problem.space.constraints.push_back(condition.Required("Expression").Formula());
  }
  HONE_RETURN_IF_ERROR(reading.malformed);
  HONE_RETURN_IF_ERROR(problem.SetShape(changes));
  HONE_RETURN_IF_ERROR(Validate(problem));

  T1Problem result = {problem};
  if (kernel) ReadT1Kernel(kernel, problem);
  const absl::StatusOr<std::string> device = ReadDevice(kernel["Device"], problem);
  SearchReader search;
  for (const T1Field& budget : file["Budget"].Items()) search.ReadBudget(budget);
  search.ReadSearch(file["Search"]);
  HONE_RETURN_IF_ERROR(reading.malformed);
  if (space_only) return result;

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
  const FileReader nothing = [](const auto& /*path*/, size_t /*max_bytes*/) {
    return absl::NotFoundError("not needed");
  };
  T1Reading reading = {path, space_only ? nothing : read};
  if (space_only) reading.cannot_run = absl::CancelledError();  // Spares it computing references.
  return Read(T1Field(document.root, reading), changes, space_only);
}

}  // namespace

std::optional<std::string> T1Reading::Translate(std::string_view expression) {
  static constexpr LazyRE2 kSpecial = {
      R"((?s)(.*?)\b((max|min|len|sum)\s*\(\s*(\w+)\s*\)|ProblemSize\b(?:\s*\[\s*([0-2])\s*\])?))"};
  std::string text;
  std::string before, found, function, argument, index;
  while (translated_bytes + text.size() <= kMaxProblemBytes &&
         RE2::Consume(&expression, *kSpecial, &before, &found, &function, &argument, &index)) {
    const auto sizes = [&] { return absl::StrCat("[", absl::StrJoin(problem_size, ", "), "]"); };
    const auto list = values.find(argument);
    if (list != values.end()) {
      found = function + list->second;
    } else if (argument == "ProblemSize") {
      found = absl::StrCat(function, "(", sizes(), ")");
    } else if (function.empty() && !index.empty()) {
      const size_t axis = index[0] - '0';
      if (axis < problem_size.size()) found = problem_size[axis];
    } else if (function.empty() && !problem_size.empty()) {
      found = problem_size.size() == 1 ? problem_size.front() : sizes();
    }
    absl::StrAppend(&text, before, found);
  }
  text += expression;
  translated_bytes += text.size();
  if (translated_bytes > kMaxProblemBytes) return {};
  return text;
}

absl::StatusOr<T1Problem> ReadT1Problem(const std::filesystem::path& path, const Bindings& changes,
                                        const FileReader& read) {
  return Open(path, changes, read, /*space_only=*/false);
}

absl::StatusOr<Problem> ReadT1Space(const std::filesystem::path& path, const Bindings& changes,
                                    const FileReader& read) {
  HONE_ASSIGN_OR_RETURN(T1Problem file, Open(path, changes, read, /*space_only=*/true));
  return std::move(file.problem);
}

}  // namespace hone
