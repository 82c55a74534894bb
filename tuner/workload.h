#ifndef HONE_TUNER_WORKLOAD_H_
#define HONE_TUNER_WORKLOAD_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/problem/inputs.h"
#include "hone/problem/problem.h"
#include "hone/space/value.h"
#include "hone/tuner/input_pattern.h"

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
  // Whether the comparison must be able to refuse a kernel that does nothing of use. If it cannot,
  // random inputs get sharper values, and if that does not help the workload is refused.
  bool must_discriminate = false;
  InputPattern pattern;  // Of the inputs that are not given.
  // Whether other workers may need its data. Memory of one's own is quicker to get.
  bool is_shared = true;

  // The elements that are given for an argument of this size, here or else in the problem. Null if
  // there are none.
  absl::StatusOr<SharedBytes> InputOf(const Argument& argument, uint64_t bytes) const {
    return Given(argument, bytes, inputs, argument.data);
  }
  absl::StatusOr<SharedBytes> ExpectedOf(const Argument& argument, uint64_t bytes) const {
    return Given(argument, bytes, expected, argument.expected);
  }

 private:
  static absl::StatusOr<SharedBytes> Given(const Argument& argument, uint64_t bytes,
                                           const std::map<std::string, SharedBytes>& own,
                                           const SharedBytes& of_problem) {
    const auto found = own.find(argument.name);
    const SharedBytes& data = found == own.end() ? of_problem : found->second;
    const absl::Status fits = data ? CheckDataSize(argument, *data, bytes) : absl::OkStatus();
    if (!fits.ok()) return fits;
    return data;
  }
};

// Numbers workloads from 1, so that a number never comes to mean other data.
class WorkloadIds {
 public:
  uint64_t Of(const std::shared_ptr<const Workload>& workload) {
    return ids_.try_emplace(workload, ++last_).first->second;
  }

  // Lets go of the workloads that nobody else holds, and returns their numbers.
  std::vector<uint64_t> TakeEnded() {
    std::vector<uint64_t> ended;
    std::erase_if(ids_, [&](const auto& entry) {
      if (entry.first.use_count() != 1) return false;
      ended.push_back(entry.second);
      return true;
    });
    return ended;
  }

 private:
  std::map<std::shared_ptr<const Workload>, uint64_t> ids_;
  uint64_t last_ = 0;
};

}  // namespace hone

#endif  // HONE_TUNER_WORKLOAD_H_
