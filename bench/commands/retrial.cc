#include "hone/bench/commands/retrial.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "hone/bench/commands/command.h"
#include "hone/space/space.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/decisions/default_config.h"
#include "hone/tuner/executable.h"
#include "hone/tuner/search/default_order.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMostReferencesTried = 8;

absl::StatusOr<Tuning> TuneAlone(const Problem& problem, const Bindings& config,
                                 const DeviceInfo& device) {
  std::error_code ignored;
  std::string folder = std::filesystem::temp_directory_path(ignored) / "hone-check-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return absl::ErrnoToStatus(errno, folder);
  const absl::Cleanup remove = [&] { std::filesystem::remove_all(folder, ignored); };
  return AutotuneInWorkers(
      problem, absl::StrCat(ApiName(device.adapter.api), ":", device.index),
      {.strategy = Exhaustive(), .filter = PlanFilter(config), .cache_dir = folder});
}

// The defaults under which the winner is not its own reference: the problem's, a runner-up, or
// another of the space.
std::vector<Bindings> OtherDefaults(const Problem& problem, const Decision& decision,
                                    const Bindings& winner, const DeviceInfo& device) {
  const Bindings constants = Constants(problem.shape, FactsOf(device));
  std::vector<Bindings> others;
  const auto offer = [&](const Bindings& config) {
    Bindings as_reference = config;
    for (const std::string& name : problem.changes_result) as_reference[name] = winner.at(name);
    if (as_reference != winner && std::ranges::count(others, config) == 0 &&
        CheckConfig(problem.space, constants, config).ok()) {
      others.push_back(config);
    }
  };
  offer(DefaultConfig(problem, constants).value_or(winner));
  for (const Choice& choice : decision.runners_up) offer(choice.config);
  const absl::StatusOr<Space> space = Space::Create(problem.space, {constants});
  if (!space.ok()) return others;
  const Verification no_declared_default;
  DefaultOrder order(*space, no_declared_default);
  while (others.size() < kMostReferencesTried) {
    const std::optional<Bindings> config = order.Next();
    if (!config) break;
    offer(*config);
  }
  return others;
}

Trial TrialOf(const Decision& decision, const Bindings& config, const TuneResult& result) {
  if (!result.trials.empty() && !result.trials.front().ok()) return result.trials.front();
  const bool served_bucket = decision.evidence && !decision.evidence->verified_shapes.empty();
  if (result.best && (result.covers_bucket || !served_bucket)) return *result.best;
  return {.config = config,
          .status = TrialStatus::kLaunchFailed,
          .reason = absl::StrCat(
              result.best ? "it was stored for its whole bucket. " : "it could not be verified. ",
              result.notes.empty() ? ForUser("Run `bench tune`.") : result.notes.back())};
}

}  // namespace

absl::StatusOr<Retrial> Retry(const Problem& problem, const Decision& decision,
                              const DeviceInfo& device) {
  Bindings config = decision.winner.config;
  // For parameters that were added since.
  config.insert(problem.defaults.begin(), problem.defaults.end());
  absl::StatusOr<Tuning> tuning = TuneAlone(problem, config, device);
  if (absl::IsInvalidArgument(tuning.status())) {
    return Retrial{{.config = config,
                    .status = TrialStatus::kLaunchFailed,
                    .reason = absl::StrCat(
                        tuning.status().message(),
                        ForUser("; tune this shape again, or drop it with `bench cache prune`"))},
                   "nothing"};
  }
  HONE_RETURN_IF_ERROR(tuning.status());
  if (tuning->result.best) config = tuning->result.best->config;
  const auto is_own_reference = [&](const TuneResult& result) {
    std::optional<Bindings> reference = result.reference_config;
    if (!reference) return false;
    for (const std::string& name : problem.changes_result) (*reference)[name] = config.at(name);
    return reference == config;
  };
  Retrial retrial = {TrialOf(decision, config, tuning->result), tuning->result.reference};
  if (!retrial.trial.ok() || !is_own_reference(tuning->result)) return retrial;

  Problem other = problem;
  for (const Bindings& defaults : OtherDefaults(problem, decision, config, device)) {
    other.defaults = defaults;
    tuning = TuneAlone(other, config, device);
    if (!tuning.ok() || !tuning->result.reference_config || is_own_reference(tuning->result))
      continue;
    return Retrial{TrialOf(decision, config, tuning->result),
                   absl::StrCat(ToString(*tuning->result.reference_config),
                                ", since the winner is the default")};
  }
  retrial.reference = "nothing, since no other configuration runs; add a [[reference]]";
  return retrial;
}

}  // namespace hone
