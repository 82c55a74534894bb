#include "hone/strategies/prior_models.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "hone/strategies/ranking.h"

namespace hone {
namespace {

constexpr size_t kMaxPriors = 8;
constexpr size_t kMaxPoints = 96;
constexpr int kFittingSteps = 5;
constexpr size_t kFavouritesPerPrior = 48;
// Merits run from 0 to 1, and the process expects targets of mean 0 and deviation 1.
constexpr float kTypicalMerit = 0.5F;
constexpr float kMeritDeviation = 0.25F;
// Trust is how far the target falls per unit of merit.
constexpr float kInitialTrust = 3;
constexpr float kTrustDeviation = 3;
constexpr float kGoodMerit = 0.7F;
constexpr float kFeatureWeight = 1;

// 1 for the best and 0 for a failure: best / cost, where costs are positive as times are.
float Merit(double cost, double best) {
  if (cost == best) return 1;
  return static_cast<float>(std::abs(best) / (std::abs(best) + cost - best));
}

}  // namespace

PriorModels::PriorModels(const std::vector<Prior>& priors, const Encoder& encoder)
    : encoder_(encoder) {
  for (const Prior& prior : priors) {
    if (models_.size() < kMaxPriors) AddModel(prior);
  }
  std::ranges::sort(favourites_);
  favourites_.erase(std::unique(favourites_.begin(), favourites_.end()), favourites_.end());
  std::vector<double> demerits;
  demerits.reserve(favourites_.size());
  for (const Config& config : favourites_) demerits.push_back(-Encode(config).features.back());
  std::vector<Config> sorted;
  for (const size_t i : BestFirst(demerits)) sorted.push_back(std::move(favourites_[i]));
  favourites_ = std::move(sorted);
}

void PriorModels::AddModel(const Prior& prior) {
  std::vector<double> costs;
  costs.reserve(prior.size());
  for (const auto& [config, cost] : prior) {
    const bool worked = cost.has_value() && std::isfinite(*cost);
    costs.push_back(worked ? *cost : std::numeric_limits<double>::infinity());
  }
  const std::vector<size_t> chosen = Representatives(costs, kMaxPoints);
  if (chosen.empty() || std::isinf(costs[chosen[0]])) return;
  const double best = costs[chosen[0]];

  std::vector<Point> points;
  std::vector<float> targets;
  for (const size_t i : chosen) {
    points.push_back(encoder_.Encode(prior[i].config));
    targets.push_back((Merit(costs[i], best) - kTypicalMerit) / kMeritDeviation);
    if (points.size() <= kFavouritesPerPrior && std::isfinite(costs[i])) {
      favourites_.push_back(prior[i].config);
    }
  }
  Model& model = models_.emplace_back(Model{
      {}, GaussianProcess(encoder_.typical_weights(), encoder_.trend_count(), points.size(), 0)});
  model.merits.reserve(prior.size());
  for (size_t i = 0; i < prior.size(); ++i) model.merits[prior[i].config] = Merit(costs[i], best);
  model.estimate.Fit(points, targets, kFittingSteps);
  model.estimate.Reset(points);
  model.estimate.SetTargets(std::vector<std::optional<float>>(targets.begin(), targets.end()));
}

std::vector<float> PriorModels::typical_weights() const {
  std::vector<float> weights = encoder_.typical_weights();
  if (!models_.empty()) weights.push_back(kFeatureWeight);
  return weights;
}

Point PriorModels::Encode(const Config& config) const {
  Point point = encoder_.Encode(config);
  if (models_.empty()) return point;
  std::vector<float> merits;
  merits.reserve(models_.size());
  for (const Model& model : models_) {
    const auto measured = model.merits.find(config);
    merits.push_back(measured != model.merits.end()
                         ? measured->second
                         : kTypicalMerit + kMeritDeviation * model.estimate.PredictMean(point));
  }
  const auto count = static_cast<float>(merits.size());
  float mean = 0;
  for (const float merit : merits) {
    mean += merit / count;
    point.trends.push_back(kTrustDeviation * (merit - kGoodMerit) / std::sqrt(count));
  }
  point.features.push_back(mean);
  point.expectation -= kInitialTrust * (mean - kGoodMerit);
  return point;
}

}  // namespace hone
