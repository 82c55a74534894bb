#include "hone/runtime/known_choices.h"

#include <algorithm>
#include <utility>

#include "hone/cache/journal.h"
#include "hone/keys/key_text.h"
#include "hone/problem/problem_keys.h"
#include "hone/space/space.h"
#include "hone/tuner/default_config.h"
#include "hone/tuner/executable.h"

namespace hone {
namespace {

// More doublings than any shape has. Only an exact value that differs is further, and a result says
// nothing about those.
constexpr double kFarthestBucket = 4096;
constexpr size_t kMostNearestShapes = 8;
// Where the default cannot run, the first configuration that does stands in.
constexpr size_t kMostStandIns = 32;

// The shape that ExactKey made this key of. None for a bucket's key.
std::optional<Bindings> ShapeOf(const ShapeKey& key, Bindings shape) {
  for (const KeyField& field : SplitKeyFields(key.ToString()).value_or(std::vector<KeyField>())) {
    if (field.bucketed) return std::nullopt;
    const auto known = shape.find(field.name);
    if (known == shape.end() || known->second.ToString() != field.value) {
      shape[field.name] = Value::FromWord(field.value);
    }
  }
  return shape;
}

}  // namespace

void KnownChoices::History::Add(const std::vector<Trial>& trials) {
  for (const Trial& trial : trials) {
    if (trial.ok()) {
      failures.erase(ToString(trial.config));
    } else if (!trial.transient) {
      failures[ToString(trial.config)] = trial.status;
    }
  }
}

KnownChoices::KnownChoices(const Problem& problem, const DeviceInfo& device,
                           const CacheFolder& folder)
    : problem_(problem),
      device_(device),
      folder_(folder),
      program_(ProgramKey(problem, device.adapter.api)) {}

void KnownChoices::Add(TunerCache decisions) {
  decisions.Underlay(std::move(decisions_));
  decisions_ = std::move(decisions);
  index_.reset();
  std::erase_if(histories_, [](const auto& entry) { return !entry.second.finished; });
}

void KnownChoices::Add(const Bindings& shape, const TuneResult& result) {
  const ShapeKey bucket = BucketKey(problem_, shape);
  History& history = HistoryOf(bucket);
  history.finished = true;
  history.Add(result.trials);
  if (result.default_trial) history.Add({*result.default_trial});
  if (!result.best) return;
  Decision decision = {.winner = {result.best->config}};
  for (const Trial& trial : result.runners_up) decision.runners_up.push_back({trial.config});
  decisions_.SetDecision(program_, ExactKey(shape), decision);
  if (!result.verified_shapes.empty() || FurtherShapes(problem_, shape).empty()) {
    decisions_.SetDecision(program_, bucket, decision);
  }
  index_.reset();
}

const KnownChoices::Index& KnownChoices::index() {
  if (index_) return *index_;
  Index& index = index_.emplace();
  for (ShapeKey& key : decisions_.Shapes(program_)) {
    if (const std::optional<Bindings> shape = ShapeOf(key, problem_.shape)) {
      index.exact_shapes.emplace(BucketKey(problem_, *shape), *shape);
    } else {
      index.buckets.push_back(std::move(key));
    }
  }
  return index;
}

KnownChoices::History& KnownChoices::HistoryOf(const ShapeKey& bucket) {
  const auto [entry, is_new] = histories_.try_emplace(bucket);
  History& history = entry->second;
  if (!is_new) return history;
  for (auto [next, end] = index().exact_shapes.equal_range(bucket); next != end; ++next) {
    const absl::StatusOr<JournalContents> journal = Journal::Read(folder_.JournalPath(
        {problem_.name, program_.fingerprint(), device_.adapter, next->second}));
    if (journal.ok()) history.Add(journal->trials);
    // A decision that was shipped has no journal.
    if (journal.ok() && journal->verdicts.empty()) {
      history.interrupted = next->second;
    } else {
      history.finished = true;
    }
  }
  return history;
}

bool KnownChoices::IsTuned(const Bindings& shape) {
  const ShapeKey bucket = BucketKey(problem_, shape);
  return decisions_.GetDecision(program_, bucket) || HistoryOf(bucket).finished;
}

bool KnownChoices::HasExactDecision(const Bindings& shape) const {
  return decisions_.GetDecision(program_, ExactKey(shape)).has_value();
}

Bindings KnownChoices::ShapeToTune(const Bindings& shape) {
  return HistoryOf(BucketKey(problem_, shape)).interrupted.value_or(shape);
}

bool KnownChoices::Offer(const Bindings& shape, Taker take) {
  const Bindings constants = Constants(shape, FactsOf(device_));
  const ShapeKey bucket = BucketKey(problem_, shape);
  const auto take_allowed = [&](const Bindings& config, Origin origin) {
    return CheckConfig(problem_.space, constants, config).ok() && take(config, origin);
  };
  for (const ShapeKey& key : {ExactKey(shape), bucket}) {
    if (OfferDecision(key, &Counters::winners, &Counters::runners_up, take_allowed)) return true;
  }
  // The rest were not verified in this bucket, and may even be known to fail in it.
  const History& history = HistoryOf(bucket);
  const auto take_unrefuted = [&](const Bindings& config, Origin origin) {
    return !history.failures.contains(ToString(config)) && take_allowed(config, origin);
  };
  return OfferNearest(bucket, take_unrefuted) || OfferDefault(constants, history, take_unrefuted);
}

bool KnownChoices::OfferDecision(const ShapeKey& key, Origin first, Origin others,
                                 Taker take) const {
  const std::optional<Decision> decision = decisions_.GetDecision(program_, key);
  return decision && (take(decision->winner.config, first) ||
                      std::ranges::any_of(decision->runners_up, [&](const Choice& choice) {
                        return take(choice.config, others);
                      }));
}

bool KnownChoices::OfferNearest(const ShapeKey& bucket, Taker take) {
  std::vector<std::pair<double, const ShapeKey*>> nearest;
  for (const ShapeKey& key : index().buckets) {
    const double distance = key.DistanceTo(bucket);
    if (distance > 0 && distance < kFarthestBucket) nearest.emplace_back(distance, &key);
  }
  std::ranges::sort(nearest);
  nearest.resize(std::min(nearest.size(), kMostNearestShapes));
  return std::ranges::any_of(nearest, [&](const auto& near) {
    return OfferDecision(*near.second, &Counters::nearest_shapes, &Counters::nearest_shapes, take);
  });
}

bool KnownChoices::OfferDefault(const Bindings& constants, const History& history,
                                Taker take) const {
  // Complete defaults need no space to be listed.
  if (take(problem_.defaults, &Counters::defaults)) return true;
  const absl::StatusOr<Bindings> completed = DefaultConfig(problem_, constants);
  if (!completed.ok()) return false;
  if (take(*completed, &Counters::defaults)) return true;
  // Where the default gives wrong results, one that was never verified deserves no more trust.
  const auto failure = history.failures.find(ToString(*completed));
  if (failure != history.failures.end() && failure->second != TrialStatus::kCompileFailed &&
      failure->second != TrialStatus::kLaunchFailed) {
    return false;
  }
  const absl::StatusOr<Space> space = Space::Create(problem_.space, {constants});
  const size_t count = space.ok() ? std::min(space->size().value_or(0), kMostStandIns) : 0;
  for (size_t index = 0; index < count; ++index) {
    if (take(space->Bind((*space)[index]), &Counters::defaults)) return true;
  }
  return false;
}

}  // namespace hone
