#include "hone/tuner/search/audit.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/tuner/search/await.h"
#include "hone/tuner/search/bucket_shapes.h"
#include "hone/tuner/verify/stagger.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using Kind = InputPattern::Kind;

// For how long each finalist is launched again and again, so that a race shows.
constexpr absl::Duration kRepeatsAtOwnShape = absl::Milliseconds(60);
constexpr absl::Duration kRepeatsElsewhere = absl::Milliseconds(10);

constexpr int kFewestSpikeRounds = 3;
// A problem within these limits gets more rounds, and spikes at every shape.
constexpr int kMostSpikeRounds = 8;
constexpr uint64_t kMostCheapBytes = 64 << 20;
constexpr double kMostCheapMs = 50;
// Pauses could make a slower kernel that has many barriers run for seconds.
constexpr double kMostStaggeredMs = 100;

// As opposed to an error that says that the reference does not suit these inputs.
bool IsTheMachinesFault(const absl::Status& error) {
  return absl::IsUnavailable(error) || absl::IsResourceExhausted(error) || absl::IsAborted(error);
}

bool HasDefaultRange(const Problem& problem) {
  return std::ranges::any_of(problem.arguments, [&](const Argument& argument) {
    return FollowsPatterns(problem, argument) && IsFloat(argument.type) && !argument.states_range();
  });
}

}  // namespace

std::string Audit::Check::Name() const {
  return absl::StrCat(ToString(shape), " ", Describe(pattern), " ", pattern.round, " ",
                      pattern.leaves_default_range ? "outside" : "inside",
                      staggers ? " staggered" : "");
}

Audit::Audit(Evaluator& evaluator, const TrialLog& log, std::shared_ptr<const Workload> workload,
             const TuneOptions& options, Reach reach)
    : evaluator_(evaluator),
      log_(log),
      workload_(std::move(workload)),
      options_(options),
      scope_(options.verification->audit),
      leaves_own_shape_(reach == Reach::kBucket && scope_.other_shapes) {}

absl::StatusOr<std::vector<Trial>> Audit::Run(const std::vector<Bindings>& configs) {
  standing_ = configs;
  if (const std::optional<Check> fatal = last_fatal_;
      fatal && !fatal->pattern.leaves_default_range && !fatal->staggers) {
    HONE_RETURN_IF_ERROR(RunCheck(*fatal, standing_).status());
  }
  PlanCompiles();
  HONE_RETURN_IF_ERROR(RunCheck({workload_->shape}, standing_).status());
  // Before the others, while the search's buffers are still on the device.
  HONE_RETURN_IF_ERROR(
      RunCheck({.shape = workload_->shape, .staggers = true}, ConfigsToStagger()).status());
  HONE_RETURN_IF_ERROR(RunPattern({}, /*at_every_shape=*/true).status());
  const bool had_other_shapes = leaves_own_shape_;
  HONE_RETURN_IF_ERROR(RunOnOtherInputs());
  // Those inputs were tried at a shape that no longer counts.
  if (had_other_shapes && !leaves_own_shape_) HONE_RETURN_IF_ERROR(RunOnOtherInputs());
  return std::exchange(fallen_, {});
}

std::vector<Bindings> Audit::ShapesPassedBy(const Bindings& config) const {
  const auto found = shapes_.find(ToString(config));
  return leaves_own_shape_ && found != shapes_.end() ? found->second : std::vector<Bindings>();
}

const std::vector<Bindings>& Audit::ShapesOf(const Bindings& config) {
  const auto [entry, is_new] = shapes_.try_emplace(ToString(config));
  if (is_new && leaves_own_shape_)
    entry->second = BucketShapes(*scope_.problem, scope_.device, config);
  if (!leaves_own_shape_) entry->second.clear();
  return entry->second;
}

