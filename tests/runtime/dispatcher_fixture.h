#ifndef HONE_TESTS_RUNTIME_DISPATCHER_FIXTURE_H_
#define HONE_TESTS_RUNTIME_DISPATCHER_FIXTURE_H_

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "hone/runtime/dispatcher.h"
#include "hone/tests/runtime/streaming_device.h"
#include "hone/tests/support/fake_device.h"
#include "hone/tests/support/testing.h"

namespace hone {

// The fake device's memory is the host's.
inline BufferView ViewOf(std::vector<float>& values) {
  return {values.data(), 0, values.size() * sizeof(float)};
}

// y += x on a fake device, where TIME=100 is fastest and TIME=300 is the default.
class DispatcherFixture : public testing::Test {
 protected:
  DispatcherFixture() {
    problem_.warm_cache = true;
    options_.tuning.cache_dir = NewFolder();
    options_.tuning.strategy = Exhaustive();
    options_.tuning.compilers = 1;
    options_.log = [this](std::string_view line) {
      const std::scoped_lock lock(log_mutex_);
      absl::StrAppend(&log_, line, "\n");
    };
  }
  ~DispatcherFixture() override {
    dispatcher_.reset();
    unsetenv("HONE_POLICY");
    unsetenv("HONE_CACHE_DIR");
  }

  // As a new start of the application.
  void Start(Policy policy = Policy::kTuneOnFirstUse) {
    dispatcher_.reset();
    device_.compiles = device_.loads = device_.runs = device_.allocations = 0;
    options_.policy = policy;
    dispatcher_ = Dispatcher::Create(problem_, device_, options_).value();
  }

  // Calls y += x, and sees that it happened once. Returns the definitions of the kernel, or the
  // error.
  std::string Call(int64_t n, FakeStream* stream = nullptr) {
    std::vector<float> x(n, 2);
    std::vector<float> y(n, 1000);
    FakeStream own;
    if (stream == nullptr) stream = &own;
    const absl::Status status = dispatcher_->Launch(stream, {n}, {ViewOf(x), ViewOf(y)});
    EXPECT_TRUE(y == std::vector<float>(n, status.ok() ? 1002 : 1000)) << "y[0] is " << y[0];
    if (!status.ok()) return status.ToString();
    return stream->events.empty() ? "" : stream->events.back();
  }

  static constexpr const char* kBest = "MODE=ok TIME=100";
  static constexpr const char* kSecond = "MODE=ok TIME=200";
  static constexpr const char* kDefault = "MODE=ok TIME=300";

  std::mutex log_mutex_;
  std::string log_;
  StreamingDevice device_;
  Problem problem_ = FakeProblem({"ok"}, {300, 200, 100});
  DispatchOptions options_;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace hone

#endif  // HONE_TESTS_RUNTIME_DISPATCHER_FIXTURE_H_
