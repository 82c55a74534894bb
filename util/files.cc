#include "hone/util/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <optional>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

std::string LastError() { return std::generic_category().message(errno); }

absl::Status CannotWrite() { return absl::UnavailableError("cannot write: " + LastError()); }

absl::Status WriteInPlace(const std::filesystem::path& path, std::string_view bytes,
                          std::optional<mode_t> mode = {}) {
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.valid()) return CannotWrite();
  if (mode) fchmod(file.get(), *mode);
  HONE_RETURN_IF_ERROR(WriteAll(file.get(), bytes));
  // A pipe or a device cannot be synced.
  return fsync(file.get()) == 0 || errno == EINVAL ? absl::OkStatus() : CannotWrite();
}

absl::StatusOr<std::string> Decoded(std::string bytes) {
  if (bytes.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("not UTF-8 text (it has NUL bytes); save it as UTF-8");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &bytes);
  return bytes;
}

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (valid()) close(fd_);
}

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes) {
  const auto cannot_read = [&] {
    return absl::Status(
        errno == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kInvalidArgument,
        absl::StrCat(path.string(), ": cannot read: ", LastError()));
  };
  const auto too_large = [&] {
    return absl::InvalidArgumentError(
        absl::StrCat(path.string(), ": larger than the limit of ", max_bytes, " bytes"));
  };
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat info{};
  if (!file.valid() || fstat(file.get(), &info) != 0) return cannot_read();
  if (S_ISCHR(info.st_mode)) {
    return absl::InvalidArgumentError(absl::StrCat(path.string(), ": is a device, not a file"));
  }
  if (static_cast<size_t>(info.st_size) > max_bytes) return too_large();
  std::string bytes;
  bytes.reserve(info.st_size);
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return cannot_read();
    bytes.append(chunk.data(), count);
    if (bytes.size() > max_bytes) return too_large();
  }
  return bytes;
}

absl::StatusOr<std::string> DecodeText(std::string_view bytes) {
  return Decoded(std::string(bytes));
}

absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path, size_t max_bytes) {
  HONE_ASSIGN_OR_RETURN(std::string bytes, ReadFile(path, max_bytes));
  absl::StatusOr<std::string> text = Decoded(std::move(bytes));
  if (!text.ok()) return At(path.string(), text.status());
  return text;
}

absl::Status WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return CannotWrite();
    bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view bytes) {
  std::optional<mode_t> mode;
  if (struct stat old{}; lstat(path.c_str(), &old) == 0) {
    if (!S_ISREG(old.st_mode)) return At(path.string(), WriteInPlace(path, bytes));
    mode = old.st_mode & ACCESSPERMS;
  }
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    return absl::UnavailableError(
        absl::StrCat(folder.string(), ": cannot create the folder: ", error.message()));
  }
  static std::atomic<int> next_draft = 0;
  const std::string draft = absl::StrCat(path.string(), ".", getpid(), "-", next_draft++, ".tmp");
  absl::Status status = WriteInPlace(draft, bytes, mode);
  if (status.ok() && rename(draft.c_str(), path.c_str()) != 0) status = CannotWrite();
  if (!status.ok()) {
    unlink(draft.c_str());
    return At(path.string(), status);
  }
  // The rename itself is durable only once the folder is synced.
  const FileDescriptor directory(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (directory.valid()) fsync(directory.get());
  return absl::OkStatus();
}

}  // namespace hone
