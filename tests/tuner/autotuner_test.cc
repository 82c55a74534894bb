#include "hone/tuner/autotuner.h"

#include <atomic>
#include <cmath>
#include <vector>

#include "hone/cache/cache_folder.h"
#include "hone/problem/problem_keys.h"
#include "hone/tests/support/fake_device.h"
#include "hone/tests/support/testing.h"
#include "hone/tests/tuner/results.h"
#include "hone/tuner/search/stop_rule.h"
#include "hone/tuner/tune.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;

absl::Status AddOnHost(const Bindings&, HostBuffers& buffers) {
  const std::span<float> y = buffers.Get<float>("y");
  for (size_t index = 0; index < y.size(); ++index) y[index] += buffers.Get<float>("x")[index];
  return absl::OkStatus();
}

class AutotunerTest : public testing::Test {
 protected:
  Tuning Run(const Problem& problem) {
    absl::StatusOr<Tuning> tuning = Autotune(problem, device_, config_);
    EXPECT_OK(tuning);
    return std::move(tuning).value_or(Tuning());
  }

  std::string Stored(const Problem& problem, const ShapeKey& key) const {
    const std::optional<Decision> decision =
        CacheFolder(folder_)
            .LoadDecisions(device_.info().adapter)
            ->GetDecision(ProgramKey(problem, Api::kOpenCl), key);
    return decision ? ToString(decision->winner.config) : "none";
  }

  const std::filesystem::path folder_ = NewFolder();
  FakeDevice device_;
  AutoTuningConfig config_ = {.strategy = Exhaustive(), .cache_dir = folder_, .compilers = 3};
};

TEST_F(AutotunerTest, FindsTheFastestAndStoresItForTheBucket) {
  const Problem problem = FakeProblem({"ok"}, {300, 100, 200});
  const Tuning tuning = Run(problem);
  EXPECT_EQ(Winner(tuning), "MODE=ok TIME=100");
  EXPECT_EQ(tuning.result.trials.at(0).config, problem.defaults);
  EXPECT_NEAR(tuning.result.default_trial.value_or(Trial()).time_ms, 0.3, 1e-4);
  EXPECT_EQ(Stored(problem, BucketKey(problem, {{"n", 50}})), "MODE=ok TIME=100");
}

TEST_F(AutotunerTest, ASecondRunLaunchesNothing) {
  const Problem problem = FakeProblem({"ok", "compile_error"}, {300, 100, 200});
  const Tuning first = Run(problem);
  const int launches = device_.launches(100);
  const Tuning second = Run(problem);
  EXPECT_EQ(second.result.measured, 0);
  EXPECT_EQ(device_.launches(100), launches);
  EXPECT_EQ(second.result.best, first.result.best);
  EXPECT_EQ(second.result.trials, first.result.trials);
}

TEST_F(AutotunerTest, LimitsCountEarlierRuns) {
  const Problem problem = FakeProblem({"ok"}, {600, 500, 400, 300, 200, 100});
  config_.max_trials = 2;
  EXPECT_EQ(Run(problem).result.measured, 2);
  EXPECT_EQ(Run(problem).result.measured, 0);
  config_.max_trials = 5;
  EXPECT_EQ(Run(problem).result.measured, 3);
}

TEST_F(AutotunerTest, StopsAtATargetOrWhenTheTimeIsUp) {
  config_.compilers = 1;
  config_.target_ms = 0.45;
  EXPECT_EQ(Run(FakeProblem({"ok"}, {600, 500, 400, 300})).result.measured, 3);
  config_ = {.max_tuning_time = absl::Microseconds(1), .cache_dir = NewFolder(), .compilers = 1};
  const Tuning tuning = Run(FakeProblem({"ok"}, {600, 500}));
  EXPECT_EQ(tuning.result.stop_reason, StopReason::kMaxTime);
  EXPECT_EQ(Winner(tuning), "MODE=ok TIME=600");
}

