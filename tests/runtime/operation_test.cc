#include <atomic>
#include <cmath>
#include <filesystem>
#include <latch>
#include <map>
#include <thread>

#include "hone/keys/reduce_key.h"
#include "hone/runtime/dispatch/search_queue.h"
#include "hone/runtime/operation_tuner.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using Set = AutotuneOperationSet<ReduceDimAutotuneKey, double>;
using Tuner = OperationTuner<ReduceDimAutotuneKey>;

ReduceDimAutotuneKey KeyOf(int64_t k) { return {k, {"f32", "f32", "f32", true, 1000, 64}}; }

class OperationTest : public testing::Test {
 protected:
  std::unique_ptr<Tuner> Start(Policy policy = Policy::kTuneOnFirstUse) {
    return Tuner::Create({.name = "host"}, {.policy = policy,
                                            .cache_dir = folder_,
                                            .log = [](std::string_view) {},
                                            .now = [this] { return absl::FromUnixMillis(now_); }})
        .value();
  }

  // It takes `ms` on the test's clock.
  Set::Operation Named(const std::string& name, int ms,
                       const absl::StatusOr<double>& result = 1.0) {
    return {name, [=, this] {
              now_ += ms;
              ++runs_;
              return result;
            }};
  }

  Set Usual(int64_t k = 1) {
    return Set("sum", KeyOf(k)).Add(Named("slow", 3)).Add(Named("fast", 1)).Add(Named("mid", 2));
  }

  static std::string Cached(Tuner& tuner, Set set) {
    auto result = tuner.TryCache(std::move(set));
    return result.hit() != nullptr ? result.hit()->operation.name : "miss";
  }

  std::filesystem::path folder_ = NewFolder();
  std::atomic<int64_t> now_ = 0;
  std::atomic<int> runs_ = 0;
};

TEST_F(OperationTest, AMissHandsTheSetBackAndAHitHoldsTheFastest) {
  const auto tuner = Start();
  auto first = tuner->TryCache(Usual());
  ASSERT_NE(first.miss(), nullptr);
  EXPECT_EQ(runs_, 0);
  EXPECT_EQ(tuner->Execute(first.miss()->set).value_or(0), 1);
  auto second = tuner->TryCache(Usual());
  ASSERT_NE(second.hit(), nullptr);
  EXPECT_EQ(second.hit()->operation.name, "fast");
  EXPECT_EQ(second.hit()->operation.Execute().value_or(0), 1);
  EXPECT_EQ(Cached(*tuner, Usual(2)), "miss");
}

TEST_F(OperationTest, AWinnerSurvivesANewOrderButNotNewMembersOrCode) {
  ASSERT_OK(Start()->Execute(Usual()));
  const auto tuner = Start();
  Set reordered("sum", KeyOf(1));
  reordered.Add(Named("mid", 2)).Add(Named("slow", 3));
  Set changed = reordered;
  EXPECT_EQ(Cached(*tuner, reordered.Add(Named("fast", 1))), "fast");
  EXPECT_EQ(Cached(*tuner, Usual().Add(Named("new", 9))), "miss");
  Set::Operation rewritten = Named("fast", 1);
  rewritten.version = "2";
  EXPECT_EQ(Cached(*tuner, changed.Add(rewritten)), "miss");
}

TEST_F(OperationTest, AFastOperationThatFailsOrDisagreesDoesNotWin) {
  const auto tuner = Start();
  const auto set = [&](int64_t k) {
    return Usual(k).Add(Named("broken", 0, absl::InternalError("no"))).Add(Named("off", 0, 1.01));
  };
  ASSERT_OK(tuner->Execute(set(1)));
  EXPECT_EQ(Cached(*tuner, set(1)), "fast");
  ASSERT_OK(
      tuner->Execute(set(2).AgreeIf([](double a, double b) { return std::abs(a - b) < .1; })));
  EXPECT_EQ(Cached(*tuner, set(2)), "off");
}

TEST_F(OperationTest, PrioritiesDependOnTheKeyAndLowerOnesAreAFallback) {
  const auto tuner = Start();
  const auto set = [&](int64_t k) {
    return Set("top", KeyOf(k))
        .Add(Named("plain", 1))
        .Add(Named("shared", 2, k == 8 ? absl::InternalError("no") : absl::StatusOr<double>(1)),
             [](const ReduceDimAutotuneKey& key) { return key.accumulator_len <= 8 ? 1 : -1; });
  };
  for (const auto& [k, winner] :
       std::map<int, std::string>{{1, "shared"}, {8, "plain"}, {64, "plain"}}) {
    ASSERT_OK(tuner->Execute(set(k)));
    EXPECT_EQ(Cached(*tuner, set(k)), winner);
  }
}

TEST_F(OperationTest, AWinnerThatFailsLaterGivesWayToTheRunnerUp) {
  ASSERT_OK(Start()->Execute(Usual()));
  Set set("sum", KeyOf(1));
  set.Add(Named("slow", 3, 3.0)).Add(Named("fast", 1, absl::InternalError("no")));
  EXPECT_EQ(Start()->Execute(set.Add(Named("mid", 2, 2.0))).value_or(0), 2);
}

