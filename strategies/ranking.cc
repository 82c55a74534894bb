#include "hone/strategies/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hone {
namespace {

constexpr double kWeightOfWorseHalf = 0.6;

// Tukey's approximation, good to 0.02 within three deviations.
double NormalQuantile(double p) { return 4.91 * (std::pow(p, 0.14) - std::pow(1 - p, 0.14)); }

}  // namespace

std::vector<size_t> BestFirst(const std::vector<double>& costs) {
  std::vector<size_t> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return costs[i]; });
  return order;
}

std::vector<size_t> Representatives(const std::vector<double>& costs, size_t count) {
  std::vector<size_t> order = BestFirst(costs);
  if (order.size() <= count) return order;
  const size_t best = count / 2;
  for (size_t i = best; i < count; ++i) {
    order[i] = order[best + (i - best) * (order.size() - best) / (count - best)];
  }
  order.resize(count);
  return order;
}

std::vector<float> NormalScores(const std::vector<double>& costs) {
  const std::vector<size_t> order = BestFirst(costs);
  std::vector<float> scores(costs.size());
  for (size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && costs[order[end]] == costs[order[first]]) ++end;
    const double rank = static_cast<double>(first + end) / 2;
    double score = NormalQuantile(rank / static_cast<double>(order.size()));
    if (score > 0) score *= kWeightOfWorseHalf;
    for (size_t i = first; i < end; ++i) scores[order[i]] = static_cast<float>(score);
  }
  return scores;
}

}  // namespace hone
