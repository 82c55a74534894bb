#include "hone/tuner/calibration.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/problem/plan.h"
#include "hone/space/space.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/evaluators/in_process_evaluator.h"
#include "hone/tuner/host_reference.h"
#include "hone/tuner/search/await.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

class Calibrator {
 public:
  Calibrator(const Problem& problem, Device& device, std::string parameter,
             const AutoTuningConfig& config)
      : problem_(problem),
        device_(device),
        parameter_(std::move(parameter)),
        config_(config),
        constants_(Constants(problem.shape, FactsOf(device.info()))) {}

  absl::StatusOr<Calibration> Run() {
    HONE_ASSIGN_OR_RETURN(const std::vector<Value> values, Values());
    HONE_ASSIGN_OR_RETURN(const Tuning own, Autotune(problem_, device_, config_));
    if (!own.config) {
      return absl::FailedPreconditionError(
          absl::StrCat(problem_.name, ": no configuration won; see ", own.journal.string()));
    }
    Calibration calibration;
    std::vector<Bindings> winners;
    for (const Value& value : values) {
      HONE_ASSIGN_OR_RETURN(std::optional<Bindings> winner, BestWith(value, calibration.gaps));
      if (winner) winners.push_back(*std::move(winner));
    }
    std::vector<Bindings> entrants = winners;
    if (std::ranges::find(winners, *own.config) == winners.end()) entrants.push_back(*own.config);
    HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials, Compare(std::move(entrants), own));
    for (size_t index = 0; index < trials.size(); ++index) {
      HONE_ASSIGN_OR_RETURN(CalibratedPlan plan, PlanOf(trials[index]));
      if (plan.trial.config == *own.config) calibration.choice = plan;
      if (index < winners.size()) calibration.plans.push_back(std::move(plan));
    }
    return calibration;
  }

 private:
  absl::StatusOr<std::vector<Value>> Values() const {
    HONE_ASSIGN_OR_RETURN(const Space space,
                          Space::Create(problem_.space, {constants_, config_.filter}));
    std::vector<std::string> names;
    for (const Axis& axis : space.axes()) {
      if (axis.name == parameter_) return axis.values;
      names.push_back(axis.name);
    }
    return absl::InvalidArgumentError(absl::StrCat(problem_.name, " has no parameter ", parameter_,
                                                   Suggestion(parameter_, names)));
  }

  absl::StatusOr<std::optional<Bindings>> BestWith(const Value& value,
                                                   std::vector<Calibration::Gap>& gaps) const {
    AutoTuningConfig config = config_;
    config.filter.Pin(parameter_, value);
    HONE_ASSIGN_OR_RETURN(const Space space,
                          Space::Create(problem_.space, {constants_, config.filter}));
    if (std::optional<std::string> why = space.WhyEmpty()) {
      gaps.push_back({value, *std::move(why)});
      return std::nullopt;
    }
    // The journal holds the other values' searches too.
    config.time_starts_now = true;
    HONE_ASSIGN_OR_RETURN(const Tuning tuning, Autotune(problem_, device_, config));
    const std::vector<Trial>& trials = tuning.result.trials;
    if (!tuning.config) gaps.push_back({value, trials.empty() ? "" : trials.back().reason});
    return tuning.config;
  }

  absl::StatusOr<std::vector<Trial>> Compare(std::vector<Bindings> configs, const Tuning& own) {
    // Where the default is the reference but does not work, the verified choice stands in.
    Workload workload = {
        .shape = problem_.shape, .inputs = config_.inputs, .reference_config = own.config};
    if (config_.host_reference) {
      HONE_RETURN_IF_ERROR(
          AddExpectedOutputs(problem_, constants_, config_.host_reference, workload));
    }
    if (const std::optional<Trial>& standard = own.result.default_trial;
        standard && standard->ok()) {
      workload.reference_config = standard->config;
    }
    InProcessEvaluator evaluator(device_, problem_, {.timeout = config_.trial_timeout}, 1);
    const Request request = {.kind = Request::Kind::kCompare,
                             .configs = std::move(configs),
                             .workload = std::make_shared<const Workload>(std::move(workload))};
    return Await(evaluator, {request}, {.interrupt = config_.interrupt});
  }

  absl::StatusOr<CalibratedPlan> PlanOf(const Trial& trial) const {
    if (!trial.ok()) {
      return absl::FailedPreconditionError(
          absl::StrCat(problem_.name, ": timing the plans side by side failed: ", trial.reason));
    }
    HONE_ASSIGN_OR_RETURN(Plan plan,
                          Lower(problem_, device_.info().adapter.api, constants_, trial.config));
    HONE_ASSIGN_OR_RETURN(Executable executable, Compile(device_, std::move(plan)));
    return CalibratedPlan{trial.config.at(parameter_), trial, std::move(executable)};
  }

  const Problem& problem_;
  Device& device_;
  const std::string parameter_;
  const AutoTuningConfig& config_;
  const Bindings constants_;
};

}  // namespace

absl::StatusOr<Calibration> Calibrate(Problem problem, Device& device, std::string_view parameter,
                                      AutoTuningConfig config) {
  if (!config.enabled || !config.shapes.empty()) {
    return absl::InvalidArgumentError("a calibration needs tuning enabled, and one shape");
  }
  if (config.search_space) problem.space = *config.search_space;
  config.store_decision = false;
  return Calibrator(problem, device, std::string(parameter), config).Run();
}

}  // namespace hone