// Of ten hours, after ten trials that ended from `first_hour` to the sixth.
std::optional<StopReason> ReasonToStop(double first_hour) {
  const std::filesystem::path path = NewFolder() / "journal";
  for (int a = 0; a < 10; ++a) {
    EXPECT_OK(Journal::Open(path, {}).value()->Append(
        Trial{.config = {{"A", a}}, .elapsed_s = 3600 * std::lerp(first_hour, 6.0, a / 9.0)}));
  }
  const Space space = Space::Create({{{"A", "range(100)"}}}, {}).value();
  const std::unique_ptr<Journal> journal = Journal::Open(path, {}).value();
  const TuneOptions options = {.budget = {.max_time = absl::Hours(10)},
                               .verification = Verification(),
                               .journal = journal.get()};
  const TrialLog log(space, options);
  return StopRule(space, log, options).Check(0, false);
}

TEST(StopRuleTest, SlowTrialsLeaveMoreTimeForTheFinalsButASlowStartDoesNot) {
  EXPECT_EQ(ReasonToStop(0.6), StopReason::kMaxTime);
  EXPECT_EQ(ReasonToStop(5), std::nullopt);
}

// A takes A milliseconds, give or take as many.
class VagueEvaluator : public Evaluator {
 public:
  int capacity() const override { return 1; }
  absl::Status Submit(Request request) override {
    answer_ = Answer{request.id};
    for (const Bindings& config : request.configs) {
      const double time = config.at("A").AsNumber().value_or(0);
      answer_->trials.push_back({.config = config, .time_ms = time, .margin_ms = time});
    }
    return absl::OkStatus();
  }
  absl::StatusOr<std::optional<Answer>> Next(absl::Time) override {
    return std::exchange(answer_, {});
  }
  void Cancel() override { answer_.reset(); }

 private:
  std::optional<Answer> answer_;
};

TEST(FinalsTest, HoweverWideTheIntervalsOnlyADefaultWithinFivePercentIsKept) {
  for (const auto& [standard, winner] : {std::pair(104, 104), std::pair(106, 100)}) {
    const Space space = Space::Create(SearchSpace().Add("A", {standard, 100}), {}).value();
    VagueEvaluator evaluator;
    const TuneOptions options = {.verification =
                                     Verification{.default_config = Bindings{{"A", standard}}}};
    ASSERT_OK_AND_ASSIGN(
        const TuneResult result,
        Tune(space, *CreateStrategy(Exhaustive(), {space}).value(), evaluator, options));
    EXPECT_EQ(result.best.value_or(Trial()).config, (Bindings{{"A", winner}}));
  }
}

TEST_F(AutotunerTest, ASpaceThatHasGrownMeasuresOnlyWhatIsNew) {
  Run(FakeProblem({"ok"}, {300, 200}));
  const Tuning grown = Run(FakeProblem({"ok"}, {300, 100, 200}));
  EXPECT_EQ(grown.result.measured, 1);
  EXPECT_EQ(Winner(grown), "MODE=ok TIME=100");
}

TEST_F(AutotunerTest, AChangeOfSourceOptionDeviceOrDriverIsAMiss) {
  Problem problem = FakeProblem({"ok"}, {300, 200});
  Run(problem);
  problem.launches[0].sources[Api::kOpenCl].code = Share("changed");
  EXPECT_EQ(Run(problem).result.measured, 2);
  problem.launches[0].sources[Api::kOpenCl].options = {"-cl-mad-enable"};
  EXPECT_EQ(Run(problem).result.measured, 2);
  device_.mutable_info().adapter.driver = "2";
  EXPECT_EQ(Run(problem).result.measured, 2);
  device_.mutable_info().adapter.name = "another";
  EXPECT_EQ(Run(problem).result.measured, 2);
}

TEST_F(AutotunerTest, EachFaultGetsItsStatusAndSparesItsNeighbours) {
  const Tuning tuning = Run(
      FakeProblem({"ok", "nan", "before", "after", "changes_input", "doubled", "too_large", "fine"},
                  {200, 100}));
  EXPECT_THAT(
      StatusesBy("MODE", tuning),
      UnorderedElementsAre(Pair("ok", "ok"), Pair("fine", "ok"), Pair("nan", "wrong_output"),
                           Pair("before", "out_of_bounds"), Pair("after", "out_of_bounds"),
                           Pair("changes_input", "wrong_output"), Pair("doubled", "wrong_output"),
                           Pair("too_large", "launch_failed")));
  EXPECT_EQ(ReasonOf("MODE", "before", tuning), "wrote y[-1], but y has 64 elements");
  EXPECT_EQ(ReasonOf("MODE", "after", tuning), "wrote y[64], but y has 64 elements");
  EXPECT_THAT(ReasonOf("MODE", "changes_input", tuning), HasSubstr("changed x[5]"));
}

