#include "hone/tuner/search/ranking.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"

namespace hone {
namespace {

// A smaller difference does not last from one process to the next, however many samples show it.
constexpr double kSmallestDifference = 0.003;
// A wide interval must not make a tie, and so a winner, of a default that is clearly slower.
constexpr double kLargestTie = 0.05;

struct Score {
  const Trial* trial;
  bool barred;  // A default outside the filter is there for comparison only.
  double cost;
  double margin;
};

}  // namespace

void RankFinalists(const std::vector<Trial>& trials, const TrialLog& log,
                   const std::vector<Bindings>& incumbents, FinalRanking& ranking) {
  std::vector<Score> scores;
  for (const Trial& trial : trials) {
    const TrialLog::Entry& entry = *log.Find(trial.config);
    const double cost = log.CostOf(trial).value_or(entry.cost.value_or(0));
    const double margin = trial.time_ms > 0 ? trial.margin_ms / trial.time_ms : 0;
    scores.push_back({&trial, !entry.point, cost, std::abs(cost) * margin});
  }
  std::ranges::stable_sort(scores, {},
                           [](const Score& score) { return std::pair(score.barred, score.cost); });
  const auto ties = [fastest = scores.front()](const Score& score) {
    return !score.barred &&
           score.cost - fastest.cost <= std::clamp(std::hypot(score.margin, fastest.margin),
                                                   kSmallestDifference * std::abs(fastest.cost),
                                                   kLargestTie * std::abs(fastest.cost));
  };
  const auto beaten = std::stable_partition(scores.begin(), scores.end(), ties);
  ranking.ties = std::max(0, static_cast<int>(beaten - scores.begin()) - 1);
  const TrialLog::Entry* standard = log.DefaultEntry();
  std::ranges::stable_sort(scores.begin(), beaten, {}, [&](const Score& score) {
    const Bindings& config = score.trial->config;
    return std::pair(std::ranges::find(incumbents, config),
                     standard == nullptr || config != standard->trial.config);
  });
  ranking.ranking.clear();
  for (const Score& score : scores) {
    ranking.ranking.push_back(*score.trial);
    ranking.ranking.back().elapsed_s = log.Find(score.trial->config)->trial.elapsed_s;
  }
}

std::optional<std::string> NoiseNote(const std::vector<Trial>& ranking) {
  double widest = 0;
  for (size_t index = 1; index < ranking.size(); ++index) {
    const Trial& winner = ranking.front();
    const Trial& rival = ranking[index];
    const double doubt = std::hypot(winner.margin_ms, rival.margin_ms);
    if (rival.time_ms - doubt >= winner.time_ms * (1 - kLargestTie) || doubt == 0) continue;
    widest = std::max({widest, winner.margin_ms / winner.time_ms, rival.margin_ms / rival.time_ms});
  }
  if (widest == 0) return std::nullopt;
  return absl::StrFormat(
      "The machine was too noisy to rank the finalists: their times are uncertain by up to %.0f%%, "
      "so the winner may not be the fastest.",
      100 * widest);
}

}  // namespace hone
