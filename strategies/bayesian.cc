#include "hone/strategies/bayesian.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "hone/strategies/candidate_pool.h"
#include "hone/strategies/encoder.h"
#include "hone/strategies/exhaustive.h"
#include "hone/strategies/gaussian_process.h"
#include "hone/strategies/ledger.h"
#include "hone/strategies/prior_models.h"
#include "hone/strategies/ranking.h"

namespace hone {
namespace {

// These bound the time and memory of a proposal, however long the search.
constexpr size_t kMaxResults = 224;
constexpr size_t kMaxPending = 64;
constexpr size_t kMaxModelled = kMaxResults + kMaxPending + 32;
constexpr size_t kMaxBacklog = 8192;

constexpr size_t kFewestToFit = 4;
constexpr int kFittingSteps = 6;
constexpr size_t kMaxFittingInterval = 128;

// New candidates for each proposal.
constexpr size_t kRandomCandidates = 64;
constexpr size_t kMutantsOfResults = 48;
constexpr size_t kMutantsOfCandidates = 32;
constexpr size_t kParents = 5;
constexpr int kClimbingRounds = 2;

// The best of a few trials is too easy to beat, so aim at least this far below the median.
constexpr float kLeastAmbition = -2.5F;
// Except at first with priors, whose favourites are likely to be close already.
constexpr size_t kTrialsLedByPriors = 10;

constexpr size_t kFirstSampleSize = 128;

std::vector<Config> Draw(Ledger& ledger, size_t count) {
  std::vector<Config> sample;
  while (sample.size() < count) {
    std::optional<Config> config = ledger.navigator().Sample(ledger.rng());
    if (!config.has_value()) break;
    sample.push_back(*std::move(config));
  }
  return sample;
}

// Mostly of the first parents, and mostly one step away.
std::vector<Config> Mutants(Ledger& ledger, const std::vector<Config>& parents, size_t count) {
  Rng& rng = ledger.rng();
  std::vector<Config> mutants;
  while (!parents.empty() && mutants.size() < count) {
    Config& mutant = mutants.emplace_back(parents[rng.Below(1 + rng.Below(parents.size()))]);
    ledger.Mutate(mutant);
    while (rng.Below(3) == 0) ledger.Mutate(mutant);
  }
  return mutants;
}

class BayesianSearch : public StepwiseStrategy {
 public:
  BayesianSearch(const Bayesian& settings, const StrategyContext& context)
      : StepwiseStrategy(context),
        initial_samples_(settings.initial_samples),
        encoder_(ledger().navigator(), Draw(ledger(), kFirstSampleSize)),
        priors_(context.priors, encoder_),
        process_(priors_.typical_weights(), priors_.trend_count(), kMaxModelled,
                 CandidatePool::kSize),
        pool_(ledger(), priors_, process_) {}

 private:
  struct Entry {
    Config config;
    std::optional<double> cost;  // Unset while it is pending.
    float expectation = 0;
  };

  std::optional<Config> Propose() override {
    std::optional<Config> config =
        ledger().taken() < initial_samples_ ? Favourite() : MostPromising();
    if (!config.has_value()) config = ledger().AtRandom();
    if (config.has_value()) entries_.push_back({*config});
    proposed_end_ = entries_.size();
    return config;
  }

  void Learn(const Config& config, double cost) override {
    ++results_;
    for (Entry& entry : std::span(entries_).first(proposed_end_)) {
      if (entry.cost.has_value() || entry.config != config) continue;
      entry.cost = cost;
      return;
    }
    entries_.push_back({config, cost});
    if (entries_.size() > kMaxBacklog) Thin();
  }

  std::optional<Config> Favourite() {
    for (const Config& config : priors_.favourites()) {
      if (ledger().IsFree(config)) return config;
    }
    return {};
  }

