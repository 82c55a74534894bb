#include "hone/strategies/candidate_pool.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace hone {
namespace {

constexpr float kVacant = -1;
// A model fitted to few trials is too sure of itself.
constexpr float kBoldness = 1.4F;

float ExpectedImprovement(float gap, float deviation) {
  const float z = gap / (deviation * std::numbers::sqrt2_v<float>);
  const float density =
      std::exp(-z * z) * std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  // Also turns NaN into 0.
  return std::max(0.0F, gap * std::erfc(-z) / 2 + deviation * density);
}

// The `count` slots with the highest sign * score, in that order.
std::vector<size_t> TopSlots(const std::vector<float>& scores, size_t count, float sign) {
  std::vector<size_t> slots(scores.size());
  std::iota(slots.begin(), slots.end(), 0);
  std::ranges::partial_sort(slots, slots.begin() + static_cast<ptrdiff_t>(count), {},
                            [&](size_t slot) { return std::pair(-sign * scores[slot], slot); });
  slots.resize(count);
  return slots;
}

}  // namespace

CandidatePool::CandidatePool(Ledger& ledger, const PriorModels& encoder, GaussianProcess& process)
    : ledger_(ledger),
      encoder_(encoder),
      process_(process),
      candidates_(kSize),
      scores_(kSize, kVacant) {}

void CandidatePool::Score(size_t slot) {
  const auto [mean, deviation] = process_.PredictCandidate(slot);
  scores_[slot] = ExpectedImprovement(best_target_ - mean - candidates_[slot].expectation,
                                      kBoldness * deviation);
}

void CandidatePool::Rescore(float best_target) {
  best_target_ = best_target;
  for (size_t slot = 0; slot < kSize; ++slot) {
    const std::optional<Config>& config = candidates_[slot].config;
    scores_[slot] = kVacant;
    if (config.has_value() && !ledger_.IsTaken(*config)) Score(slot);
  }
}

void CandidatePool::Offer(std::vector<Config> configs) {
  std::vector<Config> admitted;
  for (Config& config : configs) {
    if (admitted.size() < kSize / 2 && !members_.contains(config) && ledger_.IsFree(config)) {
      members_.insert(config);
      admitted.push_back(std::move(config));
    }
  }
  const std::vector<size_t> slots = TopSlots(scores_, admitted.size(), -1);
  std::vector<Point> points;
  points.reserve(slots.size());
  for (size_t i = 0; i < slots.size(); ++i) {
    Candidate& candidate = candidates_[slots[i]];
    if (candidate.config.has_value()) members_.erase(*candidate.config);
    points.push_back(encoder_.Encode(admitted[i]));
    candidate = {std::move(admitted[i]), points.back().expectation};
  }
  process_.SetCandidates(slots, points);
  for (const size_t slot : slots) Score(slot);
}

std::vector<Config> CandidatePool::Best(size_t count) const {
  std::vector<Config> best;
  for (const size_t slot : TopSlots(scores_, count, 1)) {
    const std::optional<Config>& config = candidates_[slot].config;
    if (config.has_value() && scores_[slot] != kVacant) best.push_back(*config);
  }
  return best;
}

}  // namespace hone
