#include "hone/runtime/dispatcher.h"

#include <array>
#include <atomic>
#include <filesystem>
#include <latch>
#include <thread>

#include "hone/cache/cache_folder.h"
#include "hone/problem/problem_keys.h"
#include "hone/runtime/lookup/word_table.h"
#include "hone/tests/runtime/dispatcher_fixture.h"
#include "hone/tuner/autotuner.h"
#include "hone/util/files.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

using DispatcherTest = DispatcherFixture;

void OnThreads(int count, const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) threads.emplace_back(work, thread);
}

absl::Status AddOnTheHost(const Bindings&, HostBuffers& buffers) {
  const std::span y = buffers.Get<float>("y");
  for (size_t i = 0; i < y.size(); ++i) y[i] += buffers.Get<float>("x")[i];
  return absl::OkStatus();
}

TEST_F(DispatcherTest, AColdCallTunesOnItsOwnDataAndChangesYOnce) {
  std::vector<float> x(64, 2);
  std::vector<float> y(64, 1000);
  std::atomic<bool> touched = false;
  device_.before_run = [&] { touched = touched || y[0] != 1000; };
  Start();
  EXPECT_EQ(dispatcher_->Find({64}), nullptr);
  FakeStream stream;
  ASSERT_OK(dispatcher_->Launch(&stream, {64}, {ViewOf(x), ViewOf(y)}));
  EXPECT_FALSE(touched);
  EXPECT_THAT(y, testing::Each(1002));
  EXPECT_THAT(stream.events, ElementsAre(kBest));
  EXPECT_EQ(ToString(*dispatcher_->Find({64})), kBest);
  EXPECT_THAT(dispatcher_->counters().misses, ElementsAre(Pair(MissCause::kNeverTuned, 1)));
}

TEST_F(DispatcherTest, CandidatesSeeCopiesOfTheCallersInputsIfAsked) {
  options_.copy_inputs = true;
  float seen_while_tuning = 0;
  device_.before_run = [&] { seen_while_tuning = device_.largest_y_seen(); };
  Start();
  EXPECT_EQ(Call(64), kBest);
  EXPECT_GE(seen_while_tuning, 1000);
}

TEST_F(DispatcherTest, WithoutMemoryForCopiesTheDefaultRuns) {
  device_.is_full = true;
  Start();
  EXPECT_EQ(Call(64), kDefault);
  EXPECT_EQ(Call(63), kDefault);
  EXPECT_EQ(dispatcher_->counters().failed_tunings, 1);
  EXPECT_THAT(log_, HasSubstr("out of device memory"));
  device_.is_full = false;
  Start();
  EXPECT_EQ(Call(64), kBest);
}

TEST_F(DispatcherTest, AWarmStartLoadsTheWinnersBinaryAndNothingElse) {
  Start();
  Call(64);
  Start();
  EXPECT_EQ(Call(50), kBest);
  EXPECT_EQ(device_.runs + device_.compiles + device_.allocations, 0);
  EXPECT_EQ(device_.loads, 1);

  device_.refuses_binaries = true;
  Start();
  EXPECT_EQ(Call(50), kBest);
  EXPECT_EQ(device_.compiles, 1);
}

TEST_F(DispatcherTest, TenThousandLengthsCauseFifteenTunings) {
  options_.shapes_kept = 100;
  Start();
  for (int64_t n = 1; n <= 10000; ++n) ASSERT_OK(dispatcher_->Prepare({n}));
  EXPECT_EQ(dispatcher_->counters().tunings, 15);
  EXPECT_EQ(dispatcher_->counters().kernels_compiled, 1);
  EXPECT_EQ(CacheFolder(*options_.tuning.cache_dir).JournalFiles().size(), 15);
  int kept = 0;
  for (int64_t n = 1; n <= 10000; ++n) kept += dispatcher_->Find({n}) != nullptr ? 1 : 0;
  EXPECT_THAT(kept, testing::AllOf(testing::Ge(100), testing::Le(300)));
  EXPECT_EQ(Call(3), kBest);
}

TEST_F(DispatcherTest, AnExactValueIsTunedApartAndLendsNothingToItsNeighbours) {
  problem_.exact = {"n"};
  Start();
  Call(64);
  Start(Policy::kCacheOnly);
  EXPECT_EQ(Call(64), kBest);
  EXPECT_EQ(Call(63), kDefault);
}

