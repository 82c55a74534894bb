// Each benchmark times hone and its baseline in turns, and reports the medians as counters. Its own
// time covers both, and means nothing.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "hone/backends/cuda/cuda_backend.h"
#include "hone/bench/suites/saxpy_host.h"
#include "hone/c/objects.h"
#include "hone/cache/cache_folder.h"
#include "hone/hone.h"
#include "hone/keys/fingerprint.h"
#include "hone/problem/plan.h"
#include "hone/runtime/dispatcher.h"
#include "hone/tuner/executable.h"

namespace hone {
namespace {

double Nanoseconds(auto work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

// Reports the median of each name's samples.
class Medians {
 public:
  explicit Medians(benchmark::State& state) : state_(state) {}
  Medians(const Medians&) = delete;
  Medians& operator=(const Medians&) = delete;
  ~Medians() {
    for (auto& [name, values] : samples_) {
      std::ranges::sort(values);
      state_.counters[name] = values[values.size() / 2];
    }
  }

  void Add(const std::string& name, double value) { samples_[name].push_back(value); }
  void Compare(const std::string& prefix, double baseline, double hone) {
    Add(prefix + "baseline_ns", baseline);
    Add(prefix + "hone_ns", hone);
    Add(prefix + "ratio", hone / baseline);
  }

 private:
  benchmark::State& state_;
  std::map<std::string, std::vector<double>> samples_;
};

// An API's best device and an empty cache.
class Rig {
 public:
  // Without an API, the first that has a device.
  Rig(benchmark::State& state, std::optional<Api> api) {
    for (const Api each : {Api::kVulkan, Api::kOpenCl}) {
      if (host == nullptr && api.value_or(each) == each) host = HostOf(each);
    }
    if (host == nullptr) {
      state.SkipWithError("there is no device");
      return;
    }
    device = host->Adopt();
    if (api) state.SetLabel(device->info().adapter.name);
    // They would override the options.
    unsetenv("HONE_CACHE_DIR");
    unsetenv("HONE_POLICY");
  }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() { std::filesystem::remove_all(cache.root()); }

  std::unique_ptr<Dispatcher> NewDispatcher(Policy policy, Device& on,
                                            const Problem& problem = SaxpyProblem()) const {
    DispatchOptions options = {.arguments = {"a", "x", "y"},
                               .policy = policy,
                               .tuning = {.cache_dir = cache.root()},
                               .log = [](std::string_view) {}};
    for (const auto& [name, value] : problem.shape) options.shape.push_back(name);
    return Dispatcher::Create(problem, on, options).value();
  }

  SaxpyHost* host = nullptr;
  std::unique_ptr<Device> device;
  const CacheFolder cache{std::filesystem::temp_directory_path() /
                          absl::StrCat("hone-dispatch-benchmark-", getpid())};

 private:
  // Opening a device takes seconds, so each stays open.
  static SaxpyHost* HostOf(Api api) {
    static auto* const hosts = new std::map<Api, std::unique_ptr<SaxpyHost>>();
    if (!hosts->contains(api)) hosts->emplace(api, SaxpyHost::Start(api));
    return hosts->at(api).get();
  }
};

// The same random shapes in a dispatcher and in a bare map, and an order to look them up in.
template <size_t kRank>
class Lookups {
 public:
  static constexpr size_t kPerPass = 1 << 15;

  Lookups(const Rig& rig, size_t count) {
    Problem problem = SaxpyProblem();
    for (size_t axis = 1; axis < kRank; ++axis) problem.shape[absl::StrCat("n", axis)] = 1;
    dispatcher_ = rig.NewDispatcher(Policy::kCacheOnly, *rig.device, problem);
    std::mt19937_64 random(count);
    std::vector<Key> keys;
    while (keys.size() < count) {
      Key key{};
      for (int64_t& length : Lengths(key)) length = 1 + static_cast<int64_t>(random() % 100'000);
      CHECK_OK(dispatcher_->Prepare(Lengths(key)));
      if (map_.emplace(key, dispatcher_->Find(Lengths(key))).second) keys.push_back(key);
    }
    for (size_t index = 0; index < kPerPass; ++index) order_.push_back(keys[random() % count]);
  }

  void MapPass() const {
    for (const Key& key : order_) {
      const auto found = map_.find(key);
      Use(found == map_.end() ? nullptr : found->second);
    }
  }

  void DispatcherPass() const {
    for (const Key& key : order_) Use(dispatcher_->Find(Lengths(key)));
  }

 private:
  using Key = std::conditional_t<kRank == 1, int64_t, std::array<int64_t, kRank>>;

  static auto Lengths(auto& key) {
    if constexpr (kRank == 1) {
      return absl::MakeSpan(&key, 1);
    } else {
      return absl::MakeSpan(key);
    }
  }

  static void Use(const Bindings* config) {
    CHECK(config != nullptr);
    benchmark::DoNotOptimize(config);
  }

  std::unique_ptr<Dispatcher> dispatcher_;
  absl::flat_hash_map<Key, const Bindings*> map_;
  std::vector<Key> order_;
};

template <size_t kRank>
void Hit(benchmark::State& state) {
  const Rig rig(state, std::nullopt);
  if (state.skipped()) return;
  const Lookups<kRank> lookups(rig, state.range(0));
  // The first pass fills the caches.
  const auto time = [&](auto pass) {
    (lookups.*pass)();
    return Nanoseconds([&] { (lookups.*pass)(); }) / Lookups<kRank>::kPerPass;
  };
  Medians medians(state);
  for (auto _ : state) {
    const double bare = time(&Lookups<kRank>::MapPass);
    medians.Compare("", bare, time(&Lookups<kRank>::DispatcherPass));
  }
}
BENCHMARK(Hit<1>)->ArgName("shapes")->Arg(10)->Arg(10'000)->Iterations(300);
BENCHMARK(Hit<3>)->ArgName("shapes")->Arg(10)->Arg(10'000)->Iterations(300);

double PassesPerSecond(int64_t thread_count, const std::function<void()>& pass) {
  std::atomic<int64_t> passes = 0;
  std::vector<std::jthread> threads(thread_count);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++passes) pass();
    });
  }
  absl::SleepFor(absl::Milliseconds(20));
  const int64_t before = passes;
  const double ns = Nanoseconds([] { absl::SleepFor(absl::Milliseconds(60)); });
  const int64_t after = passes;
  for (std::jthread& thread : threads) thread.request_stop();
  return static_cast<double>(after - before) / ns * 1e9;
}

// The baseline shows how far the machine's cores let any lookup scale.
void HitsFromThreads(benchmark::State& state) {
  const Rig rig(state, std::nullopt);
  if (state.skipped()) return;
  const Lookups<1> lookups(rig, state.range(0));
  Medians medians(state);
  const auto measure = [&](const std::string& name, const std::function<void()>& pass) {
    const double many = PassesPerSecond(state.range(1), pass);
    medians.Add(name + "_speedup", many / PassesPerSecond(1, pass));
    medians.Add(name + "_hits_per_s", many * Lookups<1>::kPerPass);
  };
  for (auto _ : state) {
    measure("baseline", [&] { lookups.MapPass(); });
    measure("hone", [&] { lookups.DispatcherPass(); });
  }
}
BENCHMARK(HitsFromThreads)
    ->ArgNames({"shapes", "threads"})
    ->Args({10, 16})
    ->Args({10'000, 16})
    ->Iterations(5);

// "call" is the time in the calls that enqueue or record, and "done" runs on until the device has
// finished. Both are for one launch of a batch.
void CompareLaunches(benchmark::State& state, SaxpyHost& host, auto baseline, auto rival) {
  constexpr int kBatch = 128;
  const auto time = [&](auto launch) {
    void* stream = host.Begin();
    const double calls = Nanoseconds([&] {
      for (int index = 0; index < kBatch; ++index) launch(stream);
    });
    return std::pair(calls / kBatch, (calls + Nanoseconds([&] { host.Finish(); })) / kBatch);
  };
  time(baseline);
  time(rival);
  Medians medians(state);
  for (auto _ : state) {
    // In this order, neither gains from going first.
    const std::array times = {time(baseline), time(rival), time(rival), time(baseline)};
    for (const auto& [base, hone] : {std::pair(times[0], times[1]), {times[3], times[2]}}) {
      medians.Compare("call_", base.first, hone.first);
      medians.Compare("done_", base.second, hone.second);
    }
  }
}

auto Dispatched(Dispatcher& dispatcher, const SaxpyHost& host) {
  return [&](void* stream) {
    const absl::Status status =
        dispatcher.Launch(stream, {SaxpyHost::kLength}, {Scalar::Of(0.F), host.x, host.y});
    if (!status.ok()) [[unlikely]]
      CHECK_OK(status);
  };
}

void Launch(benchmark::State& state, Api api) {
  const Rig rig(state, api);
  if (state.skipped()) return;
  SaxpyHost& host = *rig.host;
  const auto dispatcher = rig.NewDispatcher(Policy::kCacheOnly, *rig.device);
  const auto by_hand = [&](void* stream) { host.LaunchByHand(stream, SaxpyHost::kLength, 0); };
  CompareLaunches(state, host, by_hand, Dispatched(*dispatcher, host));
}
BENCHMARK_CAPTURE(Launch, opencl, Api::kOpenCl)->Iterations(150);
BENCHMARK_CAPTURE(Launch, vulkan, Api::kVulkan)->Iterations(150);

// The baseline is the same dispatcher, called from C++.
void LaunchFromC(benchmark::State& state, Api api) {
  const Rig rig(state, api);
  if (state.skipped()) return;
  SaxpyHost& host = *rig.host;
  hone_dispatcher saxpy = {rig.device.get(), rig.NewDispatcher(Policy::kCacheOnly, *rig.device)};
  const auto from_c = [&](void* stream) {
    const std::array arguments = {hone_float_argument(0),
                                  hone_buffer_argument(host.x.handle, 0, host.x.size),
                                  hone_buffer_argument(host.y.handle, 0, host.y.size)};
    CHECK(hone_launch(&saxpy, stream, &SaxpyHost::kLength, 1, arguments.data(), 3) == HONE_OK);
  };
  CompareLaunches(state, host, Dispatched(*saxpy.dispatcher, host), from_c);
}
BENCHMARK_CAPTURE(LaunchFromC, opencl, Api::kOpenCl)->Iterations(150);
BENCHMARK_CAPTURE(LaunchFromC, vulkan, Api::kVulkan)->Iterations(150);

void AddOtherDecisions(const CacheFolder& cache, const AdapterKey& adapter, size_t total) {
  Choice choice = {.time_ms = 2.8174592};
  for (int index = 0; index < 10; ++index) choice.config[absl::StrCat("PARAMETER_", index)] = 16;
  CHECK_OK(TunerCache::Update(cache.DecisionsPath(adapter), [&](TunerCache& decisions) {
    for (size_t entry = decisions.size(); entry < total; ++entry) {
      decisions.SetDecision(TunerProgramKey(Fingerprinter().Add(absl::StrCat(entry)).Finish()),
                            ShapeKey().AddBucketed("n", 1024), {"gemm", choice, {3, choice}});
    }
  }));
}

// From nothing to a shape that is ready to launch, with 10,000 decisions in the cache. The baseline
// compiles the winner from its source, with whatever cache the driver has.
void WarmStart(benchmark::State& state, Api api) {
  const Rig rig(state, api);
  if (state.skipped()) return;
  const DeviceInfo& info = rig.device->info();
  const Problem problem = SaxpyProblem();
  const Bindings winner = rig.NewDispatcher(Policy::kTuneOnFirstUse, *rig.device)
                              ->Prepare({SaxpyHost::kLength})
                              .value();
  const Plan plan = Lower(problem, api, Constants(problem.shape, FactsOf(info)), winner).value();
  AddOtherDecisions(rig.cache, info.adapter, 10'000);
  Medians medians(state);
  for (auto _ : state) {
    const std::unique_ptr<Device> device = rig.host->Adopt();
    std::unique_ptr<Dispatcher> warm;
    medians.Add("open_ms", 1e-6 * Nanoseconds([&] {
                             warm = rig.NewDispatcher(Policy::kTuneOnFirstUse, *device);
                           }));
    medians.Add("load_ms",
                1e-6 * Nanoseconds([&] { CHECK_OK(warm->Prepare({SaxpyHost::kLength})); }));
    const Counters counters = warm->counters();
    medians.Add("tunings", static_cast<double>(counters.tunings));
    medians.Add("compiled", static_cast<double>(counters.kernels_compiled));
    medians.Add("loaded", static_cast<double>(counters.kernels_loaded));
    warm.reset();
    absl::StatusOr<Executable> compiled;
    medians.Add("baseline_ms", 1e-6 * Nanoseconds([&] { compiled = Compile(*device, plan); }));
    CHECK_OK(compiled);
  }
}
BENCHMARK_CAPTURE(WarmStart, opencl, Api::kOpenCl)->Iterations(7);
BENCHMARK_CAPTURE(WarmStart, vulkan, Api::kVulkan)->Iterations(7);

// CUDA has no driver for a CPU, so its want is no error.
[[maybe_unused]] const bool kMeasuresCuda = [] {
  if (CudaBackend().ListDevices().value_or(std::vector<DeviceInfo>()).empty()) return false;
  benchmark::RegisterBenchmark("Launch/cuda", Launch, Api::kCuda)->Iterations(150);
  benchmark::RegisterBenchmark("WarmStart/cuda", WarmStart, Api::kCuda)->Iterations(7);
  return true;
}();

}  // namespace
}  // namespace hone
