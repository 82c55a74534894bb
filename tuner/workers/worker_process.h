#ifndef HONE_TUNER_WORKERS_WORKER_PROCESS_H_
#define HONE_TUNER_WORKERS_WORKER_PROCESS_H_

#include <poll.h>
#include <sys/types.h>

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/tuner/workers/channel.h"
#include "hone/tuner/workers/messages.h"
#include "hone/util/files.h"

namespace hone {

// The descriptors that a worker inherits.
inline constexpr int kWorkerSocketFd = 3;
inline constexpr int kWorkerBlobsFd = 4;

// How long a driver may take to open a device.
inline constexpr absl::Duration kOpenTimeout = absl::Minutes(2);

// Whether no fault of a process's own raises this signal, as with the out-of-memory killer's.
inline bool ComesFromOutside(int signal) {
  return signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

// A running worker. It and its own children end with this object.
class WorkerProcess {
 public:
  struct Exit {
    std::string description;    // With the last that it printed.
    bool from_outside = false;  // Of the signal that ended it.
  };

  // Sends the handshake and the query. `blobs` is the file that the workers of a pool share.
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Spawn(const std::filesystem::path& program,
                                                              const FileDescriptor& blobs,
                                                              const DeviceQuery& query);
  ~WorkerProcess();

  void Send(std::string_view message) { channel_.Send(message); }
  // The next message, if one has arrived. kFailedPrecondition if the worker speaks another
  // protocol, and kUnavailable if it has ended or sends nonsense.
  absl::StatusOr<std::optional<message::FromWorker>> Receive();
  // Whether its handshake has come. From then on it ends when this process does.
  bool has_answered() const { return has_answered_; }
  void AddPollFds(std::vector<pollfd>& fds) const;

  // Keeps the end of what it prints, and sends what is waiting.
  void Pump();
  void ForgetOutput();

  // The memory that it shares with no file and no other process. 0 if that cannot be told.
  uint64_t OwnBytes() const;

  void Signal(int signal) const;
  // Whether it is stopped, or has been continued since the last call.
  bool WasSuspended() const;
  // Ends it if it still runs.
  Exit Reap();

 private:
  WorkerProcess(std::string name, pid_t pid, FileDescriptor socket, FileDescriptor output)
      : name_(std::move(name)),
        pid_(pid),
        channel_(std::move(socket)),
        output_(std::move(output)) {}

  std::string name_;
  pid_t pid_;
  bool has_answered_ = false;
  Channel channel_;
  FileDescriptor output_;
  std::string last_output_;
};

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_WORKER_PROCESS_H_