TEST_F(DispatcherTest, AWinnerThatTheShapeRulesOutGivesWayToARunnerUp) {
  problem_.space.Require("TIME != 100 or n % 4 == 0");
  Start();
  EXPECT_EQ(Call(128), kBest);
  EXPECT_EQ(Call(126), kSecond);
  EXPECT_EQ(Call(124), kBest);
  EXPECT_EQ(dispatcher_->counters().tunings, 1);
  EXPECT_EQ(dispatcher_->counters().runners_up, 1);
}

TEST_F(DispatcherTest, AWinnerThatNoLongerCompilesGivesWayToARunnerUp) {
  Start();
  Call(64);
  device_.refuses_binaries = true;
  device_.before_compile = [](const std::string& kernel) {
    return kernel == kBest ? absl::FailedPreconditionError("too large") : absl::OkStatus();
  };
  Start();
  EXPECT_EQ(Call(64), kSecond);
}

TEST_F(DispatcherTest, TheNearestTunedShapeComesBeforeTheDefault) {
  problem_.space.Require("TIME != 100 or n <= 512");
  Start(Policy::kCacheOnly);
  EXPECT_EQ(Call(128), kDefault);
  Start();
  Call(8);
  Call(1024);
  Start(Policy::kCacheOnly);
  EXPECT_EQ(Call(16), kBest);
  EXPECT_EQ(Call(512), kSecond);
  EXPECT_EQ(dispatcher_->counters().nearest_shapes, 2);
  EXPECT_EQ(device_.runs, 0);
}

TEST_F(DispatcherTest, AWinnerVerifiedAtOneShapeServesOnlyThatAndIsNotTunedAgain) {
  problem_.space.Require("n == 100 or n == 110 and TIME > 100");
  for (const int tunings : {1, 0}) {
    Start();
    EXPECT_EQ(Call(100), kBest);
    EXPECT_EQ(Call(110), kDefault);
    EXPECT_EQ(dispatcher_->counters().tunings, tunings);
  }
  EXPECT_THAT(Call(111), HasSubstr("cannot run at n=111"));
}

TEST_F(DispatcherTest, ADefaultThatIsKnownToBeWrongIsNeverTheFallback) {
  problem_ = FakeProblem({"doubled", "ok"}, {100});
  problem_.space.Require("MODE != 'ok' or n % 4 == 0");
  options_.tuning.host_reference = AddOnTheHost;
  for (int start = 0; start < 2; ++start) {
    Start();
    EXPECT_EQ(Call(128), kBest);
    EXPECT_THAT(Call(126), HasSubstr("the default failed in tuning"));
  }
}

TEST_F(DispatcherTest, ASearchInWhichNothingWorkedIsRememberedWithoutTuning) {
  problem_ = FakeProblem({"doubled"}, {100});
  options_.tuning.host_reference = AddOnTheHost;
  for (const Policy policy : {Policy::kTuneOnFirstUse, Policy::kCacheOnly}) {
    Start(policy);
    EXPECT_THAT(Call(100), HasSubstr("the default failed in tuning"));
  }
}

TEST_F(DispatcherTest, WhereTheDefaultCannotRunTheFirstThatCanStandsIn) {
  problem_ = FakeProblem({"too_large", "compile_error", "ok"}, {100});
  Start(Policy::kCacheOnly);
  EXPECT_EQ(Call(64), kBest);
}

TEST_F(DispatcherTest, DefinesThatDependOnTheShapeGetTheirOwnKernels) {
  problem_.launches[0].defines.emplace("ODD", "n % 2");
  Start();
  EXPECT_EQ(Call(64), "MODE=ok ODD=0 TIME=100");
  EXPECT_EQ(Call(63), "MODE=ok ODD=1 TIME=100");
  Call(61);
  EXPECT_EQ(dispatcher_->counters().kernels_compiled, 2);
}

TEST_F(DispatcherTest, AKernelForEachLengthMeetsALimitUntilTheyAreReleased) {
  problem_.launches[0].defines.emplace("N", "n");
  options_.most_kernels = 3;
  Start(Policy::kCacheOnly);
  for (const int64_t n : {1, 2, 3}) Call(n);
  EXPECT_THAT(Call(4), HasSubstr("call ReleaseKernels"));
  EXPECT_EQ(Call(3), "MODE=ok N=3 TIME=300");
  dispatcher_->ReleaseKernels();
  EXPECT_EQ(dispatcher_->Find({3}), nullptr);
  EXPECT_EQ(Call(4), "MODE=ok N=4 TIME=300");
  EXPECT_EQ(Call(3), "MODE=ok N=3 TIME=300");
  EXPECT_EQ(device_.loads, 1);
}

