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
#include "hone/cache/trial.h"
#include "hone/keys/adapter_key.h"
#include "hone/space/value.h"
#include "hone/util/files.h"

namespace hone {

// What a journal's trials were measured on.
struct JournalHeader {
  std::string problem;  // Its name, for people.
  std::string program;  // TunerProgramKey's fingerprint.
  AdapterKey adapter;
  Bindings shape;

  friend bool operator==(const JournalHeader&, const JournalHeader&) = default;
};

// How a search ended: its finalists and its default, timed again side by side.
struct Verdict {
  // Fingerprint of the space, the reference and the trials that it was reached from.
  std::string basis;
  std::string space;        // Fingerprint of the space alone.
  std::string stop_reason;  // Such as "converged".
  double elapsed_s = 0;
  // The winner, then the others by time.
  std::vector<Trial> ranking;
  int ties = 0;  // How many of those after the winner cannot be told from it.
  // Further shapes that the finalists were verified on. If there are none, the result is known to
  // hold for the journal's shape only.
  std::vector<Bindings> verified_shapes;
  Bindings default_config;

  friend bool operator==(const Verdict&, const Verdict&) = default;
};

struct JournalContents {
  JournalHeader header;
  // In the order written. A configuration can recur, and its last trial stands.
  std::vector<Trial> trials;
  std::vector<Verdict> verdicts;
};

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

  // What the file held when it was opened. A search takes the trials over, as they can be many.
  const JournalContents& earlier() const { return earlier_; }
  std::vector<Trial> TakeEarlierTrials() { return std::exchange(earlier_.trials, {}); }

  // Once these return, the record survives the death of the process. Several processes may append
  // to one file.
  absl::Status Append(const Trial& trial);
  absl::Status Append(const Verdict& verdict);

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
