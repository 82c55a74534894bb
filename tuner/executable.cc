#include "hone/tuner/executable.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/status_macros.h"

namespace hone {

DeviceFacts FactsOf(const DeviceInfo& device) {
  return {.api = device.adapter.api,
          .is_cpu = device.kind == DeviceKind::kCpu,
          .max_group_size = device.limits.max_group_size,
          .local_memory_bytes = device.limits.local_memory_bytes,
          .subgroup_size = device.limits.subgroup_size,
          .min_subgroup_size = device.limits.min_subgroup_size,
          .max_subgroup_size = device.limits.max_subgroup_size,
          .compute_units = device.limits.compute_units,
          .dynamic_local_memory_bytes =
              std::max(device.limits.local_memory_bytes, device.limits.dynamic_local_memory_bytes)};
}

KernelSource SourceOf(const PlannedLaunch& launch) {
  KernelSource source = {.name = launch.source.name,
                         .code = launch.source.code,
                         .entry = launch.entry,
                         .options = launch.source.options,
                         .local = launch.local,
                         .subgroup_size = launch.subgroup_size,
                         .arguments = launch.declared,
                         .cluster = launch.cluster,
                         .cooperative = launch.cooperative};
  for (const auto& [name, value] : launch.definitions) {
    const bool kernel_only =
        std::ranges::find(launch.kernel_only, name) != launch.kernel_only.end();
    source.definitions.push_back({name, value, /*used_elsewhere=*/!kernel_only});
  }
  return source;
}

SourceKey KeyOf(const KernelSource& source) {
  Fingerprinter fingerprint;
  fingerprint.Add(source.entry).Add(absl::StrJoin(source.options, "\n"));
  fingerprint.Add(absl::StrCat(absl::StrJoin(source.local, " "), " ", source.subgroup_size));
  if (source.cooperative || source.cluster != Dimensions{1, 1, 1}) {
    fingerprint.Add(absl::StrCat(absl::StrJoin(source.cluster, " "), " ", source.cooperative));
  }
  for (const Definition& definition : source.definitions) {
    fingerprint.Add(definition.name).Add(definition.value);
  }
  return {source.code.get(), fingerprint.Finish(), FingerprintOf(source.arguments)};
}

std::string Executable::Fingerprint() const {
  Fingerprinter fingerprint;
  fingerprint.Add(absl::StrJoin(plan.arguments, ","));
  for (size_t index = 0; index < kernels.size(); ++index) {
    const PlannedLaunch& launch = plan.launches[index];
    fingerprint.Add(kernels[index]->CodeFingerprint());
    fingerprint.Add(absl::StrJoin(launch.groups, ",")).Add(absl::StrJoin(launch.arguments, ","));
  }
  return fingerprint.Finish();
}

std::vector<LaunchCommand> Executable::Bind(
    const std::function<KernelArgument(size_t)>& memory) const {
  using Kind = DeclaredArgument::Kind;
  std::vector<LaunchCommand> commands;
  for (const PlannedLaunch& launch : plan.launches) {
    LaunchCommand command = {.kernel = kernels[commands.size()].get(), .groups = launch.groups};
    for (const size_t position : launch.arguments) {
      const DeclaredArgument& declared = launch.declared[command.arguments.size()];
      if (declared.kind == Kind::kScalar) {
        command.arguments.emplace_back(
            Scalar{plan.arguments[position], static_cast<uint32_t>(SizeOf(declared.type))});
      } else if (declared.kind == Kind::kLocalMemory) {
        command.arguments.emplace_back(LocalMemory{plan.arguments[position]});
      } else {
        command.arguments.push_back(declared.kind == Kind::kSampler ? Sampler() : memory(position));
      }
    }
    commands.push_back(std::move(command));
  }
  return commands;
}

absl::StatusOr<Executable> Compile(Device& device, Plan plan) {
  return Compile(
      [&](const KernelSource& source) -> absl::StatusOr<std::shared_ptr<const Kernel>> {
        return device.Compile(source);
      },
      std::move(plan));
}

absl::StatusOr<Executable> Compile(Compiler compiler, Plan plan) {
  Executable executable = {.plan = std::move(plan)};
  for (const PlannedLaunch& launch : executable.plan.launches) {
    HONE_ASSIGN_OR_RETURN(executable.kernels.emplace_back(), compiler(SourceOf(launch)));
  }
  return executable;
}

}  // namespace hone
