#ifndef HONE_TUNER_SEARCH_DEFERRED_STRATEGY_H_
#define HONE_TUNER_SEARCH_DEFERRED_STRATEGY_H_

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/strategies/strategy.h"

namespace hone {

// Makes a strategy when it is first needed, so that a search which has ended reads no priors. One
// that cannot be made proposes nothing.
class DeferredStrategy : public Strategy {
 public:
  using Made = absl::StatusOr<std::unique_ptr<Strategy>>;

  explicit DeferredStrategy(std::function<Made()> make) : make_(std::move(make)) {}

  const absl::Status& Start() {
    if (make_) made_ = std::exchange(make_, nullptr)();
    return status();
  }
  const absl::Status& status() const { return made_.status(); }

  std::vector<Config> Ask(int max_count) override {
    return Start().ok() ? (*made_)->Ask(max_count) : std::vector<Config>();
  }
  void Tell(const Config& config, std::optional<double> cost) override {
    if (Start().ok()) (*made_)->Tell(config, cost);
  }

 private:
  std::function<Made()> make_;
  Made made_ = nullptr;
};

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_DEFERRED_STRATEGY_H_
