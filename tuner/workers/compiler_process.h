#ifndef HONE_TUNER_WORKERS_COMPILER_PROCESS_H_
#define HONE_TUNER_WORKERS_COMPILER_PROCESS_H_

#include <sys/types.h>

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/tuner/workers/channel.h"

namespace hone {

// A worker runs itself again with this as its only argument, to have a compiler.
inline constexpr std::string_view kCompilerFlag = "--hone-compiler";

// An OfflineCompiler in a process of its own, for one thread of a worker. NVRTC's threads wait for
// each other, and its processes do not. The process starts on first use, and again after it ends.
class CompilerProcess {
 public:
  CompilerProcess() = default;
  CompilerProcess(const CompilerProcess&) = delete;
  CompilerProcess& operator=(const CompilerProcess&) = delete;
  ~CompilerProcess() { End(); }

  // kDeadlineExceeded once it has used its allowance of processor time, and kCancelled if it is
  // interrupted.
  absl::StatusOr<std::string> Compile(const DeviceInfo& device, const KernelSource& source);

  // For the compiles that follow.
  void Allow(absl::Duration processor_time, bool may_be_interrupted);

  // From any thread. Ends the compiles that may be interrupted, until Resume.
  void Interrupt();
  void Resume();

 private:
  absl::Status Start();
  absl::Duration ProcessorTime() const;
  // Returns the status that waitpid gives.
  int End();
  absl::Status WhyItEnded();

  absl::Duration allowance_ = absl::InfiniteDuration();
  std::optional<Channel> channel_;

  std::mutex mutex_;
  pid_t pid_ = 0;
  bool may_be_interrupted_ = false;
  bool is_interrupted_ = false;
  bool is_busy_ = false;
};

// The other end. It ends when the worker does.
[[noreturn]] void ServeCompiles(const std::vector<const Backend*>& backends);

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_COMPILER_PROCESS_H_
