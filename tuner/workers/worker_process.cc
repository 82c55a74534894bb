#include "hone/tuner/workers/worker_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "hone/tuner/workers/worker_program.h"

namespace hone {
namespace {

constexpr size_t kKeptOutput = 1500;

absl::Status CannotStart(int error) {
  return absl::UnavailableError(absl::ErrnoToStatus(error, "cannot start a worker").message());
}

// A copy that none of the child's fixed descriptors can overwrite before it is placed.
FileDescriptor AboveFixed(const FileDescriptor& file) {
  return FileDescriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, kWorkerBlobsFd + 1));
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Spawn(
    const std::filesystem::path& program, const FileDescriptor& blobs, const DeviceQuery& query) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return CannotStart(errno);
  FileDescriptor socket(ends[0]);
  const FileDescriptor its_socket = AboveFixed(FileDescriptor(ends[1]));
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return CannotStart(errno);
  FileDescriptor output(ends[0]);
  const FileDescriptor its_output = AboveFixed(FileDescriptor(ends[1]));
  const FileDescriptor its_blobs = AboveFixed(blobs);
  if (!its_socket.valid() || !its_output.valid() || !its_blobs.valid()) return CannotStart(errno);
  fcntl(socket.get(), F_SETFL, O_NONBLOCK);
  fcntl(output.get(), F_SETFL, O_NONBLOCK);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, its_output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, its_output.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, its_socket.get(), kWorkerSocketFd);
  posix_spawn_file_actions_adddup2(&actions, its_blobs.get(), kWorkerBlobsFd);
  // In a group of its own, it does not get the terminal's Ctrl-C, and one signal reaches the
  // linkers that a driver starts.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::string name = program == kThisProgram ? program_invocation_name : program.string();
  std::string flag(kWorkerFlag);
  const std::array<char*, 3> arguments = {name.data(), flag.data(), nullptr};
  pid_t pid = 0;
  // Not fork, which can hang once a driver has started.
  const int error =
      posix_spawn(&pid, program.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return CannotStart(error);
  std::unique_ptr<WorkerProcess> process(
      new WorkerProcess(std::move(name), pid, std::move(socket), std::move(output)));
  process->Send(message::Handshake());
  process->Send(message::Encode(query));
  return process;
}

absl::StatusOr<std::optional<message::FromWorker>> WorkerProcess::Receive() {
  std::optional<std::string> bytes = channel_.Receive();
  if (bytes && !std::exchange(has_answered_, true)) {
    if (*bytes != message::Handshake()) {
      return absl::FailedPreconditionError(absl::StrCat(
          name_, " speaks \"", absl::CHexEscape(bytes->substr(0, 100)), "\", but this program \"",
          message::Handshake(), "\"; use the hone-worker that was built with it"));
    }
    bytes = channel_.Receive();
  }
  if (!bytes && !channel_.closed()) return std::nullopt;
  if (message::FromWorker message; bytes && message::Decode(*bytes, message)) return message;
  return absl::UnavailableError("the worker has ended");
}

WorkerProcess::~WorkerProcess() {
  if (pid_ != 0) Reap();
}

void WorkerProcess::AddPollFds(std::vector<pollfd>& fds) const {
  const int16_t events = channel_.has_unsent() ? POLLIN | POLLOUT : POLLIN;
  fds.push_back({.fd = channel_.fd(), .events = events});
  fds.push_back({.fd = output_.get(), .events = POLLIN});
}

void WorkerProcess::Pump() {
  channel_.Flush();
  // One read, so that a kernel which prints without end cannot hold the pool here.
  std::array<char, 1 << 16> chunk;
  const ssize_t count = read(output_.get(), chunk.data(), chunk.size());
  if (count > 0) last_output_.append(chunk.data(), count);
  if (last_output_.size() > kKeptOutput) last_output_.erase(0, last_output_.size() - kKeptOutput);
}

void WorkerProcess::ForgetOutput() {
  Pump();
  last_output_.clear();
}

uint64_t WorkerProcess::OwnBytes() const {
  std::ifstream pages(absl::StrCat("/proc/", pid_, "/statm"));
  uint64_t mapped = 0;
  uint64_t resident = 0;
  uint64_t shared = 0;
  return pages >> mapped >> resident >> shared ? (resident - shared) * getpagesize() : 0;
}

void WorkerProcess::Signal(int signal) const {
  if (pid_ != 0) kill(-pid_, signal);
}

bool WorkerProcess::WasSuspended() const {
  const auto reports = [this](int events) {
    siginfo_t change = {};
    return waitid(P_PID, pid_, &change, events | WNOHANG) == 0 && change.si_pid != 0;
  };
  return reports(WSTOPPED | WNOWAIT) || reports(WCONTINUED);
}

WorkerProcess::Exit WorkerProcess::Reap() {
  Signal(SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  pid_ = 0;
  Pump();

  Exit ending;
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    ending.description =
        absl::StrCat("the worker died of signal ", signal, " (", strsignal(signal), ")");
    ending.from_outside = ComesFromOutside(signal);
  } else {
    ending.description = absl::StrCat("the worker exited with status ", WEXITSTATUS(status));
  }
  if (!has_answered_) absl::StrAppend(&ending.description, " before ", name_, " answered as one");
  if (const std::string_view said = absl::StripAsciiWhitespace(last_output_); !said.empty()) {
    absl::StrAppend(&ending.description, ":\n", said);
  }
  return ending;
}

}  // namespace hone
