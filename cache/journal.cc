#include "hone/cache/journal.h"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <limits>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/log/log.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "hone/cache/journal/journal_line.h"
#include "hone/cache/storage/file_lock.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

struct Scan {
  JournalContents contents;
  bool has_header = false;
  int64_t damaged_lines = 0;
};

enum class Extent : uint8_t {
  kHeader,
  kWholeJournal,  // Gives up on a file that does not begin like one.
  kWholeFile,
};

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kLargestMoved = size_t{16} << 30;
constexpr std::streamsize kHeaderWithin = 1 << 20;
constexpr std::streamsize kLongestLine = 16 << 20;  // A longer one counts as damaged.

absl::Status CannotRead(const std::filesystem::path& path) {
  return {errno == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kInvalidArgument,
          absl::StrCat(path.string(), ": cannot read: ", std::generic_category().message(errno))};
}

absl::Status NotAJournal(const std::filesystem::path& path) {
  return absl::InvalidArgumentError(
      absl::StrCat(path.string(),
                   ": not a hone journal: it has no header, or its lines were reformatted, which "
                   "breaks their checksums"));
}

// Room that is never used costs nothing, while growing would copy every trial.
size_t TrialsToReserve(const std::filesystem::path& path) {
  constexpr uintmax_t kShortLine = 150;
  constexpr uintmax_t kMostReserved = 4'000'000;
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  return error ? 0 : std::min(size / kShortLine, kMostReserved);
}

// Line by line, so that the text of a long journal is never in memory at once.
absl::StatusOr<Scan> ScanFile(const std::filesystem::path& path, Extent extent) {
  std::vector<char> buffer(extent == Extent::kHeader ? 1 << 12 : 1 << 18);
  std::ifstream file;
  file.rdbuf()->pubsetbuf(buffer.data(), std::ssize(buffer));
  file.open(path, std::ios::binary);
  if (!file.is_open()) return CannotRead(path);
  Scan scan;
  const std::streamsize longest = extent == Extent::kHeader ? kHeaderWithin : kLongestLine;
  const auto text = std::make_unique_for_overwrite<char[]>(longest);
  for (std::streamsize read = 0; file.getline(text.get(), longest) || file.gcount() > 0;) {
    read += file.gcount();
    const bool in_doubt =
        extent == Extent::kHeader ||
        (extent == Extent::kWholeJournal && !scan.has_header && scan.contents.trials.empty());
    if (in_doubt && (file.fail() || read > kHeaderWithin)) return NotAJournal(path);
    if (file.fail()) {
      file.clear(file.rdstate() & ~std::ios::failbit);
      file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
      ++scan.damaged_lines;
      continue;
    }
    // The count takes in the line break, except at the end of the file.
    const std::string_view whole(text.get(), file.gcount() - (file.eof() ? 0 : 1));
    const std::string_view line =
        absl::StripAsciiWhitespace(absl::StripPrefix(whole, kByteOrderMark));
    if (const int format = JournalFormatOf(line).value_or(0); format > kJournalFormat) {
      return absl::FailedPreconditionError(
          absl::StrCat(path.string(), ": journal format ", format, " is newer than this hone's (",
                       kJournalFormat, "); upgrade hone, or use another cache folder"));
    }
    const LineKind kind = ReadJournalLine(line, scan.contents);
    if (kind == LineKind::kDamaged) ++scan.damaged_lines;
    if (kind != LineKind::kHeader || std::exchange(scan.has_header, true)) continue;
    if (extent == Extent::kHeader) break;
    scan.contents.trials.reserve(TrialsToReserve(path));
  }
  if (file.bad()) return CannotRead(path);
  return scan;
}

void WarnOfDamage(const std::filesystem::path& path, const Scan& scan) {
  LOG_IF(WARNING, scan.damaged_lines > 0)
      << path.string() << ": skipped " << scan.damaged_lines << " damaged line(s)";
}

}  // namespace

Journal::Journal(std::filesystem::path path, FileDescriptor file, JournalContents earlier)
    : path_(std::move(path)), file_(std::move(file)), earlier_(std::move(earlier)) {}

