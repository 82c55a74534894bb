#include "hone/cache/refutation.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"

namespace hone {
namespace {

bool IsWrongResult(TrialStatus status) {
  return status == TrialStatus::kWrongOutput || status == TrialStatus::kOutOfBounds;
}

}  // namespace

std::set<std::string> BucketedNames(const std::vector<ShapeKey>& keys) {
  std::set<std::string> names;
  for (const ShapeKey& key : keys) {
    for (const KeyField& field : key.Fields()) {
      if (field.bucketed) names.insert(field.name);
    }
  }
  return names;
}

bool HasExactValuesOf(const ShapeKey& key, const Bindings& shape,
                      const std::set<std::string>& bucketed) {
  return std::ranges::all_of(key.Fields(), [&](const KeyField& field) {
    const auto value = shape.find(field.name);
    return value != shape.end() &&
           (bucketed.contains(field.name) || value->second.ToString() == field.value);
  });
}

void Failures::Add(const Trial& trial, const Criteria& judged_by) {
  if (trial.transient || (trial.ok() && by_config_.empty())) return;
  const bool holds = !judged_by.known() || !criteria_.known() || judged_by.JudgeFor(criteria_);
  if (!trial.ok()) {
    if (holds || trial.status != TrialStatus::kWrongOutput) {
      by_config_[ToString(trial.config)] = trial.status;
    }
  } else if (holds || Of(trial.config) != TrialStatus::kWrongOutput) {
    by_config_.erase(ToString(trial.config));
  }
}

void Failures::Add(const JournalContents& journal) {
  const Criteria unknown;
  const Criteria* judged_by = &unknown;
  auto section = journal.sections.begin();
  for (size_t index = 0; index < journal.trials.size(); ++index) {
    for (; section != journal.sections.end() && section->first_trial <= index; ++section) {
      judged_by = &section->criteria;
    }
    Add(journal.trials[index], *judged_by);
  }
}

std::optional<TrialStatus> Failures::Of(const Bindings& config) const {
  if (by_config_.empty()) return std::nullopt;
  const auto found = by_config_.find(ToString(config));
  if (found == by_config_.end()) return std::nullopt;
  return found->second;
}

void Failures::AddWrongResults(const Failures& elsewhere) {
  for (const auto& failure : elsewhere.by_config_) {
    if (IsWrongResult(failure.second)) by_config_.insert(failure);
  }
}

void DecisionEdit::ApplyTo(TunerCache& cache, const TunerProgramKey& program) const {
  decision ? cache.SetDecision(program, key, *decision)
           : cache.EraseDecision(program, key, variant);
}

std::optional<DecisionEdit> DropChoices(
    const ShapeKey& key, const Decision& decision,
    absl::FunctionRef<std::optional<std::string>(const Bindings& config)> objection) {
  DecisionEdit edit = {decision.variant, key, decision};
  Decision& left = *edit.decision;
  const size_t dropped = std::erase_if(
      left.runners_up, [&](const Choice& choice) { return objection(choice.config).has_value(); });
  std::optional<std::string> cause = objection(decision.winner.config);
  if (!cause) return dropped == 0 ? std::nullopt : std::optional(std::move(edit));

  edit.removed_winner = decision.winner.config;
  edit.cause = *std::move(cause);
  if (left.runners_up.empty()) {
    edit.decision.reset();
    return edit;
  }
  left.winner = left.runners_up.front();
  left.runners_up.erase(left.runners_up.begin());
  left.workgroup_size.reset();
  if (left.evidence) left.evidence->finished = false;
  return edit;
}

std::vector<DecisionEdit> Refute(const TunerCache& cache, const TunerProgramKey& program,
                                 const std::string& variant, const Bindings& shape,
                                 const Failures& failures) {
  std::vector<DecisionEdit> edits;
  if (failures.empty()) return edits;
  const std::vector<ShapeKey> keys = cache.Shapes(program, variant);
  const std::set<std::string> bucketed = BucketedNames(keys);
  const ShapeKey exact = ShapeKey::Exactly(shape);
  for (const ShapeKey& key : keys) {
    if (!HasExactValuesOf(key, shape, bucketed)) continue;
    const auto objection = [&](const Bindings& config) -> std::optional<std::string> {
      const std::optional<TrialStatus> status = failures.Of(config);
      if (!status || status == TrialStatus::kTimedOut) return std::nullopt;
      if (!IsWrongResult(*status) && !key.Covers(exact)) return std::nullopt;
      return absl::StrCat("it is ", StatusName(*status), shape.empty() ? "" : " at ",
                          ToString(shape));
    };
    const std::optional<Decision> decision = cache.GetDecision(program, key, variant);
    if (!decision) continue;
    if (std::optional<DecisionEdit> edit = DropChoices(key, *decision, objection)) {
      edits.push_back(*std::move(edit));
    }
  }
  return edits;
}

}  // namespace hone
