#include "hone/tuner/verify/guarded_buffer.h"

#include <algorithm>
#include <cstring>

#include "absl/time/time.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr absl::Duration kFillTimeout = absl::Minutes(1);

uint64_t RoundDown(uint64_t bytes) { return bytes / 4 * 4; }

}  // namespace

absl::StatusOr<GuardedBuffer> GuardedBuffer::Create(Device& device, uint64_t bytes, size_t number) {
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<Buffer> buffer,
                        device.Allocate(RoundDown(bytes + 3) + 2 * kGuardBytes));
  // An ordinary number in every float type, since adding to a NaN can leave its bits as they were.
  const auto guard = static_cast<uint32_t>(0x3F9D3D35 + number % 64 * 0x010101);
  return GuardedBuffer(device, std::move(buffer), bytes, guard);
}

absl::StatusOr<GuardedBuffer> GuardedBuffer::CreateAlike() const {
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<Buffer> buffer, device_->Allocate(whole().size));
  return GuardedBuffer(*device_, std::move(buffer), bytes_, guard_);
}

BufferView GuardedBuffer::contents() const {
  // Neither API binds an empty range.
  BufferView view = whole().Slice(kGuardBytes, bytes_ == 0 ? 4 : bytes_);
  view.slack = whole().size - kGuardBytes - view.size;
  return view;
}

absl::Status GuardedBuffer::Store(std::span<const std::byte> contents,
                                  std::optional<uint32_t> guard) const {
  const std::vector<Command> guards = {FillCommand{whole(), guard.value_or(guard_)}};
  HONE_RETURN_IF_ERROR(device_->Run(guards, kFillTimeout).status());
  return Replace(contents);
}

absl::Status GuardedBuffer::Replace(std::span<const std::byte> contents) const {
  if (contents.empty()) return absl::OkStatus();
  return device_->Write(contents, whole().Slice(kGuardBytes, bytes_));
}

absl::Status GuardedBuffer::Fill(uint32_t pattern) const {
  const uint64_t words = RoundDown(bytes_);
  std::vector<Command> commands = {FillCommand{whole(), guard_}};
  if (words > 0) commands.emplace_back(FillCommand{whole().Slice(kGuardBytes, words), pattern});
  HONE_RETURN_IF_ERROR(device_->Run(commands, kFillTimeout).status());
  if (words == bytes_) return absl::OkStatus();
  return device_->Write(std::as_bytes(std::span(&pattern, 1)).first(bytes_ - words),
                        whole().Slice(kGuardBytes + words, bytes_ - words));
}

absl::Status GuardedBuffer::Load(std::span<std::byte> contents) const {
  if (contents.empty()) return absl::OkStatus();
  return device_->Read(whole().Slice(kGuardBytes, bytes_), contents);
}

absl::StatusOr<std::vector<std::byte>> GuardedBuffer::Contents() const {
  std::vector<std::byte> contents(bytes_);
  HONE_RETURN_IF_ERROR(Load(contents));
  return contents;
}

absl::StatusOr<std::optional<int64_t>> GuardedBuffer::FindStrayWrite() const {
  const auto guard = std::as_bytes(std::span(&guard_, 1));
  std::vector<std::byte> seen(kGuardBytes);
  for (const uint64_t start : {kGuardBytes + bytes_, uint64_t{0}}) {
    HONE_RETURN_IF_ERROR(device_->Read(whole().Slice(start, kGuardBytes), seen));
    // Whole guards repeat every four bytes.
    if (std::memcmp(seen.data(), &seen[4], kGuardBytes - 4) == 0 &&
        std::memcmp(&seen[(4 - start % 4) % 4], &guard_, 4) == 0) {
      continue;
    }
    for (uint64_t step = 0; step < kGuardBytes; ++step) {
      const uint64_t at = start == 0 ? kGuardBytes - 1 - step : step;  // The nearest first.
      if (seen[at] != guard[(start + at) % 4]) {
        return static_cast<int64_t>(start + at) - static_cast<int64_t>(kGuardBytes);
      }
    }
  }
  return std::nullopt;
}

}  // namespace hone
