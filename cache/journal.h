#ifndef HONE_CACHE_JOURNAL_H_
#define HONE_CACHE_JOURNAL_H_

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/cache/journal_contents.h"  // IWYU pragma: export
#include "hone/cache/trial.h"
#include "hone/keys/adapter_key.h"
#include "hone/space/value.h"
#include "hone/util/files.h"

namespace hone {

// The append-only record of one program, shape and adapter: a JSON object per line.
class Journal {
 public:
  // Opens the file for appending, or creates it with its folders. A cut or damaged line is
  // skipped. A file of a newer format version is an error, and is left alone.
  static absl::StatusOr<std::unique_ptr<Journal>> Open(const std::filesystem::path& path,
                                                       const JournalHeader& header);
  static absl::StatusOr<JournalContents> Read(const std::filesystem::path& path);
  // Reads no further than the header.
  static absl::StatusOr<JournalHeader> ReadHeader(const std::filesystem::path& path);
  // Makes the journal at `from` that of `adapter`, at `to`. Does nothing if there is none at
  // `from`, or one at `to` already. On any failure the old file stays whole.
  static absl::Status Move(const std::filesystem::path& from, const std::filesystem::path& to,
                           const AdapterKey& adapter);

  // What the file held when it was opened. A search takes the trials over, as they can be many.
  const JournalContents& earlier() const { return earlier_; }
  std::vector<Trial> TakeEarlierTrials() { return std::exchange(earlier_.trials, {}); }

  // Once these return, the record survives the death of the process. Several processes may append
  // to one file.
  absl::Status Append(const Trial& trial);
  absl::Status Append(const FinalRanking& verdict);

 private:
  Journal(std::filesystem::path path, FileDescriptor file, JournalContents earlier);

  absl::Status AppendLine(std::string line);

  const std::filesystem::path path_;
  const FileDescriptor file_;
  JournalContents earlier_;
  std::mutex mutex_;  // A file lock does not keep apart threads that share its descriptor.
};

}  // namespace hone

#endif  // HONE_CACHE_JOURNAL_H_
