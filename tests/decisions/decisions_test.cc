#include <sys/resource.h>

#include <chrono>
#include <cmath>
#include <string>

#include "hone/cache/cache_folder.h"
#include "hone/problem/problem_keys.h"
#include "hone/tests/decisions/fixture.h"
#include "hone/tests/tuner/results.h"
#include "hone/tuner/pipeline/outage_filter.h"

namespace hone {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

using DecisionsTest = DecisionsFixture;

TEST_F(DecisionsTest, ADecisionRecordsWhatItRestsOn) {
  const Tuning tuning = TuneAt(100);
  const Evidence evidence = Stored(BucketKey(problem_, {{"n", 100}})).evidence.value_or(Evidence());
  EXPECT_TRUE(evidence.finished);
  EXPECT_EQ(evidence.stop_reason, "exhausted");
  EXPECT_EQ(evidence.trials, 3);
  EXPECT_EQ(evidence.shape, (Bindings{{"n", 100}}));
  EXPECT_EQ(evidence.reference, tuning.result.reference);
  EXPECT_THAT(evidence.verified_shapes, Contains(Bindings{{"n", 128}}));
}

TEST_F(DecisionsTest, ARepeatedRunWritesNothing) {
  TuneAt(100);
  const std::filesystem::path file = folder().DecisionsPath(device_.info().adapter);
  const auto earlier = std::filesystem::last_write_time(file) - std::chrono::hours(1);
  std::filesystem::last_write_time(file, earlier);
  EXPECT_TRUE(TuneAt(100).stored);
  EXPECT_EQ(std::filesystem::last_write_time(file), earlier);
}

TEST_F(DecisionsTest, AOneTrialRunCostsTheBucketNeitherItsWinnerNorItsRunnersUp) {
  TuneAt(100);
  options_.tuning.max_trials = 1;
  EXPECT_EQ(Winner(TuneAt(101)), kBest);
  EXPECT_EQ(Recalled(110), kBest);
  EXPECT_EQ(Stored(BucketKey(problem_, {{"n", 100}})).runners_up.size(), 2);
}

TEST_F(DecisionsTest, AOneTrialRunWithoutTheJournalKeepsWhatWasMergedIn) {
  TuneAt(100);
  std::filesystem::remove_all(folder().root() / "journals");
  options_.tuning.max_trials = 1;
  TuneAt(100);
  const Decision decision = Stored(ExactKey({{"n", 100}}));
  EXPECT_EQ(ToString(decision.winner.config), kBest);
  EXPECT_EQ(ToString(decision.runners_up.at(0).config), kSecond);
}

TEST_F(DecisionsTest, AWinnerThatIsBeatenSideBySideIsReplaced) {
  problem_ = FakeProblem({"ok"}, {300, 200});
  TuneAt(100);
  problem_ = FakeProblem({"ok"}, {300, 200, 100});
  TuneAt(110);
  EXPECT_EQ(Recalled(120), kBest);
  EXPECT_EQ(Recalled(100), kSecond);
}

TEST_F(DecisionsTest, AWinnerThatCannotCompeteAtAShapeStaysForTheRestOfItsBucket) {
  problem_.space.Require("TIME != 100 or n % 4 == 0");
  TuneAt(100);
  EXPECT_THAT(TuneAt(101).result.notes, ElementsAre(HasSubstr("n<=128, MODE=ok TIME=100, stays")));
  EXPECT_EQ(Recalled(104), kBest);
  EXPECT_EQ(Recalled(101), kSecond);
}

TEST_F(DecisionsTest, AnInterruptedSearchDoesNotHideAFinishedDecision) {
  TuneAt(100);
  EXPECT_FALSE(TuneUntilInterrupted(101).stored);
  EXPECT_EQ(Recalled(101), kBest);
}

TEST_F(DecisionsTest, AnInterruptedSearchGoesOnEvenWhereEveryShapeValueIsExact) {
  problem_.exact = {"n"};
  TuneUntilInterrupted(64);
  Start(Policy::kFrozen);
  EXPECT_EQ(Call(64), kDefault);
  for (const int tunings : {1, 0}) {
    Start(Policy::kTuneInBackground);
    Call(64);
    dispatcher_->WaitForTuning();
    EXPECT_EQ(Call(64), kBest);
    EXPECT_EQ(dispatcher_->counters().tunings, tunings);
  }
}

TEST_F(DecisionsTest, AWinnerThatLeavesTheSpaceGoesAtEveryShape) {
  TuneAt(100);
  TuneAt(1000);
  problem_.space.Require("TIME != 100");
  EXPECT_THAT(TuneAt(100).result.notes,
              ElementsAre(AllOf(HasSubstr("TIME=100 is no longer the stored winner"),
                                HasSubstr("n<=1024"), HasSubstr("has left the space"))));
  EXPECT_EQ(ToString(Stored(ExactKey({{"n", 1000}})).winner.config), kSecond);
}

// TIME=100 is wrong from n = 1000 on.
class WrongWinnerTest : public DecisionsFixture {
 protected:
  WrongWinnerTest() {
    problem_.launches[0].defines.emplace("MODE",
                                         "'doubled' if TIME == 100 and n >= 1000 else MODE");
  }
};

TEST_F(WrongWinnerTest, ItGoesAtEveryShapeThatItServedAndTheOutputSaysSo) {
  TuneAt(100);
  EXPECT_THAT(TuneAt(2000).result.notes,
              Contains(HasSubstr("TIME=100 is no longer the stored winner for n<=128; n=100, since "
                                 "it is wrong_output at n=2000")));
  EXPECT_EQ(Recalled(100), kSecond);
}

TEST_F(WrongWinnerTest, ARunningDispatcherStopsUsingIt) {
  Start();
  EXPECT_EQ(Call(100), kBest);
  EXPECT_EQ(Call(2000), kSecond);
  EXPECT_EQ(dispatcher_->Find({100}), nullptr);
}

TEST_F(WrongWinnerTest, APinnedRunRemovesItToo) {
  TuneAt(100);
  options_.tuning.filter.Pin("TIME", 100);
  TuneAt(2000);
  options_.tuning.filter = {};
  EXPECT_EQ(Recalled(100), kSecond);
}

TEST_F(WrongWinnerTest, ItStaysAtAnotherExactValue) {
  problem_.exact = {"n"};
  TuneAt(100);
  TuneAt(2000);
  EXPECT_EQ(Recalled(100), kBest);
}

TEST_F(DecisionsTest, ALimitThatEverythingRunsIntoErasesNothing) {
  TuneAt(100);
  device_.before_compile = [](const std::string&) {
    return absl::DeadlineExceededError("too slow");
  };
  // In this process, a timeout ends its run.
  for (int run = 0; run < 3; ++run) TryTuning(101, options_.tuning).IgnoreError();
  EXPECT_EQ(Winner(TuneAt(101)), "none");
  EXPECT_EQ(Recalled(110), kBest);
}

TEST_F(DecisionsTest, WhereEvenATrivialKernelFailsNothingIsBlamedOrErased) {
  options_.tuning.max_trials = 2;
  TuneAt(100);
  options_.tuning.max_trials.reset();
  options_.tuning.compilers = 3;
  device_.before_compile = [](const std::string&) {
    return absl::InvalidArgumentError("syntax error");
  };
  for (const int n : {100, 101}) {
    EXPECT_THAT(TryTuning(n, options_.tuning), FailsWith("even a trivial kernel fails"));
    EXPECT_EQ(Recalled(n), kSecond);
  }
  device_.before_compile = nullptr;
  EXPECT_EQ(Winner(TuneAt(100)), kBest);
  EXPECT_EQ(Winner(TuneAt(101)), kBest);
}

TEST_F(DecisionsTest, AFailureUnderALimitOnFilesIsTriedAgainAndErasesNothing) {
  TuneAt(100);
  device_.before_compile = [](const std::string& kernel) {
    return kernel == kBest ? absl::InvalidArgumentError("cannot write") : absl::OkStatus();
  };
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit lower = {100 << 20, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &lower), 0);
  const Tuning limited = TuneAt(101);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(ReasonOf("TIME", 100, limited), HasSubstr("ulimit -f"));
  EXPECT_EQ(Recalled(101), kBest);
  device_.before_compile = nullptr;
  EXPECT_EQ(Winner(TuneAt(101)), kBest);
}

