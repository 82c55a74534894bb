#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "hone/bench/suites/made_up.h"
#include "hone/cache/binary_cache.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/journal.h"
#include "hone/cache/journal/journal_line.h"
#include "hone/cache/miss.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/adapter_key.h"
#include "hone/keys/reduce_key.h"
#include "hone/keys/shape_key.h"
#include "hone/util/files.h"

namespace hone::made_up {
namespace {

template <typename Key>
void ParseKey(benchmark::State& state, const Key& key) {
  const std::string text = key.ToString();
  for (auto _ : state) CHECK_OK(Key::Parse(text));
}

template <typename Key>
void PrintKey(benchmark::State& state, const Key& key) {
  for (auto _ : state) benchmark::DoNotOptimize(key.ToString());
}

ShapeKey ShapeOf(int values) {
  ShapeKey key;
  for (int i = 0; i < values; ++i) key.AddBucketed(ParameterName(i), 1000 + i);
  return key;
}

ReduceDimAutotuneKey TopEight() { return {8, {"f32", "f32", "f32", true, 32'000, 256}}; }

BENCHMARK_CAPTURE(ParseKey, adapter, Adapter());
BENCHMARK_CAPTURE(ParseKey, reduce, TopEight());
BENCHMARK_CAPTURE(ParseKey, shape_of_3, ShapeOf(3));
BENCHMARK_CAPTURE(ParseKey, shape_of_30, ShapeOf(30));
BENCHMARK_CAPTURE(PrintKey, adapter, Adapter());
BENCHMARK_CAPTURE(PrintKey, reduce, TopEight());
BENCHMARK_CAPTURE(PrintKey, shape_of_3, ShapeOf(3));
BENCHMARK_CAPTURE(PrintKey, shape_of_30, ShapeOf(30));

void ByDecisions(benchmark::Benchmark* benchmark) {
  benchmark->ArgName("decisions")->Arg(100)->Arg(10'000)->Arg(100'000);
  benchmark->Unit(benchmark::kMicrosecond);
}

void Load(benchmark::State& state, const char* edit) {
  const ScratchFolder folder;
  CHECK_OK(ReplaceFile(folder / "cache.toml", Decisions(state.range()).ToString() + edit));
  for (auto _ : state)
    CHECK(TunerCache::Load(folder / "cache.toml")->GetDecision(ProgramNumber(0), ShapeNumber(0)));
}
BENCHMARK_CAPTURE(Load, written, "")->Apply(ByDecisions);
BENCHMARK_CAPTURE(Load, edited, "# a note\n")->Apply(ByDecisions);

// Into a file that has them all already, which Save must read and merge.
void Save(benchmark::State& state) {
  const ScratchFolder folder;
  const TunerCache cache = Decisions(state.range());
  CHECK_OK(cache.Save(folder / "cache.toml"));
  for (auto _ : state) CHECK_OK(cache.Save(folder / "cache.toml"));
}
BENCHMARK(Save)->Apply(ByDecisions)->UseRealTime();

void StoreDecision(benchmark::State& state) {
  const ScratchFolder folder;
  CHECK_OK(Decisions(state.range()).Save(folder.cache().DecisionsPath(Adapter())));
  const Decision decision = DecisionNumber(1);
  for (auto _ : state)
    CHECK_OK(folder.cache().StoreDecision(Adapter(), ProgramNumber(0), ShapeNumber(0), decision));
}
BENCHMARK(StoreDecision)->Apply(ByDecisions)->UseRealTime();

void GetDecision(benchmark::State& state) {
  const TunerCache cache = Decisions(state.range());
  const TunerProgramKey program = ProgramNumber(state.range() / 2);
  const ShapeKey shape = ShapeNumber(0);
  for (auto _ : state) CHECK(cache.GetDecision(program, shape));
}
BENCHMARK(GetDecision)->Apply(ByDecisions);

void GetWorkgroupSize(benchmark::State& state) {
  const TunerCache cache = Decisions(state.range());
  const TunerProgramKey program = ProgramNumber(state.range() / 2);
  for (auto _ : state) CHECK(cache.Get(program));
}
BENCHMARK(GetWorkgroupSize)->Apply(ByDecisions);

void ExplainNewProgram(benchmark::State& state) {
  const ScratchFolder folder;
  CHECK_OK(Decisions(state.range()).Save(folder.cache().DecisionsPath(Adapter())));
  const TunerProgramKey program = ProgramNumber(state.range());
  for (auto _ : state)
    CHECK_EQ(ExplainMiss(folder.cache(), Adapter(), program, ShapeNumber(0), "new").text,
             "never tuned");
}
BENCHMARK(ExplainNewProgram)->Apply(ByDecisions);

// A new one beside this many others, of a kernel's usual size. The cache is full, so evictions
// count.
void PutAndGetBinary(benchmark::State& state) {
  const ScratchFolder folder;
  const std::string binary(20'000, 'x');
  const BinaryCache cache(folder / "", state.range() * binary.size());
  for (int i = 0; i < state.range(); ++i)
    std::ofstream(folder / absl::StrCat(i, ".hone-binary")) << binary;
  int next = 0;
  for (auto _ : state) {
    const std::string fingerprint = absl::StrCat(next++);
    CHECK_OK(cache.Put(Adapter(), fingerprint, binary));
    CHECK(cache.Get(Adapter(), fingerprint));
  }
}
BENCHMARK(PutAndGetBinary)
    ->ArgName("binaries")
    ->Arg(10)
    ->Arg(1000)
    ->Arg(10'000)
    ->Iterations(1000)
    ->Unit(benchmark::kMillisecond);

void AppendTrial(benchmark::State& state) {
  const ScratchFolder folder;
  const auto journal = Journal::Open(folder / "trials.jsonl", {}).value();
  const Trial trial = TrialNumber(1);
  for (auto _ : state) CHECK_OK(journal->Append(trial));
}
BENCHMARK(AppendTrial)->Unit(benchmark::kMicrosecond);

void ReadJournal(benchmark::State& state) {
  const ScratchFolder folder;
  std::ofstream file(folder / "trials.jsonl");
  file << JournalLine(JournalHeader());
  for (int i = 0; i < state.range(); ++i) file << JournalLine(TrialNumber(i));
  file.close();
  for (auto _ : state)
    CHECK_EQ(std::ssize(Journal::Read(folder / "trials.jsonl")->trials), state.range());
}
BENCHMARK(ReadJournal)
    ->ArgName("trials")
    ->Arg(1000)
    ->Arg(100'000)
    ->Arg(1'000'000)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hone::made_up
