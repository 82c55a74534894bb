#ifndef HONE_RUNTIME_CRASHES_WATCHED_DEVICE_H_
#define HONE_RUNTIME_CRASHES_WATCHED_DEVICE_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/runtime/crashes/crash_record.h"
#include "hone/space/search_space.h"

namespace hone {

// A device for one search, which notes each candidate's compilation and first run in a crash
// record, and refuses the record's culprits. A candidate is a kernel that defines every parameter.
class WatchedDevice final : public Device {
 public:
  // All three must outlive it.
  WatchedDevice(Device& device, const SearchSpace& space, CrashRecord& record)
      : device_(device), space_(space), record_(record) {}

  const DeviceInfo& info() const override { return device_.info(); }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(const KernelSource& source) override;
  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(uint64_t bytes) override {
    return device_.Allocate(bytes);
  }
  absl::StatusOr<std::unique_ptr<Image>> AllocateImage(const ImageType& type,
                                                       const Dimensions& extent) override {
    return device_.AllocateImage(type, extent);
  }
  absl::Status Write(std::span<const std::byte> from, const BufferView& to) override {
    return device_.Write(from, to);
  }
  absl::Status Read(const BufferView& from, std::span<std::byte> to) override {
    return device_.Read(from, to);
  }
  absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                  absl::Duration timeout) override;

 private:
  // Empty for a kernel that is no candidate, such as a reference.
  std::string CandidateOf(const KernelSource& source) const;
  std::string TakeUntried(std::span<const Command> commands);

  Device& device_;
  const SearchSpace& space_;
  CrashRecord& record_;
  std::mutex mutex_;
  // Later runs are not watched, so that a kill from outside seldom finds anyone to blame.
  std::map<const Kernel*, std::string> untried_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_CRASHES_WATCHED_DEVICE_H_
