#ifndef HONE_STRATEGIES_PRIOR_MODELS_H_
#define HONE_STRATEGIES_PRIOR_MODELS_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hone/space/space.h"
#include "hone/strategies/encoder.h"
#include "hone/strategies/gaussian_process.h"
#include "hone/strategies/strategy.h"

namespace hone {

// What other devices and shapes say of any configuration: their measurement, or else an estimate.
class PriorModels {
 public:
  // Uses the first eight in which something worked. `encoder` must outlive this.
  PriorModels(const std::vector<Prior>& priors, const Encoder& encoder);

  // The configurations that did best, the most promising first.
  const std::vector<Config>& favourites() const { return favourites_; }

  // These are the encoder's, with the priors' opinions added. Each prior's is a trend, so the model
  // learns how far to trust it.
  std::vector<float> typical_weights() const;
  size_t trend_count() const { return encoder_.trend_count() + models_.size(); }
  Point Encode(const Config& config) const;

 private:
  struct Model {
    absl::flat_hash_map<Config, float> merits;
    GaussianProcess estimate;
  };

  void AddModel(const Prior& prior);

  const Encoder& encoder_;
  std::vector<Model> models_;
  std::vector<Config> favourites_;
};

}  // namespace hone

#endif  // HONE_STRATEGIES_PRIOR_MODELS_H_
