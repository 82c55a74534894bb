#ifndef HONE_STRATEGIES_CANDIDATE_POOL_H_
#define HONE_STRATEGIES_CANDIDATE_POOL_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hone/space/space.h"
#include "hone/strategies/gaussian_process.h"
#include "hone/strategies/ledger.h"
#include "hone/strategies/prior_models.h"

namespace hone {

// The untried configurations from which the model expects the most improvement. The pool lasts from
// one proposal to the next and evolves, so a proposal costs the same in a space of any size.
class CandidatePool {
 public:
  static constexpr size_t kSize = 512;

  // The arguments must outlive the pool.
  CandidatePool(Ledger& ledger, const PriorModels& encoder, GaussianProcess& process);

  // Scores all candidates afresh, by how far they are expected to get below `best_target`.
  void Rescore(float best_target);
  // Those of `configs` that are free and new replace the worst candidates.
  void Offer(std::vector<Config> configs);
  // Up to `count` candidates, best first.
  std::vector<Config> Best(size_t count) const;

 private:
  struct Candidate {
    std::optional<Config> config;
    float expectation = 0;
  };

  void Score(size_t slot);

  Ledger& ledger_;
  const PriorModels& encoder_;
  GaussianProcess& process_;
  std::vector<Candidate> candidates_;
  std::vector<float> scores_;
  absl::flat_hash_set<Config> members_;
  float best_target_ = 0;
};

}  // namespace hone

#endif  // HONE_STRATEGIES_CANDIDATE_POOL_H_
