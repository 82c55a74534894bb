#include "hone/tuner/decisions/known_choices.h"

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
#include "hone/tuner/decisions/revision.h"
#include "hone/tuner/executable.h"

namespace hone {
namespace {

constexpr size_t kMostMenus = 1024;
constexpr ptrdiff_t kMostNearestShapes = 8;
// Where the default cannot run, the first configuration that does stands in.
constexpr size_t kMostStandIns = 32;

// The same for buckets that differ only in their sizes. A result says nothing about any others.
std::string FamilyOf(std::vector<KeyField> fields) {
  for (KeyField& field : fields) {
    if (field.bucketed) field.value.clear();
  }
  return JoinKeyFields(fields);
}

}  // namespace

KnownChoices::KnownChoices(StoredDecisions stored, const std::vector<std::string>& varying)
    : stored_(std::move(stored)), problem_(stored_.problem()) {
  const auto varies = [&](const Expression& expression) {
    return std::ranges::find_first_of(expression.names(), varying) != expression.names().end();
  };
  std::ranges::copy_if(problem_.space.constraints, std::back_inserter(shape_constraints_), varies);
  values_follow_shape_ = std::ranges::any_of(problem_.space.parameters, varies, &Parameter::values);
}

void KnownChoices::Invalidate() {
  index_.reset();
  menus_.clear();
}

CallShape KnownChoices::Describe(Bindings shape) const {
  return {.constants = Constants(shape, FactsOf(stored_.device())),
          .bucket = BucketKey(problem_, shape),
          .values = std::move(shape)};
}

void KnownChoices::Add(TunerCache decisions) {
  stored_.Add(std::move(decisions));
  Invalidate();
}

bool KnownChoices::Add(const Bindings& shape, const TuneResult& result) {
  const CallShape call = Describe(shape);
  History history = HistoryOf(call);
  history.has_trials = history.finished = true;
  for (const Trial& trial : result.trials) history.failures.Add(trial, stored_.criteria());
  if (result.default_trial) history.failures.Add(*result.default_trial, stored_.criteria());
  own_searches_.insert_or_assign(call.bucket, std::move(history));
  Invalidate();
  return std::ranges::any_of(Revise(stored_, shape, result, SearchScope::kWholeSpace).edits,
                             [&](const DecisionEdit& edit) {
                               return edit.removed_winner || !call.bucket.Covers(edit.key);
                             });
}

KnownChoices::Index& KnownChoices::index() {
  if (index_) return *index_;
  Index& index = index_.emplace();
  const auto add_search = [&](const Bindings& shape) {
    index.searched[BucketKey(problem_, shape)].emplace(ExactKey(shape), shape);
  };
  for (ShapeKey& key : stored_.Keys()) {
    std::vector<KeyField> fields = key.Fields();
    if (const std::optional<Bindings> shape = ShapeOf(fields, problem_.shape)) {
      add_search(*shape);
    } else {
      index.buckets[FamilyOf(std::move(fields))].push_back(std::move(key));
    }
  }
  // A search in which nothing worked has left no decision.
  const auto add_journal = [&](const Bindings& shape) {
    add_search(shape);
    index.journalled[FamilyOf(BucketKey(problem_, shape).Fields())].push_back(shape);
  };
  add_journal(problem_.shape);
  for (const std::filesystem::path& path :
       stored_.folder().RelatedJournals(stored_.JournalHeaderAt(problem_.shape))) {
    const absl::StatusOr<JournalHeader> header = Journal::ReadHeader(path);
    if (header.ok() && header->adapter.Covers(stored_.device().adapter)) add_journal(header->shape);
  }
  return index;
}

KnownChoices::Menu& KnownChoices::MenuOf(const CallShape& shape) {
  if (const auto found = menus_.find(shape.bucket); found != menus_.end()) return found->second;
  if (menus_.size() == kMostMenus) menus_.clear();
  Menu& menu = menus_[shape.bucket];
  const std::optional<Decision> decision = stored_.Find(shape.bucket);
  AddChoices(decision, Origin::kWinner, Origin::kRunnerUp, menu.own);
  menu.finished = decision && stored_.IsFinished(*decision, shape.bucket, shape.values);
  return menu;
}

const KnownChoices::History& KnownChoices::HistoryOf(const CallShape& shape) {
  if (const auto own = own_searches_.find(shape.bucket); own != own_searches_.end()) {
    return own->second;
  }
  Menu& menu = MenuOf(shape);
  if (menu.history) return *menu.history;
  History& history = menu.history.emplace(History{Failures(stored_.criteria())});
  const auto searches = index().searched.find(shape.bucket);
  if (searches == index().searched.end()) return history;
  for (const auto& [key, searched] : searches->second) {
    const absl::StatusOr<JournalContents> journal =
        stored_.folder().ReadJournal(stored_.JournalHeaderAt(searched));
    if (journal.ok()) {
      history.failures.Add(*journal);
      history.has_trials |= !journal->trials.empty();
    }
    const std::optional<Decision> decision = stored_.Find(key);
    if (!decision) continue;
    if (stored_.IsFinished(*decision, key, searched)) {
      history.finished = true;
    } else {
      history.unfinished = searched;
    }
  }
  return history;
}

const Failures& KnownChoices::FailuresOfDefaults(const CallShape& shape) {
  if (const History& history = HistoryOf(shape); history.has_trials) return history.failures;
  const std::string family = FamilyOf(shape.bucket.Fields());
  const auto shapes = index().journalled.find(family);
  if (shapes == index().journalled.end()) return HistoryOf(shape).failures;
  const auto [wrong, is_new] = index().wrong_results.try_emplace(family, stored_.criteria());
  if (!is_new) return wrong->second;
  for (const Bindings& searched : shapes->second) {
    const absl::StatusOr<JournalContents> journal =
        stored_.folder().ReadJournal(stored_.JournalHeaderAt(searched));
    if (!journal.ok()) continue;
    Failures there(stored_.criteria());
    there.Add(*journal);
    wrong->second.AddWrongResults(there);
  }
  return wrong->second;
}

bool KnownChoices::IsTuned(const CallShape& shape) {
  return MenuOf(shape).finished || HistoryOf(shape).finished;
}

bool KnownChoices::HasDecision(const CallShape& shape) {
  return !MenuOf(shape).own.empty() || stored_.Find(ExactKey(shape.values)).has_value();
}

Bindings KnownChoices::ShapeToTune(const CallShape& shape) {
  return HistoryOf(shape).unfinished.value_or(shape.values);
}

bool KnownChoices::OfferAllowed(const CallShape& shape, Candidates& candidates, Taker take) const {
  return std::ranges::any_of(candidates, [&](Candidate& candidate) {
    return Allows(shape.constants, candidate) && take(candidate.config, candidate.origin);
  });
}

bool KnownChoices::OfferDecided(const CallShape& shape, Taker take) {
  Candidates exact;
  AddChoices(stored_.Find(ExactKey(shape.values)), Origin::kWinner, Origin::kRunnerUp, exact);
  return OfferAllowed(shape, exact, take) || OfferAllowed(shape, MenuOf(shape).own, take);
}

bool KnownChoices::Offer(const CallShape& shape, Taker take) {
  if (OfferDecided(shape, take)) return true;

  // The rest were not verified in this bucket, and may even be known to fail in it.
  Menu& menu = MenuOf(shape);
  const Failures& failures = HistoryOf(shape).failures;
  if (!menu.nearest) menu.nearest = Nearest(shape.bucket);
  if (OfferAllowed(shape, *menu.nearest, [&](const Bindings& config, Origin origin) {
        return !failures.Of(config) && take(config, origin);
      })) {
    return true;
  }
  const Failures& of_defaults = FailuresOfDefaults(shape);
  if (!menu.defaults) menu.defaults = Defaults(shape, of_defaults);
  return OfferAllowed(shape, *menu.defaults,
                      [&](const Bindings& config, Origin origin) {
                        return !of_defaults.Of(config) && take(config, origin);
                      }) ||
         OfferDefault(shape, take);
}

void KnownChoices::AddChoices(const std::optional<Decision>& decision, Origin first, Origin others,
                              Candidates& candidates) {
  if (!decision) return;
  const auto add = [&](const Choice& choice, Origin origin) {
    if (std::ranges::count(candidates, choice.config, &Candidate::config) > 0) return;
    candidates.push_back({choice.config, origin});
  };
  add(decision->winner, first);
  for (const Choice& choice : decision->runners_up) add(choice, others);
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
    AddChoices(stored_.Find(*near->second), Origin::kNearestShape, Origin::kNearestShape,
               candidates);
  }
  return candidates;
}

