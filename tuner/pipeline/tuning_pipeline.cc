#include "hone/tuner/pipeline/tuning_pipeline.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem_keys.h"
#include "hone/problem/validate.h"
#include "hone/tuner/decisions/default_config.h"
#include "hone/tuner/decisions/known_choices.h"
#include "hone/tuner/decisions/revision.h"
#include "hone/tuner/decisions/variant_of.h"
#include "hone/tuner/diagnosis/failure_patterns.h"
#include "hone/tuner/evaluators/weighted_evaluator.h"
#include "hone/tuner/executable.h"
#include "hone/tuner/pipeline/outage_filter.h"
#include "hone/tuner/pipeline/verification_plan.h"
#include "hone/tuner/profiler/profiler.h"
#include "hone/tuner/search/bucket_shapes.h"
#include "hone/tuner/search/deferred_strategy.h"
#include "hone/tuner/search/priors.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMostJournalsAsPriors = 4;

absl::Status CheckLimits(const AutoTuningConfig& config) {
  const auto positive = [](const std::optional<absl::Duration>& duration) {
    return !duration || *duration > absl::ZeroDuration();
  };
  if (config.max_trials.value_or(1) > 0 && config.compilers.value_or(1) > 0 &&
      positive(config.max_tuning_time) && positive(config.trial_timeout)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "max_trials, max_tuning_time, trial_timeout and compilers must be above zero where they are "
      "set");
}

absl::Status CheckBuffersFit(const Problem& problem, const Bindings& constants,
                             const DeviceInfo& device) {
  for (const Argument& argument : problem.arguments) {
    if (!argument.is_input() && !argument.is_output()) continue;
    HONE_ASSIGN_OR_RETURN(const uint64_t bytes, BufferBytes(argument, constants));
    if (bytes <= device.limits.max_buffer_bytes) continue;
    return argument.length->Error(absl::StrCat(
        argument.name, " would take ", bytes, " bytes, but the largest buffer on ",
        device.adapter.name, " has ", device.limits.max_buffer_bytes, "; use a smaller shape"));
  }
  return absl::OkStatus();
}

// The problem with the configuration's space, at the first of the shapes to tune it at.
struct Subject {
  Problem problem;
  std::vector<Bindings> shapes;
};

absl::StatusOr<Subject> SubjectOf(const Problem& problem, const AutoTuningConfig& config) {
  HONE_RETURN_IF_ERROR(CheckLimits(config));
  Subject subject = {problem};
  if (config.search_space) subject.problem.space = *config.search_space;
  HONE_RETURN_IF_ERROR(Validate(subject.problem));
  if (problem.launches.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(problem.name, " has no [[launch]], so it can be counted but not tuned"));
  }
  for (const auto& [shape, weight] : config.shapes) {
    if (!std::isfinite(weight) || weight <= 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("the weight of ", ToString(shape), " must be above zero"));
    }
    subject.problem.shape = problem.shape;
    HONE_RETURN_IF_ERROR(subject.problem.SetShape(shape));
    subject.shapes.push_back(subject.problem.shape);
  }
  if (subject.shapes.empty()) subject.shapes.push_back(problem.shape);
  subject.problem.shape = subject.shapes.front();
  return subject;
}

// The one place where AutoTuningConfig's flat, public fields become a search's nested options.
TuneOptions TuneOptionsFor(const AutoTuningConfig& config, absl::Time started) {
  const bool unlimited = !config.max_trials && !config.max_tuning_time;
  return {.budget = {.max_trials = config.max_trials,
                     .max_time = config.max_tuning_time,
                     .target_ms = config.target_ms,
                     .until_converged = config.until_converged.value_or(
                         unlimited && !std::holds_alternative<Exhaustive>(config.strategy)),
                     .time_starts_now = config.time_starts_now},
          .retry_failures = config.retry_failures,
          .trial_timeout = config.trial_timeout,
          .objective = config.objective,
          .on_progress = config.on_progress,
          .interrupt = config.interrupt,
          .started = started};
}

// Those of the configurations whose last trial is ok.
std::vector<Bindings> ThoseThatWorked(std::vector<Bindings> configs,
                                      const std::vector<Trial>& trials) {
  std::erase_if(configs, [&](const Bindings& config) {
    const auto last = std::ranges::find(trials.rbegin(), trials.rend(), config, &Trial::config);
    return last == trials.rend() || !last->ok();
  });
  return configs;
}

}  // namespace

absl::Status RequireSource(const Problem& problem, Api api) {
  const std::vector<Api> apis = problem.Apis();
  if (std::ranges::find(apis, api) != apis.end()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(problem.launches.front().origin, ": ",
                                                 problem.name, " has no source for ", ApiName(api),
                                                 "; add one, or choose another device"));
}

absl::Status CheckTunable(const Problem& problem, const AutoTuningConfig& config) {
  if (!config.cache_dir) HONE_RETURN_IF_ERROR(CacheFolder::DefaultRoot().status());
  return SubjectOf(problem, config).status();
}