TEST_F(OperationTest, WithRehearsalsAColdCallHasItsEffectOnce) {
  int y = 0;
  int spare = 0;
  const auto add_to = [](int& target) { return [&target] { return ++target, absl::OkStatus(); }; };
  AutotuneOperationSet<int, void> set("add", 5);
  set.Add({"a", add_to(y), add_to(spare)}).Add({"b", add_to(y), add_to(spare)});
  const auto tuner = OperationTuner<int>::Create({}, {.cache_dir = folder_}).value();
  ASSERT_OK(tuner->Execute(set));
  EXPECT_THAT(tuner->Execute(AutotuneOperationSet<int, void>("add", 6).Add("a", add_to(y))),
              FailsWith("needs `rehearse`"));
  EXPECT_EQ(y, 1);
  EXPECT_GE(spare, 2);
}

TEST_F(OperationTest, PoliciesThatDoNotTuneRunTheFirstOrFail) {
  const auto cache_only = Start(Policy::kCacheOnly);
  ASSERT_OK(cache_only->Execute(Usual()));
  EXPECT_EQ(now_, 3);
  EXPECT_EQ(Cached(*cache_only, Usual()), "miss");
  EXPECT_THAT(Start(Policy::kFrozen)->Execute(Usual()), FailsWith("the policy is frozen"));
  EXPECT_EQ(runs_, 1);
}

TEST_F(OperationTest, AfterMoreKeysThanAreKeptAStoredWinnerIsStillFound) {
  ASSERT_OK(Start()->Execute(Usual()));
  const auto tuner = Start(Policy::kCacheOnly);
  for (int k = 2; k < 16500; ++k) ASSERT_EQ(Cached(*tuner, Set("sum", KeyOf(k))), "miss");
  now_ = 0;
  ASSERT_OK(tuner->Execute(Usual(2)));
  EXPECT_EQ(now_, 3);
  EXPECT_EQ(Cached(*tuner, Usual()), "fast");
}

TEST_F(OperationTest, BadSetsAreRefused) {
  const auto tuner = Start();
  EXPECT_THAT(tuner->Execute(Set("sum", KeyOf(1))), FailsWith("has no operation"));
  EXPECT_THAT(tuner->Execute(Usual().Add(Named("mid", 1))), FailsWith("two operations named mid"));
  EXPECT_THAT(tuner->Execute(Set("sum", KeyOf(1)).Add(Named("a", 1, absl::InternalError("why")))),
              FailsWith("no operation works: a: why"));
}

TEST_F(OperationTest, SlowFirstRunsSkipNoRivalAndDoNotCount) {
  // As a lazy compile does, the first run of each takes three seconds longer.
  const auto lazy = [this](const std::string& name, int ms) {
    return Set::Operation{name, [ms, this, compile_ms = 3000]() mutable {
                            now_ += ms + std::exchange(compile_ms, 0);
                            return 1.0;
                          }};
  };
  Set set("sum", KeyOf(1));
  set.Add(lazy("slow", 30)).Add(Named("mid", 20)).Add(lazy("fast", 10));
  ASSERT_OK(Start()->Execute(set));
  EXPECT_EQ(Cached(*Start(), set), "fast");
}

TEST_F(OperationTest, AHopelessOperationRunsTwice) {
  int runs = 0;
  const auto hopeless = [&] { return ++runs, now_ += 200, 1.0; };
  ASSERT_OK(Start()->Execute(Usual().Add("hopeless", hopeless)));
  EXPECT_EQ(runs, 2);
}

TEST_F(OperationTest, NothingIsTimedWhileAnotherSearchRuns) {
  std::latch searching(1);
  std::atomic<int> runs_during_search = 0;
  SearchQueue searches;
  searches.RunInBackground([&] {
    searching.count_down();
    while (runs_ < 3) std::this_thread::yield();
    absl::SleepFor(absl::Milliseconds(100));
    runs_during_search = runs_.load();
  });
  searching.wait();
  ASSERT_OK(Start()->Execute(Usual()));
  searches.Wait();
  EXPECT_EQ(runs_during_search, 3) << "only the runs that verify";
}

TEST_F(OperationTest, AnOperationMayItselfTuneOnEveryRun) {
  const auto tuner = Start();
  int64_t k = 0;
  const auto nested = [&] { return tuner->Execute(Usual(++k)); };
  EXPECT_OK(tuner->Execute(Set("outer", KeyOf(1)).Add("a", nested).Add("b", nested)));
}

TEST_F(OperationTest, SixteenThreadsOnOneColdKeyTuneOnce) {
  const auto tuner = Start();
  std::latch ready(16);
  std::vector<std::jthread> threads(16);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      ready.arrive_and_wait();
      EXPECT_OK(tuner->Execute(Usual()));
      EXPECT_EQ(Cached(*tuner, Usual()), "fast");
    });
  }
  threads.clear();
  EXPECT_EQ(tuner->counters().tunings, 1);
}

}  // namespace
}  // namespace hone