bool Audit::IsCheap() const {
  double total_ms = 0;
  for (const Bindings& config : standing_) {
    if (const TrialLog::Entry* entry = log_.Find(config)) total_ms += entry->trial.time_ms;
  }
  return scope_.bytes <= kMostCheapBytes && total_ms <= kMostCheapMs;
}

absl::Status Audit::RunOnOtherInputs() {
  if (!scope_.other_inputs || standing_.empty()) return absl::OkStatus();
  // A kernel may index with a float that it takes to lie in [0, 1). Far outside, it would then
  // damage memory, so the edges are tried first.
  if (!HasDefaultRange(*scope_.problem)) leaves_default_range_ = false;
  if (leaves_default_range_.value_or(true)) {
    HONE_ASSIGN_OR_RETURN(leaves_default_range_, RunPattern({Kind::kStretched, 0, true}, false));
  }

  std::vector<InputPattern> patterns = {{Kind::kNegative}, {Kind::kWide}};
  if (*leaves_default_range_) patterns.insert(patterns.begin(), {Kind::kSigned});
  const bool is_cheap = IsCheap();
  for (int round = 0; round < (is_cheap ? kMostSpikeRounds : kFewestSpikeRounds); ++round) {
    patterns.push_back({Kind::kSpikes, round});
  }
  for (InputPattern pattern : patterns) {
    const bool at_every_shape = is_cheap && pattern.kind == Kind::kSpikes && pattern.round < 2;
    pattern.leaves_default_range = *leaves_default_range_;
    HONE_ASSIGN_OR_RETURN(const bool usable, RunPattern(pattern, at_every_shape));
    if (usable || !std::exchange(pattern.leaves_default_range, false) ||
        pattern.kind == Kind::kSigned)
      continue;
    HONE_RETURN_IF_ERROR(RunPattern(pattern, at_every_shape).status());
  }
  return absl::OkStatus();
}

absl::StatusOr<Plan> Audit::PlanOf(const Bindings& shape, const Bindings& config) const {
  return Lower(*scope_.problem, scope_.device.api, Constants(shape, scope_.device), config);
}

std::vector<Bindings> Audit::ConfigsToStagger() const {
  // A CPU runs a workgroup's threads one after another, however long each takes.
  if (scope_.problem == nullptr || scope_.device.is_cpu) return {};
  std::vector<Bindings> configs = standing_;
  std::erase_if(configs, [&](const Bindings& config) {
    const TrialLog::Entry* entry = log_.Find(config);
    const absl::StatusOr<Plan> plan = PlanOf(workload_->shape, config);
    return entry == nullptr || entry->trial.time_ms > kMostStaggeredMs || !plan.ok() ||
           !CanStagger(*plan, scope_.device.api, scope_.device.max_subgroup_size);
  });
  return configs;
}

// A check compiles its configurations one after another. So all that the checks will need is
// compiled side by side, while the first of them runs.
void Audit::PlanCompiles() {
  compiles_.clear();
  // On a CPU the compilers would take the cores on which races show.
  if (scope_.problem == nullptr || scope_.device.is_cpu || evaluator_.capacity() == 1) return;
  const auto is_new = [&](const Bindings& shape, const Bindings& config, bool staggers) {
    const size_t known = compiled_.size();
    for (const PlannedLaunch& launch : PlanOf(shape, config).value_or(Plan()).launches) {
      compiled_.emplace(KeyOf(SourceOf(launch)), staggers);
    }
    return compiled_.size() > known;
  };
  const auto add = [&](const Bindings& shape, const Bindings& config, bool staggers) {
    if (!is_new(shape, config, staggers)) return;
    compiles_.push_back({.kind = Request::Kind::kCompile,
                         .configs = {config},
                         .workload = std::make_shared<const Workload>(Workload{shape}),
                         .staggers = staggers});
  };
  for (const Bindings& config : ConfigsToStagger()) add(workload_->shape, config, true);
  for (const Bindings& config : standing_) {
    is_new(workload_->shape, config, false);
    for (const Bindings& shape : ShapesOf(config)) add(shape, config, false);
  }
}