TEST_F(AutotunerTest, AWildWriteIsNotBlamedOnTheNextCandidate) {
  config_.compilers = 1;
  EXPECT_EQ(StatusesBy("MODE", Run(FakeProblem({"ok", "wild", "next"}, {100})))["next"], "ok");
}

TEST_F(AutotunerTest, AWinnerMustBeRightOnOtherShapesOfItsBucket) {
  Problem problem = FakeProblem({"ok", "whole_tiles_only"}, {200, 100});
  problem.space.Require("(MODE == 'ok') == (TIME == 200)");
  const Tuning tuning = Run(problem);
  EXPECT_EQ(Winner(tuning), "MODE=ok TIME=200");
  EXPECT_THAT(ReasonOf("MODE", "whole_tiles_only", tuning), HasSubstr("at n=33"));
  EXPECT_EQ(Run(problem).result.measured, 0);

  problem.space.Require("MODE == 'ok' or n % 16 == 0");
  EXPECT_EQ(Winner(Run(problem)), "MODE=whole_tiles_only TIME=100");
}

TEST_F(AutotunerTest, AKernelThatIsWrongInSomeLaunchesOnlyFallsInTheAudit) {
  Problem problem = FakeProblem({"ok", "racy"}, {200, 100});
  problem.space.Require("(MODE == 'ok') == (TIME == 200)");
  const Tuning tuning = Run(problem);
  EXPECT_EQ(Winner(tuning), "MODE=ok TIME=200");
  EXPECT_THAT(ReasonOf("MODE", "racy", tuning), HasSubstr("when launched again: y[9]"));
}

TEST_F(AutotunerTest, AnInterruptedRunStoresNothingThatItHasNotAudited) {
  Problem problem = FakeProblem({"ok", "racy"}, {200, 100});
  problem.space.Require("(MODE == 'ok') == (TIME == 200)");
  std::atomic<bool> interrupt = false;
  config_.interrupt = &interrupt;
  config_.on_progress = [&](const Progress& progress) { interrupt = progress.trials == 2; };
  EXPECT_EQ(Winner(Run(problem)), "MODE=ok TIME=200");
}

TEST_F(AutotunerTest, AKernelThatWorksAtOneShapeOnlyIsStoredForThatShapeOnly) {
  const Problem problem = FakeProblem({"whole_tiles_only"}, {200, 100});
  config_.host_reference = AddOnHost;
  EXPECT_THAT(Run(problem).result.notes, ElementsAre(HasSubstr("exact shape only")));
  EXPECT_EQ(Stored(problem, ExactKey(problem.shape)), "MODE=whole_tiles_only TIME=100");
  EXPECT_EQ(Stored(problem, BucketKey(problem, problem.shape)), "none");
}

TEST_F(AutotunerTest, ADefaultThatIsTheOddOneOutIsReportedAndNobodyIsRejected) {
  Problem problem = FakeProblem({"doubled", "a", "b", "c"}, {100});
  const Tuning tuning = Run(problem);
  EXPECT_EQ(tuning.result.stop_reason, StopReason::kDefaultInDoubt);
  EXPECT_THAT(tuning.result.notes, ElementsAre(HasSubstr("odd one out")));
  EXPECT_EQ(tuning.result.trials.size(), 1);
  EXPECT_EQ(Stored(problem, ExactKey(problem.shape)), "none");

  problem.defaults["MODE"] = "a";
  EXPECT_EQ(StatusesBy("MODE", Run(problem))["doubled"], "wrong_output");
}

TEST_F(AutotunerTest, WrongOutputsThatDifferOrDoNothingCastNoDoubtOnTheDefault) {
  EXPECT_EQ(
      Winner(Run(FakeProblem({"ok", "doubled", "tripled", "idle1", "idle2", "idle3"}, {100}))),
      "MODE=ok TIME=100");
}

