#include "hone/tuner/decisions/stored_decisions.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "hone/problem/problem_keys.h"
#include "hone/space/space.h"
#include "hone/tuner/executable.h"

namespace hone {

StoredDecisions::StoredDecisions(const Problem& problem, DeviceInfo device, Criteria criteria,
                                 const CacheFolder& folder)
    : problem_(problem),
      device_(std::move(device)),
      criteria_(std::move(criteria)),
      folder_(folder),
      program_(ProgramKey(problem, device_.adapter.api)),
      variant_(Variant{problem.name, criteria_}.Id()) {}

void StoredDecisions::Add(TunerCache decisions) {
  decisions.Underlay(std::move(cache_));
  cache_ = std::move(decisions);
  ChooseVariants();
}

void StoredDecisions::Apply(const Variant& variant) {
  cache_.SetVariant(program_, variant);
  ChooseVariants();
}

void StoredDecisions::ChooseVariants() {
  const std::vector<std::string> ids = cache_.VariantIds(program_);
  has_own_variant_ = std::ranges::binary_search(ids, variant_);
  serving_.clear();
  if (has_own_variant_) serving_.push_back(variant_);
  for (const std::string& id : ids) {
    if (id == variant_) continue;
    const std::optional<Variant> other = cache_.GetVariant(program_, id);
    if (other && other->criteria.Serve(criteria_)) serving_.push_back(id);
  }
  if (!ids.empty() && ids.front().empty()) serving_.emplace_back();
}

std::optional<Decision> StoredDecisions::Find(const ShapeKey& key) const {
  for (const std::string& variant : serving_) {
    std::optional<Decision> decision = cache_.GetDecision(program_, key, variant);
    if (!decision) continue;
    // Under another name, it may have had another tolerance, which this problem's searches do not
    // hold it to.
    if (variant.empty() && has_own_variant_ && !decision->problem.empty() &&
        decision->problem != problem_.name) {
      break;
    }
    return decision;
  }
  return std::nullopt;
}

std::vector<ShapeKey> StoredDecisions::Keys() const {
  if (serving_.size() == 1) return cache_.Shapes(program_, serving_.front());
  std::vector<ShapeKey> keys;
  for (const std::string& variant : serving_) {
    std::vector<ShapeKey> both;
    std::ranges::set_union(keys, cache_.Shapes(program_, variant), std::back_inserter(both));
    keys = std::move(both);
  }
  return keys;
}

bool StoredDecisions::IsFinished(const Decision& decision, const ShapeKey& key,
                                 const Bindings& shape) const {
  if (decision.evidence) return decision.evidence->finished;
  // Format 1 does not say. But an interrupted search left no runners-up, served its own shape only,
  // and has a journal without finals. A decision that was shipped has no journal.
  if (!decision.runners_up.empty() || key != ExactKey(shape)) return true;
  const absl::StatusOr<JournalContents> journal = folder_.ReadJournal(JournalHeaderAt(shape));
  return !journal.ok() || journal->trials.empty() || !journal->finals.empty();
}

bool StoredDecisions::Allows(const Bindings& shape, const Bindings& config) const {
  return CheckConfig(problem_.space, Constants(shape, FactsOf(device_)), config).ok();
}

std::vector<Bindings> StoredDecisions::Incumbents(const Bindings& shape) const {
  std::vector<Bindings> incumbents;
  for (const ShapeKey& key : {ExactKey(shape), BucketKey(problem_, shape)}) {
    const std::optional<Decision> decision = Find(key);
    if (!decision) continue;
    for (Choice& choice : decision->Choices()) {
      if (!Allows(shape, choice.config)) continue;
      if (std::ranges::count(incumbents, choice.config) == 0) {
        incumbents.push_back(std::move(choice.config));
      }
      break;
    }
  }
  return incumbents;
}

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

}  // namespace hone
