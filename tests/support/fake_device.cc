#include "hone/tests/support/fake_device.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

std::byte* Address(const BufferView& view) {
  return static_cast<std::byte*>(view.handle) + view.offset;
}

[[noreturn]] void Die(int signal) {
  std::signal(signal, SIG_DFL);  // Past a sanitizer's handler.
  std::raise(signal);
  std::abort();
}

// Stops this worker for 1.5 s, and for "suspends_job" its pool too. Then it works on for a moment.
void SuspendOnce(const std::string& mode) {
  const std::string marker = absl::StrCat(std::getenv("TEST_TMPDIR"), "/", mode);
  if (!FileDescriptor(open(marker.c_str(), O_CREAT | O_EXCL, 0600)).valid()) return;
  const std::string processes =
      mode == "suspends_job" ? absl::StrCat(getppid(), " ", getpid()) : absl::StrCat(getpid());
  const std::string command =
      absl::StrCat("kill -STOP ", processes, "; sleep 1.5; kill -CONT ", processes, "; sleep 0.05");
  std::ignore = std::system(command.c_str());  // NOLINT(*-env33-c,*-command-processor)
}

struct FakeBuffer : Buffer {
  BufferView view() const override { return {bytes.data(), 0, bytes.size()}; }

  mutable std::vector<std::byte> bytes;
};

struct FakeKernel : Kernel {
  std::string CodeFingerprint() const override { return absl::StrCat(mode, time_us); }
  absl::Status Check(const Dimensions&, std::span<const KernelArgument>) const override {
    if (mode != "too_large") return absl::OkStatus();
    return absl::FailedPreconditionError("too much local memory");
  }
  absl::Status Enqueue(void*, const Dimensions&, std::span<const KernelArgument>) const override {
    return absl::FailedPreconditionError("the fake device has no streams");
  }

  std::string mode = "ok";
  int time_us = 100;
};

class FakeApi : public Backend {
 public:
  Api api() const override { return Api::kOpenCl; }
  absl::StatusOr<std::vector<DeviceInfo>> ListDevices() const override {
    return std::vector{FakeDevice().info(), FakeDevice({}, DeviceKind::kCpu).info()};
  }
  absl::StatusOr<std::unique_ptr<Device>> Open(int index) const override {
    if (std::getenv("FAKE_DEVICE_IS_BUSY") != nullptr) return absl::UnavailableError("it is busy");
    return std::make_unique<FakeDevice>(FakeClock(),
                                        index == 0 ? DeviceKind::kDiscreteGpu : DeviceKind::kCpu);
  }
};

}  // namespace

FakeDevice::FakeDevice(FakeClock clock, DeviceKind kind) : clock_(clock), random_(clock.seed) {
  const bool cpu = kind == DeviceKind::kCpu;
  info_ = {.adapter = {Api::kOpenCl, "hone", cpu ? "fake CPU" : "fake GPU", "1"},
           .index = cpu ? 1 : 0,
           .kind = kind,
           .limits = {.max_group_size = 1024, .max_buffer_bytes = 1 << 20},
           .memory_bytes = uint64_t{16} << 30,
           .timer_tick_ns = clock.tick_ms * 1e6};
}