absl::StatusOr<std::unique_ptr<Journal>> Journal::Open(const std::filesystem::path& path,
                                                       const JournalHeader& header) {
  HONE_ASSIGN_OR_RETURN(FileDescriptor file, OpenOrCreate(path));
  HONE_ASSIGN_OR_RETURN(Scan scan, ScanFile(path, Extent::kWholeFile));
  WarnOfDamage(path, scan);
  JournalHeader& found = scan.contents.header;
  if (!scan.has_header) found = header;
  if (found.program != header.program || found.adapter != header.adapter ||
      found.shape != header.shape) {
    return absl::FailedPreconditionError(absl::StrCat(
        path.string(), ": holds the trials of another program, shape or device; move it away"));
  }
  // A header of this format also stops older programs, which would misread what follows it.
  const bool needs_header = !scan.has_header || found.criteria != header.criteria ||
                            scan.contents.sections.back().format != kJournalFormat;
  std::unique_ptr<Journal> journal(new Journal(path, std::move(file), std::move(scan.contents)));
  // Processes that create the file together may each write the header, which does no harm.
  if (needs_header) HONE_RETURN_IF_ERROR(journal->AppendLine(JournalLine(header)));
  return journal;
}

absl::StatusOr<JournalContents> Journal::Read(const std::filesystem::path& path) {
  HONE_ASSIGN_OR_RETURN(Scan scan, ScanFile(path, Extent::kWholeJournal));
  if (!scan.has_header && scan.contents.trials.empty() && scan.damaged_lines > 0)
    return NotAJournal(path);
  WarnOfDamage(path, scan);
  return std::move(scan.contents);
}

absl::StatusOr<JournalHeader> Journal::ReadHeader(const std::filesystem::path& path) {
  HONE_ASSIGN_OR_RETURN(Scan scan, ScanFile(path, Extent::kHeader));
  if (!scan.has_header) return NotAJournal(path);
  return std::move(scan.contents.header);
}

absl::Status Journal::Move(const std::filesystem::path& from, const std::filesystem::path& to,
                           const AdapterKey& adapter) {
  HONE_ASSIGN_OR_RETURN(const ReplacementLock lock, ReplacementLock::Acquire(from));
  absl::StatusOr<JournalHeader> header = ReadHeader(from);
  // Another process may have moved it meanwhile.
  std::error_code error;
  if (!header.ok() || std::filesystem::exists(to, error)) return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(const std::string old, ReadFile(from, kLargestMoved));
  header->adapter = adapter;
  std::string text = JournalLine(*header);
  for (const std::string_view line :
       absl::StrSplit(absl::StripPrefix(old, kByteOrderMark), '\n', absl::SkipEmpty())) {
    JournalContents read;
    if (JournalFormatOf(line) &&
        ReadJournalLine(absl::StripAsciiWhitespace(line), read) == LineKind::kHeader) {
      read.header.adapter = adapter;
      if (read.header != *header) text += JournalLine(read.header);
      *header = std::move(read.header);
    } else {
      absl::StrAppend(&text, line, "\n");
    }
  }
  HONE_RETURN_IF_ERROR(ReplaceFile(to, text));
  std::filesystem::remove(from, error);
  return absl::OkStatus();
}

absl::Status Journal::Append(const Trial& trial) { return AppendLine(JournalLine(trial)); }

absl::Status Journal::Append(const FinalRanking& verdict) {
  return AppendLine(JournalLine(verdict));
}

absl::Status Journal::AppendLine(std::string line) {
  const std::scoped_lock lock(mutex_);
  const int fd = file_.get();
  HONE_RETURN_IF_ERROR(At(path_.native(), LockExclusively(fd)));
  const absl::Cleanup unlock = [fd] { flock(fd, LOCK_UN); };
  // A writer that was killed, or ran out of disk, may have left half a line.
  const off_t size = lseek(fd, 0, SEEK_END);
  if (char last = 0; size > 0 && (pread(fd, &last, 1, size - 1) != 1 || last != '\n'))
    line.insert(line.begin(), '\n');
  return At(path_.native(), WriteAll(fd, line));
}

}  // namespace hone