// Unless `at_every_shape`, each runs at its smallest shape, which is the quickest and has ragged
// edges. Returns whether the reference worked everywhere.
absl::StatusOr<bool> Audit::RunPattern(const InputPattern& pattern, bool at_every_shape) {
  std::vector<std::pair<Bindings, std::vector<Bindings>>> by_shape;
  for (const Bindings& config : standing_) {
    std::vector<Bindings> shapes = ShapesOf(config);
    shapes.push_back(workload_->shape);
    if (!at_every_shape) shapes.resize(1);
    for (const Bindings& shape : shapes) {
      auto group = std::ranges::find(by_shape, shape, &decltype(by_shape)::value_type::first);
      if (group == by_shape.end()) group = by_shape.insert(group, {shape, {}});
      group->second.push_back(config);
    }
  }
  bool usable = true;
  for (auto& [shape, configs] : by_shape) {
    HONE_ASSIGN_OR_RETURN(const bool worked, RunCheck({shape, pattern}, std::move(configs)));
    usable &= worked;
  }
  return usable;
}

// Returns whether the reference worked.
absl::StatusOr<bool> Audit::RunCheck(const Check& check, std::vector<Bindings> configs) {
  const bool is_elsewhere = check.shape != workload_->shape;
  const bool is_plain = check.pattern.kind == Kind::kPlain;
  if (unusable_.contains(check.Name())) return false;
  std::set<std::string>& passed = passed_[check.Name()];
  std::erase_if(configs, [&](const Bindings& config) {
    return passed.contains(ToString(config)) || std::ranges::count(standing_, config) == 0 ||
           (is_elsewhere &&
            (!leaves_own_shape_ || !Admits(*scope_.problem, scope_.device, check.shape, config)));
  });
  if (configs.empty()) return true;

  absl::StatusOr<std::vector<Trial>> trials = Verify(check, configs);
  if (!trials.ok()) {
    const absl::Status& error = trials.status();
    if (absl::IsCancelled(error) || (!is_elsewhere && (is_plain || IsTheMachinesFault(error))))
      return error;
    if (is_plain || IsTheMachinesFault(error)) GiveUpOtherShapes(check, error.message());
    unusable_.insert(check.Name());
    return false;
  }
  if (check.pattern.kind == Kind::kStretched) {
    // It only asks who leaves their buffers, and may have run without the real reference.
    std::erase_if(*trials,
                  [](const Trial& trial) { return trial.status == TrialStatus::kWrongOutput; });
  }
  if (check.staggers) {
    // That an edited kernel does not compile, or needs more registers, says nothing about the real
    // one.
    for (Trial& trial : *trials) {
      if (trial.status != TrialStatus::kWrongOutput) trial.status = TrialStatus::kOk;
    }
  }
  if (is_elsewhere && IsTheProblemsFault(check, *trials)) {
    GiveUpOtherShapes(check, std::ranges::find_if_not(*trials, &Trial::ok)->reason);
    return true;
  }
  for (Trial& trial : *trials) {
    if (trial.ok()) {
      passed.insert(ToString(trial.config));
    } else {
      Reject(check, std::move(trial));
    }
  }
  return true;
}