TEST_F(DecisionsTest, AWinnerThatStopsCompilingGoesOnlyWhenItHasFailedInTwoRuns) {
  if (const auto shortage = HostShortage()) GTEST_SKIP() << *shortage;
  TuneAt(100);
  problem_ = FakeProblem({"ok"}, {300, 200, 100, 400});
  problem_.warm_cache = true;
  device_.before_compile = [](const std::string& kernel) {
    return kernel == kBest ? absl::InvalidArgumentError("no good") : absl::OkStatus();
  };
  for (const char* winner : {kBest, kSecond}) {
    TuneAt(100);
    EXPECT_EQ(Recalled(110), winner);
  }
}

TEST_F(DecisionsTest, DisabledTuningNeverGivesADefaultThatIsKnownToBeWrong) {
  problem_ = FakeProblem({"doubled", "ok"}, {100});
  problem_.space.Require("MODE != 'ok' or n % 4 == 0");
  options_.tuning.host_reference = AddOnTheHost;
  TuneAt(128);
  EXPECT_EQ(Recalled(124), kBest);
  EXPECT_EQ(Recalled(126), "none");
  EXPECT_EQ(Recalled(1001), "none");
  options_.tuning.host_reference = nullptr;
  EXPECT_EQ(Recalled(124), kBest);
  EXPECT_EQ(Recalled(126), "none");
}

