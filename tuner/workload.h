#ifndef HONE_TUNER_WORKLOAD_H_
#define HONE_TUNER_WORKLOAD_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "hone/problem/problem.h"
#include "hone/space/value.h"

namespace hone {

// The data that candidates run on, and what their outputs must be.
struct Workload {
  Bindings shape;
  // Elements by argument name. An input that is not here is made as the problem describes it.
  std::map<std::string, SharedBytes> inputs;
  // The right outputs are the first there is of: these, the problem's files, those of its
  // reference launches, and those of `reference_config`.
  std::map<std::string, SharedBytes> expected;
  std::optional<Bindings> reference_config;
  // Whether a reference that changes no output is refused.
  bool reference_must_write = false;
};

// Numbers workloads from 1, so that a number never comes to mean other data.
class WorkloadIds {
 public:
  uint64_t Of(const std::shared_ptr<const Workload>& workload) {
    std::erase_if(ids_, [](const auto& entry) { return entry.first.use_count() == 1; });
    return ids_.try_emplace(workload, ++last_).first->second;
  }

 private:
  std::map<std::shared_ptr<const Workload>, uint64_t> ids_;
  uint64_t last_ = 0;
};

}  // namespace hone

#endif  // HONE_TUNER_WORKLOAD_H_
