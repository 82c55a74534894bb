#include "hone/tuner/pipeline/outage_filter.h"

#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace hone {
namespace {

constexpr uint64_t kControlId = std::numeric_limits<uint64_t>::max();
// So that a space full of compile errors does not pay for a control each.
constexpr absl::Duration kControlHoldsFor = absl::Seconds(2);
constexpr uint64_t kAmpleFileBytes = uint64_t{1} << 30;
constexpr uint64_t kLeastFreeBytes = uint64_t{16} << 20;

bool IsLimited(int resource, uint64_t ample) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
         limit.rlim_cur < ample;
}

// A folder that does not exist yet would be made on its parent's disk.
bool IsFull(std::filesystem::path folder) {
  struct statvfs disk = {};
  while (statvfs(folder.c_str(), &disk) != 0) {
    if (!folder.has_relative_path()) return false;
    folder = folder.parent_path();
  }
  return disk.f_blocks > 0 && (disk.f_flag & ST_RDONLY) == 0 &&
         (disk.f_bavail * disk.f_frsize < kLeastFreeBytes ||
          (disk.f_files > 0 && disk.f_favail == 0));
}

std::string Variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

bool MayBeAnOutage(const Trial& trial) {
  return !trial.transient &&
         (trial.status == TrialStatus::kCompileFailed || trial.status == TrialStatus::kCrashed);
}

}  // namespace

std::optional<std::string> HostShortage() {
  if (IsLimited(RLIMIT_FSIZE, kAmpleFileBytes)) return "the size of files is limited (ulimit -f)";
  const uint64_t memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  if (IsLimited(RLIMIT_AS, 2 * memory) || IsLimited(RLIMIT_DATA, memory)) {
    return "memory is limited (ulimit -v or -d)";
  }
  const std::string caches = Variable("XDG_CACHE_HOME", Variable("HOME", "") + "/.cache");
  for (const std::string& folder :
       {Variable("POCL_CACHE_DIR", caches), caches, Variable("TMPDIR", "/tmp")}) {
    if (IsFull(folder)) return absl::StrCat("the disk of ", folder, " is full");
  }
  return std::nullopt;
}

absl::Status OutageFilter::Submit(Request request) {
  if (!postponed_.empty()) {
    postponed_.push_back(std::move(request));
    return absl::OkStatus();
  }
  in_flight_[request.id] = request;
  return inner_.Submit(std::move(request));
}

void OutageFilter::Cancel() {
  inner_.Cancel();
  in_flight_.clear();
  postponed_.clear();
  suspects_.clear();
  answers_.clear();
  error_ = absl::OkStatus();
}

bool OutageFilter::Excuse(const Request& request, std::vector<Trial>& trials) const {
  if (std::ranges::none_of(trials, MayBeAnOutage)) return false;
  const std::optional<std::string> shortage = HostShortage();
  for (Trial& trial : trials) {
    const bool has_worked =
        request.workload->shape == shape_ && std::ranges::count(proven_, trial.config) > 0;
    if (!MayBeAnOutage(trial) || (!shortage && !has_worked)) continue;
    trial.transient = true;
    trial.reason = absl::StrCat("the next run tries it again, since ",
                                shortage.value_or("it has worked before"), ": ", trial.reason);
  }
  return true;
}

void OutageFilter::StartControl(const Request& failed) {
  error_.Update(inner_.Submit({.kind = Request::Kind::kControl,
                               .configs = {{}},
                               .workload = failed.workload,
                               .id = kControlId}));
}

void OutageFilter::ReleaseSuspects() {
  for (Answer& answer : std::exchange(suspects_, {})) answers_.push_back(std::move(answer));
}

void OutageFilter::Receive(Answer answer) {
  if (answer.id == kControlId) {
    const Trial& control = answer.trials.front();
    // A short time limit can end a control too, and says nothing about a compile error.
    if (control.ok() || control.status == TrialStatus::kTimedOut) {
      trusted_until_ = absl::Now() + kControlHoldsFor;
      return ReleaseSuspects();
    }
    suspects_.clear();
    error_ = absl::UnavailableError(absl::StrCat(
        "even a trivial kernel fails, so no candidate is to blame; ",
        HostShortage().value_or("check the disk, the memory and the driver's cache folder"), ": ",
        control.reason));
    return;
  }
  const auto request = in_flight_.extract(answer.id);
  const bool is_suspect = !request.empty() && Excuse(request.mapped(), answer.trials);
  if (!is_suspect || absl::Now() < trusted_until_) return answers_.push_back(std::move(answer));
  // To wait for the control would let the leader's followers run.
  if (request.mapped().leads) {
    inner_.Cancel();
    for (auto& [id, follower] : std::exchange(in_flight_, {}))
      postponed_.push_back(std::move(follower));
  }
  if (suspects_.empty() || request.mapped().leads) StartControl(request.mapped());
  suspects_.push_back(std::move(answer));
}

absl::StatusOr<std::optional<Answer>> OutageFilter::Next(absl::Time deadline) {
  if (answers_.empty() && suspects_.empty()) {
    for (Request& request : std::exchange(postponed_, {}))
      error_.Update(Submit(std::move(request)));
  }
  if (answers_.empty() && error_.ok()) {
    absl::StatusOr<std::optional<Answer>> answer = inner_.Next(deadline);
    error_ = answer.status();
    if (answer.ok() && *answer) Receive(**std::move(answer));
  }
  // A candidate that has cost this process its device is to blame, though no control can run.
  if (!error_.ok()) ReleaseSuspects();
  if (!answers_.empty()) {
    Answer answer = std::move(answers_.front());
    answers_.pop_front();
    return answer;
  }
  if (error_.ok()) return std::nullopt;
  const absl::Status error = error_;
  Cancel();
  return error;
}

}  // namespace hone