TEST_F(DecisionsTest, EachToleranceHasItsOwnDecisions) {
  problem_ = FakeProblem({"tripled", "doubled"}, {300, 100});
  problem_.space.Require("(MODE == 'tripled') == (TIME == 300)");
  problem_.arguments[0].value = "1 + i / 1000";
  problem_.arguments[1].value = "i";
  Tolerance& tolerance = problem_.arguments[1].tolerance;
  tolerance.absolute = 1.5;
  EXPECT_EQ(Winner(TuneAt(100)), "MODE=doubled TIME=100");
  tolerance.absolute.reset();
  EXPECT_EQ(Recalled(100), "MODE=tripled TIME=300");
  EXPECT_THAT(TuneAt(110).result.notes, Contains(HasSubstr("TIME=100 no longer serves fake")));
  EXPECT_EQ(Recalled(100), "MODE=tripled TIME=300");
  EXPECT_EQ(Stored(ExactKey({{"n", 100}})), Decision());
  tolerance.absolute = 1.5;
  EXPECT_EQ(Recalled(110), "MODE=doubled TIME=100");
}

TEST_F(DecisionsTest, EachObjectiveHasItsOwnDecisions) {
  const auto near = [](double ms) {
    return [ms](const Trial& trial) { return std::abs(trial.time_ms - ms); };
  };
  TuneAt(100);
  options_.tuning.objective = near(0.2);
  EXPECT_EQ(Recalled(100), kDefault);
  TuneAt(100);
  options_.tuning.objective = near(0.3);
  options_.tuning.names.objective = "slowest";
  EXPECT_EQ(Winner(TuneAt(100)), kDefault);
  options_.tuning.names.objective.clear();
  EXPECT_EQ(Recalled(100), kSecond);
  options_.tuning.objective = nullptr;
  EXPECT_EQ(Recalled(100), kBest);
}

TEST_F(DecisionsTest, OtherInputsAreMeasuredAndStoredApart) {
  const auto use = [&](float value) {
    const std::vector<float> x(100, value);
    options_.tuning.inputs["x"] = Share({reinterpret_cast<const char*>(x.data()), 400});
  };
  use(1);
  TuneAt(100);
  use(2);
  EXPECT_EQ(Recalled(100), kDefault);
  EXPECT_EQ(TuneAt(100).result.measured, 3);
  use(1);
  EXPECT_EQ(TuneAt(100).result.measured, 0);
}

TEST_F(DecisionsTest, CopiedInputsAreTunedOnceAndUseWhatWasTunedOnTheProblemsOwn) {
  TuneAt(1000);
  options_.copy_inputs = true;
  for (const int tunings : {1, 0}) {
    Start();
    EXPECT_EQ(Call(100), kBest);
    EXPECT_EQ(Call(1000), kBest);
    EXPECT_EQ(dispatcher_->counters().tunings, tunings);
  }
}

TEST_F(DecisionsTest, ARenamedProblemIsServedButDoesNotEraseTheOthersWinner) {
  TuneAt(100);
  Problem original = problem_;
  problem_.name = "narrow";
  EXPECT_EQ(Recalled(100), kBest);
  problem_.space.Require("TIME != 100");
  TuneAt(100);
  EXPECT_EQ(Recalled(100), kSecond);
  problem_ = std::move(original);
  EXPECT_EQ(Recalled(100), kBest);
}

TEST_F(DecisionsTest, EachModelAndSizeOfDeviceIsMeasuredForItself) {
  AdapterKey& adapter = device_.mutable_info().adapter;
  adapter.compute_units = 48;
  TuneAt(100);
  adapter.compute_units = 96;
  Start(Policy::kFrozen);
  EXPECT_THAT(Call(100), HasSubstr("tuned on another model or size"));
  EXPECT_EQ(TuneAt(100).result.measured, 3);
  adapter.model = "Pro";
  EXPECT_EQ(TuneAt(100).result.measured, 3);
  adapter.memory_gib = 24;
  EXPECT_EQ(TuneAt(100).result.measured, 3);
  EXPECT_EQ(AdapterKey::Parse(adapter.ToString()).value_or(AdapterKey()), adapter);
}

TEST_F(DecisionsTest, AnEditedFileOfThisFormatReadsBackTheSame) {
  TuneAt(100);
  const TunerCache stored = folder().LoadDecisions(device_.info().adapter).value();
  EXPECT_THAT(stored.ToString(), HasSubstr("format = 2"));
  EXPECT_EQ(TunerCache::Parse(stored.ToString() + "# edited\n").value(), stored);
  EXPECT_EQ(stored.Get(ProgramKey(problem_, Api::kOpenCl)), (TunerCache::WorkgroupSize{64, 1, 1}));
}

TEST_F(DecisionsTest, AConstraintOnTheShapeMayRangeOverAParametersValues) {
  problem_.space.Require("max(TIME) > n");
  Start();
  EXPECT_EQ(Call(100), kBest);
  EXPECT_EQ(dispatcher_->counters().defaults, 0);
}

}  // namespace
}  // namespace hone