absl::StatusOr<std::shared_ptr<const Workload>> Audit::WorkloadOf(const Check& check) const {
  if (check.shape == workload_->shape && check.pattern.kind == Kind::kPlain) return workload_;
  HONE_ASSIGN_OR_RETURN(Workload workload, scope_.make_workload(check.shape, check.pattern));
  const auto runs_there = [&](const Bindings& config) {
    return Admits(*scope_.problem, scope_.device, check.shape, config);
  };
  workload.reference_config = workload_->reference_config;
  workload.is_shared = false;
  if (workload.reference_config && !runs_there(*workload.reference_config)) {
    // The earliest that agrees with the default takes its place, unless it is a finalist itself.
    const auto stand_in = std::ranges::find_if(log_.entries(), [&](const TrialLog::Entry& entry) {
      return entry.trial.ok() && std::ranges::count(standing_, entry.trial.config) == 0 &&
             runs_there(entry.trial.config);
    });
    const auto finalist = std::ranges::find_if(standing_.rbegin(), standing_.rend(), runs_there);
    if (stand_in != log_.entries().end()) {
      workload.reference_config = stand_in->trial.config;
    } else if (std::ranges::count_if(standing_, runs_there) > 1 ||
               !options_.verification->default_is_reference) {
      workload.reference_config = *finalist;
    } else {
      return absl::FailedPreconditionError("the constraints rule the default out there");
    }
  }
  return std::make_shared<const Workload>(std::move(workload));
}

absl::StatusOr<std::vector<Trial>> Audit::Verify(const Check& check,
                                                 const std::vector<Bindings>& configs) {
  Request request = {.kind = Request::Kind::kVerify, .configs = configs};
  HONE_ASSIGN_OR_RETURN(request.workload, WorkloadOf(check));
  request.staggers = check.staggers;
  if (check.pattern.kind == Kind::kPlain) {
    request.repeat_for =
        request.workload == workload_ && !check.staggers ? kRepeatsAtOwnShape : kRepeatsElsewhere;
  }
  std::vector<Request> requests = std::exchange(compiles_, {});
  requests.insert(requests.begin(), request);
  HONE_ASSIGN_OR_RETURN(std::vector<Trial> trials,
                        Await(evaluator_, std::move(requests), options_));
  trials.resize(configs.size());
  if (trials.size() == 1) return trials;
  for (Trial& trial : trials) {
    // One that ran out of memory may have taken the others along.
    if (!trial.transient) continue;
    request.configs = {trial.config};
    HONE_ASSIGN_OR_RETURN(const std::vector<Trial> alone, Await(evaluator_, {request}, options_));
    trial = alone.front();
  }
  return trials;
}

// Where the default fails too and nothing works, the kernel was not written for that shape.
bool Audit::IsTheProblemsFault(const Check& check, const std::vector<Trial>& trials) const {
  if (std::ranges::any_of(trials, &Trial::transient)) return true;
  const auto standard = std::ranges::find(trials, log_.leader(), &Trial::config);
  if (standard == trials.end() || standard->ok()) return false;
  return options_.verification->default_is_reference ||
         (passed_.at(check.Name()).empty() && std::ranges::none_of(trials, &Trial::ok));
}

void Audit::Reject(const Check& check, Trial trial) {
  std::string place;
  std::string cure;
  if (check.shape != workload_->shape) {
    trial.failed_shape = check.shape;
    place = absl::StrCat("at ", ToString(check.shape), ", which shares this shape's bucket");
    cure =
        " (if it is not meant to run there, add a constraint, or list the shape value in `exact`)";
  }
  if (check.pattern.kind != Kind::kPlain) {
    absl::StrAppend(&place, place.empty() ? "on " : ", on ", Describe(check.pattern));
  }
  if (check.staggers) {
    place = "with some subgroups delayed";
    cure = " (a barrier is probably missing)";
  }
  if (check.pattern.leaves_default_range) {
    cure += " (if it is not meant for such values, give its inputs a `random` range)";
  }
  trial.reason =
      absl::StrCat(place.empty() ? "when launched again" : place, ": ", trial.reason, cure);
  std::erase(standing_, trial.config);
  fallen_.push_back(std::move(trial));
  last_fatal_ = check;
}

void Audit::GiveUpOtherShapes(const Check& check, std::string_view cause) {
  leaves_own_shape_ = false;
  obstacle_ = absl::StrCat("nothing could be verified at ", ToString(check.shape), ": ", cause);
}

}  // namespace hone
