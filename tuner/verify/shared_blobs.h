#ifndef HONE_TUNER_VERIFY_SHARED_BLOBS_H_
#define HONE_TUNER_VERIFY_SHARED_BLOBS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/util/files.h"

namespace hone {

// Read-only memory, so that no kernel on a CPU driver can change it.
struct Blob {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;
};

// Inputs and expected outputs, made once and mapped by every worker.
class SharedBlobs {
 public:
  struct Key {
    uint64_t workload_id = 0;  // From 1.
    uint64_t part = 0;

    friend bool operator==(const Key&, const Key&) = default;
  };
  using Filler = std::function<absl::Status(std::span<std::byte>)>;

  // A new, empty store in memory, whose descriptor child processes can take.
  static absl::StatusOr<FileDescriptor> CreateFile();
  // Frees the memory of a workload that no process will read again.
  static void Release(const FileDescriptor& file, uint64_t workload_id);

  // Without a file, nothing is shared.
  explicit SharedBlobs(FileDescriptor file = {}) : file_(std::move(file)) {}

  // The blob of this key, or one with no owner.
  absl::StatusOr<Blob> Find(Key key);

  // Finds the blob or makes it, while others wait. What fails or dies halfway leaves nothing.
  absl::StatusOr<Blob> Obtain(Key key, size_t size, const Filler& fill);

 private:
  // Moves `offset` to the end if there is no such blob.
  absl::StatusOr<Blob> Search(Key key, size_t& offset) const;

  FileDescriptor file_;
  std::mutex mutex_;
};

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_SHARED_BLOBS_H_
