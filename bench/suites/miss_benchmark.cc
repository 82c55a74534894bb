// What a call costs when it is not a plain hit, and nothing has to be compiled or tuned. The device
// is a fake whose launches do nothing, so all the time is hone's.

#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "hone/cache/cache_folder.h"
#include "hone/kernels/kernels.h"
#include "hone/problem/problem_keys.h"
#include "hone/runtime/dispatcher.h"
#include "hone/runtime/operation_tuner.h"
#include "hone/tests/runtime/streaming_device.h"

namespace hone {
namespace {

using Shape = std::array<int64_t, 4>;

constexpr int64_t kLarge = int64_t{1} << 20;

// A device, a stream and an empty cache.
struct Rig {
  Rig() {
    // They would override the options.
    unsetenv("HONE_CACHE_DIR");
    unsetenv("HONE_POLICY");
    device.mutable_info().limits = {.max_group_size = 1024,
                                    .local_memory_bytes = 48 << 10,
                                    .max_buffer_bytes = any.size,
                                    .subgroup_size = 32,
                                    .min_subgroup_size = 32,
                                    .max_subgroup_size = 32};
  }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() { std::filesystem::remove_all(cache.root()); }

  void Store(const std::function<void(TunerCache&)>& change) const {
    CHECK_OK(TunerCache::Update(cache.DecisionsPath(device.info().adapter), change));
  }

  StreamingDevice device;
  FakeStream stream = {.discards = true};
  const BufferView any = {&stream, 0, uint64_t{1} << 36};
  const CacheFolder cache{std::filesystem::temp_directory_path() /
                          absl::StrCat("hone-miss-benchmark-", getpid())};
  DispatchOptions options = {
      .policy = Policy::kCacheOnly, .tuning = {.cache_dir = cache.root()}, .log = [](auto) {}};
};

// A problem of the shape {a, b, c, k}, with decisions for k = 0 from the bucket of kLarge down. The
// winner needs an even `a`.
struct TunedRig : Rig {
  explicit TunedRig(int64_t decisions) {
    problem.shape.insert({{"a", 1}, {"b", 1}, {"c", 1}, {"k", 0}});
    problem.exact = {"k"};
    problem.space.Require("TIME != 100 or a % 2 == 0");
    options.shape = {"a", "b", "c", "k"};
    const TunerProgramKey program = ProgramKey(problem, Api::kOpenCl);
    const auto choice = [](int time) { return Choice{{{"MODE", "ok"}, {"TIME", time}}}; };
    const Decision decision = {problem.name, choice(100), {choice(200)}};
    Store([&](TunerCache& stored) {
      Bindings shape = problem.shape;
      for (int64_t index = 0; index < decisions; ++index) {
        shape["a"] = kLarge >> (index % 20);
        shape["b"] = int64_t{1} << (index / 20 % 25);
        shape["c"] = int64_t{1} << (index / 500);
        stored.SetDecision(program, BucketKey(problem, shape), decision);
      }
    });
  }

  std::unique_ptr<Dispatcher> Start() {
    return Dispatcher::Create(problem, device, options).value();
  }
  void Launch(Dispatcher& dispatcher, const Shape& shape) {
    CHECK_OK(dispatcher.Launch(&stream, shape, {any, any}));
  }