  std::optional<Config> MostPromising() {
    if (results_ >= next_fit_ || entries_.size() > kMaxModelled) Thin();
    const bool rebuilt = thinned_;
    if (rebuilt) Rebuild();
    for (size_t i = process_.size(); i < entries_.size(); ++i) process_.Add(Encode(entries_[i]));

    const std::vector<double> costs = Costs();
    const std::vector<float> scores = NormalScores(costs);
    std::vector<std::optional<float>> targets(entries_.size());
    std::vector<const Config*> measured;
    for (size_t i = 0; i < entries_.size(); ++i) {
      if (!entries_[i].cost.has_value()) continue;
      targets[i] = scores[measured.size()] - entries_[i].expectation;
      measured.push_back(&entries_[i].config);
    }
    process_.SetTargets(targets);
    pool_.Rescore(TargetToBeat(scores));

    std::vector<Config> leaders;
    for (const size_t i : BestFirst(costs)) {
      if (leaders.size() < kParents) leaders.push_back(*measured[i]);
    }
    if (rebuilt) pool_.Offer(priors_.favourites());
    pool_.Offer(Draw(ledger(), kRandomCandidates));
    pool_.Offer(Mutants(ledger(), leaders, kMutantsOfResults));
    for (int round = 0; round < kClimbingRounds; ++round) {
      pool_.Offer(Mutants(ledger(), pool_.Best(kParents), kMutantsOfCandidates));
    }
    std::vector<Config> best = pool_.Best(1);
    if (best.empty()) return {};
    return std::move(best[0]);
  }

  float TargetToBeat(const std::vector<float>& scores) {
    const bool following_priors =
        !priors_.favourites().empty() && ledger().taken() < kTrialsLedByPriors;
    const float ambition = following_priors ? 0 : kLeastAmbition;
    return scores.empty() ? ambition : std::min(ambition, std::ranges::min(scores));
  }

  Point Encode(Entry& entry) const {
    Point point = priors_.Encode(entry.config);
    entry.expectation = point.expectation;
    return point;
  }

  // Of the entries that have one, in order.
  std::vector<double> Costs() const {
    std::vector<double> costs;
    for (const Entry& entry : entries_) {
      if (entry.cost.has_value()) costs.push_back(*entry.cost);
    }
    return costs;
  }

  // Keeps representative results, followed by the latest pending proposals.
  void Thin() {
    const auto pending = std::ranges::stable_partition(
        entries_, [](const Entry& entry) { return entry.cost.has_value(); });
    std::vector<Entry> kept;
    for (const size_t i : Representatives(Costs(), kMaxResults))
      kept.push_back(std::move(entries_[i]));
    const auto latest = static_cast<ptrdiff_t>(std::min(pending.size(), kMaxPending));
    kept.insert(kept.end(), pending.end() - latest, pending.end());
    entries_ = std::move(kept);
    proposed_end_ = entries_.size();
    thinned_ = true;
  }

  void Rebuild() {
    std::vector<Point> points;
    points.reserve(entries_.size());
    for (Entry& entry : entries_) points.push_back(Encode(entry));
    if (results_ >= next_fit_) {
      std::vector<float> targets = NormalScores(Costs());
      for (size_t i = 0; i < targets.size(); ++i) targets[i] -= points[i].expectation;
      if (targets.size() >= kFewestToFit) {
        process_.Fit(std::span(points).first(targets.size()), targets, kFittingSteps);
      }
      next_fit_ = results_ + std::clamp<size_t>(results_ / 5, 2, kMaxFittingInterval);
    }
    process_.Reset(points);
    thinned_ = false;
  }

  size_t initial_samples_;
  Encoder encoder_;
  PriorModels priors_;
  GaussianProcess process_;
  CandidatePool pool_;
  std::vector<Entry> entries_;
  bool thinned_ = false;     // Otherwise the process holds the first entries, in this order.
  size_t proposed_end_ = 0;  // No entry from here on is pending.
  size_t results_ = 0;
  size_t next_fit_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const Bayesian& settings,
                                                         const StrategyContext& context) {
  if (settings.initial_samples < 0) {
    return absl::InvalidArgumentError("Bayesian: initial_samples must be 0 or more");
  }
  // There is no choice to model.
  if (context.space.size().value_or(2) < 2) return CreateStrategy(Exhaustive{}, context);
  return std::make_unique<BayesianSearch>(settings, context);
}

}  // namespace hone
