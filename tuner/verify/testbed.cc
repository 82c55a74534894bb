#include "hone/tuner/verify/testbed.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "hone/tuner/verify/poison.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<std::unique_ptr<Testbed>> Testbed::Create(Device& device, const Problem& problem,
                                                         std::shared_ptr<const Workload> workload,
                                                         Options options) {
  const Bindings constants = Constants(workload->shape, FactsOf(device.info()));
  std::unique_ptr<Testbed> testbed(new Testbed(device, problem, std::move(workload), options));
  for (size_t position = 0; position < problem.arguments.size(); ++position) {
    const Argument& argument = problem.arguments[position];
    if (!argument.is_input() && !argument.is_output()) continue;
    HONE_ASSIGN_OR_RETURN(const uint64_t bytes, BufferBytes(argument, constants));
    HONE_ASSIGN_OR_RETURN(GuardedBuffer working, GuardedBuffer::Create(device, bytes, position));
    HONE_ASSIGN_OR_RETURN(GuardedBuffer initial, GuardedBuffer::Create(device, bytes, position));
    if (!argument.is_input()) HONE_RETURN_IF_ERROR(initial.Fill(kPoison));
    testbed->slots_.emplace(position, Slot{&argument, std::move(working), std::move(initial)});
  }
  HONE_RETURN_IF_ERROR(testbed->LoadInputs(testbed->workload_->pattern));
  return testbed;
}

const Testbed::Slot& Testbed::SlotOf(const Argument& argument) const {
  return slots_.at(&argument - problem_.arguments.data());
}

uint64_t Testbed::LongestInput() const {
  uint64_t longest = 0;
  for (const auto& [position, slot] : slots_) {
    longest = std::max<uint64_t>(longest, slot.input.bytes.size() / SizeOf(slot.argument->type));
  }
  return longest;
}

absl::StatusOr<Blob> Testbed::Share(const std::string& name, size_t bytes,
                                    const SharedBlobs::Filler& fill) {
  return options_.blobs->Obtain({options_.workload_id, std::hash<std::string>()(name)}, bytes,
                                fill);
}

absl::Status Testbed::LoadInputs(const InputPattern& pattern) {
  const Bindings constants = Constants(workload_->shape, FactsOf(device_.info()));
  for (auto& [position, slot] : slots_) {
    const Argument& input = *slot.argument;
    if (!input.is_input()) continue;
    HONE_ASSIGN_OR_RETURN(const SharedBytes given, workload_->InputOf(input, slot.working.bytes()));
    if (given != nullptr) {
      slot.input = {given, std::as_bytes(std::span(*given))};
      continue;
    }
    const auto fill = [&](std::span<std::byte> to) {
      return FillInput(problem_, input, constants, pattern, to);
    };
    // Other patterns are tried while the outputs are being shared, and sharing does not nest.
    HONE_ASSIGN_OR_RETURN(slot.input, pattern == workload_->pattern
                                          ? Share("input " + input.name, slot.working.bytes(), fill)
                                          : SharedBlobs().Obtain({}, slot.working.bytes(), fill));
  }
  pattern_ = pattern;
  return UploadInputs();
}

absl::Status Testbed::UploadInputs() {
  for (const auto& [position, slot] : slots_) {
    if (slot.argument->is_input()) HONE_RETURN_IF_ERROR(slot.initial.Store(slot.input.bytes));
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Testbed::InitialBuffersAreIntact() {
  for (const auto& [position, slot] : slots_) {
    HONE_ASSIGN_OR_RETURN(const std::optional<int64_t> stray, slot.initial.FindStrayWrite());
    if (stray) return false;
    if (!slot.argument->is_input()) continue;
    HONE_ASSIGN_OR_RETURN(const Bytes contents, Fetch(slot.initial));
    if (!SameBytes(contents, slot.input.bytes)) return false;
  }
  return true;
}

absl::StatusOr<BoundExecutable> Testbed::Bind(const Executable& executable) {
  if (executable.kernels.empty()) {
    return absl::FailedPreconditionError("it launches no workgroup at this shape");
  }
  BoundExecutable bound;
  for (const PlannedLaunch& launch : executable.plan.launches) {
    for (const size_t position : launch.arguments) {
      if (problem_.arguments[position].access != Access::kScratch ||
          bound.scratch.contains(position)) {
        continue;
      }
      HONE_ASSIGN_OR_RETURN(
          GuardedBuffer scratch,
          GuardedBuffer::Create(device_, executable.plan.arguments[position], position));
      bound.scratch.emplace(position, std::move(scratch));
    }
  }
  for (LaunchCommand& launch : executable.Bind(problem_, [&](size_t position) {
         const auto slot = slots_.find(position);
         return (slot != slots_.end() ? slot->second.working : bound.scratch.at(position))
             .contents();
       })) {
    HONE_RETURN_IF_ERROR(launch.kernel->Check(launch.groups, launch.arguments));
    bound.routine.launches.emplace_back(std::move(launch));
  }
  for (const auto& [position, slot] : slots_) {
    if (slot.argument->access != Access::kReadWrite) continue;
    bound.routine.preparation.emplace_back(CopyCommand{slot.initial.whole(), slot.working.whole()});
  }
  if (options_.cache_flush) {
    bound.routine.preparation.emplace_back(FillCommand{*options_.cache_flush, 0});
  }
  return bound;
}

absl::StatusOr<double> Testbed::Launch(const BoundExecutable& executable, const CommandRunner& run,
                                       Timing timing) {
  for (const auto& [position, scratch] : executable.scratch) {
    HONE_RETURN_IF_ERROR(scratch.Fill(kPoison));
  }
  std::vector<Command> commands;
  for (const auto& [position, slot] : slots_) {
    commands.emplace_back(CopyCommand{slot.initial.whole(), slot.working.whole()});
  }
  if (timing == Timing::kWanted && options_.cache_flush) {
    commands.emplace_back(FillCommand{*options_.cache_flush, 0});
  }
  const std::vector<Command>& launches = executable.routine.launches;
  commands.emplace_back(StartTimer{});
  commands.insert(commands.end(), launches.begin(), launches.end());
  commands.emplace_back(StopTimer{});
  HONE_ASSIGN_OR_RETURN(const std::vector<double> times, run(commands));
  return times.front();
}

absl::StatusOr<Bytes> Testbed::Fetch(const GuardedBuffer& buffer) {
  if (fetched_.size() < buffer.bytes()) fetched_.resize(buffer.bytes());
  const std::span<std::byte> contents = std::span(fetched_).first(buffer.bytes());
  HONE_RETURN_IF_ERROR(buffer.Load(contents));
  return contents;
}

uint64_t TestbedBytes(const Problem& problem, const Bindings& constants) {
  uint64_t total = 0;
  for (const Argument& argument : problem.arguments) {
    if (!argument.is_input() && !argument.is_output()) continue;
    total += BufferBytes(argument, constants).value_or(0) * (argument.is_output() ? 3 : 2);
  }
  return total;
}

}  // namespace hone
