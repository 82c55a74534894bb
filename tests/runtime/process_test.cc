// What needs a program of its own: deaths, worker processes and a count of allocations.

#include <csignal>
#include <cstdlib>
#include <new>

#include "hone/cache/cache_folder.h"
#include "hone/cache/journal.h"
#include "hone/runtime/crashes/crash_record.h"
#include "hone/runtime/operation_tuner.h"
#include "hone/tests/runtime/dispatcher_fixture.h"

namespace {
thread_local int64_t allocations = 0;
}  // namespace

// A sanitizer has its own operator new, and checks that each delete matches it.
#ifndef __SANITIZE_ADDRESS__
[[gnu::noinline]] void* operator new(size_t bytes) {
  ++allocations;
  void* memory = std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }
#endif

namespace hone {
namespace {

using testing::KilledBySignal;

class ProcessTest : public DispatcherFixture {
 protected:
  // The configurations that worked.
  std::vector<std::string> Measured() const {
    std::vector<std::string> configs;
    const auto journal =
        Journal::Read(CacheFolder(*options_.tuning.cache_dir).JournalFiles().at(0));
    for (const Trial& trial : journal.value().trials) {
      if (trial.ok()) configs.push_back(ToString(trial.config));
    }
    return configs;
  }
};

TEST_F(ProcessTest, AHitAllocatesNothing) {
  problem_.arguments.push_back({.name = "staged", .access = Access::kScratch, .length = "n"});
  problem_.launches[0].arguments = {"x", "y"};
  problem_.launches.push_back(problem_.launches[0]);
  problem_.launches[1].arguments.reset();
  problem_.launches[1].when = "n > 64";
  Start(Policy::kCacheOnly);
  std::vector<float> values(128);
  FakeStream stream = {.discards = true};
  const auto allocations_in_call = [&](int64_t n) {
    const int64_t before = allocations;
    const bool ok = dispatcher_->Launch(&stream, {n}, {ViewOf(values), ViewOf(values)}).ok();
    return ok ? allocations - before : -1;
  };
  for (const int64_t n : {64, 128}) {
    if (allocations_in_call(n) == 0) GTEST_SKIP() << "this build does not count allocations";
    EXPECT_EQ(allocations_in_call(n), 0);
  }
}

TEST_F(ProcessTest, ACandidateThatTookTheProcessDownIsSkippedAtTheNextStart) {
  for (const char* mode : {"segfault", "compiler_crash"}) {
    options_.tuning.cache_dir = NewFolder();
    problem_ = FakeProblem({"ok", mode}, {300, 200, 100});
    problem_.space.Require("MODE == 'ok' or TIME == 200");
    Start();
    EXPECT_EXIT(Call(64), KilledBySignal(SIGSEGV), "");
    Start();
    EXPECT_EQ(Call(64), kBest);
    EXPECT_EQ(Call(1000), kBest);
    EXPECT_THAT(Measured(), testing::UnorderedElementsAre(kBest, kSecond, kDefault));
    options_.tuning.retry_failures = true;
    Start();
    EXPECT_EXIT(Call(5000), KilledBySignal(SIGSEGV), "");
    options_.tuning.retry_failures = false;
  }
}

TEST_F(ProcessTest, WorkersOutliveACandidateThatCrashes) {
  problem_ = FakeProblem({"ok", "segfault"}, {300, 100});
  options_.use_workers = true;
  Start();
  EXPECT_EQ(Call(64), kBest);
  EXPECT_EQ(device_.runs, 0);
}

TEST_F(ProcessTest, AnOperationThatTookTheProcessDownIsSkippedAtTheNextStart) {
  AutotuneOperationSet<int, int> set("answer", 1);
  set.Add("fatal", [] { return std::raise(SIGKILL); }).Add("sound", [] { return 42; });
  const auto execute = [&] {
    return OperationTuner<int>::Create({}, {.cache_dir = options_.tuning.cache_dir})
        .value()
        ->Execute(set)
        .value_or(0);
  };
  EXPECT_EXIT(execute(), KilledBySignal(SIGKILL), "");
  EXPECT_EQ(execute(), 42);
}

class CrashRecordTest : public testing::Test {
 protected:
  using Activity = CrashRecord::Activity;

  std::unique_ptr<CrashRecord> Open() const {
    return CrashRecord::Open(cache_, {}, TunerProgramKey("program"), /*forgive=*/false).value();
  }

  static void Die() { std::raise(SIGKILL); }

  // While one neighbour compiles too.
  void DieOf(Activity activity) const {
    const auto record = Open();
    record->Watch(Activity::kCompiling, "neighbour",
                  [&] { record->Watch(activity, "suspect", Die); });
  }

  const CacheFolder cache_{NewFolder()};
};

TEST_F(CrashRecordTest, TheKernelThatRanIsSkippedAndItsCompilingNeighbourIsNot) {
  EXPECT_EXIT(DieOf(Activity::kRunning), KilledBySignal(SIGKILL), "");
  for (const bool is_open : {true, false}) {
    const auto record = Open();
    EXPECT_THAT(record->Admit("suspect"), FailsWith("an earlier process died"));
    EXPECT_OK(record->Admit("neighbour"));
    EXPECT_EQ(record->wants_one_at_a_time(), is_open);
    record->CloseCases();
  }
}

TEST_F(CrashRecordTest, ANeighbourThatDiesAloneClearsTheKernelThatRan) {
  EXPECT_EXIT(DieOf(Activity::kRunning), KilledBySignal(SIGKILL), "");
  EXPECT_EXIT(Open()->Watch(Activity::kCompiling, "neighbour", Die), KilledBySignal(SIGKILL), "");
  EXPECT_OK(Open()->Admit("suspect"));
  EXPECT_FALSE(Open()->Admit("neighbour").ok());
}

TEST_F(CrashRecordTest, AmongSeveralThatCompiledNoneIsBlamed) {
  EXPECT_EXIT(DieOf(Activity::kCompiling), KilledBySignal(SIGKILL), "");
  EXPECT_OK(Open()->Admit("suspect"));
  EXPECT_OK(Open()->Admit("neighbour"));
  EXPECT_TRUE(Open()->wants_one_at_a_time());
}

TEST_F(CrashRecordTest, ASearchThatIsStillGoingBlamesNobody) {
  Open()->Watch(Activity::kRunning, "busy", [&] { EXPECT_OK(Open()->Admit("busy")); });
}

}  // namespace
}  // namespace hone