absl::StatusOr<std::unique_ptr<Kernel>> FakeDevice::Compile(const KernelSource& source) {
  auto kernel = std::make_unique<FakeKernel>();
  for (const auto& [name, value, used_elsewhere] : source.definitions) {
    if (name == "MODE") kernel->mode = value;
    if (name == "TIME") kernel->time_us = std::stoi(value);
  }
  if (source.name == "clock_probe" || source.name == "control") kernel->mode = "clock_probe";
  if (kernel->mode == "leaky") {
    // Its first four compiles leak next to nothing, and its ninth would be one too many.
    static std::atomic<int> leaks = 0;
    if (++leaks > 8) return absl::InvalidArgumentError("the driver has leaked too much");
    constexpr size_t kLeak = 90 << 20;
    std::ignore = mmap(nullptr, leaks > 4 ? kLeak : 1, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  }
  if (kernel->mode == "compile_error") return absl::InvalidArgumentError("fake.cl:1: no good");
  if (kernel->mode == "compiler_crash") Die(SIGSEGV);
  if (kernel->mode == "compiler_hang") absl::SleepFor(absl::Hours(1));
  return kernel;
}

absl::StatusOr<std::unique_ptr<Buffer>> FakeDevice::Allocate(uint64_t bytes) {
  auto buffer = std::make_unique<FakeBuffer>();
  buffer->bytes.resize(bytes);
  return buffer;
}

absl::Status FakeDevice::Write(std::span<const std::byte> from, const BufferView& to) {
  std::ranges::copy(from, Address(to));
  return absl::OkStatus();
}

absl::Status FakeDevice::Read(const BufferView& from, std::span<std::byte> to) {
  std::copy_n(Address(from), to.size(), to.data());
  return absl::OkStatus();
}

void FakeDevice::Spend(double ms) {
  std::uniform_real_distribution<double> uniform;
  ms *= 1 + clock_.noise * std::normal_distribution<double>()(random_);
  if (uniform(random_) < clock_.outlier_rate) ms *= 1.5 + 2.5 * uniform(random_);
  if (now_ms_ < clock_.slow_start_ms) ms *= 1.5;
  if (now_ms_ < stalled_until_ms_) ms *= 4;
  now_ms_ = now_ms_ + ms;
}

absl::Status FakeDevice::Launch(const LaunchCommand& launch, absl::Duration timeout) {
  const auto& kernel = dynamic_cast<const FakeKernel&>(*launch.kernel);
  const std::string& mode = kernel.mode;
  if (mode == "clock_probe") {
    Spend(static_cast<double>(std::get<Scalar>(launch.arguments[0]).bits) * 7e-6);
    return absl::OkStatus();
  }
  // Leaves the process in a state that kills the next kernel.
  if (mode == "booby_trap") booby_trapped_ = true;
  if (mode == "segfault" || (booby_trapped_ && mode != "booby_trap")) Die(SIGSEGV);
  if (mode == "abort") {
    std::cerr << "the driver gives up\n";
    Die(SIGABRT);
  }
  if (mode == "killed") Die(SIGKILL);
  if (mode == "killed_once") {
    const std::string marker = absl::StrCat(std::getenv("TEST_TMPDIR"), "/killed-", kernel.time_us);
    if (FileDescriptor(open(marker.c_str(), O_CREAT | O_EXCL, 0600)).valid()) Die(SIGKILL);
  }
  if (mode.starts_with("suspends_")) SuspendOnce(mode);
  if (mode == "driver_hang") absl::SleepFor(absl::Hours(1));
  if (mode == "endless") {
    absl::SleepFor(timeout);
    return absl::DeadlineExceededError("it did not finish");
  }
  if (mode == "lost") return absl::AbortedError("the device is lost");
  if (mode == "resets") {
    std::ofstream(std::getenv("FAKE_RESET_LOG"), std::ios::app) << "reset\n";
    return absl::AbortedError("the device is lost");
  }
  if (mode == "no_memory") return absl::ResourceExhaustedError("out of device memory");

  const auto& x_view = std::get<BufferView>(launch.arguments[0]);
  auto* x = reinterpret_cast<float*>(Address(x_view));
  auto* y = reinterpret_cast<float*>(Address(std::get<BufferView>(launch.arguments[1])));
  size_t count = x_view.size / sizeof(float);
  largest_y_seen_ = std::max(largest_y_seen_, y[0]);
  if (mode == "whole_tiles_only") count -= count % 16;
  if (mode.starts_with("idle")) count = 0;
  const float factor = mode == "doubled" ? 2 : mode == "tripled" ? 3 : 1;
  for (size_t index = 0; index < count; ++index) y[index] += factor * x[index];
  if (mode == "racy" && launches_[kernel.time_us] % 3 == 2) y[9] -= x[9];
  if (mode == "nan") y[3] = std::nanf("");
  if (mode == "before") y[-1] += x[-1];
  if (mode == "after") y[count] = x[count];
  if (mode == "changes_input") x[5] = -1;
  if (mode == "wild") {
    // Far from its own buffers: into the copy that x is restored from.
    reinterpret_cast<float*>(Address(last_copy_into_[x_view.handle]) + x_view.offset)[7] = -1;
  }
  if (launches_[kernel.time_us]++ == 0 && kernel.time_us == clock_.stalls_at_us)
    stalled_until_ms_ = now_ms_ + 100;
  if (kernel.time_us == clock_.delayed_us && launches_[kernel.time_us] == 1) {
    Spend(1000);
  }
  if (clock_.preempted_rate > 0 && std::bernoulli_distribution(clock_.preempted_rate)(random_)) {
    Spend(std::uniform_real_distribution<double>(2, 12)(random_));
  }
  Spend(kernel.time_us * 1e-3 * (mode == "per_group" ? launch.groups[0] : 1));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<absl::Duration>> FakeDevice::Run(std::span<const Command> commands,
                                                            absl::Duration timeout) {
  const auto read_timer = [&] { return std::floor(now_ms_ / clock_.tick_ms) * clock_.tick_ms; };
  const double submitted_ms = now_ms_;
  Spend(0.02);
  std::vector<absl::Duration> times;
  double start = 0;
  for (const Command& command : commands) {
    if (const auto* launch = std::get_if<LaunchCommand>(&command)) {
      HONE_RETURN_IF_ERROR(Launch(*launch, timeout));
    } else if (const auto* copy = std::get_if<CopyCommand>(&command)) {
      std::memcpy(Address(copy->to), Address(copy->from), copy->to.size);
      last_copy_into_[copy->to.handle] = copy->from;
      Spend(0.005);
    } else if (const auto* fill = std::get_if<FillCommand>(&command)) {
      // There is no cache to flush.
      if (fill->pattern != 0) {
        std::fill_n(reinterpret_cast<uint32_t*>(Address(fill->buffer)), fill->buffer.size / 4,
                    fill->pattern);
      }
      Spend(0.01);
    } else if (std::holds_alternative<StartTimer>(command)) {
      start = read_timer();
    } else {
      times.push_back(absl::Milliseconds(read_timer() - start));
    }
  }
  longest_run_ms_ = std::max<double>(longest_run_ms_, now_ms_ - submitted_ms);
  return times;
}

const Backend& FakeBackend() {
  static const auto* const backend = new FakeApi();
  return *backend;
}

Problem FakeProblem(const std::vector<Value>& modes, const std::vector<Value>& times) {
  Problem problem = {.name = "fake",
                     .shape = {{"n", 64}},
                     .defaults = {{"MODE", modes.front()}, {"TIME", times.front()}}};
  problem.space.Add("MODE", modes).Add("TIME", times);
  problem.arguments = {{.name = "x", .access = Access::kRead, .length = "n"},
                       {.name = "y", .access = Access::kReadWrite, .length = "n"}};
  problem.launches = {{.sources = {{Api::kOpenCl, {"fake.cl", Share("fake")}}},
                       .entry = "add",
                       .local = {"64"},
                       .groups = {"1"}}};
  return problem;
}

}  // namespace hone
