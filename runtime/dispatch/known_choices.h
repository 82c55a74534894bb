#ifndef HONE_RUNTIME_DISPATCH_KNOWN_CHOICES_H_
#define HONE_RUNTIME_DISPATCH_KNOWN_CHOICES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/trial.h"
#include "hone/cache/tuner_cache.h"
#include "hone/problem/problem.h"
#include "hone/runtime/lookup/miss_log.h"
#include "hone/tuner/tune.h"

namespace hone {

// A call's shape, in each of the forms that a miss needs.
struct CallShape {
  Bindings constants;
  ShapeKey bucket;
  Bindings values;
};

// What searches have shown about one problem on one device, and so what to try at a shape.
class KnownChoices {
 public:
  // Where a configuration comes from, as the counter that it adds to.
  using Origin = int64_t Counters::*;
  // Returns true to take the configuration.
  using Taker = absl::FunctionRef<bool(const Bindings& config, Origin origin)>;

  // `varying` names the shape values that calls give. `problem` and `folder` must outlive it.
  KnownChoices(const Problem& problem, const std::vector<std::string>& varying, AdapterKey adapter,
               const CacheFolder& folder);

  const TunerProgramKey& program() const { return program_; }

  void Add(TunerCache decisions);
  // A search of this process, which the cache may have been unable to store.
  void Add(const Bindings& shape, const TuneResult& result);

  // Whether a search has ended in this shape's bucket. One whose winner could be verified at its
  // own shape only counts too: otherwise every start would tune another shape of the bucket.
  bool IsTuned(const CallShape& shape);
  bool HasExactDecision(const CallShape& shape) const;
  // The shape of this bucket at which a search was interrupted, and else `shape`.
  Bindings ShapeToTune(const CallShape& shape);

  // Offers what the constraints allow at this shape: the winner, the runners-up, the choices of the
  // nearest tuned shapes, and the default. Returns whether one was taken.
  bool Offer(const CallShape& shape, Taker take);

 private:
  // What the journals of a bucket say.
  struct History {
    bool finished = false;
    std::optional<Bindings> interrupted;
    std::map<std::string, TrialStatus> failures;  // By configuration.

    void Add(const std::vector<Trial>& trials);
  };

  struct Candidate {
    Bindings config;
    Origin origin = nullptr;
    bool was_allowed = false;  // At some shape, so that only what reads the shape can object.
  };
  using Candidates = std::vector<Candidate>;

  // What all the shapes of a bucket are offered. Each part is worked out when it is first needed.
  struct Menu {
    Candidates own;
    std::optional<History> history;
    std::optional<Candidates> nearest;
    std::optional<Candidates> defaults;
  };

  // Only a miss needs it, so a large cache opens without it.
  struct Index {
    std::map<std::string, std::vector<ShapeKey>> buckets;       // By their exact values.
    std::map<ShapeKey, std::map<ShapeKey, Bindings>> searched;  // By bucket, then by exact key.
  };

  void Invalidate();
  const Index& index();
  Menu& MenuOf(const ShapeKey& bucket);
  const History& HistoryOf(const ShapeKey& bucket);
  void AddChoices(const ShapeKey& key, Origin first, Origin others, Candidates& candidates) const;
  Candidates Nearest(const ShapeKey& bucket);
  Candidates Defaults(const CallShape& shape, const History& history) const;
  bool Allows(const Bindings& constants, Candidate& candidate) const;
  bool OfferStandIns(const Bindings& constants, const History& history, Taker take) const;

  const Problem& problem_;
  const AdapterKey adapter_;
  const CacheFolder& folder_;
  const TunerProgramKey program_;
  std::vector<Expression> shape_constraints_;  // Those that read what calls give.
  bool values_follow_shape_ = false;
  TunerCache decisions_;
  std::map<ShapeKey, History> own_searches_;
  std::optional<Index> index_;
  std::map<ShapeKey, Menu> menus_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCH_KNOWN_CHOICES_H_
