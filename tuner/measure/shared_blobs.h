#ifndef HONE_TUNER_MEASURE_SHARED_BLOBS_H_
#define HONE_TUNER_MEASURE_SHARED_BLOBS_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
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
  using Filler = std::function<absl::Status(std::span<std::byte>)>;

  // A new, empty store in memory, whose descriptor child processes can take.
  static absl::StatusOr<FileDescriptor> CreateFile();

  // Without a file, nothing is shared.
  explicit SharedBlobs(FileDescriptor file = {}) : file_(std::move(file)) {}

  // The blob of this key, or one with no owner.
  absl::StatusOr<Blob> Find(const std::string& key);

  // Finds the blob or makes it, while others wait. What fails or dies halfway leaves nothing.
  absl::StatusOr<Blob> Obtain(const std::string& key, size_t size, const Filler& fill);

 private:
  // Moves `offset` past the blobs before that of `key`: to the end if there is none.
  absl::StatusOr<Blob> Search(const std::string& key, size_t& offset) const;

  FileDescriptor file_;
  std::mutex mutex_;
};

}  // namespace hone

#endif  // HONE_TUNER_MEASURE_SHARED_BLOBS_H_
