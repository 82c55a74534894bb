// calls API COUNT: an application that makes about COUNT calls of every kind, in rounds.
// After each it prints how many it has made, and waits for a line, so that soak.py can look at it.

#include <array>
#include <cstdint>
#include <iostream>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/numbers.h"
#include "hone/bench/suites/saxpy_host.h"
#include "hone/keys/api.h"
#include "hone/runtime/dispatcher.h"
#include "hone/runtime/operation_tuner.h"

namespace hone {
namespace {

// In a round.
constexpr int kLaunches = 500;
constexpr int kThreads = 4;
constexpr int kCallsOfAThread = 500;

class Application {
 public:
  explicit Application(std::unique_ptr<SaxpyHost> host)
      : host_(std::move(host)), device_(host_->Adopt()) {
    // A label changes nothing but the shape, so small buffers serve any number of shapes.
    Problem problem = SaxpyProblem();
    problem.shape["label"] = 1;
    DispatchOptions options = {.shape = {"n", "label"},
                               .arguments = {"a", "x", "y"},
                               .policy = Policy::kTuneInBackground,

                               .log = [](auto) {}};
    if (!device_->CheckBackgroundUse().ok()) options.policy = Policy::kTuneOnFirstUse;
    tuned_ = Dispatcher::Create(problem, *device_, options).value();
    CHECK_OK(tuned_->Prepare({SaxpyHost::kLength, kFirstLabel}));
    tuned_->WaitForTuning();

    problem.exact = {"label"};
    options.policy = Policy::kCacheOnly;
    untuned_ = Dispatcher::Create(problem, *device_, options).value();
    operations_ = OperationTuner<int64_t>::Create(
                      device_->info().adapter, {.policy = Policy::kCacheOnly, .log = options.log})
                      .value();
  }

  // Returns the number of calls.
  int64_t Round() {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([this, label = std::exchange(label_, label_ + kCallsOfAThread)] {
        for (int call = 0; call < kCallsOfAThread; ++call) Call(call, label + call);
      });
    }
    Launch();
    return 2 * kLaunches + kThreads * kCallsOfAThread;
  }

 private:
  // The start of a bucket with room for 2^40 labels.
  static constexpr int64_t kFirstLabel = (int64_t{1} << 40) + 1;

  // Real launches, of which every tenth has a new shape. The two dispatchers undo each other.
  void Launch() {
    void* stream = host_->Begin();
    for (int call = 0; call < kLaunches; ++call) {
      const std::array shape = {SaxpyHost::kLength, call % 10 == 0 ? label_++ : kFirstLabel};
      for (const auto& [dispatcher, a] : {std::pair(tuned_.get(), 1.F), {untuned_.get(), -1.F}}) {
        CHECK_OK(device_->EnqueueBarrier(stream));
        CHECK_OK(dispatcher->Launch(stream, shape, {Scalar::Of(a), host_->x, host_->y}));
      }
    }
    host_->Finish();
    std::array<float, SaxpyHost::kLength> y{};
    CHECK_OK(device_->Read(host_->y, std::as_writable_bytes(std::span(y))));
    for (const float value : y) CHECK_EQ(value, 1);
  }

  // Two in five have a shape or a key that is new.
  void Call(int call, int64_t new_label) {
    const int64_t label = call / 4 % 5 < 2 ? new_label : kFirstLabel;
    if (call % 4 < 2) {
      CHECK_OK((call % 4 == 0 ? tuned_ : untuned_)->Prepare({SaxpyHost::kLength, label}));
      return;
    }
    AutotuneOperationSet<int64_t, int64_t> set("double", label);
    set.Add("add", [=] { return label + label; }).Add("multiply", [=] { return 2 * label; });
    if (call % 4 == 2) {
      CHECK_EQ(operations_->Execute(set).value(), 2 * label);
    } else {
      CHECK(operations_->TryCache(std::move(set)).miss() != nullptr);
    }
  }

  const std::unique_ptr<SaxpyHost> host_;
  const std::unique_ptr<Device> device_;
  std::unique_ptr<Dispatcher> tuned_;    // All its shapes share one bucket.
  std::unique_ptr<Dispatcher> untuned_;  // Each of its shapes is a bucket with no decision.
  std::unique_ptr<OperationTuner<int64_t>> operations_;
  int64_t label_ = kFirstLabel;
};

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  const std::optional<hone::Api> api = argc == 3 ? hone::ApiNamed(argv[1]) : std::nullopt;
  int64_t count = 0;
  if (!api || !absl::SimpleAtoi(argv[2], &count)) {
    std::cerr << "usage: calls API COUNT\n";
    return 2;
  }
  std::unique_ptr<hone::SaxpyHost> host = hone::SaxpyHost::Start(*api);
  CHECK(host != nullptr) << "there is no device";
  hone::Application application(std::move(host));
  std::string line;
  for (int64_t calls = 0; calls < count && std::cin;) {
    calls += application.Round();
    std::cout << calls << '\n';
    std::getline(std::cin, line);  // Flushes the output first.
  }
}
