#ifndef HONE_UTIL_FILES_H_
#define HONE_UTIL_FILES_H_

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hone {

// Owns a file descriptor.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int fd) : fd_(fd) {}
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// The file's bytes. kNotFound if it is missing, kInvalidArgument if it is not a readable file or
// is longer than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes);

// The text without a UTF-8 byte-order mark, and with every line ending in "\n".
absl::StatusOr<std::string> DecodeText(std::string_view bytes);

// ReadFile, then DecodeText.
absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path, size_t max_bytes);

// Writes all of `bytes`, through interruptions and short writes.
absl::Status WriteAll(int fd, std::string_view bytes);

// Replaces the file durably, creating its folders and keeping its permissions. On any failure the
// old file stays whole. A link, a pipe or a device is written through instead.
absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view bytes);

}  // namespace hone

#endif  // HONE_UTIL_FILES_H_