TEST_F(AutotunerTest, ADefaultInTheMinorityStoresNoWinnerOnAnyRun) {
  const Problem problem = FakeProblem({"doubled", "a", "b"}, {200, 100});
  for (int run = 0; run < 2; ++run) {
    const Tuning tuning = Run(problem);
    EXPECT_THAT(tuning.result.notes, testing::Contains(HasSubstr("in the minority")));
    EXPECT_EQ(Winner(tuning), "none");
    EXPECT_EQ(Stored(problem, ExactKey(problem.shape)), "none");
  }
}

TEST_F(AutotunerTest, AddingAReferenceVerifiesEarlierResultsAgain) {
  Problem problem = FakeProblem({"doubled", "ok", "compile_error"}, {100, 200});
  EXPECT_EQ(Winner(Run(problem)), "MODE=doubled TIME=100");
  problem.reference = problem.launches;
  const Tuning tuning = Run(problem);
  EXPECT_EQ(tuning.result.measured, 4);
  EXPECT_EQ(Winner(tuning), "MODE=ok TIME=100");
  EXPECT_EQ(tuning.result.default_trial.value_or(Trial()).status, TrialStatus::kWrongOutput);
}

TEST_F(AutotunerTest, AStoredWinnerThatTurnsOutWrongIsRemoved) {
  const Problem problem = FakeProblem({"doubled"}, {100});
  Run(problem);
  config_.host_reference = AddOnHost;
  EXPECT_EQ(Winner(Run(problem)), "none");
  EXPECT_EQ(Stored(problem, BucketKey(problem, problem.shape)), "none");
}

TEST_F(AutotunerTest, AReferenceThatFailsEndsTheRunAndBlamesNoCandidate) {
  Problem problem = FakeProblem({"ok"}, {100});
  problem.reference = problem.launches;
  problem.reference[0].defines.emplace("MODE", "'after'");
  EXPECT_THAT(Autotune(problem, device_, config_), FailsWith("the reference failed: wrote y[64]"));
  problem.reference.clear();
  EXPECT_EQ(Run(problem).result.measured, 1);
}

TEST_F(AutotunerTest, WithoutDefaultsTheFirstThatRunsIsTheDefault) {
  Problem problem = FakeProblem({"compile_error", "after", "ok"}, {200, 100});
  problem.defaults.clear();
  for (int run = 0; run < 2; ++run) {
    const Tuning tuning = Run(problem);
    EXPECT_EQ(ToString(tuning.result.default_trial.value_or(Trial()).config), "MODE=ok TIME=200");
    EXPECT_EQ(tuning.result.trials.size(), 6);
  }
}

TEST_F(AutotunerTest, DefaultsThatCanNeverBeValidAreBadInput) {
  Problem problem = FakeProblem({"ok"}, {200, 100});
  problem.space.Require("TIME < 200 or n > 100");
  EXPECT_THAT(Run(problem).result.notes,
              ElementsAre(HasSubstr("defaults are not valid at this shape")));
  problem.defaults["TIME"] = 7;
  EXPECT_THAT(Autotune(problem, device_, config_),
              FailsWith("defaults are not a valid configuration"));
}

TEST_F(AutotunerTest, AFilteredRunNeverReplacesTheStoredDecision) {
  const Problem problem = FakeProblem({"ok"}, {200, 100, 300});
  Run(problem);
  config_.filter.Pin("TIME", 300);
  const Tuning tuning = Run(problem);
  EXPECT_EQ(Winner(tuning), "MODE=ok TIME=300");
  EXPECT_THAT(tuning.result.runners_up, IsEmpty());
  EXPECT_EQ(Stored(problem, ExactKey(problem.shape)), "MODE=ok TIME=100");
}

TEST_F(AutotunerTest, DisabledItGivesTheStoredDecisionOrElseTheDefault) {
  const Problem problem = FakeProblem({"ok"}, {200, 100});
  config_.enabled = false;
  EXPECT_EQ(Winner(Run(problem)), "MODE=ok TIME=200");
  EXPECT_EQ(device_.launches(200), 0);
  config_.enabled = true;
  Run(problem);
  config_.enabled = false;
  EXPECT_EQ(Winner(Run(problem)), "MODE=ok TIME=100");
}

