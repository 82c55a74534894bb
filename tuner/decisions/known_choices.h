#ifndef HONE_TUNER_DECISIONS_KNOWN_CHOICES_H_
#define HONE_TUNER_DECISIONS_KNOWN_CHOICES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "hone/cache/refutation.h"
#include "hone/cache/tuner_cache.h"
#include "hone/problem/problem.h"
#include "hone/tuner/decisions/stored_decisions.h"
#include "hone/tuner/tune_result.h"

namespace hone {

// A shape, in each of the forms that choosing for it needs.
struct CallShape {
  Bindings constants;
  ShapeKey bucket;
  Bindings values;
};

// What searches have shown about one problem on one device, and so what to try at a shape.
class KnownChoices {
 public:
  enum class Origin : uint8_t { kWinner, kRunnerUp, kNearestShape, kDefault };
  // Returns true to take the configuration.
  using Taker = absl::FunctionRef<bool(const Bindings& config, Origin origin)>;

  // `varying` names the shape values that differ from call to call.
  KnownChoices(StoredDecisions stored, const std::vector<std::string>& varying);

  const TunerProgramKey& program() const { return stored_.program(); }
  CallShape Describe(Bindings shape) const;

  void Add(TunerCache decisions);
  // A search of this process, which the cache may have been unable to store. Returns whether it has
  // removed a choice that other shapes may be using.
  bool Add(const Bindings& shape, const TuneResult& result);

  // Whether a search has ended in this shape's bucket. One whose winner could be verified at its
  // own shape only counts too: otherwise every start would tune another shape of the bucket.
  bool IsTuned(const CallShape& shape);
  // Whether a decision serves this shape, even one that is not finished.
  bool HasDecision(const CallShape& shape);
  // The shape of this bucket at which a search is to go on, and else `shape`.
  Bindings ShapeToTune(const CallShape& shape);

  // Each offers what the constraints allow at this shape, and returns whether one was taken.
  // The winner and the runners-up, of the shape and then of its bucket.
  bool OfferDecided(const CallShape& shape, Taker take);
  // The default, and where that cannot run the first few configurations. None that is known to
  // fail.
  bool OfferDefault(const CallShape& shape, Taker take);
  // Both of those, with the choices of the nearest tuned shapes in between.
  bool Offer(const CallShape& shape, Taker take);

 private:
  // What the searches of a bucket have shown.
  struct History {
    Failures failures;
    bool has_trials = false;
    bool finished = false;
    std::optional<Bindings> unfinished;
  };

  struct Candidate {
    Bindings config;
    Origin origin = Origin::kDefault;
    bool was_allowed = false;  // At some shape, so that only what reads the shape can object.
  };
  using Candidates = std::vector<Candidate>;

  // What all the shapes of a bucket are offered. Each part is worked out when it is first needed.
  struct Menu {
    Candidates own;
    bool finished = false;
    std::optional<History> history;
    std::optional<Candidates> nearest;
    std::optional<Candidates> defaults;
  };

  // Only a miss needs it, so a large cache opens without it.
  struct Index {
    std::map<std::string, std::vector<ShapeKey>> buckets;       // By their exact values.
    std::map<ShapeKey, std::map<ShapeKey, Bindings>> searched;  // By bucket, then by exact key.
    std::map<std::string, std::vector<Bindings>> journalled;    // By their exact values.
    std::map<std::string, Failures> wrong_results;              // The same.
  };

  void Invalidate();
  Index& index();
  Menu& MenuOf(const CallShape& shape);
  const History& HistoryOf(const CallShape& shape);
  // Those of the bucket. If it was never searched, the wrong results of the other buckets.
  const Failures& FailuresOfDefaults(const CallShape& shape);
  Candidates Nearest(const ShapeKey& bucket);
  Candidates Defaults(const CallShape& shape, const Failures& failures) const;
  bool Allows(const Bindings& constants, Candidate& candidate) const;
  bool OfferAllowed(const CallShape& shape, Candidates& candidates, Taker take) const;
  static void AddChoices(const std::optional<Decision>& decision, Origin first, Origin others,
                         Candidates& candidates);

  StoredDecisions stored_;
  const Problem& problem_;
  std::vector<Expression> shape_constraints_;  // Those that read what varies.
  bool values_follow_shape_ = false;
  std::map<ShapeKey, History> own_searches_;
  std::optional<Index> index_;
  std::map<ShapeKey, Menu> menus_;
};

}  // namespace hone

#endif  // HONE_TUNER_DECISIONS_KNOWN_CHOICES_H_
