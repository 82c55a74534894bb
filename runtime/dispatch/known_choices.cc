#include "hone/runtime/dispatch/known_choices.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <utility>

#include "hone/cache/journal.h"
#include "hone/keys/key_text.h"
#include "hone/problem/problem_keys.h"
#include "hone/space/space.h"
#include "hone/tuner/decisions/default_config.h"

namespace hone {
namespace {

constexpr size_t kMostMenus = 1024;
constexpr ptrdiff_t kMostNearestShapes = 8;
// Where the default cannot run, the first configuration that does stands in.
constexpr size_t kMostStandIns = 32;

// The shape that ExactKey made these of. None for a bucket's.
std::optional<Bindings> ShapeOf(const std::vector<KeyField>& fields, const Bindings& usual) {
  if (std::ranges::any_of(fields, &KeyField::bucketed)) return std::nullopt;
  Bindings shape = usual;
  for (const KeyField& field : fields) {
    const auto known = shape.find(field.name);
    if (known == shape.end() || known->second.ToString() != field.value) {
      shape[field.name] = Value::FromWord(field.value);
    }
  }
  return shape;
}

// The same for buckets that differ only in their sizes. A result says nothing about any others.
std::string FamilyOf(std::vector<KeyField> fields) {
  for (KeyField& field : fields) {
    if (field.bucketed) field.value.clear();
  }
  return JoinKeyFields(fields);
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

KnownChoices::KnownChoices(const Problem& problem, const std::vector<std::string>& varying,
                           AdapterKey adapter, const CacheFolder& folder)
    : problem_(problem),
      adapter_(std::move(adapter)),
      folder_(folder),
      program_(ProgramKey(problem, adapter_.api)) {
  const auto varies = [&](const Expression& expression) {
    return std::ranges::find_first_of(expression.names(), varying) != expression.names().end();
  };
  std::ranges::copy_if(problem.space.constraints, std::back_inserter(shape_constraints_), varies);
  values_follow_shape_ = std::ranges::any_of(problem.space.parameters, varies, &Parameter::values);
}

void KnownChoices::Invalidate() {
  index_.reset();
  menus_.clear();
}

void KnownChoices::Add(TunerCache decisions) {
  decisions.Underlay(std::move(decisions_));
  decisions_ = std::move(decisions);
  Invalidate();
}

void KnownChoices::Add(const Bindings& shape, const TuneResult& result) {
  const ShapeKey bucket = BucketKey(problem_, shape);
  History history = HistoryOf(bucket);
  history.finished = true;
  history.Add(result.trials);
  if (result.default_trial) history.Add({*result.default_trial});
  own_searches_[bucket] = std::move(history);
  Invalidate();
  if (!result.best) return;
  Decision decision = {.winner = {result.best->config}};
  for (const Trial& trial : result.runners_up) decision.runners_up.push_back({trial.config});
  decisions_.SetDecision(program_, ExactKey(shape), decision);
  if (!result.verified_shapes.empty() || FurtherShapes(problem_, shape).empty()) {
    decisions_.SetDecision(program_, bucket, decision);
  }
}

const KnownChoices::Index& KnownChoices::index() {
  if (index_) return *index_;
  Index& index = index_.emplace();
  const auto add_search = [&](const Bindings& shape) {
    index.searched[BucketKey(problem_, shape)].emplace(ExactKey(shape), shape);
  };
  for (ShapeKey& key : decisions_.Shapes(program_)) {
    std::vector<KeyField> fields = key.Fields();
    if (const std::optional<Bindings> shape = ShapeOf(fields, problem_.shape)) {
      add_search(*shape);
    } else {
      index.buckets[FamilyOf(std::move(fields))].push_back(std::move(key));
    }
  }
  // A search in which nothing worked has left no decision.
  add_search(problem_.shape);
  for (const std::filesystem::path& path :
       folder_.RelatedJournals({problem_.name, program_.fingerprint(), adapter_, problem_.shape})) {
    const absl::StatusOr<JournalHeader> header = Journal::ReadHeader(path);
    if (header.ok() && header->adapter == adapter_) add_search(header->shape);
  }
  return index;
}

KnownChoices::Menu& KnownChoices::MenuOf(const ShapeKey& bucket) {
  if (const auto found = menus_.find(bucket); found != menus_.end()) return found->second;
  if (menus_.size() == kMostMenus) menus_.clear();
  Menu& menu = menus_[bucket];
  AddChoices(bucket, &Counters::winners, &Counters::runners_up, menu.own);
  return menu;
}

const KnownChoices::History& KnownChoices::HistoryOf(const ShapeKey& bucket) {
  if (const auto own = own_searches_.find(bucket); own != own_searches_.end()) return own->second;
  Menu& menu = MenuOf(bucket);
  if (menu.history) return *menu.history;
  History& history = menu.history.emplace();
  const auto searches = index().searched.find(bucket);
  if (searches == index().searched.end()) return history;
  for (const auto& [key, shape] : searches->second) {
    const absl::StatusOr<JournalContents> journal = Journal::Read(
        folder_.JournalPath({problem_.name, program_.fingerprint(), adapter_, shape}));
    if (journal.ok()) history.Add(journal->trials);
    if (!decisions_.GetDecision(program_, key)) continue;
    // A decision that was shipped has no journal.
    if (journal.ok() && journal->finals.empty()) {
      history.interrupted = shape;
    } else {
      history.finished = true;
    }
  }
  return history;
}

bool KnownChoices::IsTuned(const CallShape& shape) {
  return !MenuOf(shape.bucket).own.empty() || HistoryOf(shape.bucket).finished;
}

bool KnownChoices::HasExactDecision(const CallShape& shape) const {
  return decisions_.GetDecision(program_, ExactKey(shape.values)).has_value();
}

Bindings KnownChoices::ShapeToTune(const CallShape& shape) {
  return HistoryOf(shape.bucket).interrupted.value_or(shape.values);
}

bool KnownChoices::Offer(const CallShape& shape, Taker take) {
  const auto offer = [&](Candidates& candidates, Taker taker) {
    return std::ranges::any_of(candidates, [&](Candidate& candidate) {
      return Allows(shape.constants, candidate) && taker(candidate.config, candidate.origin);
    });
  };
  Candidates exact;
  AddChoices(ExactKey(shape.values), &Counters::winners, &Counters::runners_up, exact);
  Menu& menu = MenuOf(shape.bucket);
  if (offer(exact, take) || offer(menu.own, take)) return true;

  // The rest were not verified in this bucket, and may even be known to fail in it.
  const History& history = HistoryOf(shape.bucket);
  const auto take_unrefuted = [&](const Bindings& config, Origin origin) {
    return !history.failures.contains(ToString(config)) && take(config, origin);
  };
  if (!menu.nearest) menu.nearest = Nearest(shape.bucket);
  if (offer(*menu.nearest, take_unrefuted)) return true;
  if (!menu.defaults) menu.defaults = Defaults(shape, history);
  return offer(*menu.defaults, take_unrefuted) ||
         OfferStandIns(shape.constants, history, take_unrefuted);
}

void KnownChoices::AddChoices(const ShapeKey& key, Origin first, Origin others,
                              Candidates& candidates) const {
  std::optional<Decision> decision = decisions_.GetDecision(program_, key);
  if (!decision) return;
  const auto add = [&](Choice& choice, Origin origin) {
    if (std::ranges::find(candidates, choice.config, &Candidate::config) != candidates.end())
      return;
    candidates.push_back({std::move(choice.config), origin});
  };
  add(decision->winner, first);
  for (Choice& choice : decision->runners_up) add(choice, others);
}

KnownChoices::Candidates KnownChoices::Nearest(const ShapeKey& bucket) {
  Candidates candidates;
  const auto family = index().buckets.find(FamilyOf(bucket.Fields()));
  if (family == index().buckets.end()) return candidates;
  std::vector<std::pair<double, const ShapeKey*>> nearest;
  for (const ShapeKey& key : family->second) {
    if (const double distance = key.DistanceTo(bucket); distance > 0) {
      nearest.emplace_back(distance, &key);
    }
  }
  const auto end = nearest.begin() + std::min(std::ssize(nearest), kMostNearestShapes);
  std::ranges::partial_sort(nearest, end);
  for (auto near = nearest.begin(); near != end; ++near) {
    AddChoices(*near->second, &Counters::nearest_shapes, &Counters::nearest_shapes, candidates);
  }
  return candidates;
}

KnownChoices::Candidates KnownChoices::Defaults(const CallShape& shape,
                                                const History& history) const {
  if (problem_.defaults.size() == problem_.space.parameters.size()) {
    return {{problem_.defaults, &Counters::defaults}};
  }
  // Where something has failed, only the default at the shape itself tells what deserves trust.
  if (!history.failures.empty()) return {};
  // To complete the defaults lists the space, so that is done once, at the top of the bucket.
  Bindings top = shape.constants;
  for (const KeyField& field : shape.bucket.Fields()) {
    if (field.bucketed) top[field.name] = Value::FromWord(field.value);
  }
  absl::StatusOr<Bindings> completed = DefaultConfig(problem_, top);
  if (!completed.ok()) return {};
  return {{*std::move(completed), &Counters::defaults}};
}

bool KnownChoices::Allows(const Bindings& constants, Candidate& candidate) const {
  if (!shape_constraints_.empty()) {
    Bindings variables = constants;
    variables.insert(candidate.config.begin(), candidate.config.end());
    for (const Expression& constraint : shape_constraints_) {
      if (!constraint.EvaluateCondition(variables).value_or(false)) return false;
    }
  }
  if (!candidate.was_allowed || values_follow_shape_) {
    candidate.was_allowed = CheckConfig(problem_.space, constants, candidate.config).ok();
  }
  return candidate.was_allowed;
}

bool KnownChoices::OfferStandIns(const Bindings& constants, const History& history,
                                 Taker take) const {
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
