#ifndef HONE_TUNER_WORKERS_WORKER_PROCESS_H_
#define HONE_TUNER_WORKERS_WORKER_PROCESS_H_

#include <poll.h>
#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/tuner/workers/channel.h"
#include "hone/util/files.h"

namespace hone {

// How a worker knows that it is one, and what it inherits.
inline constexpr std::string_view kWorkerFlag = "--hone-worker";
inline constexpr int kWorkerSocketFd = 3;
inline constexpr int kWorkerBlobsFd = 4;

// This program, run again as a worker. It and its own children end with this object.
class WorkerProcess {
 public:
  struct Death {
    std::string description;  // With the last that it printed.
    // Ended by a signal that no fault of its own raises, such as the out-of-memory killer's.
    bool from_outside = false;
  };

  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Spawn(const FileDescriptor& blobs);
  ~WorkerProcess();

  Channel& channel() { return channel_; }
  void AddPollFds(std::vector<pollfd>& fds) const;

  // Keeps the end of what it prints, and sends what is waiting.
  void Pump();
  void ForgetOutput();

  // The memory that it shares with no file and no other process. 0 if that cannot be told.
  uint64_t OwnBytes() const;

  void Signal(int signal) const;
  // Ends it if it still runs.
  Death Reap();

 private:
  WorkerProcess(pid_t pid, FileDescriptor socket, FileDescriptor output)
      : pid_(pid), channel_(std::move(socket)), output_(std::move(output)) {}

  pid_t pid_;
  Channel channel_;
  FileDescriptor output_;
  std::string last_output_;
};

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_WORKER_PROCESS_H_
