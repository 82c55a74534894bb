#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "hone/kernels/builtin.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem_keys.h"
#include "hone/problem/t1_file.h"
#include "hone/space/space.h"
#include "hone/strategies/tuning_strategy.h"

namespace hone {
namespace {

constexpr int kPending = 20;

// A tiled matrix product with 13 parameters and 174,996 valid configurations.
SearchSpace Tiles() {
  return {{{"TILE_M", "[16, 32, 64, 128]"},
           {"TILE_N", "[16, 32, 64, 128]"},
           {"TILE_K", "[8, 16, 32]"},
           {"GROUP_M", "[4, 8, 16, 32]"},
           {"GROUP_N", "[4, 8, 16, 32]"},
           {"WIDTH_M", "[1, 2, 4]"},
           {"WIDTH_N", "[1, 2, 4]"},
           {"UNROLL", "[1, 2, 4]"},
           {"PAD", "[0, 1, 4]"},
           {"SHARE_A", "[0, 1]"},
           {"SHARE_B", "[0, 1]"},
           {"STAGES", "[1, 2]"},
           {"ORDER", "['rows', 'columns']"}},
          {"64 <= GROUP_M * GROUP_N <= 256", "TILE_M % (GROUP_M * WIDTH_M) == 0",
           "TILE_N % (GROUP_N * WIDTH_N) == 0", "TILE_M * TILE_N / (GROUP_M * GROUP_N) <= 32",
           "SHARE_A + SHARE_B > 0 or PAD + STAGES == 1",
           "STAGES * TILE_K * (SHARE_A * (TILE_M + PAD) + SHARE_B * (TILE_N + PAD)) <= 4096"}};
}

// 10^13 points.
SearchSpace Huge() {
  SearchSpace definition{.constraints = {"p0 * p1 <= 40", "p2 % p3 == 0", "p4 + p5 + p12 < 20"}};
  for (int i = 0; i < 13; ++i)
    definition.parameters.push_back({"p" + std::to_string(i), "range(1, 11)"});
  return definition;
}

// Rugged, and free to compute.
double MadeUpCost(const Config& config) {
  double cost = 30;
  for (size_t i = 1; i < config.size(); ++i)
    cost += std::sin(config[i] * 1.7 + config[i - 1] * static_cast<double>(i));
  return cost;
}

Prior RandomTrials(const Space& space, int count, uint64_t seed) {
  Prior trials;
  for (const Config& config : CreateStrategy(Random{}, {space, seed}).value()->Ask(count)) {
    trials.push_back({config, MadeUpCost(config)});
  }
  return trials;
}

void BuildSpace(benchmark::State& state, SearchSpace (*define)()) {
  const SearchSpace definition = define();
  while (state.KeepRunning()) {
    state.counters["listed"] =
        static_cast<double>(Space::Create(definition, {}).value().size().value_or(0));
  }
}
BENCHMARK_CAPTURE(BuildSpace, tiles, Tiles)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(BuildSpace, huge, Huge)->Unit(benchmark::kMillisecond);

// The T1 file that HONE_T1_FILE names, if any.
SearchSpace FromFile() { return ReadT1Space(std::getenv("HONE_T1_FILE")).value().space; }
[[maybe_unused]] const bool kHasFile =
    std::getenv("HONE_T1_FILE") != nullptr &&
    benchmark::RegisterBenchmark("BuildSpace/file", BuildSpace, FromFile)
            ->Unit(benchmark::kMillisecond) != nullptr;

void RefuseHopelessSpace(benchmark::State& state) {
  const SearchSpace definition = Huge().Require("p0+p1+p2+p3+p4+p5+p6+p7+p8+p9+p10+p11+p12 == 0");
  while (state.KeepRunning()) {
    if (Space::Create(definition, {}).ok()) state.SkipWithError("the space was accepted");
  }
}
BENCHMARK(RefuseHopelessSpace)->Unit(benchmark::kMillisecond);

void EvaluateForEachIndex(benchmark::State& state) {
  constexpr int kCount = 100'000;
  const Expression expression = "(i * 7 + n) % 13 / 4";
  while (state.KeepRunningBatch(kCount)) {
    benchmark::DoNotOptimize(expression.EvaluateEach(
        {{"n", 5}}, "i", kCount, [](int64_t, const Value&) { return absl::OkStatus(); }));
  }
}
BENCHMARK(EvaluateForEachIndex);

// What a search or a dispatcher does with a problem, on the largest built-in one.
void OnGemm(benchmark::State& state, bool (*call)(const Problem&, const Bindings& constants)) {
  const Problem problem = BuiltinProblem("gemm").value();
  const Bindings constants = Constants(problem.shape, {});
  while (state.KeepRunning()) {
    if (!call(problem, constants)) state.SkipWithError("the call failed");
  }
}
BENCHMARK_CAPTURE(OnGemm, read,
                  [](const Problem&, const Bindings&) { return BuiltinProblem("gemm").ok(); });
BENCHMARK_CAPTURE(OnGemm, program_key, [](const Problem& problem, const Bindings&) {
  return !ProgramKey(problem, Api::kVulkan).fingerprint().empty();
});
BENCHMARK_CAPTURE(OnGemm, check_config, [](const Problem& problem, const Bindings& constants) {
  return CheckConfig(problem.space, constants, problem.defaults).ok();
});
BENCHMARK_CAPTURE(OnGemm, lower, [](const Problem& problem, const Bindings& constants) {
  return Lower(problem, Api::kVulkan, constants, problem.defaults).ok();
});

// The time per proposal of a whole search, by trials and by priors.
void Propose(benchmark::State& state, const char* name, SearchSpace (*define)()) {
  StrategyContext context = {Space::Create(define(), {}).value()};
  for (int i = 0; i < state.range(1); ++i)
    context.priors.push_back(RandomTrials(context.space, 1000, i));
  while (state.KeepRunningBatch(state.range(0))) {
    const std::unique_ptr<Strategy> strategy =
        CreateStrategy(StrategyNamed(name).value(), context).value();
    std::deque<Config> pending;
    for (int i = 0; i < state.range(0); ++i) {
      for (const Config& config : strategy->Ask(kPending - static_cast<int>(pending.size())))
        pending.push_back(config);
      strategy->Tell(pending.front(), MadeUpCost(pending.front()));
      pending.pop_front();
    }
  }
}
BENCHMARK_CAPTURE(Propose, bayesian, "bayesian", Tiles)
    ->ArgNames({"trials", "priors"})
    ->Args({300, 0})
    ->Args({3000, 0})
    ->Args({300, 4})
    ->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(Propose, bayesian_huge, "bayesian", Huge)
    ->Args({300, 0})
    ->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(Propose, genetic, "genetic", Tiles)
    ->Args({3000, 0})
    ->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(Propose, annealing, "annealing", Tiles)
    ->Args({3000, 0})
    ->Unit(benchmark::kMicrosecond);

// From nothing to the first batch of proposals, by earlier trials and by priors.
void StartBayesian(benchmark::State& state) {
  StrategyContext context = {Space::Create(Tiles(), {}).value()};
  const Prior earlier = RandomTrials(context.space, static_cast<int>(state.range(0)), 9);
  for (int i = 0; i < state.range(1); ++i)
    context.priors.push_back(RandomTrials(context.space, 1000, i));
  while (state.KeepRunning()) {
    const std::unique_ptr<Strategy> strategy = CreateStrategy(Bayesian{}, context).value();
    for (const auto& [config, cost] : earlier) strategy->Tell(config, cost);
    benchmark::DoNotOptimize(strategy->Ask(kPending));
  }
}
BENCHMARK(StartBayesian)
    ->ArgNames({"earlier", "priors"})
    ->Args({0, 0})
    ->Args({0, 4})
    ->Args({100'000, 0})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hone
