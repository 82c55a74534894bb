#ifndef HONE_TUNER_WORKERS_DEVICE_WITH_COMPILERS_H_
#define HONE_TUNER_WORKERS_DEVICE_WITH_COMPILERS_H_

#include <future>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hone/backends/device.h"
#include "hone/tuner/workers/compiler_process.h"
#include "hone/util/status_macros.h"

namespace hone {

// A worker's device, where the API's compiler needs none. Each thread compiles in a process of its
// own, and can start on that while the real device is still being opened.
class DeviceWithCompilers final : public Device {
 public:
  DeviceWithCompilers(DeviceInfo info, std::shared_future<std::unique_ptr<Device>> device)
      : info_(std::move(info)), device_(std::move(device)) {}

  static CompilerProcess& CompilerOfThisThread() {
    thread_local CompilerProcess compiler;
    return compiler;
  }

  const DeviceInfo& info() const override { return info_; }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(const KernelSource& source) override {
    HONE_ASSIGN_OR_RETURN(const std::string binary, CompilerOfThisThread().Compile(info_, source));
    return opened().Load(source, binary);
  }
  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(uint64_t bytes) override {
    return opened().Allocate(bytes);
  }
  absl::StatusOr<std::unique_ptr<Image>> AllocateImage(const ImageType& type,
                                                       const Dimensions& extent) override {
    return opened().AllocateImage(type, extent);
  }
  absl::Status Write(std::span<const std::byte> from, const BufferView& to) override {
    return opened().Write(from, to);
  }
  absl::Status Read(const BufferView& from, std::span<std::byte> to) override {
    return opened().Read(from, to);
  }
  absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                  absl::Duration timeout) override {
    return opened().Run(commands, timeout);
  }

 private:
  Device& opened() const { return *device_.get(); }

  const DeviceInfo info_;
  const std::shared_future<std::unique_ptr<Device>> device_;
};

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_DEVICE_WITH_COMPILERS_H_
