#include "hone/tuner/verify/shared_blobs.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// A multiple of every page size. Each blob follows a header of this size.
constexpr size_t kPage = size_t{1} << 16;

// Written last, so a blob that has one is whole.
struct Header {
  SharedBlobs::Key key;
  uint64_t size = 0;
};

size_t Mapped(size_t size) { return (size / kPage + 1) * kPage; }

// The header at `offset`, which then moves to the next. None at the end.
std::optional<Header> NextHeader(const FileDescriptor& file, size_t& offset) {
  Header header;
  if (pread(file.get(), &header, sizeof(header), static_cast<off_t>(offset)) != sizeof(header) ||
      header.key.workload_id == 0) {
    return std::nullopt;
  }
  offset += kPage + Mapped(header.size);
  return header;
}

absl::Status NoMemory() {
  return absl::ResourceExhaustedError("not enough host memory for the problem's buffers");
}

// Of the file, or of fresh memory if `fd` is negative.
absl::StatusOr<Blob> Map(int fd, size_t offset, size_t size, const SharedBlobs::Filler& fill) {
  void* address = mmap(nullptr, Mapped(size), fill ? PROT_READ | PROT_WRITE : PROT_READ,
                       fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED | MAP_POPULATE, fd,
                       static_cast<off_t>(offset));
  if (address == MAP_FAILED) return NoMemory();
  if (fd < 0) madvise(address, Mapped(size), MADV_HUGEPAGE);
  const std::span bytes(static_cast<std::byte*>(address), size);
  Blob blob = {{address, [size](void* start) { munmap(start, Mapped(size)); }}, bytes};
  if (fill) {
    HONE_RETURN_IF_ERROR(fill(bytes));
    mprotect(address, Mapped(size), PROT_READ);
  }
  return blob;
}

// A record lock belongs to the process, and ends with it.
void SetLock(int fd, int16_t type) {
  struct flock lock = {.l_type = type, .l_whence = SEEK_SET};
  while (fcntl(fd, F_SETLKW, &lock) != 0 && errno == EINTR) continue;
}

}  // namespace

absl::StatusOr<FileDescriptor> SharedBlobs::CreateFile() {
  FileDescriptor file(memfd_create("hone-workloads", MFD_CLOEXEC));
  if (!file.valid()) return absl::ErrnoToStatus(errno, "cannot create shared memory");
  return file;
}

void SharedBlobs::Release(const FileDescriptor& file, uint64_t workload_id) {
  size_t end = 0;
  while (const std::optional<Header> header = NextHeader(file, end)) {
    if (header->key.workload_id != workload_id) continue;
    const auto bytes = static_cast<off_t>(Mapped(header->size));
    fallocate(file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(end) - bytes, bytes);
  }
}

absl::StatusOr<Blob> SharedBlobs::Search(Key key, size_t& offset) const {
  while (const std::optional<Header> header = NextHeader(file_, offset)) {
    if (header->key != key) continue;
    return Map(file_.get(), offset - Mapped(header->size), header->size, nullptr);
  }
  return Blob();
}

absl::StatusOr<Blob> SharedBlobs::Find(Key key) {
  size_t offset = 0;
  return Search(key, offset);
}

absl::StatusOr<Blob> SharedBlobs::Obtain(Key key, size_t size, const Filler& fill) {
  HONE_ASSIGN_OR_RETURN(Blob blob, Find(key));
  if (blob.owner != nullptr) return blob;
  if (!file_.valid()) return Map(-1, 0, size, fill);

  const std::scoped_lock lock(mutex_);
  SetLock(file_.get(), F_WRLCK);
  const absl::Cleanup unlock = [&] { SetLock(file_.get(), F_UNLCK); };
  size_t offset = 0;
  HONE_ASSIGN_OR_RETURN(blob, Search(key, offset));
  if (blob.owner != nullptr) return blob;
  if (ftruncate(file_.get(), static_cast<off_t>(offset + kPage + Mapped(size))) != 0) {
    return NoMemory();
  }
  HONE_ASSIGN_OR_RETURN(blob, Map(file_.get(), offset + kPage, size, fill));
  const Header header = {key, size};
  if (pwrite(file_.get(), &header, sizeof(header), static_cast<off_t>(offset)) != sizeof(header)) {
    return NoMemory();
  }
  return blob;
}

}  // namespace hone
