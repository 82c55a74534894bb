#ifndef HONE_TUNER_HOST_REFERENCE_H_
#define HONE_TUNER_HOST_REFERENCE_H_

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/problem/problem.h"
#include "hone/tuner/workload.h"

namespace hone {

// A problem's inputs and outputs in host memory, by argument name.
struct HostBuffers {
  std::map<std::string, std::string, std::less<>> bytes;

  // Empty if there is no such buffer.
  template <typename T>
  std::span<T> Get(std::string_view name) {
    const auto found = bytes.find(name);
    if (found == bytes.end()) return {};
    return {reinterpret_cast<T*>(found->second.data()), found->second.size() / sizeof(T)};
  }
};

// Computes the right outputs in place. Inputs arrive filled, and `write` buffers zeroed.
using HostReference = std::function<absl::Status(const Bindings& shape, HostBuffers& buffers)>;

// Runs the reference on the workload's inputs, and makes its results the expected outputs.
absl::Status AddExpectedOutputs(const Problem& problem, const Bindings& constants,
                                const HostReference& reference, Workload& workload);

}  // namespace hone

#endif  // HONE_TUNER_HOST_REFERENCE_H_