  Problem problem = FakeProblem({"ok"}, {300, 200, 100});
};

// Fixed counts, so that each cache is written once.
template <int kIterations>
void AmongDecisions(benchmark::Benchmark* timed) {
  timed->ArgName("decisions")->Arg(10)->Arg(1000)->Arg(10'000)->Iterations(kIterations);
  timed->Unit(benchmark::kMicrosecond);
}

void Create(benchmark::State& state) {
  TunedRig rig(state.range(0));
  for (auto _ : state) rig.Start();
}
BENCHMARK(Create)->Apply(AmongDecisions<5>);

// The first miss indexes the decisions, and finds out why there is none.
void CreateAndMiss(benchmark::State& state) {
  TunedRig rig(state.range(0));
  for (auto _ : state) rig.Launch(*rig.Start(), {2 * kLarge, 1, 1, 0});
}
BENCHMARK(CreateAndMiss)->Apply(AmongDecisions<2>);

// Each call has a shape that no call had before, and `origin` counts what must serve it.
void NewShape(benchmark::State& state, int64_t Counters::* origin, Shape (*shape_of)(int64_t)) {
  TunedRig rig(state.range(0));
  const std::unique_ptr<Dispatcher> dispatcher = rig.Start();
  int64_t calls = 0;
  rig.Launch(*dispatcher, shape_of(calls++));
  for (auto _ : state) rig.Launch(*dispatcher, shape_of(calls++));
  CHECK_EQ(dispatcher->counters().*origin, calls);
}
BENCHMARK_CAPTURE(NewShape, winner, &Counters::winners, [](int64_t call) {
  return Shape{kLarge - 2 * call, 1, 1, 0};
})->Apply(AmongDecisions<1000>);
BENCHMARK_CAPTURE(NewShape, runner_up, &Counters::runners_up, [](int64_t call) {
  return Shape{kLarge - 2 * call - 1, 1, 1, 0};
})->Apply(AmongDecisions<1000>);
BENCHMARK_CAPTURE(NewShape, nearest, &Counters::nearest_shapes, [](int64_t call) {
  return Shape{2 * kLarge - 2 * call, 1, 1, 0};
})->Apply(AmongDecisions<1000>);
BENCHMARK_CAPTURE(NewShape, default, &Counters::defaults, [](int64_t call) {
  return Shape{kLarge - call, 1, 1, 1};
})->Apply(AmongDecisions<1000>);
BENCHMARK_CAPTURE(NewShape, nearest_in_a_new_bucket, &Counters::nearest_shapes, [](int64_t call) {
  return Shape{2 * kLarge << (call % 16), int64_t{1} << (call / 16), 1, 0};
})->Apply(AmongDecisions<100>);
BENCHMARK_CAPTURE(NewShape, default_in_a_new_bucket, &Counters::defaults, [](int64_t call) {
  return Shape{kLarge, 1, 1, 1 + call};
})->Apply(AmongDecisions<100>);

// The dispatcher's whole share of a launch.
void KnownShape(benchmark::State& state) {
  TunedRig rig(1);
  const std::unique_ptr<Dispatcher> dispatcher = rig.Start();
  for (auto _ : state) rig.Launch(*dispatcher, {kLarge, 1, 1, 0});
}
BENCHMARK(KnownShape);

using Set = AutotuneOperationSet<int64_t, int>;

Set SetOf(int64_t key) {
  Set set("sum", key);
  for (const char* name : {"plain", "unrolled", "in_parallel"}) set.Add(name, [] { return 1; });
  return set;
}

// A tuner that runs from a cache with decisions for the keys from 0 up.
std::unique_ptr<OperationTuner<int64_t>> TunerAmong(int64_t decisions, const Rig& rig) {
  const auto start = [&](Policy policy) {
    return OperationTuner<int64_t>::Create(
               rig.device.info().adapter,
               {.policy = policy, .cache_dir = rig.cache.root(), .log = rig.options.log})
        .value();
  };
  CHECK_OK(start(Policy::kTuneOnFirstUse)->Execute(SetOf(0)));
  rig.Store([&](TunerCache& stored) {
    const TunerProgramKey program = stored.Programs().at(0);
    const Decision decision =
        stored.GetDecision(program, stored.Shapes(program).at(0)).value_or(Decision());
    for (int64_t key = 1; key < decisions; ++key) {
      stored.SetDecision(program, ShapeKey().AddExact("key", absl::StrCat(key)), decision);
    }
  });
  return start(Policy::kCacheOnly);
}

void OperationHit(benchmark::State& state) {
  const Rig rig;
  const auto tuner = TunerAmong(state.range(0), rig);
  const Set set = SetOf(1);
  for (auto _ : state) CHECK_OK(tuner->Execute(set));
  CHECK(tuner->counters().misses.empty());
}
BENCHMARK(OperationHit)->Apply(AmongDecisions<100'000>);

// With the making of its set.
void OperationOfANewKey(benchmark::State& state) {
  const Rig rig;
  const auto tuner = TunerAmong(state.range(0), rig);
  int64_t key = kLarge;
  CHECK_OK(tuner->Execute(SetOf(key++)));
  for (auto _ : state) CHECK_OK(tuner->Execute(SetOf(key++)));
  CHECK_EQ(tuner->counters().misses.at(MissCause::kNewShape), key - kLarge);
}
BENCHMARK(OperationOfANewKey)->Apply(AmongDecisions<100>);

// A typed call, of a length from 2,049 to 4,096.
using TypedCall = absl::Status (*)(Kernels&, Rig&, int64_t length);

absl::Status Sum(Kernels& kernels, Rig& rig, int64_t length) {
  return kernels.Reduce(&rig.stream, {ReduceOp::kSum, {4096, length, 1}}, rig.any, rig.any);
}
absl::Status Top8(Kernels& kernels, Rig& rig, int64_t length) {
  return kernels.Reduce(&rig.stream,
                        {ReduceOp::kTopK, {4096, length, 1}, ElementType::kFloat32, 8, true},
                        rig.any, rig.any, rig.any);
}
absl::Status Gemm(Kernels& kernels, Rig& rig, int64_t length) {
  return kernels.Gemm(&rig.stream, {length, 512, 512}, rig.any, rig.any, rig.any);
}
absl::Status Convolve(Kernels& kernels, Rig& rig, int64_t length) {
  return kernels.Convolve(&rig.stream, {length, 512, 5}, rig.any, rig.any, rig.any);
}

// With an empty cache, so that the default serves.
void Typed(benchmark::State& state, TypedCall call, int64_t step) {
  Rig rig;
  Kernels kernels(rig.device, rig.options);
  // Those whose sizes divide get kernels of their own.
  for (const int64_t length : {4096, 4095}) CHECK_OK(call(kernels, rig, length));
  int64_t length = 4095;
  for (auto _ : state) CHECK_OK(call(kernels, rig, length -= step));
}

void TypedHit(benchmark::State& state, TypedCall call) { Typed(state, call, 0); }
void TypedNewShape(benchmark::State& state, TypedCall call) { Typed(state, call, 1); }
void TypedFirstCall(benchmark::State& state, TypedCall call) {
  Rig rig;
  for (auto _ : state) {
    Kernels kernels(rig.device, rig.options);
    CHECK_OK(call(kernels, rig, 4096));
  }
}

#define HONE_TYPED_BENCHMARKS(call)                                                             \
  BENCHMARK_CAPTURE(TypedHit, call, call);                                                      \
  BENCHMARK_CAPTURE(TypedNewShape, call, call)->Iterations(200)->Unit(benchmark::kMicrosecond); \
  BENCHMARK_CAPTURE(TypedFirstCall, call, call)->Iterations(5)->Unit(benchmark::kMicrosecond)

HONE_TYPED_BENCHMARKS(Sum);
HONE_TYPED_BENCHMARKS(Top8);
HONE_TYPED_BENCHMARKS(Gemm);
HONE_TYPED_BENCHMARKS(Convolve);

}  // namespace
}  // namespace hone