KnownChoices::Candidates KnownChoices::Defaults(const CallShape& shape,
                                                const Failures& failures) const {
  if (problem_.defaults.size() == problem_.space.parameters.size()) {
    return {{problem_.defaults, Origin::kDefault}};
  }
  // Where something has failed, only the default at the shape itself tells what deserves trust.
  if (!failures.empty()) return {};
  // To complete the defaults lists the space, so that is done once, at the top of the bucket.
  Bindings top = shape.constants;
  for (const KeyField& field : shape.bucket.Fields()) {
    if (field.bucketed) top[field.name] = Value::FromWord(field.value);
  }
  absl::StatusOr<Bindings> completed = DefaultConfig(problem_, top);
  if (!completed.ok()) return {};
  return {{*std::move(completed), Origin::kDefault}};
}

bool KnownChoices::Allows(const Bindings& constants, Candidate& candidate) const {
  if (!shape_constraints_.empty()) {
    Bindings variables = constants;
    variables.insert(candidate.config.begin(), candidate.config.end());
    for (const Expression& constraint : shape_constraints_) {
      const absl::StatusOr<bool> holds = constraint.EvaluateCondition(variables);
      // Only the space can evaluate min(P) and max(P).
      if (!holds.ok()) return CheckConfig(problem_.space, constants, candidate.config).ok();
      if (!*holds) return false;
    }
  }
  if (!candidate.was_allowed || values_follow_shape_) {
    candidate.was_allowed = CheckConfig(problem_.space, constants, candidate.config).ok();
  }
  return candidate.was_allowed;
}

bool KnownChoices::OfferDefault(const CallShape& shape, Taker take) {
  const Failures& failures = FailuresOfDefaults(shape);
  const auto offer = [&](const Bindings& config) {
    return !failures.Of(config) && take(config, Origin::kDefault);
  };
  const absl::StatusOr<Bindings> completed = DefaultConfig(problem_, shape.constants);
  if (!completed.ok()) return false;
  if (offer(*completed)) return true;
  // Where the default gives wrong results, one that was never verified deserves no more trust.
  const std::optional<TrialStatus> failure = failures.Of(*completed);
  if (failure && failure != TrialStatus::kCompileFailed && failure != TrialStatus::kLaunchFailed) {
    return false;
  }
  const absl::StatusOr<Space> space = Space::Create(problem_.space, {shape.constants});
  const size_t count = space.ok() ? std::min(space->size().value_or(0), kMostStandIns) : 0;
  for (size_t index = 0; index < count; ++index) {
    if (offer(space->Bind((*space)[index]))) return true;
  }
  return false;
}

}  // namespace hone
