#ifndef HONE_RUNTIME_KNOWN_CHOICES_H_
#define HONE_RUNTIME_KNOWN_CHOICES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "hone/backends/device_info.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/trial.h"
#include "hone/cache/tuner_cache.h"
#include "hone/problem/problem.h"
#include "hone/runtime/miss_log.h"
#include "hone/tuner/tune.h"

namespace hone {

// What searches have shown about one problem on one device, and so what to try at a shape.
class KnownChoices {
 public:
  // Where a configuration comes from, as the counter that it adds to.
  using Origin = int64_t Counters::*;
  // Returns true to take the configuration.
  using Taker = absl::FunctionRef<bool(const Bindings& config, Origin origin)>;

  // All three must outlive it.
  KnownChoices(const Problem& problem, const DeviceInfo& device, const CacheFolder& folder);

  const TunerProgramKey& program() const { return program_; }

  void Add(TunerCache decisions);
  // A search of this process, which the cache may have been unable to store.
  void Add(const Bindings& shape, const TuneResult& result);

  // Whether a search has ended in this shape's bucket. One whose winner could be verified at its
  // own shape only counts too: otherwise every start would tune another shape of the bucket.
  bool IsTuned(const Bindings& shape);
  bool HasExactDecision(const Bindings& shape) const;
  // The shape of this bucket at which a search was interrupted, and else `shape`.
  Bindings ShapeToTune(const Bindings& shape);

  // Offers what the constraints allow at this shape: the winner, the runners-up, the choices of the
  // nearest tuned shapes, and the default. Returns whether one was taken.
  bool Offer(const Bindings& shape, Taker take);

 private:
  // What the journals of a bucket say.
  struct History {
    bool finished = false;
    std::optional<Bindings> interrupted;
    std::map<std::string, TrialStatus> failures;  // By configuration.

    void Add(const std::vector<Trial>& trials);
  };

  // Only a miss needs it, so a large cache opens without it.
  struct Index {
    std::vector<ShapeKey> buckets;
    std::multimap<ShapeKey, Bindings> exact_shapes;  // By bucket.
  };

  const Index& index();
  History& HistoryOf(const ShapeKey& bucket);
  bool OfferDecision(const ShapeKey& key, Origin first, Origin others, Taker take) const;
  bool OfferNearest(const ShapeKey& bucket, Taker take);
  bool OfferDefault(const Bindings& constants, const History& history, Taker take) const;

  const Problem& problem_;
  const DeviceInfo& device_;
  const CacheFolder& folder_;
  const TunerProgramKey program_;
  TunerCache decisions_;
  std::optional<Index> index_;
  std::map<ShapeKey, History> histories_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_KNOWN_CHOICES_H_
