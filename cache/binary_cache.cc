#include "hone/cache/binary_cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <system_error>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/storage/file_lock.h"
#include "hone/cache/storage/folder_listing.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".hone-binary";
// At least the bytes that the binaries take, so that few writers have to look at them all. It is
// the writers' lock too, and has a folder to itself because taking that lock lists the folder.
constexpr std::string_view kTally = "tally/bytes";
// An eviction frees this part of the cap besides, to put off the next one.
constexpr uint64_t kSpareDivisor = 16;

// The file's first line. It covers the name too, so a file cannot pass for another.
std::string Seal(const fs::path& path, std::string_view binary) {
  return absl::StrCat("hone binary 1 ",
                      Fingerprinter().Add(path.filename().native()).Add(binary).Finish(), "\n");
}

uint64_t SizeOf(const fs::path& path) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  return error ? 0 : size;
}

// Returns the bytes that are left. The caller holds the writers' lock, so any draft is a dead
// writer's.
absl::StatusOr<uint64_t> Evict(const fs::path& folder, uint64_t room,
                               const fs::path& to_be_replaced) {
  std::vector<fs::path> paths = ListFolder(folder);
  SortNewestFirst(paths);
  uint64_t seen = 0;
  uint64_t kept = 0;
  for (const fs::path& path : paths) {
    const bool draft = path.extension() == ".tmp" && path.stem().stem().extension() == kSuffix;
    if (path == to_be_replaced || (!draft && path.extension() != kSuffix)) continue;
    if (!draft) seen += SizeOf(path);
    if (seen <= room) kept = seen;
    std::error_code error;
    if (draft || seen > room) fs::remove(path, error);
    if (error)
      return absl::UnavailableError(
          absl::StrCat(path.string(), ": cannot remove: ", error.message()));
  }
  return kept;
}

}  // namespace

fs::path BinaryCache::PathOf(const AdapterKey& adapter, std::string_view fingerprint) const {
  return folder_ /
         absl::StrCat(
             Fingerprinter().Add(adapter.WithoutSize().ToString()).Add(fingerprint).Finish(),
             kSuffix);
}

std::optional<std::string> BinaryCache::Get(const AdapterKey& adapter,
                                            std::string_view fingerprint) const {
  const fs::path path = PathOf(adapter, fingerprint);
  const absl::StatusOr<std::string> bytes = ReadFile(path, cap_bytes_);
  if (!bytes.ok()) return std::nullopt;
  std::string binary = bytes->substr(bytes->find('\n') + 1);
  if (!bytes->starts_with(Seal(path, binary))) return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);  // Marks it as used, if the folder can be written.
  return binary;
}

absl::Status BinaryCache::Put(const AdapterKey& adapter, std::string_view fingerprint,
                              std::string_view binary) const {
  const fs::path path = PathOf(adapter, fingerprint);
  const std::string bytes = absl::StrCat(Seal(path, binary), binary);
  if (bytes.size() > cap_bytes_) {
    return absl::ResourceExhaustedError(absl::StrCat(folder_.string(), ": a binary of ",
                                                     bytes.size(), " bytes is over the cap of ",
                                                     cap_bytes_));
  }
  const fs::path tally = folder_ / kTally;
  HONE_ASSIGN_OR_RETURN(const ReplacementLock lock, ReplacementLock::Acquire(tally));
  const uint64_t room = cap_bytes_ - bytes.size();
  uint64_t used = 0;
  if (!absl::SimpleAtoi(ReadFile(tally, /*max_bytes=*/32).value_or(""), &used) || used > room) {
    const uint64_t spare = std::min(room, cap_bytes_ / kSpareDivisor);
    HONE_ASSIGN_OR_RETURN(used, Evict(folder_, room - spare, path));
  }
  // First, so that a writer's death can only leave it too high.
  HONE_RETURN_IF_ERROR(ReplaceFile(tally, absl::StrCat(used + bytes.size(), "\n")));
  return ReplaceFile(path, bytes);
}

absl::Status BinaryCache::Shrink(uint64_t bytes) const {
  if (SizeInBytes() <= bytes) return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(const ReplacementLock lock, ReplacementLock::Acquire(folder_ / kTally));
  return Evict(folder_, bytes, {}).status();
}

uint64_t BinaryCache::SizeInBytes() const {
  uint64_t size = 0;
  for (const fs::path& path : ListFolder(folder_, kSuffix)) size += SizeOf(path);
  return size;
}

}  // namespace hone
