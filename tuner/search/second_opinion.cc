#include "hone/tuner/search/second_opinion.h"

#include "hone/tuner/search/await.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<bool> ANeighbourAgrees(const Space& space,
                                      const std::shared_ptr<const Workload>& workload,
                                      Evaluator& evaluator, const TuneOptions& options) {
  const Bindings& reference = *workload->reference_config;
  for (const Axis& axis : space.axes()) {
    for (const Value& value : axis.values) {
      Bindings neighbour = reference;
      neighbour[axis.name] = value;
      if (neighbour == reference || !space.Find(neighbour)) continue;
      HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials,
                            AwaitVerification(evaluator, {neighbour}, workload, options));
      if (trials.front().ok()) return true;
      break;
    }
  }
  return false;
}

absl::StatusOr<std::vector<Bindings>> FindConsensus(const std::vector<Bindings>& dissenters,
                                                    Workload workload, Evaluator& evaluator,
                                                    const TuneOptions& options) {
  // Kernels that do nothing agree with each other, and prove nothing.
  workload.reference_must_write = true;
  // A majority has a member in the first half.
  for (size_t first = 0; 2 * first < dissenters.size(); ++first) {
    workload.reference_config = dissenters[first];
    const auto shared = std::make_shared<const Workload>(workload);
    std::vector<Bindings> agreeing;
    for (size_t other = first; other < dissenters.size(); ++other) {
      HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials,
                            AwaitVerification(evaluator, {dissenters[other]}, shared, options));
      if (trials.front().ok()) agreeing.push_back(dissenters[other]);
      if (agreeing.empty()) break;
    }
    if (agreeing.size() >= 2 && 2 * agreeing.size() > dissenters.size()) return agreeing;
  }
  return std::vector<Bindings>();
}

}  // namespace hone
