#include "hone/cache/storage/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/cache/storage/folder_listing.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

absl::Status Cannot(std::string_view action) {
  return absl::UnavailableError(
      absl::StrCat("cannot ", action, ": ", std::generic_category().message(errno)));
}

bool IsStillAt(int fd, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(fd, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

void RemoveDrafts(const std::filesystem::path& path) {
  static constexpr LazyRE2 kDraftSuffix = {R"(\.\d+-\d+\.tmp)"};
  for (const std::filesystem::path& other : ListFolder(path.parent_path(), ".tmp")) {
    std::string_view suffix = other.native();
    if (absl::ConsumePrefix(&suffix, path.native()) && RE2::FullMatch(suffix, *kDraftSuffix))
      unlink(other.c_str());
  }
}

}  // namespace

absl::StatusOr<FileDescriptor> OpenOrCreate(const std::filesystem::path& path) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) {
    return absl::UnavailableError(
        absl::StrCat(path.parent_path().string(), ": cannot create the folder: ", error.message()));
  }
  FileDescriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file.valid()) return At(path.native(), Cannot("write"));
  return file;
}

absl::Status LockExclusively(int fd) {
  while (flock(fd, LOCK_EX) != 0) {
    if (errno != EINTR) return Cannot("lock");
  }
  return absl::OkStatus();
}

absl::StatusOr<ReplacementLock> ReplacementLock::Acquire(const std::filesystem::path& path) {
  std::filesystem::path lock_path = path.string() + ".lock";
  while (true) {
    HONE_ASSIGN_OR_RETURN(FileDescriptor file, OpenOrCreate(lock_path));
    HONE_RETURN_IF_ERROR(At(lock_path.native(), LockExclusively(file.get())));
    // The last holder removed the file that it locked.
    if (!IsStillAt(file.get(), lock_path)) continue;
    RemoveDrafts(path);
    return ReplacementLock(std::move(lock_path), std::move(file));
  }
}

ReplacementLock::~ReplacementLock() {
  if (!file_.valid()) return;
  unlink(path_.c_str());
  // Closing would not be enough if the application has forked meanwhile.
  flock(file_.get(), LOCK_UN);
}

}  // namespace hone
