#ifndef HONE_TUNER_DECISIONS_STORED_DECISIONS_H_
#define HONE_TUNER_DECISIONS_STORED_DECISIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "hone/backends/device_info.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/refutation.h"
#include "hone/cache/tuner_cache.h"
#include "hone/problem/problem.h"

namespace hone {

// The decisions that answer one question: one problem, on one device, by one set of criteria.
class StoredDecisions {
 public:
  // `problem` and `folder` must outlive it.
  StoredDecisions(const Problem& problem, DeviceInfo device, Criteria criteria,
                  const CacheFolder& folder);

  const Problem& problem() const { return problem_; }
  const DeviceInfo& device() const { return device_; }
  const Criteria& criteria() const { return criteria_; }
  const CacheFolder& folder() const { return folder_; }
  const TunerProgramKey& program() const { return program_; }
  // The variant that this problem's searches are stored under.
  const std::string& variant() const { return variant_; }
  const TunerCache& cache() const { return cache_; }

  // Lays these over the decisions that it has.
  void Add(TunerCache decisions);
  void Apply(const DecisionEdit& edit) { edit.ApplyTo(cache_, program_); }
  void Apply(const Variant& variant);

  // The problem's own decision. Failing that, one of another variant whose criteria serve this
  // one, and last one whose criteria are not known.
  std::optional<Decision> Find(const ShapeKey& key) const;
  // Those under which Find may have one.
  std::vector<ShapeKey> Keys() const;

  // Whether the search behind a decision needs not go on. `shape` is one of the key's.
  bool IsFinished(const Decision& decision, const ShapeKey& key, const Bindings& shape) const;
  // Whether the configuration is in the space at this shape.
  bool Allows(const Bindings& shape, const Bindings& config) const;
  // The first choice that is allowed at `shape`, of its own decision and of its bucket's.
  std::vector<Bindings> Incumbents(const Bindings& shape) const;

  JournalHeader JournalHeaderAt(const Bindings& shape) const {
    return {problem_.name, program_.fingerprint(), device_.adapter, shape, criteria_};
  }

 private:
  void ChooseVariants();

  const Problem& problem_;
  const DeviceInfo device_;
  const Criteria criteria_;
  const CacheFolder& folder_;
  const TunerProgramKey program_;
  const std::string variant_;
  TunerCache cache_;
  std::vector<std::string> serving_;  // Variants, in order of preference.
  bool has_own_variant_ = false;
};

// The shape that ExactKey made this key of, with the types of `usual`. None for a bucket's.
std::optional<Bindings> ShapeOf(const std::vector<KeyField>& fields, const Bindings& usual);

}  // namespace hone

#endif  // HONE_TUNER_DECISIONS_STORED_DECISIONS_H_
