#include "hone/tuner/decisions/decisions.h"

#include <algorithm>
#include <optional>

#include "hone/problem/plan.h"
#include "hone/problem/problem_keys.h"
#include "hone/space/space.h"
#include "hone/tuner/executable.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

std::vector<Choice> ChoicesOf(const Decision& decision) {
  std::vector<Choice> choices = decision.runners_up;
  choices.insert(choices.begin(), decision.winner);
  return choices;
}

absl::StatusOr<std::optional<Decision>> DecisionOf(const Problem& problem, const DeviceInfo& device,
                                                   const TuneResult& result) {
  if (!result.best) return std::nullopt;
  Decision decision = {.problem = problem.name,
                       .winner = {result.best->config, result.best->time_ms}};
  for (const Trial& trial : result.runners_up) {
    decision.runners_up.push_back({trial.config, trial.time_ms});
  }
  HONE_ASSIGN_OR_RETURN(
      const Plan plan, Lower(problem, device.adapter.api, Constants(problem.shape, FactsOf(device)),
                             result.best->config));
  if (!plan.launches.empty()) decision.workgroup_size = plan.launches.front().local;
  return decision;
}

bool HasFailed(const Decision& decision, const TuneResult& result) {
  const std::vector<Choice> choices = ChoicesOf(decision);
  return result.stop_reason == StopReason::kDefaultInDoubt ||
         std::ranges::any_of(result.trials, [&](const Trial& trial) {
           return !trial.ok() && !trial.transient &&
                  std::ranges::find(choices, trial.config, &Choice::config) != choices.end();
         });
}

}  // namespace

absl::Status StoreResult(const CacheFolder& cache, const Problem& problem, const DeviceInfo& device,
                         const TuneResult& result) {
  HONE_ASSIGN_OR_RETURN(const std::optional<Decision> decision,
                        DecisionOf(problem, device, result));
  const TunerProgramKey program = ProgramKey(problem, device.adapter.api);
  const bool holds_for_bucket =
      !result.verified_shapes.empty() || FurtherShapes(problem, problem.shape).empty();
  // A search that was cut short knows less than the one that reached the stored decision.
  const bool provisional = result.stop_reason == StopReason::kInterrupted;

  const auto apply = [&](TunerCache& decisions) {
    bool changed = false;
    for (const auto& [key, holds] :
         {std::pair(ExactKey(problem.shape), true),
          std::pair(BucketKey(problem, problem.shape), holds_for_bucket)}) {
      const std::optional<Decision> stored = decisions.GetDecision(program, key);
      std::optional<Decision> wanted = stored;
      if (wanted && HasFailed(*wanted, result)) wanted.reset();
      if (decision && holds &&
          (!provisional || !wanted || decision->winner.time_ms < wanted->winner.time_ms)) {
        wanted = decision;
      }
      if (wanted == stored) continue;
      changed = true;
      wanted ? decisions.SetDecision(program, key, *wanted) : decisions.EraseDecision(program, key);
    }
    return changed;
  };
  // A repeated run has nothing to write.
  HONE_ASSIGN_OR_RETURN(TunerCache current, cache.LoadDecisions(device.adapter));
  if (!apply(current)) return absl::OkStatus();
  return TunerCache::Update(cache.DecisionsPath(device.adapter), [&](TunerCache& decisions) {
    decisions.set_adapter(device.adapter);
    apply(decisions);
  });
}

std::vector<Bindings> StoredChoices(const TunerCache& decisions, const TunerProgramKey& program,
                                    const Problem& problem, const Bindings& shape,
                                    const DeviceFacts& device) {
  const Bindings constants = Constants(shape, device);
  std::vector<Bindings> configs;
  for (const ShapeKey& key : {ExactKey(shape), BucketKey(problem, shape)}) {
    const std::optional<Decision> decision = decisions.GetDecision(program, key);
    if (!decision) continue;
    for (Choice& choice : ChoicesOf(*decision)) {
      if (std::ranges::find(configs, choice.config) == configs.end() &&
          CheckConfig(problem.space, constants, choice.config).ok()) {
        configs.push_back(std::move(choice.config));
      }
    }
  }
  return configs;
}

}  // namespace hone
