#include "hone/tuner/workers/first_worker.h"

#include <poll.h>

#include <utility>
#include <variant>
#include <vector>

#include "hone/tuner/verify/shared_blobs.h"
#include "hone/tuner/workers/worker_program.h"
#include "hone/util/awake_clock.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// kUnavailable where another attempt may work.
absl::StatusOr<message::Found> AwaitDevice(WorkerProcess& process) {
  for (AwakeClock clock; clock.Elapsed() < kOpenTimeout;) {
    std::vector<pollfd> fds;
    process.AddPollFds(fds);
    poll(fds.data(), fds.size(),
         static_cast<int>(absl::ToInt64Milliseconds(AwakeClock::kReadingInterval)));
    process.Pump();
    absl::StatusOr<std::optional<message::FromWorker>> received = process.Receive();
    if (absl::IsUnavailable(received.status())) {
      return absl::UnavailableError(process.Reap().description);
    }
    HONE_ASSIGN_OR_RETURN(const std::optional<message::FromWorker> message, std::move(received));
    if (!message) continue;
    if (const auto* found = std::get_if<message::Found>(&*message)) return *found;
    if (const auto* unusable = std::get_if<message::Unusable>(&*message)) {
      return IsBadInput(unusable->why) ? unusable->why
                                       : absl::UnavailableError(unusable->why.message());
    }
  }
  return absl::UnavailableError("the driver hangs while listing its devices");
}

}  // namespace

absl::StatusOr<FirstWorker> FirstWorker::Start(
    const DeviceQuery& query, const std::optional<std::filesystem::path>& named_program) {
  HONE_ASSIGN_OR_RETURN(std::filesystem::path program, FindWorkerProgram(named_program));
  HONE_ASSIGN_OR_RETURN(FileDescriptor blobs, SharedBlobs::CreateFile());
  for (int attempt = 1;; ++attempt) {
    HONE_ASSIGN_OR_RETURN(auto process, WorkerProcess::Spawn(program, blobs, query));
    absl::StatusOr<message::Found> found = AwaitDevice(*process);
    if (found.ok()) {
      return FirstWorker{std::move(program), std::move(blobs), std::move(process),
                         std::move(found->device), found->devices_selected};
    }
    if (!absl::IsUnavailable(found.status()) || attempt == kMostFailedStarts) return found.status();
  }
}

}  // namespace hone
