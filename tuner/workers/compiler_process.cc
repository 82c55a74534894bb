#include "hone/tuner/workers/compiler_process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/tuner/workers/messages.h"
#include "hone/tuner/workers/worker_process.h"
#include "hone/tuner/workers/worker_program.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// The thread that feeds the GPU then gets a core at once, even while compilers have them all.
constexpr int kNiceness = 5;
constexpr int kPollMilliseconds = 100;

absl::Status Interrupted() { return absl::CancelledError("the compile was interrupted"); }

}  // namespace

absl::Status CompilerProcess::Start() {
  const auto failure = [](int error) {
    return absl::UnavailableError(absl::ErrnoToStatus(error, "cannot start a compiler").message());
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return failure(errno);
  FileDescriptor socket(ends[0]);
  const FileDescriptor its_socket(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, its_socket.get(), kWorkerSocketFd);
  std::string flag(kCompilerFlag);
  const std::array<char*, 3> arguments = {program_invocation_name, flag.data(), nullptr};
  // It stays in the worker's process group, so that whatever ends the worker ends it too.
  const int error = posix_spawn(&pid_, std::string(kThisProgram).c_str(), &actions, nullptr,
                                arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    pid_ = 0;
    return failure(error);
  }
  channel_.emplace(std::move(socket));
  return absl::OkStatus();
}

int CompilerProcess::End() {
  const std::scoped_lock lock(mutex_);
  int status = 0;
  if (pid_ == 0) return status;
  kill(pid_, SIGKILL);
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  pid_ = 0;
  is_busy_ = false;
  channel_.reset();
  return status;
}

absl::Status CompilerProcess::WhyItEnded() {
  const int status = End();
  const std::scoped_lock lock(mutex_);
  if (is_interrupted_) return Interrupted();
  if (!WIFSIGNALED(status)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the compiler exited with status ", WEXITSTATUS(status)));
  }
  const int signal = WTERMSIG(status);
  return {ComesFromOutside(signal) ? absl::StatusCode::kUnavailable
                                   : absl::StatusCode::kInvalidArgument,
          absl::StrCat("the compiler died of signal ", signal, " (", strsignal(signal), ")")};
}

// Unlike the time of day, it does not depend on how many others share the cores.
absl::Duration CompilerProcess::ProcessorTime() const {
  clockid_t clock = 0;
  timespec time = {};
  if (clock_getcpuclockid(pid_, &clock) == 0) clock_gettime(clock, &time);
  return absl::DurationFromTimespec(time);
}

absl::StatusOr<std::string> CompilerProcess::Compile(const DeviceInfo& device,
                                                     const KernelSource& source) {
  {
    const std::scoped_lock lock(mutex_);
    if (is_interrupted_ && may_be_interrupted_) return Interrupted();
    if (pid_ == 0) HONE_RETURN_IF_ERROR(Start());
    is_busy_ = true;
  }
  const absl::Duration limit = ProcessorTime() + allowance_;
  channel_->Send(message::Encode(message::Compile{device, source}));
  for (pollfd answer = {.fd = channel_->fd(), .events = POLLIN};
       poll(&answer, 1, kPollMilliseconds) <= 0;) {
    if (ProcessorTime() < limit) continue;
    End();
    return absl::DeadlineExceededError(
        absl::StrCat("the compiler did not finish within ", absl::FormatDuration(allowance_)));
  }
  const std::optional<std::string> bytes = channel_->Receive();
  message::Compiled compiled;
  bool is_whole = bytes && message::Decode(*bytes, compiled);
  {
    const std::scoped_lock lock(mutex_);
    is_busy_ = false;
    // It may have been killed just after it answered.
    is_whole &= !(is_interrupted_ && may_be_interrupted_);
  }
  if (!is_whole) return WhyItEnded();
  HONE_RETURN_IF_ERROR(compiled.status);
  return std::move(compiled.binary);
}

void CompilerProcess::Allow(absl::Duration processor_time, bool may_be_interrupted) {
  const std::scoped_lock lock(mutex_);
  allowance_ = processor_time;
  may_be_interrupted_ = may_be_interrupted;
}

void CompilerProcess::Interrupt() {
  const std::scoped_lock lock(mutex_);
  is_interrupted_ = true;
  if (is_busy_ && may_be_interrupted_) kill(pid_, SIGKILL);
}

void CompilerProcess::Resume() {
  const std::scoped_lock lock(mutex_);
  is_interrupted_ = false;
}

void ServeCompiles(const std::vector<const Backend*>& backends) {
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
  Channel channel{FileDescriptor(kWorkerSocketFd)};
  while (true) {
    const std::optional<std::string> bytes = channel.Receive();
    message::Compile request;
    if (!bytes || !message::Decode(*bytes, request)) _exit(0);
    const Backend* backend =
        *std::ranges::find(backends, request.device.adapter.api, &Backend::api);
    const absl::StatusOr<std::string> binary =
        backend->offline_compiler()->Compile(request.device, request.source);
    channel.Send(message::Encode(message::Compiled{binary.status(), binary.value_or("")}));
  }
}

}  // namespace hone
