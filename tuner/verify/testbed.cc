#include "hone/tuner/verify/testbed.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/problem/inputs.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Tells an unwritten element from one whose right value has the bits of the first poison.
constexpr uint32_t kSecondPoison = 0x5A5A5A5A;
// The part of a workload that holds all its right outputs. An input's is its position.
constexpr uint64_t kOutputs = ~uint64_t{0};

bool Equal(Bytes a, Bytes b) { return a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0; }

absl::StatusOr<Blob> AsBlob(const absl::StatusOr<SharedBytes>& data) {
  HONE_RETURN_IF_ERROR(data.status());
  return *data == nullptr ? Blob() : Blob{*data, std::as_bytes(std::span(**data))};
}

absl::StatusOr<Finding> InspectGuards(const Argument& argument, const GuardedBuffer& buffer) {
  HONE_ASSIGN_OR_RETURN(const std::optional<int64_t> offset, buffer.FindStrayWrite());
  if (!offset) return Finding();
  const auto size = static_cast<int64_t>(SizeOf(argument.type));
  const int64_t index = (*offset < 0 ? *offset - size + 1 : *offset) / size;
  return Finding{TrialStatus::kOutOfBounds,
                 absl::StrCat("wrote ", argument.name, "[", index, "], but ", argument.name,
                              " has ", buffer.bytes() / size, " elements")};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Testbed>> Testbed::Create(Device& device, const Problem& problem,
                                                         std::shared_ptr<const Workload> workload,
                                                         Options options) {
  const Bindings constants = Constants(workload->shape, FactsOf(device.info()));
  std::unique_ptr<Testbed> testbed(new Testbed(device, problem, std::move(workload), options));
  for (size_t position = 0; position < problem.arguments.size(); ++position) {
    const Argument& argument = problem.arguments[position];
    if (!argument.is_input() && !argument.is_output()) continue;
    HONE_RETURN_IF_ERROR(testbed->AddSlot(position, constants));
  }
  HONE_RETURN_IF_ERROR(testbed->FindGivenOutputs());
  HONE_RETURN_IF_ERROR(testbed->Upload());
  return testbed;
}

absl::Status Testbed::AddSlot(size_t position, const Bindings& constants) {
  const Argument& argument = problem_.arguments[position];
  HONE_ASSIGN_OR_RETURN(const uint64_t bytes, BufferBytes(argument, constants));
  HONE_ASSIGN_OR_RETURN(GuardedBuffer working, GuardedBuffer::Create(device_, bytes, position));
  HONE_ASSIGN_OR_RETURN(GuardedBuffer initial, GuardedBuffer::Create(device_, bytes, position));
  Slot slot = {&argument, std::move(working), std::move(initial)};
  HONE_ASSIGN_OR_RETURN(slot.input, AsBlob(workload_->InputOf(argument, bytes)));
  HONE_ASSIGN_OR_RETURN(slot.expected, AsBlob(workload_->ExpectedOf(argument, bytes)));
  if (argument.is_input() && slot.input.owner == nullptr) {
    HONE_ASSIGN_OR_RETURN(slot.input, options_.blobs->Obtain({options_.workload_id, position},
                                                             bytes, [&](std::span<std::byte> to) {
                                                               return FillInput(argument, constants,
                                                                                to);
                                                             }));
  }
  if (argument.is_output() && options_.device_comparison != nullptr) {
    HONE_ASSIGN_OR_RETURN(slot.expected_on_device, GuardedBuffer::Create(device_, bytes, position));
  }
  slots_.emplace(position, std::move(slot));
  return absl::OkStatus();
}

absl::Status Testbed::FindGivenOutputs() {
  has_expected_ = std::ranges::any_of(
      slots_, [](const auto& slot) { return slot.second.expected.owner != nullptr; });
  if (has_expected_) return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(const Blob outputs, options_.blobs->Find({options_.workload_id, kOutputs}));
  if (outputs.owner != nullptr) AdoptOutputs(outputs);
  return absl::OkStatus();
}

void Testbed::AdoptOutputs(const Blob& outputs) {
  size_t offset = 0;
  for (auto& [position, slot] : slots_) {
    if (!slot.argument->is_output()) continue;
    slot.expected = {outputs.owner, outputs.bytes.subspan(offset, slot.working.bytes())};
    offset += slot.working.bytes();
  }
  has_expected_ = true;
}

absl::Status Testbed::Upload() {
  for (auto& [position, slot] : slots_) {
    HONE_RETURN_IF_ERROR(slot.argument->is_input() ? slot.initial.Store(slot.input.bytes)
                                                   : slot.initial.Fill(kPoison));
  }
  return has_expected_ ? UploadExpected() : absl::OkStatus();
}

absl::Status Testbed::UploadExpected() {
  for (auto& [position, slot] : slots_) {
    if (!slot.argument->is_output()) continue;
    slot.bounds = BoundsFor(*slot.argument, slot.expected.bytes);
    if (slot.expected_on_device) {
      HONE_RETURN_IF_ERROR(slot.expected_on_device->Store(slot.expected.bytes));
    }
    if (slot.argument->is_input()) continue;
    if (const auto poison = SpecialPoison(slot.argument->type, slot.expected.bytes, slot.bounds)) {
      HONE_RETURN_IF_ERROR(slot.initial.Store(*poison));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<BoundExecutable> Testbed::Enter(const Executable& executable) {
  if (executable.kernels.empty()) {
    return absl::FailedPreconditionError("it launches no workgroup at this shape");
  }
  BoundExecutable candidate;
  for (const PlannedLaunch& launch : executable.plan.launches) {
    for (const size_t position : launch.arguments) {
      if (problem_.arguments[position].access != Access::kScratch ||
          candidate.scratch.contains(position)) {
        continue;
      }
      HONE_ASSIGN_OR_RETURN(
          GuardedBuffer scratch,
          GuardedBuffer::Create(device_, executable.plan.arguments[position], position));
      candidate.scratch.emplace(position, std::move(scratch));
    }
  }
  for (LaunchCommand& launch : executable.Bind(problem_, [&](size_t position) {
         const auto slot = slots_.find(position);
         return (slot != slots_.end() ? slot->second.working : candidate.scratch.at(position))
             .contents();
       })) {
    HONE_RETURN_IF_ERROR(launch.kernel->Check(launch.groups, launch.arguments));
    candidate.routine.launches.emplace_back(std::move(launch));
  }
  for (const auto& [position, slot] : slots_) {
    if (slot.argument->access != Access::kReadWrite) continue;
    candidate.routine.preparation.emplace_back(
        CopyCommand{slot.initial.whole(), slot.working.whole()});
  }
  if (options_.cache_flush) {
    candidate.routine.preparation.emplace_back(FillCommand{*options_.cache_flush, 0});
  }
  return candidate;
}

absl::StatusOr<double> Testbed::LaunchAfresh(const BoundExecutable& candidate,
                                             const CommandRunner& run) {
  for (const auto& [position, scratch] : candidate.scratch) {
    HONE_RETURN_IF_ERROR(scratch.Fill(kPoison));
  }
  std::vector<Command> commands;
  for (const auto& [position, slot] : slots_) {
    if (slot.argument->access == Access::kReadWrite) continue;  // The preparation restores it.
    commands.emplace_back(CopyCommand{slot.initial.whole(), slot.working.whole()});
  }
  const auto& [preparation, launches] = candidate.routine;
  commands.insert(commands.end(), preparation.begin(), preparation.end());
  commands.emplace_back(StartTimer{});
  commands.insert(commands.end(), launches.begin(), launches.end());
  commands.emplace_back(StopTimer{});
  HONE_ASSIGN_OR_RETURN(const std::vector<double> times, run(commands));
  return times.front();
}

absl::StatusOr<Finding> Testbed::Establish(
    const std::function<absl::StatusOr<Executable>()>& reference, const CommandRunner& run) {
  size_t bytes = 0;
  for (const auto& [position, slot] : slots_) {
    if (slot.argument->is_output()) bytes += slot.working.bytes();
  }
  Finding finding;
  const absl::StatusOr<Blob> outputs = options_.blobs->Obtain(
      {options_.workload_id, kOutputs}, bytes, [&](std::span<std::byte> to) -> absl::Status {
        HONE_ASSIGN_OR_RETURN(const Executable executable, reference());
        HONE_ASSIGN_OR_RETURN(const BoundExecutable candidate, Enter(executable));
        HONE_ASSIGN_OR_RETURN(finding, RunReference(candidate, run, to));
        return finding.ok() ? absl::OkStatus() : absl::CancelledError();
      });
  if (!finding.ok()) return finding;
  HONE_RETURN_IF_ERROR(outputs.status());
  AdoptOutputs(*outputs);
  HONE_RETURN_IF_ERROR(UploadExpected());
  return finding;
}

absl::StatusOr<Finding> Testbed::RunReference(const BoundExecutable& reference,
                                              const CommandRunner& run,
                                              std::span<std::byte> outputs) {
  HONE_RETURN_IF_ERROR(LaunchAfresh(reference, run).status());
  HONE_ASSIGN_OR_RETURN(Finding finding, Inspect(reference));
  if (!finding.ok()) return finding;
  bool wrote = false;
  for (auto& [position, slot] : slots_) {
    const Argument& argument = *slot.argument;
    if (!argument.is_output()) continue;
    const std::span<std::byte> written = outputs.first(slot.working.bytes());
    outputs = outputs.subspan(written.size());
    HONE_RETURN_IF_ERROR(slot.working.Load(written));
    wrote |= !argument.is_input() || !Equal(written, slot.input.bytes);
    if (!argument.is_input()) {
      HONE_ASSIGN_OR_RETURN(finding, FindUnwritten(slot, written, reference, run));
      if (!finding.ok()) return finding;
    }
    if (AllNan(argument.type, written)) {
      return Finding{TrialStatus::kWrongOutput,
                     absl::StrCat("all of ", argument.name, " is NaN, which verifies nothing; ",
                                  "give the inputs values that suit the kernel")};
    }
  }
  if (wrote || !workload_->reference_must_write) return finding;
  return Finding{TrialStatus::kWrongOutput, "it changes no output"};
}

absl::StatusOr<Finding> Testbed::FindUnwritten(Slot& slot, Bytes written,
                                               const BoundExecutable& reference,
                                               const CommandRunner& run) {
  const Argument& argument = *slot.argument;
  const std::vector<bool> poisoned = FindPattern(argument.type, written, kPoison);
  if (poisoned.empty()) return Finding();
  HONE_RETURN_IF_ERROR(slot.initial.Fill(kSecondPoison));
  HONE_RETURN_IF_ERROR(LaunchAfresh(reference, run).status());
  HONE_RETURN_IF_ERROR(slot.initial.Fill(kPoison));
  HONE_ASSIGN_OR_RETURN(const Bytes again, Fetch(slot.working));
  // An element that differs between the two runs depends on what was there before.
  const size_t size = SizeOf(argument.type);
  for (size_t index = 0; index < poisoned.size(); ++index) {
    if (!poisoned[index] ||
        Equal(written.subspan(index * size, size), again.subspan(index * size, size))) {
      continue;
    }
    return Finding{
        TrialStatus::kWrongOutput,
        absl::StrCat(argument.name, "[", index, "] was never written, or was read first ",
                     "(if that is meant, its access must be read_write)")};
  }
  return Finding();
}

absl::StatusOr<Finding> Testbed::Check(const BoundExecutable& candidate, const CommandRunner& run) {
  for (bool repaired = false;; repaired = true) {
    HONE_ASSIGN_OR_RETURN(const double time_ms, LaunchAfresh(candidate, run));
    HONE_ASSIGN_OR_RETURN(Finding finding, Inspect(candidate));
    finding.time_ms = time_ms;
    if (finding.ok() || repaired) return finding;
    // An earlier candidate's wild write, beyond the guards, must not count against this one.
    HONE_ASSIGN_OR_RETURN(const bool intact, InitialImagesAreIntact());
    if (intact) return finding;
    HONE_RETURN_IF_ERROR(Upload());
  }
}

absl::StatusOr<Finding> Testbed::Inspect(const BoundExecutable& candidate) {
  std::vector<const Slot*> doubted;
  std::vector<DeviceComparison::Pair> pairs;
  for (const auto& [position, slot] : slots_) {
    doubted.push_back(&slot);
    const bool against_expected = slot.expected_on_device && has_expected_;
    pairs.push_back({&slot.working, against_expected ? &*slot.expected_on_device : &slot.initial,
                     slot.argument->type, slot.bounds});
  }
  if (options_.device_comparison != nullptr) {
    HONE_ASSIGN_OR_RETURN(const std::vector<bool> cleared,
                          options_.device_comparison->Clear(pairs));
    for (size_t index = 0; index < cleared.size(); ++index) {
      if (cleared[index]) doubted[index] = nullptr;
    }
    std::erase(doubted, nullptr);
  }

  // A stray write explains a wrong output, so it is looked for first.
  for (const auto& [position, scratch] : candidate.scratch) {
    HONE_ASSIGN_OR_RETURN(Finding finding, InspectGuards(problem_.arguments[position], scratch));
    if (!finding.ok()) return finding;
  }
  for (const Slot* slot : doubted) {
    HONE_ASSIGN_OR_RETURN(Finding finding, InspectGuards(*slot->argument, slot->working));
    if (!finding.ok()) return finding;
  }
  for (const Slot* slot : doubted) {
    HONE_ASSIGN_OR_RETURN(Finding finding, InspectContents(*slot));
    if (!finding.ok()) return finding;
  }
  return Finding();
}

absl::StatusOr<Finding> Testbed::InspectContents(const Slot& slot) {
  const Argument& argument = *slot.argument;
  if (argument.is_output() && !has_expected_) return Finding();
  HONE_ASSIGN_OR_RETURN(const Bytes actual, Fetch(slot.working));
  if (argument.is_output()) {
    const auto mismatch = FindMismatch(argument.type, actual, slot.expected.bytes, slot.bounds);
    if (!mismatch) return Finding();
    return Finding{TrialStatus::kWrongOutput,
                   DescribeMismatch(argument, actual, slot.expected.bytes, *mismatch)};
  }
  if (Equal(actual, slot.input.bytes)) return Finding();
  const auto changed = std::ranges::mismatch(actual, slot.input.bytes).in1 - actual.begin();
  return Finding{TrialStatus::kWrongOutput,
                 absl::StrCat("changed ", argument.name, "[", changed / SizeOf(argument.type),
                              "], but ", argument.name, " is a read-only input")};
}

absl::StatusOr<bool> Testbed::InitialImagesAreIntact() {
  for (const auto& [position, slot] : slots_) {
    HONE_ASSIGN_OR_RETURN(const std::optional<int64_t> stray, slot.initial.FindStrayWrite());
    if (stray) return false;
    if (!slot.argument->is_input()) continue;
    HONE_ASSIGN_OR_RETURN(const Bytes image, Fetch(slot.initial));
    if (!Equal(image, slot.input.bytes)) return false;
  }
  return true;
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
