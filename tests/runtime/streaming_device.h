#ifndef HONE_TESTS_RUNTIME_STREAMING_DEVICE_H_
#define HONE_TESTS_RUNTIME_STREAMING_DEVICE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/tests/support/fake_device.h"

namespace hone {

// What a StreamingDevice's kernels are enqueued on. A launch runs at once.
struct FakeStream {
  std::vector<std::string> events;  // "barrier", or a launch's definitions.
  std::vector<KernelArgument> last_arguments;
  bool discards = false;  // Then a launch does nothing at all.
};

// A FakeDevice that is thread-safe, has streams and binaries, and counts what it is asked for.
class StreamingDevice : public Device {
 public:
  const DeviceInfo& info() const override { return fake_.info(); }
  DeviceInfo& mutable_info() { return fake_.mutable_info(); }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(const KernelSource& source) override;
  absl::StatusOr<std::unique_ptr<Kernel>> Load(const KernelSource& source,
                                               std::string_view binary) override;
  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(uint64_t bytes) override;
  absl::Status Write(std::span<const std::byte> from, const BufferView& to) override;
  absl::Status Read(const BufferView& from, std::span<std::byte> to) override;
  absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                  absl::Duration timeout) override;
  absl::Status EnqueueBarrier(void* stream) override;

  float largest_y_seen() const { return fake_.largest_y_seen(); }

  std::atomic<int> compiles = 0;
  std::atomic<int> loads = 0;
  std::atomic<int> runs = 0;
  std::atomic<int> allocations = 0;
  std::atomic<bool> is_full = false;
  std::atomic<bool> refuses_binaries = false;
  std::function<absl::Status(const std::string& definitions)> before_compile;
  std::function<void()> before_run;

 private:
  class StreamingKernel;

  absl::StatusOr<std::unique_ptr<Kernel>> Make(const KernelSource& source);
  absl::StatusOr<std::vector<absl::Duration>> RunOnFake(std::vector<Command> commands);

  std::mutex mutex_;
  FakeDevice fake_;
};

}  // namespace hone

#endif  // HONE_TESTS_RUNTIME_STREAMING_DEVICE_H_