TEST_F(DispatcherTest, AParameterWhoseValuesFollowTheShapeIsCheckedAtEachShape) {
  problem_.space.parameters[1].values = "[300, 200] + ([100] if n % 4 == 0 else [])";
  Start();
  EXPECT_EQ(Call(128), kBest);
  EXPECT_EQ(Call(126), kSecond);
  EXPECT_EQ(Call(124), kBest);
}

TEST_F(DispatcherTest, DefaultsThatAreNotCompleteGiveWayWhereTheShapeRulesThemOut) {
  problem_.defaults.erase("TIME");
  problem_.space.Require("TIME != 300 or n % 4 == 0");
  Start(Policy::kCacheOnly);
  EXPECT_EQ(Call(126), kSecond);
  EXPECT_EQ(Call(124), kDefault);
  EXPECT_EQ(Call(125), kSecond);
}

TEST_F(DispatcherTest, MissesWithoutEndAreAllCountedButNotAllLogged) {
  problem_.exact = {"n"};
  Start(Policy::kCacheOnly);
  for (int64_t n = 1; n <= 1100; ++n) ASSERT_OK(dispatcher_->Prepare({n}));
  EXPECT_THAT(dispatcher_->counters().misses, ElementsAre(Pair(MissCause::kNeverTuned, 1100)));
  EXPECT_THAT(
      log_, testing::EndsWith("n=1000: never tuned\nfurther misses are counted, but not logged\n"));
}

TEST_F(DispatcherTest, OnlySoManySearchesWaitForTheBackgroundAndTheOthersComeLater) {
  problem_ = FakeProblem({"ok"}, {100});
  problem_.exact = {"n"};
  std::latch gate(1);
  device_.before_run = [&] { gate.wait(); };
  Start(Policy::kTuneInBackground);
  for (int64_t n = 1; n <= 100; ++n) EXPECT_OK(dispatcher_->Prepare({n}));
  EXPECT_THAT(dispatcher_->counters().misses, ElementsAre(Pair(MissCause::kNeverTuned, 64)));
  gate.count_down();
  while (dispatcher_->counters().tunings < 3) std::this_thread::yield();
  EXPECT_OK(dispatcher_->Prepare({100}));
  EXPECT_EQ(dispatcher_->counters().misses[MissCause::kNewShape], 1);
  dispatcher_.reset();  // Its searches use the gate.
}

TEST_F(DispatcherTest, AnEmptyShapeLaunchesAndTunesNothing) {
  Start(Policy::kFrozen);
  EXPECT_EQ(Call(0), "");
}

TEST_F(DispatcherTest, FrozenFailsOnAMissAndSaysThatTheDriverChanged) {
  Start();
  Call(64);
  Start(Policy::kFrozen);
  EXPECT_EQ(Call(60), kBest);
  EXPECT_THAT(Call(65), HasSubstr("NOT_FOUND: fake has no decision for n<=128"));
  device_.mutable_info().adapter.driver = "2";
  Start(Policy::kFrozen);
  EXPECT_THAT(Call(64), HasSubstr("driver changed from 1 to 2"));
  EXPECT_THAT(log_, HasSubstr("driver changed from 1 to 2"));
  EXPECT_THAT(dispatcher_->counters().misses, ElementsAre(Pair(MissCause::kDriverChanged, 1)));
}

TEST_F(DispatcherTest, TheEnvironmentOverridesThePolicyAndTheFolder) {
  const std::filesystem::path folder = NewFolder();
  setenv("HONE_CACHE_DIR", folder.c_str(), 1);
  setenv("HONE_POLICY", "Tune ", 1);
  Start(Policy::kFrozen);
  EXPECT_EQ(Call(64), kBest);
  EXPECT_EQ(CacheFolder(folder).DecisionFiles().size(), 1);
  EXPECT_TRUE(std::filesystem::is_empty(*options_.tuning.cache_dir));
  setenv("HONE_POLICY", "frozn", 1);
  EXPECT_THAT(Dispatcher::Create(problem_, device_, options_), FailsWith("did you mean frozen"));
}

