#ifndef HONE_CACHE_STORAGE_FILE_LOCK_H_
#define HONE_CACHE_STORAGE_FILE_LOCK_H_

#include <filesystem>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/util/files.h"

namespace hone {

// Opens a file to read and append, creating it and its folders if need be.
absl::StatusOr<FileDescriptor> OpenOrCreate(const std::filesystem::path& path);

// Waits until no other opening of the file holds its lock. The lock dies with its process.
absl::Status LockExclusively(int fd);

// The sole right, among threads and processes, to replace a file. It is held on PATH.lock, because
// a lock on the file itself would go when the file is replaced.
class ReplacementLock {
 public:
  // Also removes the drafts that killed writers left.
  static absl::StatusOr<ReplacementLock> Acquire(const std::filesystem::path& path);

  ReplacementLock(ReplacementLock&&) = default;
  ReplacementLock& operator=(ReplacementLock&&) = delete;
  ~ReplacementLock();

 private:
  ReplacementLock(std::filesystem::path path, FileDescriptor file)
      : path_(std::move(path)), file_(std::move(file)) {}

  std::filesystem::path path_;
  FileDescriptor file_;
};

}  // namespace hone

#endif  // HONE_CACHE_STORAGE_FILE_LOCK_H_
