#include <unistd.h>

#include <filesystem>
#include <string>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/journal.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/files.h"

namespace hone {
namespace {

constexpr int kEntries = 10'000;

class ScratchFolder {
 public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(cache.root()); }

  const CacheFolder cache{std::filesystem::temp_directory_path() /
                          absl::StrCat("hone-cache-benchmark-", getpid())};
};

Bindings Config(int64_t parameters) {
  Bindings config;
  for (int i = 0; i < parameters; ++i) config[absl::StrCat("PARAMETER_", i)] = 8 << (i % 4);
  return config;
}

// As large as a matrix product's: ten parameters, and three runners-up.
Decision LargeDecision() {
  const Choice choice{Config(10), 2.8174592};
  return {"gemm", choice, {choice, choice, choice}, {{16, 16, 1}}};
}

TunerProgramKey Program(int entry) {
  return TunerProgramKey(Fingerprinter().Add(absl::StrCat(entry / 10)).Finish());
}
ShapeKey Shape(int entry) { return ShapeKey().AddBucketed("n", 1 << (entry % 10)); }

TunerCache FullCache() {
  TunerCache cache;
  const Decision decision = LargeDecision();
  for (int entry = 0; entry < kEntries; ++entry)
    cache.SetDecision(Program(entry), Shape(entry), decision);
  return cache;
}

void OpenDecisions(benchmark::State& state, const char* edit) {
  const ScratchFolder folder;
  CHECK_OK(ReplaceFile(folder.cache.DecisionsPath({}), FullCache().ToString() + edit));
  for (auto _ : state) CHECK(folder.cache.LoadDecisions({})->GetDecision(Program(0), Shape(0)));
}
BENCHMARK_CAPTURE(OpenDecisions, written, "")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(OpenDecisions, edited, "# a note\n")->Unit(benchmark::kMillisecond);

void GetDecision(benchmark::State& state) {
  const TunerCache cache = FullCache();
  const TunerProgramKey program = Program(5000);
  const ShapeKey shape = Shape(5000);
  for (auto _ : state) CHECK(cache.GetDecision(program, shape));
}
BENCHMARK(GetDecision)->Unit(benchmark::kMicrosecond);

void StoreDecision(benchmark::State& state) {
  const ScratchFolder folder;
  CHECK_OK(FullCache().Save(folder.cache.DecisionsPath({})));
  for (auto _ : state)
    CHECK_OK(folder.cache.StoreDecision({}, Program(0), Shape(0), LargeDecision()));
}
BENCHMARK(StoreDecision)->Unit(benchmark::kMillisecond)->UseRealTime();

Trial TimedTrial(int64_t parameters) {
  return {.config = Config(parameters),
          .time_ms = 2.8174592,
          .margin_ms = 0.0123456789,
          .samples = 8,
          .reference = Fingerprinter().Finish(),
          .compile_ms = 171.234567,
          .measure_ms = 31.765432,
          .elapsed_s = 1234.56789};
}

void AppendTrial(benchmark::State& state) {
  const ScratchFolder folder;
  const auto journal = Journal::Open(folder.cache.JournalPath({}), {}).value();
  const Trial trial = TimedTrial(10);
  for (auto _ : state) CHECK_OK(journal->Append(trial));
}
BENCHMARK(AppendTrial)->Unit(benchmark::kMicrosecond);

void OpenJournal(benchmark::State& state) {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.cache.JournalPath({});
  const Trial trial = TimedTrial(state.range(1));
  auto journal = Journal::Open(path, {}).value();
  for (int i = 0; i < state.range(0); ++i) CHECK_OK(journal->Append(trial));
  for (auto _ : state) journal = Journal::Open(path, {}).value();
  CHECK_EQ(std::ssize(journal->earlier().trials), state.range(0));
}
BENCHMARK(OpenJournal)
    ->ArgNames({"trials", "parameters"})
    ->Args({1'000'000, 4})
    ->Args({1'000'000, 10})
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hone