TEST_F(DispatcherTest, DisabledTuningMeasuresNothing) {
  options_.tuning.enabled = false;
  Start();
  EXPECT_EQ(Call(64), kDefault);
  EXPECT_EQ(device_.runs, 0);
}

TEST_F(DispatcherTest, ADamagedDecisionFileIsSetAside) {
  const auto path = CacheFolder(*options_.tuning.cache_dir).DecisionsPath(device_.info().adapter);
  ASSERT_OK(ReplaceFile(path, "= no key"));
  Start();
  EXPECT_EQ(Call(64), kBest);
  EXPECT_EQ(ReadFile(path.string() + ".damaged", 100).value_or(""), "= no key");
}

TEST_F(DispatcherTest, AFolderThatCannotBeWrittenLeavesTheDefaultAndAWarning) {
  ASSERT_OK(ReplaceFile(*options_.tuning.cache_dir / "file", ""));
  *options_.tuning.cache_dir /= "file";
  Start();
  EXPECT_EQ(Call(64), kDefault);
  EXPECT_THAT(log_, HasSubstr("runs untuned at n=64: cannot write in"));
}

TEST_F(DispatcherTest, SixteenThreadsOnOneColdKeyTuneOnce) {
  Start();
  std::latch ready(16);
  OnThreads(16, [&](int thread) {
    ready.arrive_and_wait();
    for (int call = 0; call < 20; ++call) EXPECT_EQ(Call(1000 + (thread % 2) * call), kBest);
  });
  EXPECT_EQ(dispatcher_->counters().tunings, 1);
  EXPECT_EQ(dispatcher_->counters().kernels_compiled, 1);
}

TEST_F(DispatcherTest, TheDefaultServesUntilTheBackgroundHasTuned) {
  std::latch gate(1);
  device_.before_run = [&] { gate.wait(); };
  Start(Policy::kTuneInBackground);
  EXPECT_EQ(Call(64), kDefault);
  EXPECT_EQ(Call(60), kDefault);
  gate.count_down();
  OnThreads(4, [&](int) {
    while (Call(64) == kDefault) std::this_thread::yield();
  });
  dispatcher_->WaitForTuning();
  EXPECT_EQ(Call(64), kBest);
  EXPECT_EQ(Call(60), kBest);
  EXPECT_EQ(dispatcher_->counters().tunings, 1);
}

TEST_F(DispatcherTest, ASearchThatAnExitInterruptsGoesOnAtTheNextStart) {
  std::latch reached(1);
  std::atomic<bool> is_first_start = true;
  options_.tuning.on_progress = [&](const Progress&) {
    if (!is_first_start.exchange(false)) return;
    reached.count_down();
    absl::SleepFor(absl::Milliseconds(200));
  };
  Start(Policy::kTuneInBackground);
  Call(64);
  reached.wait();
  Start();
  EXPECT_EQ(Call(60), kBest);
  EXPECT_EQ(CacheFolder(*options_.tuning.cache_dir).JournalFiles().size(), 1);
}

class ShippedTest : public DispatcherFixture {
 protected:
  ~ShippedTest() override { unsetenv("HONE_SHIPPED_CACHE"); }

  // For n = 100 and its bucket.
  void Ship(const Bindings& winner) {
    const Bindings shape = {{"n", 100}};
    TunerCache shipped;
    for (const ShapeKey& key : {ExactKey(shape), BucketKey(problem_, shape)}) {
      shipped.SetDecision(ProgramKey(problem_, Api::kOpenCl), key, {.winner = {winner}});
    }
    const std::filesystem::path file = NewFolder() / "shipped.toml";
    ASSERT_OK(shipped.Save(file));
    setenv("HONE_SHIPPED_CACHE", file.c_str(), 1);
  }

  void TuneAt(int64_t n) {
    Problem problem = problem_;
    problem.shape["n"] = n;
    ASSERT_OK(Autotune(problem, device_, options_.tuning));
  }
};

TEST_F(ShippedTest, TheUsersBucketComesBeforeAShippedExactShape) {
  Ship({{"MODE", "ok"}, {"TIME", 200}});
  TuneAt(64);
  Start();
  EXPECT_EQ(Call(100), kSecond);
  TuneAt(120);
  Start();
  EXPECT_EQ(Call(100), kBest);
}

