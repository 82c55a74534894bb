#ifndef HONE_TUNER_CLUSTER_CLUSTER_H_
#define HONE_TUNER_CLUSTER_CLUSTER_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/problem/problem.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/cluster/cluster_evaluator.h"
#include "hone/tuner/cluster/link.h"

namespace hone {

// Tunes on servers, wherever they are. The strategy, the journal and the cache stay here.
class Cluster {
 public:
  // At least one link. They must outlive it.
  explicit Cluster(std::vector<Link*> links, ClusterTimeouts timeouts = {})
      : links_(std::move(links)), timeouts_(timeouts) {}

  // Tunes for the commonest model of device, and in `other_devices` for each further one. Those run
  // on threads of their own, which call the config's functions but report no progress. A model
  // whose tuning fails is a note on another's, and an error if there is no other.
  absl::StatusOr<Tuning> Autotune(const Problem& problem, const std::string& selector,
                                  const AutoTuningConfig& config);

 private:
  const std::vector<Link*> links_;
  const ClusterTimeouts timeouts_;
  uint64_t round_ = 0;
};

// As AutotuneInWorkers, but a selector of several devices ("vulkan:0,1", "all") uses them all.
absl::StatusOr<Tuning> AutotuneOnDevices(const Problem& problem, const std::string& selector,
                                         const AutoTuningConfig& config = {});

}  // namespace hone

#endif  // HONE_TUNER_CLUSTER_CLUSTER_H_
