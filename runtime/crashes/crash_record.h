#ifndef HONE_RUNTIME_CRASHES_CRASH_RECORD_H_
#define HONE_RUNTIME_CRASHES_CRASH_RECORD_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/cache/cache_folder.h"
#include "hone/keys/adapter_key.h"
#include "hone/keys/program_key.h"
#include "hone/util/files.h"

namespace hone {

// Keeps on disk which candidates this process is trying, so that the next start knows what took it
// down. Each search locks a file of its own, and removes it in the end: one that is there and not
// locked is the last word of a process that died. Thread-safe.
class CrashRecord {
 public:
  enum class Activity : char { kCompiling = 'c', kRunning = 'r' };

  // With `forgive`, earlier deaths are forgotten.
  static absl::StatusOr<std::unique_ptr<CrashRecord>> Open(const CacheFolder& cache,
                                                           const AdapterKey& adapter,
                                                           const TunerProgramKey& program,
                                                           bool forgive);
  ~CrashRecord();

  // kUnavailable if an earlier process died of this candidate.
  absl::Status Admit(std::string_view candidate) const;

  // Whether a process died with several candidates under way, none of them proved guilty. Trying
  // one at a time then finds the culprit, should it strike again.
  bool wants_one_at_a_time() const { return !unsolved_.empty(); }
  // After a whole search of that kind, those who were only compiling at the time are in the clear.
  void CloseCases();

  void Watch(Activity activity, std::string_view candidate, absl::FunctionRef<void()> work);

 private:
  // An activity's letter, then the fingerprint of a candidate.
  using Lines = std::multiset<std::string>;

  CrashRecord() = default;

  void FindCulprits(const std::vector<std::pair<std::filesystem::path, Lines>>& deaths);
  // The caller holds `mutex_`.
  void Save();

  std::filesystem::path path_;
  FileDescriptor file_;
  std::set<std::string> culprits_;
  std::vector<std::pair<std::filesystem::path, std::string>> unsolved_;  // With the line to keep.
  std::mutex mutex_;
  Lines under_way_;
  size_t saved_bytes_ = 0;
};

}  // namespace hone

#endif  // HONE_RUNTIME_CRASHES_CRASH_RECORD_H_