absl::StatusOr<std::unique_ptr<TuningPipeline>> TuningPipeline::Create(
    const Problem& problem, const AutoTuningConfig& config, const DeviceInfo& device,
    absl::Time started) {
  HONE_ASSIGN_OR_RETURN(Subject subject, SubjectOf(problem, config));
  HONE_ASSIGN_OR_RETURN(std::filesystem::path root,
                        config.cache_dir ? *config.cache_dir : CacheFolder::DefaultRoot());
  HONE_RETURN_IF_ERROR(RequireSource(problem, device.adapter.api));
  std::unique_ptr<TuningPipeline> pipeline(
      new TuningPipeline(std::move(subject.problem), std::move(subject.shapes), config, device,
                         CacheFolder(std::move(root)), started));
  if (config.enabled) HONE_RETURN_IF_ERROR(pipeline->PrepareSearch());
  return pipeline;
}

TuningPipeline::TuningPipeline(Problem problem, std::vector<Bindings> shapes,
                               const AutoTuningConfig& config, DeviceInfo device, CacheFolder cache,
                               absl::Time started)
    : problem_(std::move(problem)),
      shapes_(std::move(shapes)),
      config_(config),
      device_(std::move(device)),
      cache_(std::move(cache)),
      criteria_(CriteriaOf(problem_, device_.adapter.api, config)),
      options_(TuneOptionsFor(config, started)) {}

Bindings TuningPipeline::ConstantsAt(const Bindings& shape) const {
  return Constants(shape, FactsOf(device_));
}

absl::Status TuningPipeline::PlanSearch(const Problem& problem) {
  HONE_ASSIGN_OR_RETURN(
      space_, Space::Create(problem.space,
                            {ConstantsAt(problem.shape), config_.filter, GeometryHints(problem)}));
  if (const std::optional<std::string> why = space_->WhyEmpty()) {
    return absl::InvalidArgumentError(*why);
  }
  HONE_ASSIGN_OR_RETURN(options_.verification, PlanVerification(problem, device_, config_));
  return absl::OkStatus();
}

absl::Status TuningPipeline::PrepareSearch() {
  for (const Bindings& shape : shapes_) {
    HONE_RETURN_IF_ERROR(CheckShape(problem_, ConstantsAt(shape)));
    HONE_RETURN_IF_ERROR(CheckBuffersFit(problem_, ConstantsAt(shape), device_));
  }
  HONE_RETURN_IF_ERROR(PlanSearch(problem_));

  header_ = {.problem = problem_.name,
             .program = ProgramKey(problem_, device_.adapter.api).fingerprint(),
             .adapter = device_.adapter,
             .shape = problem_.shape,
             .criteria = criteria_};
  // Weighted times compare with no other journal's. No shape value can have this name.
  for (size_t index = 0; index < config_.shapes.size(); ++index) {
    header_.shape[absl::StrCat("weight of ", ToString(shapes_[index]))] =
        config_.shapes[index].weight;
  }
  HONE_ASSIGN_OR_RETURN(journal_, cache_.OpenJournal(header_));
  options_.journal = journal_.get();

  // An objective may read any parameter.
  if (config_.objective) return absl::OkStatus();
  unused_ = FindUnusedParameters(problem_, device_.adapter.api, config_.filter,
                                 journal_->earlier().trials);
  return unused_.narrowed ? PlanSearch(*unused_.narrowed) : absl::OkStatus();
}

uint64_t TuningPipeline::DeviceBytes() const {
  uint64_t bytes = problem_.warm_cache ? 0 : CacheFlushBytes(device_);
  for (const Bindings& shape : shapes_) bytes += TestbedBytes(problem_, ConstantsAt(shape));
  return bytes;
}

int64_t TuningPipeline::TrialsToCome() const {
  if (!space_) return 0;
  constexpr int64_t kMany = std::numeric_limits<int32_t>::max();
  return std::min(config_.max_trials.value_or(kMany),
                  static_cast<int64_t>(space_->size().value_or(kMany)));
}

std::vector<Prior> TuningPipeline::GatherPriors() const {
  std::vector<Prior> priors;
  const auto add = [&](const std::vector<Trial>& trials) {
    Prior prior = PriorOfTrials(trials, *space_);
    if (!prior.empty()) priors.push_back(std::move(prior));
  };
  // A strategy may heed only the first few, so the user's own come first.
  for (const std::vector<Trial>& trials : config_.priors) add(trials);
  if (config_.priors_from_cache) {
    for (const std::filesystem::path& path : cache_.RelatedJournals(header_)) {
      if (priors.size() >= config_.priors.size() + kMostJournalsAsPriors) break;
      // A prior is only advice, so one that cannot be read is no reason to stop.
      if (const absl::StatusOr<JournalContents> journal = Journal::Read(path); journal.ok()) {
        add(journal->trials);
      }
    }
  }

  return priors;
}

