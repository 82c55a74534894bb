#include "hone/runtime/crashes/watched_device.h"

#include <algorithm>
#include <set>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/util/status_macros.h"

namespace hone {

std::string WatchedDevice::CandidateOf(const KernelSource& source) const {
  std::string candidate;
  for (const Parameter& parameter : space_.parameters) {
    const auto found = std::ranges::find(source.definitions, parameter.name, &Definition::name);
    if (found == source.definitions.end()) return "";
    absl::StrAppend(&candidate, found->name, "=", found->value, "\n");
  }
  return candidate;
}

absl::StatusOr<std::unique_ptr<Kernel>> WatchedDevice::Compile(const KernelSource& source) {
  std::string candidate = CandidateOf(source);
  absl::StatusOr<std::unique_ptr<Kernel>> kernel;
  const auto compile = [&] { kernel = device_.Compile(source); };
  if (candidate.empty()) {
    compile();
  } else {
    HONE_RETURN_IF_ERROR(record_.Admit(candidate));
    record_.Watch(CrashRecord::Activity::kCompiling, candidate, compile);
  }
  const std::scoped_lock lock(mutex_);
  if (kernel.ok()) untried_[kernel->get()] = std::move(candidate);
  return kernel;
}

std::string WatchedDevice::TakeUntried(std::span<const Command> commands) {
  const std::scoped_lock lock(mutex_);
  // A launch's `defines` can replace a parameter, so one configuration's kernels may differ.
  std::set<std::string> parts;
  for (const Command& command : commands) {
    const auto* launch = std::get_if<LaunchCommand>(&command);
    if (launch == nullptr) continue;
    auto entry = untried_.extract(launch->kernel);
    if (entry) parts.insert(std::move(entry.mapped()));
  }
  return absl::StrJoin(parts, "");
}

absl::StatusOr<std::vector<absl::Duration>> WatchedDevice::Run(std::span<const Command> commands,
                                                               absl::Duration timeout) {
  const std::string candidate = TakeUntried(commands);
  if (candidate.empty()) return device_.Run(commands, timeout);
  HONE_RETURN_IF_ERROR(record_.Admit(candidate));
  absl::StatusOr<std::vector<absl::Duration>> times;
  record_.Watch(CrashRecord::Activity::kRunning, candidate,
                [&] { times = device_.Run(commands, timeout); });
  return times;
}

}  // namespace hone