TEST_F(ShippedTest, AShippedWinnerThatFailedInTheUsersTuningIsNotUsed) {
  problem_ = FakeProblem({"ok", "doubled"}, {300});
  // So the user's own decision holds for its exact shape only.
  problem_.space.Require("n in [100, 110, 115]");
  Ship({{"MODE", "doubled"}, {"TIME", 300}});
  TuneAt(110);
  Start(Policy::kCacheOnly);
  EXPECT_EQ(Call(115), kDefault);
  EXPECT_EQ(Call(100), kDefault);
}

class ScratchTest : public DispatcherFixture {
 protected:
  // A second launch that does nothing, and takes the scratch as its third argument.
  ScratchTest() {
    problem_.arguments.push_back({.name = "staged", .access = Access::kScratch, .length = "n"});
    problem_.launches.push_back(problem_.launches[0]);
    problem_.launches[1].defines.emplace("MODE", "'idle'");
    Start(Policy::kCacheOnly);
  }

  BufferView ScratchOf(int64_t n, FakeStream& stream, const void* queue = nullptr) {
    std::vector<float> values(n);
    EXPECT_OK(dispatcher_->Launch(queue == nullptr ? Stream(&stream) : Stream(&stream, queue), {n},
                                  {ViewOf(values), ViewOf(values)}));
    return std::get<BufferView>(stream.last_arguments.at(2));
  }
};

TEST_F(ScratchTest, BarriersStandBeforeAndBetweenTheLaunches) {
  FakeStream stream;
  Call(64, &stream);
  EXPECT_THAT(stream.events, ElementsAre("barrier", kDefault, "barrier", "MODE=idle TIME=300"));
}

TEST_F(ScratchTest, StreamsShareScratchOnlyIfTheyNameOneQueue) {
  FakeStream first;
  FakeStream second;
  const int queue = 0;
  EXPECT_EQ(ScratchOf(64, first).handle, ScratchOf(60, first).handle);
  EXPECT_NE(ScratchOf(64, first).handle, ScratchOf(64, second).handle);
  EXPECT_EQ(ScratchOf(64, first, &queue).handle, ScratchOf(64, second, &queue).handle);
  EXPECT_EQ(device_.allocations, 3);
  dispatcher_->ReleaseScratch(&first);
  ScratchOf(64, first);
  EXPECT_EQ(device_.allocations, 4);
}

TEST_F(ScratchTest, StreamsThatAreNeverReleasedMeetALimit) {
  std::vector<FakeStream> streams(ScratchPool::kMostLanes);
  for (FakeStream& stream : streams) ScratchOf(64, stream);
  EXPECT_THAT(Call(64), HasSubstr("call ReleaseScratch"));
  dispatcher_->ReleaseScratch(&streams.back());
  EXPECT_EQ(Call(64), "MODE=idle TIME=300");
}

TEST_F(ScratchTest, ScratchOfNoBytesNeedsNoMemoryAndNoBarrier) {
  problem_.arguments.back().length = "n - 64";
  problem_.launches.pop_back();
  Start(Policy::kCacheOnly);
  FakeStream stream;
  const BufferView empty = ScratchOf(64, stream);
  EXPECT_TRUE(empty.handle != nullptr && empty.size == 0);
  EXPECT_EQ(device_.allocations, 0);
  EXPECT_EQ(ScratchOf(65, stream).size, 4);
  EXPECT_THAT(stream.events, ElementsAre(kDefault, "barrier", kDefault));
}

TEST_F(ScratchTest, ScratchGrowsByDoubling) {
  FakeStream stream;
  for (int64_t n = 1000; n <= 16000; n += 100) EXPECT_EQ(ScratchOf(n, stream).size, 4 * n);
  EXPECT_EQ(device_.allocations, 5);
}

TEST_F(ScratchTest, ThreadsOnOneQueueDoNotInterleaveTheirLaunches) {
  FakeStream stream;
  OnThreads(4, [&](int) {
    std::vector<float> values(64);
    for (int call = 0; call < 50; ++call) {
      EXPECT_OK(dispatcher_->Launch(&stream, {64}, {ViewOf(values), ViewOf(values)}));
    }
  });
  ASSERT_EQ(stream.events.size(), 800);
  for (size_t index = 1; index < 800; index += 4) EXPECT_EQ(stream.events[index], kDefault);
}