absl::StatusOr<TuneResult> TuningPipeline::Search(Evaluator& evaluator) {
  DeferredStrategy strategy(
      [&] { return CreateStrategy(config_.strategy, {*space_, config_.seed, GatherPriors()}); });
  // A first run will need it, and should hear of bad settings before it measures anything.
  if (journal_->earlier().trials.empty()) HONE_RETURN_IF_ERROR(strategy.Start());
  HONE_ASSIGN_OR_RETURN(TuneResult result, SearchWith(strategy, evaluator));
  HONE_RETURN_IF_ERROR(strategy.status());
  DescribeVerification(problem_, config_, *options_.verification, result);
  result.notes.insert(result.notes.begin(), unused_.notes.begin(), unused_.notes.end());
  for (const FailurePattern& pattern : FindFailurePatterns(result.trials)) {
    result.notes.push_back(Describe(pattern, problem_.changes_result));
  }
  return result;
}

absl::StatusOr<TuneResult> TuningPipeline::SearchWith(Strategy& strategy, Evaluator& evaluator) {
  if (config_.shapes.empty()) return Tune(*space_, strategy, evaluator, options_);

  std::vector<WeightedEvaluator::Part> parts;
  for (const Bindings& shape : shapes_) {
    HONE_ASSIGN_OR_RETURN(Workload workload, MakeWorkload(problem_, device_, config_, shape));
    parts.push_back(
        {std::move(workload), config_.shapes[parts.size()].weight, [&](const Bindings& config) {
           return Admits(problem_, FactsOf(device_), shape, config);
         }});
  }
  WeightedEvaluator weighted(evaluator, std::move(parts));
  return Tune(*space_, strategy, weighted, options_);
}

absl::Status TuningPipeline::Recall(StoredDecisions stored, Tuning& tuning) const {
  KnownChoices choices(std::move(stored), {});
  const CallShape shape = choices.Describe(problem_.shape);
  const auto take = [&](const Bindings& config, KnownChoices::Origin origin) {
    if (origin == KnownChoices::Origin::kDefault || config_.filter.Admits(config)) {
      tuning.config = config;
      tuning.stored = origin != KnownChoices::Origin::kDefault;
    }
    return tuning.config.has_value();
  };
  if (choices.OfferDecided(shape, take) || choices.OfferDefault(shape, take))
    return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(const Bindings failed, DefaultConfig(problem_, shape.constants));
  tuning.result.notes.push_back(absl::StrCat("The default, ", ToString(failed),
                                             ", failed in tuning, ",
                                             "and no verified configuration fits this shape."));
  return absl::OkStatus();
}

void TuningPipeline::Store(StoredDecisions& stored, Tuning& tuning) const {
  const SearchScope scope =
      config_.filter.empty() ? SearchScope::kWholeSpace : SearchScope::kPartOfSpace;
  const Revision revision = Revise(stored, problem_.shape, tuning.result, scope);
  const absl::Status saved = SaveRevision(stored, revision, problem_.shape, tuning.result, scope);
  tuning.stored = saved.ok() && revision.stores_winner;
  // The search has been paid for, so its result is returned even if it cannot be kept.
  std::vector<std::string>& notes = tuning.result.notes;
  if (!saved.ok()) {
    return notes.push_back(absl::StrCat("The decision could not be stored: ", saved.message()));
  }
  notes.insert(notes.end(), revision.notes.begin(), revision.notes.end());
}

absl::StatusOr<Tuning> TuningPipeline::Run(Evaluator& evaluator) {
  Tuning tuning = {.device = device_, .started = options_.started};
  const bool stores = config_.store_decision && config_.shapes.empty();
  StoredDecisions stored(problem_, device_, criteria_, cache_);
  absl::StatusOr<TunerCache> decisions = TunerCache();
  if (stores || !config_.enabled) decisions = cache_.LoadDecisions(device_.adapter);
  if (!config_.enabled) HONE_RETURN_IF_ERROR(decisions.status());
  // A search can do without them, and hears of the cause when it comes to store its result.
  if (decisions.ok()) stored.Add(*std::move(decisions));
  if (!config_.enabled) {
    HONE_RETURN_IF_ERROR(Recall(std::move(stored), tuning));
    return tuning;
  }
  const std::vector<Bindings> incumbents = stored.Incumbents(problem_.shape);
  if (options_.verification && config_.filter.empty())
    options_.verification->incumbents = incumbents;
  tuning.space_size = space_->size();
  tuning.journal = cache_.JournalPath(header_);
  OutageFilter filtered(evaluator, problem_.shape,
                        ThoseThatWorked(incumbents, journal_->earlier().trials));
  HONE_ASSIGN_OR_RETURN(tuning.result, Search(filtered));
  if (tuning.result.best) tuning.config = tuning.result.best->config;
  if (stores) Store(stored, tuning);
  return tuning;
}

}  // namespace hone
