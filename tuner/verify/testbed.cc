#include "hone/tuner/verify/testbed.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "hone/tuner/verify/canonical_outputs.h"
#include "hone/tuner/verify/poison.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

void Append(std::vector<Command>& commands, const std::vector<Command>& more) {
  commands.insert(commands.end(), more.begin(), more.end());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Testbed>> Testbed::Create(Device& device, const Problem& problem,
                                                         std::shared_ptr<const Workload> workload,
                                                         Options options) {
  std::unique_ptr<Testbed> testbed(new Testbed(device, problem, std::move(workload), options));
  HONE_RETURN_IF_ERROR(testbed->AddSlots());
  HONE_RETURN_IF_ERROR(testbed->LoadInputs(testbed->workload_->pattern));
  HONE_RETURN_IF_ERROR(testbed->TakeGivenOutputs());
  return testbed;
}

absl::Status Testbed::AddSlots() {
  std::map<size_t, BufferView> elements;
  for (size_t position = 0; position < problem_.arguments.size(); ++position) {
    const Argument& argument = problem_.arguments[position];
    if (!argument.is_input() && !argument.is_output()) continue;
    HONE_ASSIGN_OR_RETURN(const uint64_t bytes, BufferBytes(argument, constants_));
    HONE_ASSIGN_OR_RETURN(GuardedBuffer working, GuardedBuffer::Create(device_, bytes, position));
    HONE_ASSIGN_OR_RETURN(GuardedBuffer initial, GuardedBuffer::Create(device_, bytes, position));
    if (!argument.is_input()) HONE_RETURN_IF_ERROR(initial.Fill(kPoison));
    elements[position] = working.contents();
    slots_.emplace(position, Slot{&argument, std::move(working), std::move(initial)});
  }
  HONE_ASSIGN_OR_RETURN(forms_, KernelForms::Create(device_, problem_, constants_, elements));
  return absl::OkStatus();
}

absl::Status Testbed::TakeGivenOutputs() {
  std::vector<OutputContents> outputs;
  for (auto& [position, slot] : slots_) {
    HONE_ASSIGN_OR_RETURN(slot.given, workload_->ExpectedOf(*slot.argument, slot.working.bytes()));
    if (slot.given == nullptr || !DecidesCanonicalForm(problem_, *slot.argument)) continue;
    const Bytes given = std::as_bytes(std::span(*slot.given));
    outputs.push_back({slot.argument, {given.begin(), given.end()}, slot.input.bytes});
  }
  HONE_RETURN_IF_ERROR(Canonicalize(constants_, outputs));
  for (const auto& [output, elements, before] : outputs) {
    slots_.at(output - problem_.arguments.data()).given =
        hone::Share({reinterpret_cast<const char*>(elements.data()), elements.size()});
  }
  return absl::OkStatus();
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
  if (!workload_->is_shared) return SharedBlobs().Obtain({}, bytes, fill);
  return options_.blobs->Obtain({options_.workload_id, std::hash<std::string>()(name)}, bytes,
                                fill);
}

absl::Status Testbed::LoadInputs(const InputPattern& pattern) {
  for (auto& [position, slot] : slots_) {
    const Argument& input = *slot.argument;
    if (!input.is_input()) continue;
    HONE_ASSIGN_OR_RETURN(const SharedBytes given, workload_->InputOf(input, slot.working.bytes()));
    if (given != nullptr) {
      slot.input = {given, std::as_bytes(std::span(*given))};
      continue;
    }
    const auto fill = [&](std::span<std::byte> to) {
      return FillInput(problem_, input, constants_, pattern, to);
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
  const Plan& plan = executable.plan;
  for (const PlannedLaunch& launch : plan.launches) {
    for (size_t index = 0; index < launch.arguments.size(); ++index) {
      const size_t position = launch.arguments[index];
      HONE_RETURN_IF_ERROR(
          AddOwnBuffers(position, launch.declared[index].type, plan.arguments[position], bound));
    }
  }
  std::vector<LaunchCommand> launches = executable.Bind([&](size_t position) -> KernelArgument {
    const auto own = bound.scratch.find(position);
    if (own != bound.scratch.end()) return own->second.contents();
    const std::optional<KernelArgument> form = forms_->ArgumentAt(position);
    return form ? *form : slots_.at(position).working.contents();
  });
  for (size_t index = 0; index < launches.size(); ++index) {
    LaunchCommand& launch = launches[index];
    HONE_RETURN_IF_ERROR(launch.kernel->Check(launch.groups, launch.arguments));
    // A launch that is not timed may be all that a configuration has at this shape.
    const bool is_timed = plan.launches[index].timed || index == 0;
    (is_timed ? bound.routine.launches : bound.finish).emplace_back(std::move(launch));
  }
  for (const auto& [position, slot] : slots_) {
    if (slot.argument->access != Access::kReadWrite) continue;
    const auto converted = bound.converted.find(position);
    bound.routine.preparation.push_back(
        converted != bound.converted.end()
            ? converted->second.Restore()
            : CopyCommand{slot.initial.whole(), slot.working.whole()});
  }
  Append(bound.routine.preparation, forms_->load_updated());
  if (options_.cache_flush) {
    bound.routine.preparation.emplace_back(FillCommand{*options_.cache_flush, 0});
  }
  return bound;
}

absl::Status Testbed::AddOwnBuffers(size_t position, ElementType type, uint64_t bytes,
                                    BoundExecutable& bound) {
  const Argument& argument = problem_.arguments[position];
  const auto slot = slots_.find(position);
  const bool is_converted = slot != slots_.end() && !argument.image &&
                            (type != argument.type || bytes != slot->second.working.bytes());
  if ((argument.access != Access::kScratch && !is_converted) || bound.scratch.contains(position)) {
    return absl::OkStatus();
  }
  HONE_ASSIGN_OR_RETURN(GuardedBuffer buffer, GuardedBuffer::Create(device_, bytes, position));
  const GuardedBuffer& own = bound.scratch.emplace(position, std::move(buffer)).first->second;
  if (!is_converted) return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(ConvertedBuffer converted, ConvertedBuffer::Create(argument, type, own));
  // It may be timed with no Launch before.
  HONE_RETURN_IF_ERROR(converted.Load(slot->second.initial));
  const Command restore = converted.Restore();
  bound.converted.emplace(position, std::move(converted));
  return device_.Run({&restore, 1}, absl::Minutes(1)).status();
}

absl::StatusOr<double> Testbed::Launch(const BoundExecutable& executable, const CommandRunner& run,
                                       Timing timing) {
  for (const auto* buffers : {&executable.scratch, &forms_->record_buffers()}) {
    for (const auto& [position, buffer] : *buffers) HONE_RETURN_IF_ERROR(buffer.Fill(kPoison));
  }
  std::vector<Command> commands;
  for (const auto& [position, slot] : slots_) {
    commands.emplace_back(CopyCommand{slot.initial.whole(), slot.working.whole()});
  }
  for (const auto& [position, converted] : executable.converted) {
    HONE_RETURN_IF_ERROR(converted.Load(slots_.at(position).initial));
    commands.push_back(converted.Restore());
  }
  Append(commands, forms_->load());
  if (timing == Timing::kWanted && options_.cache_flush) {
    commands.emplace_back(FillCommand{*options_.cache_flush, 0});
  }
  commands.emplace_back(StartTimer{});
  Append(commands, executable.routine.launches);
  commands.emplace_back(StopTimer{});
  Append(commands, executable.finish);
  Append(commands, forms_->store());
  HONE_ASSIGN_OR_RETURN(const std::vector<double> times, run(commands));
  for (const auto& [position, converted] : executable.converted) {
    HONE_RETURN_IF_ERROR(converted.Store(slots_.at(position).working));
  }
  HONE_RETURN_IF_ERROR(CanonicalizeOutputs());
  return times.front();
}

absl::Status Testbed::CanonicalizeOutputs() {
  std::vector<OutputContents> outputs;
  for (const auto& [position, slot] : slots_) {
    if (!DecidesCanonicalForm(problem_, *slot.argument)) continue;
    HONE_ASSIGN_OR_RETURN(std::vector<std::byte> elements, slot.working.Contents());
    outputs.push_back({slot.argument, std::move(elements), slot.input.bytes});
  }
  if (outputs.empty()) return absl::OkStatus();
  HONE_RETURN_IF_ERROR(Canonicalize(constants_, outputs));
  for (const auto& [output, elements, before] : outputs) {
    HONE_RETURN_IF_ERROR(SlotOf(*output).working.Replace(elements));
  }
  return absl::OkStatus();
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
    // An image, or a buffer of records, is one more copy of its elements.
    const int copies = (argument.is_output()  ? 3
                        : argument.is_input() ? 2
                                              : 0) +
                       (argument.image || argument.access == Access::kRecords ? 1 : 0);
    if (copies != 0) total += BufferBytes(argument, constants).value_or(0) * copies;
  }
  return total;
}

}  // namespace hone
