#include "hone/tests/runtime/streaming_device.h"

#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

std::string DefinitionsOf(const KernelSource& source) {
  std::string text;
  for (const Definition& definition : source.definitions) {
    absl::StrAppend(&text, text.empty() ? "" : " ", definition.name, "=", definition.value);
  }
  return text;
}

}  // namespace

class StreamingDevice::StreamingKernel : public Kernel {
 public:
  StreamingKernel(StreamingDevice& device, std::unique_ptr<Kernel> fake, std::string definitions)
      : device_(device), fake_(std::move(fake)), definitions_(std::move(definitions)) {}

  const Kernel* fake() const { return fake_.get(); }

  std::string CodeFingerprint() const override { return definitions_; }
  std::string Binary() const override { return definitions_; }
  absl::Status Check(const Dimensions& groups,
                     std::span<const KernelArgument> arguments) const override {
    return fake_->Check(groups, arguments);
  }
  absl::Status Enqueue(void* handle, const Dimensions& groups,
                       std::span<const KernelArgument> arguments) const override {
    FakeStream& stream = *static_cast<FakeStream*>(handle);
    if (stream.discards) return absl::OkStatus();
    stream.events.push_back(definitions_);
    stream.last_arguments.assign(arguments.begin(), arguments.end());
    return device_.RunOnFake({LaunchCommand{this, groups, stream.last_arguments}}).status();
  }

 private:
  StreamingDevice& device_;
  std::unique_ptr<Kernel> fake_;
  std::string definitions_;
};

absl::StatusOr<std::unique_ptr<Kernel>> StreamingDevice::Make(const KernelSource& source) {
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<Kernel> fake, fake_.Compile(source));
  return std::make_unique<StreamingKernel>(*this, std::move(fake), DefinitionsOf(source));
}

absl::StatusOr<std::unique_ptr<Kernel>> StreamingDevice::Compile(const KernelSource& source) {
  ++compiles;
  if (before_compile) HONE_RETURN_IF_ERROR(before_compile(DefinitionsOf(source)));
  return Make(source);
}

absl::StatusOr<std::unique_ptr<Kernel>> StreamingDevice::Load(const KernelSource& source,
                                                              std::string_view binary) {
  if (refuses_binaries || binary != DefinitionsOf(source)) {
    return absl::InvalidArgumentError("not this kernel's binary");
  }
  ++loads;
  return Make(source);
}

absl::StatusOr<std::unique_ptr<Buffer>> StreamingDevice::Allocate(uint64_t bytes) {
  if (is_full) return absl::ResourceExhaustedError("out of device memory");
  ++allocations;
  return fake_.Allocate(bytes);
}

absl::Status StreamingDevice::Write(std::span<const std::byte> from, const BufferView& to) {
  return fake_.Write(from, to);
}

absl::Status StreamingDevice::Read(const BufferView& from, std::span<std::byte> to) {
  return fake_.Read(from, to);
}

absl::StatusOr<std::vector<absl::Duration>> StreamingDevice::Run(std::span<const Command> commands,
                                                                 absl::Duration) {
  ++runs;
  if (before_run) before_run();
  return RunOnFake({commands.begin(), commands.end()});
}

absl::StatusOr<std::vector<absl::Duration>> StreamingDevice::RunOnFake(
    std::vector<Command> commands) {
  for (Command& command : commands) {
    if (auto* launch = std::get_if<LaunchCommand>(&command)) {
      launch->kernel = dynamic_cast<const StreamingKernel&>(*launch->kernel).fake();
    }
  }
  const std::scoped_lock lock(mutex_);
  return fake_.Run(commands, absl::Seconds(1));
}

absl::Status StreamingDevice::EnqueueBarrier(void* handle) {
  FakeStream& stream = *static_cast<FakeStream*>(handle);
  if (!stream.discards) stream.events.emplace_back("barrier");
  return absl::OkStatus();
}

}  // namespace hone
