#include "hone/runtime/crashes/crash_record.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <system_error>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "hone/keys/fingerprint.h"

namespace hone {
namespace {

constexpr size_t kLongestFile = 1 << 20;

std::string FingerprintOf(std::string_view candidate) {
  return Fingerprinter().Add(candidate).Finish();
}

// None while its process lives.
std::optional<std::string> LastWords(const std::filesystem::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid() || flock(file.get(), LOCK_SH | LOCK_NB) != 0) return std::nullopt;
  return ReadFile(path, kLongestFile).value_or("");
}

}  // namespace

absl::StatusOr<std::unique_ptr<CrashRecord>> CrashRecord::Open(const CacheFolder& cache,
                                                               const AdapterKey& adapter,
                                                               const TunerProgramKey& program,
                                                               bool forgive) {
  const std::filesystem::path folder =
      cache.root() / "crashes" /
      Fingerprinter().Add(adapter.WithoutSize().ToString()).Add(program.fingerprint()).Finish();
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  std::vector<std::pair<std::filesystem::path, Lines>> deaths;
  for (std::filesystem::directory_iterator entry(folder, ignored), end; entry != end;
       entry.increment(ignored)) {
    const std::optional<std::string> text = LastWords(entry->path());
    // An empty file may be one that its process is about to lock.
    if (!text || text->empty()) continue;
    Lines lines = absl::StrSplit(*text, '\n', absl::SkipEmpty());
    if (forgive || lines.empty()) {
      std::filesystem::remove(entry->path(), ignored);
    } else {
      deaths.emplace_back(entry->path(), std::move(lines));
    }
  }
  std::string path = folder / "XXXXXX";
  FileDescriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file.valid() || flock(file.get(), LOCK_EX) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write in ", folder.string()));
  }
  std::unique_ptr<CrashRecord> record(new CrashRecord());
  record->path_ = path;
  record->file_ = std::move(file);
  record->FindCulprits(deaths);
  return record;
}

CrashRecord::~CrashRecord() { unlink(path_.c_str()); }

void CrashRecord::FindCulprits(const std::vector<std::pair<std::filesystem::path, Lines>>& deaths) {
  std::set<std::string> proved;
  for (const auto& [path, lines] : deaths) {
    if (lines.size() == 1) proved.insert(lines.begin()->substr(1));
  }
  culprits_ = proved;
  for (const auto& [path, lines] : deaths) {
    if (std::ranges::any_of(lines, [&](auto& line) { return proved.contains(line.substr(1)); })) {
      continue;
    }
    // Kernels crash far more often than compilers do.
    const auto running = std::ranges::find_if(
        lines, [](const std::string& line) { return line[0] == char(Activity::kRunning); });
    if (running != lines.end()) culprits_.insert(running->substr(1));
    unsolved_.emplace_back(path, running == lines.end() ? "\n" : *running);
  }
}

absl::Status CrashRecord::Admit(std::string_view candidate) const {
  if (!culprits_.contains(FingerprintOf(candidate))) return absl::OkStatus();
  return absl::UnavailableError(
      "skipped, since an earlier process died while trying it; retry_failures tries it again");
}

void CrashRecord::CloseCases() {
  // A case that stays open only costs the next search some speed.
  for (const auto& [path, line] : unsolved_) ReplaceFile(path, line).IgnoreError();
}

void CrashRecord::Watch(Activity activity, std::string_view candidate,
                        absl::FunctionRef<void()> work) {
  std::unique_lock lock(mutex_);
  const auto line = under_way_.insert(static_cast<char>(activity) + FingerprintOf(candidate));
  Save();
  lock.unlock();
  work();
  lock.lock();
  under_way_.erase(line);
  Save();
}

void CrashRecord::Save() {
  // Padding makes it one write, which no death can cut in two.
  std::string text = absl::StrJoin(under_way_, "\n");
  saved_bytes_ = std::max(saved_bytes_, text.size());
  text.resize(saved_bytes_, '\n');
  // On a full disk the journal fails too, and ends the search with a message.
  std::ignore = pwrite(file_.get(), text.data(), text.size(), 0);
}

}  // namespace hone
