#ifndef HONE_TUNER_VERIFY_GUARDED_BUFFER_H_
#define HONE_TUNER_VERIFY_GUARDED_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"

namespace hone {

// Device memory between two guards, which show a write just outside it.
class GuardedBuffer {
 public:
  static constexpr uint64_t kGuardBytes = kViewAlignment;

  // Buffers with different `number`s have different guards, or a kernel that copies one element
  // too many would go unseen.
  static absl::StatusOr<GuardedBuffer> Create(Device& device, uint64_t bytes, size_t number);

  // Another of the same size, with the same guards.
  absl::StatusOr<GuardedBuffer> CreateAlike() const;

  uint64_t bytes() const { return bytes_; }
  BufferView whole() const { return buffer_->view(); }
  // What the kernel gets.
  BufferView contents() const;

  // These write the guards too. Another `guard` than the buffer's own counts as a stray write.
  absl::Status Store(std::span<const std::byte> contents, std::optional<uint32_t> guard = {}) const;
  absl::Status Fill(uint32_t pattern) const;

  // This leaves the guards as they are.
  absl::Status Replace(std::span<const std::byte> contents) const;

  absl::Status Load(std::span<std::byte> contents) const;
  absl::StatusOr<std::vector<std::byte>> Contents() const;

  // Where a guard has changed, in bytes from the start of the contents: negative before them.
  absl::StatusOr<std::optional<int64_t>> FindStrayWrite() const;

 private:
  GuardedBuffer(Device& device, std::unique_ptr<Buffer> buffer, uint64_t bytes, uint32_t guard)
      : device_(&device), buffer_(std::move(buffer)), bytes_(bytes), guard_(guard) {}

  Device* device_;
  std::unique_ptr<Buffer> buffer_;
  uint64_t bytes_;
  uint32_t guard_;
};

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_GUARDED_BUFFER_H_