TEST_F(DispatcherTest, ACallGivesItsOwnScalarsAndTheProblemWorksOutTheOthers) {
  problem_.arguments.push_back({.name = "count", .type = ElementType::kInt32, .value = "n"});
  problem_.arguments.push_back({.name = "a", .value = "1.0"});
  options_.arguments = {"a", "y", "x"};
  Start(Policy::kCacheOnly);
  std::vector<float> x(80, 2);
  std::vector<float> y(80, 1);
  FakeStream stream;
  ASSERT_OK(dispatcher_->Launch(&stream, {70}, {Scalar::Of(2.5F), ViewOf(y), ViewOf(x)}));
  EXPECT_EQ(y[69], 3);
  EXPECT_EQ(y[70], 1);
  EXPECT_EQ(std::get<Scalar>(stream.last_arguments[2]).bits, 70);
  EXPECT_EQ(std::get<Scalar>(stream.last_arguments[3]).bits, Scalar::Of(2.5F).bits);
  EXPECT_THAT(dispatcher_->Launch(&stream, {70}, {Scalar::Of(2.5), ViewOf(y), ViewOf(x)}),
              FailsWith("a must be a Scalar of type float32"));
  problem_.launches[0].arguments = {"x", "y"};
  Start(Policy::kCacheOnly);
  ASSERT_OK(dispatcher_->Prepare({70}));
  EXPECT_THAT(dispatcher_->Launch(&stream, {70}, {ViewOf(x), ViewOf(y), ViewOf(x)}),
              FailsWith("a must be a Scalar"));
}

TEST_F(DispatcherTest, BadCallsAreRefusedBothColdAndWarm) {
  Start();
  std::vector<float> x(64);
  std::vector<float> y(63);
  FakeStream stream;
  for (const int tunings : {0, 1}) {
    EXPECT_THAT(dispatcher_->Launch(&stream, {64}, {ViewOf(x), ViewOf(y)}),
                FailsWith("y needs 256 bytes at this shape, but its BufferView's size is 252"));
    EXPECT_THAT(dispatcher_->Launch(&stream, {64}, {ViewOf(x)}), FailsWith("arguments {x, y}"));
    EXPECT_THAT(dispatcher_->Launch(&stream, {64, 1}, {}), FailsWith("shape values {n}"));
    EXPECT_THAT(dispatcher_->Launch(&stream, {-1}, {ViewOf(x), ViewOf(y)}), FailsWith("-1"));
    EXPECT_EQ(dispatcher_->counters().tunings, tunings);
    Call(64);
  }
  EXPECT_TRUE(stream.events.empty());
}

TEST_F(DispatcherTest, BadOptionsAreRefusedWithTheCure) {
  const auto create = [&](const DispatchOptions& options) {
    return Dispatcher::Create(problem_, device_, options).status();
  };
  setenv("HONE_CACHE_DIR", NewFolder().c_str(), 1);
  EXPECT_THAT(create({.arguments = {"x"}}), FailsWith("must name the buffer y too"));
  EXPECT_THAT(create({.arguments = {"x", "y", "x"}}), FailsWith("names x twice"));
  EXPECT_THAT(create({.shape = {"length"}}), FailsWith("no whole-number shape value length"));
  EXPECT_THAT(create({.tuning = {.max_trials = 0}}), FailsWith("above zero"));
  problem_.shape["m"] = 1;
  EXPECT_THAT(create({}), FailsWith("in which order calls give m, n"));
}

TEST(WordTableTest, ReadersNeverSeeARowThatIsHalfWrittenAndItsSizeIsBounded) {
  WordTable table(1, 3, 100);
  std::atomic<bool> done = false;
  OnThreads(3, [&](int thread) {
    for (uint64_t round = 1; thread == 0 && round <= 50000; ++round) {
      const auto key = static_cast<int64_t>(round % 2 == 0 ? round % 8 : round);
      table.Put({&key, 1}, std::array<uint64_t, 3>{round, round + key, round});
    }
    if (thread == 0) done = true;
    for (int64_t key = 0; !done; key = (key + 2) % 8) {
      std::array<uint64_t, 3> value{};
      if (!table.Find({&key, 1}, value)) continue;
      ASSERT_TRUE(value[1] == value[0] + key && value[2] == value[0]);
    }
  });
  const int64_t last = 49999;
  uint64_t value = 0;
  EXPECT_TRUE(table.Find({&last, 1}, {&value, 1}));
  EXPECT_LT(table.bytes(), 25000);
}

}  // namespace
}  // namespace hone