TEST_F(AutotunerTest, AnInterruptedRunKeepsItsBestAndResumes) {
  const Problem problem = FakeProblem({"ok"}, {400, 300, 200, 100});
  std::atomic<bool> interrupt = false;
  config_.compilers = 1;
  config_.interrupt = &interrupt;
  config_.on_progress = [&](const Progress& progress) { interrupt = progress.trials == 2; };
  EXPECT_EQ(Run(problem).result.stop_reason, StopReason::kInterrupted);
  EXPECT_EQ(Stored(problem, ExactKey(problem.shape)), "MODE=ok TIME=300");
  interrupt = false;
  EXPECT_EQ(Run(problem).result.measured, 2);
}

TEST_F(AutotunerTest, OnlyTransientFailuresAreRetriedUnlessAsked) {
  const Problem problem = FakeProblem({"ok", "no_memory", "compile_error"}, {100});
  Run(problem);
  EXPECT_EQ(Run(problem).result.measured, 1);
  config_.retry_failures = true;
  EXPECT_EQ(Run(problem).result.measured, 2);
}

TEST_F(AutotunerTest, ConfigurationsWithTheSameCodeAreMeasuredOnce) {
  Problem problem = FakeProblem({"ok"}, {100, 100'000});
  problem.space.Add("UNUSED", {1, 2, 3});
  EXPECT_EQ(Run(problem).result.trials.size(), 6);
  EXPECT_EQ(device_.launches(100'000), 2);
}

TEST_F(AutotunerTest, AnObjectiveOfTheUsersOwnDecides) {
  config_.objective = [](const Trial& trial) { return std::abs(trial.time_ms - 0.2); };
  EXPECT_EQ(Winner(Run(FakeProblem({"ok"}, {300, 100, 200}))), "MODE=ok TIME=200");
}

TEST_F(AutotunerTest, WeightedShapesShareOneConfiguration) {
  Problem problem = FakeProblem({"ok", "whole_tiles_only"}, {0, 1});
  // 0 takes 100 us at the small shape and 500 at the large one, and 1 takes 200 at both.
  problem.launches[0].defines.emplace("TIME", "200 if TIME else 100 if n < 100 else 500");
  config_.shapes = {{{{"n", 64}}, 9}, {{{"n", 200}}, 1}};
  const Tuning mostly_small = Run(problem);
  EXPECT_EQ(Winner(mostly_small), "MODE=ok TIME=0");
  EXPECT_NEAR(mostly_small.result.best.value_or(Trial()).time_ms, 0.14, 1e-4);
  EXPECT_THAT(ReasonOf("MODE", "whole_tiles_only", mostly_small), HasSubstr("at n=200"));
  config_.shapes[0].weight = 1;
  EXPECT_EQ(Winner(Run(problem)), "MODE=ok TIME=1");
}

TEST_F(AutotunerTest, AnotherShapesJournalInformsTheSearch) {
  Problem problem = FakeProblem({"ok"}, {300, 100, 200});
  Run(problem);
  size_t observations = 0;
  config_.strategy = [&](const StrategyContext& context) {
    for (const Prior& prior : context.priors) observations += prior.size();
    return *CreateStrategy(Exhaustive(), context);
  };
  problem.shape["n"] = 500;
  Run(problem);
  EXPECT_EQ(observations, 3);

  // A search that has ended makes no strategy.
  Run(problem);
  EXPECT_EQ(observations, 3);
}

TEST_F(AutotunerTest, AValueThatBecomesAFloatIsMeasuredAgain) {
  Run(FakeProblem({"ok"}, {300, 100, 200}));
  const Problem retyped = FakeProblem({"ok"}, {300, 100.0, 200});
  const Tuning tuning = Run(retyped);
  EXPECT_EQ(tuning.result.measured, 1);
  EXPECT_EQ(Winner(tuning), "MODE=ok TIME=100.0");
  EXPECT_EQ(Run(retyped).result.measured, 0);
}

TEST_F(AutotunerTest, BadStrategySettingsAreAnErrorInAFirstRunAndInALaterOne) {
  const Problem problem = FakeProblem({"ok"}, {300, 100, 200});
  const AutoTuningConfig bad = {.strategy = Random{0}, .cache_dir = folder_};
  EXPECT_THAT(Autotune(problem, device_, bad), FailsWith("samples must be"));
  EXPECT_EQ(device_.launches(300), 0);
  config_.max_trials = 1;
  Run(problem);
  EXPECT_THAT(Autotune(problem, device_, bad), FailsWith("samples must be"));
}

}  // namespace
}  // namespace hone
