#ifndef HONE_TUNER_EXECUTABLE_H_
#define HONE_TUNER_EXECUTABLE_H_

#include <compare>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem.h"

// Where a problem meets a device.

namespace hone {

DeviceFacts FactsOf(const DeviceInfo& device);

KernelSource SourceOf(const PlannedLaunch& launch);

// Tells apart the sources of one problem.
struct SourceKey {
  const std::string* code;  // The problem keeps it alive.
  std::string build;        // A fingerprint of all else that decides the binary.
  std::string arguments;    // And one of the declared arguments.

  friend auto operator<=>(const SourceKey&, const SourceKey&) = default;
};
SourceKey KeyOf(const KernelSource& source);

// A plan with its kernels.
struct Executable {
  Plan plan;
  std::vector<std::shared_ptr<const Kernel>> kernels;  // One for each launch.

  // Equal for two executables only if they do the same.
  std::string Fingerprint() const;

  // `memory` gives the buffer or image at a position in Problem::arguments.
  std::vector<LaunchCommand> Bind(const std::function<KernelArgument(size_t)>& memory) const;
};

using Compiler =
    absl::FunctionRef<absl::StatusOr<std::shared_ptr<const Kernel>>(const KernelSource&)>;
absl::StatusOr<Executable> Compile(Compiler compiler, Plan plan);
absl::StatusOr<Executable> Compile(Device& device, Plan plan);

}  // namespace hone

#endif  // HONE_TUNER_EXECUTABLE_H_
