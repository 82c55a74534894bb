#ifndef HONE_TESTS_SUPPORT_FAKE_DEVICE_H_
#define HONE_TESTS_SUPPORT_FAKE_DEVICE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/problem/problem.h"

namespace hone {

// A simulated clock, by default a perfect one.
struct FakeClock {
  double noise = 0;          // The standard deviation, as a share of each time.
  double outlier_rate = 0;   // Such a launch takes 1.5 to 4 times as long.
  double slow_start_ms = 0;  // Until then, everything takes half as long again.
  // The first launch with this TIME leaves the device four times slower for 100 ms.
  int stalls_at_us = 0;
  int delayed_us = 0;  // The first launch with this TIME takes a second longer.
  // The share of launches that wait 2 to 12 ms for the processor, as on a loaded machine.
  double preempted_rate = 0;
  double tick_ms = 1e-6;
  uint64_t seed = 0;
};

// A device whose only kernel is y += x, on the host. It takes the microseconds that the definition
// TIME says, and misbehaves as MODE says: see fake_device.cc.
class FakeDevice : public Device {
 public:
  explicit FakeDevice(FakeClock clock = {}, DeviceKind kind = DeviceKind::kDiscreteGpu);

  const DeviceInfo& info() const override { return info_; }
  DeviceInfo& mutable_info() { return info_; }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(const KernelSource& source) override;
  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(uint64_t bytes) override;
  absl::Status Write(std::span<const std::byte> from, const BufferView& to) override;
  absl::Status Read(const BufferView& from, std::span<std::byte> to) override;
  absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                  absl::Duration timeout) override;

  absl::Time now() const { return absl::UnixEpoch() + absl::Milliseconds(now_ms_.load()); }
  // How often the kernel with this TIME has been launched.
  int launches(int time_us) { return launches_[time_us]; }
  // The largest first element of y that any launch has found.
  float largest_y_seen() const { return largest_y_seen_; }
  double longest_run_ms() const { return longest_run_ms_; }

 private:
  absl::Status Launch(const LaunchCommand& launch, absl::Duration timeout);
  void Spend(double ms);

  DeviceInfo info_;
  const FakeClock clock_;
  std::mt19937_64 random_;
  std::atomic<double> now_ms_ = 0;
  double stalled_until_ms_ = 0;
  std::map<int, int> launches_;
  float largest_y_seen_ = 0;
  std::map<void*, BufferView> last_copy_into_;
  std::atomic<double> longest_run_ms_ = 0;
  bool booby_trapped_ = false;
};

// Devices 0, a GPU, and 1, a CPU, under OpenCL's name.
const Backend& FakeBackend();

// y += x over n = 64, with these values of MODE and TIME. The first of each are the default.
Problem FakeProblem(const std::vector<Value>& modes, const std::vector<Value>& times);

}  // namespace hone

#endif  // HONE_TESTS_SUPPORT_FAKE_DEVICE_H_
