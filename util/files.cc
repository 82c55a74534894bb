#include "hone/util/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

std::string LastError() { return std::generic_category().message(errno); }

absl::Status CannotWrite() { return absl::UnavailableError("cannot write: " + LastError()); }

absl::Status WriteNewFile(const std::filesystem::path& path, std::string_view bytes) {
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.valid()) return CannotWrite();
  HONE_RETURN_IF_ERROR(WriteAll(file.get(), bytes));
  return fsync(file.get()) == 0 ? absl::OkStatus() : CannotWrite();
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
  if (bytes.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("not UTF-8 text (it has NUL bytes); save it as UTF-8");
  }
  return absl::StrReplaceAll(absl::StripPrefix(bytes, "\xEF\xBB\xBF"),
                             {{"\r\n", "\n"}, {"\r", "\n"}});
}

absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path, size_t max_bytes) {
  HONE_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, max_bytes));
  absl::StatusOr<std::string> text = DecodeText(bytes);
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
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    return absl::UnavailableError(
        absl::StrCat(folder.string(), ": cannot create the folder: ", error.message()));
  }
  static std::atomic<int> next_draft = 0;
  const std::string draft = absl::StrCat(path.string(), ".", getpid(), "-", next_draft++, ".tmp");
  absl::Status status = WriteNewFile(draft, bytes);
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
