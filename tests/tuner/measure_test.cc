#include <cmath>
#include <random>
#include <vector>

#include "hone/tests/support/fake_device.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/evaluators/in_process_evaluator.h"
#include "hone/tuner/pipeline/tuning_pipeline.h"
#include "hone/tuner/profiler/watchdog.h"
#include "hone/tuner/timing/sampling.h"
#include "hone/tuner/timing/stopwatch.h"
#include "hone/tuner/workers/pool_size.h"

namespace hone {
namespace {

using Outcome = SamplingRule::Verdict;

TEST(SamplingRuleTest, OneOutlierDoesNotEliminateTheLeader) {
  SamplingRule rule(/*time_to_beat=*/10, /*resolution=*/0);
  rule.AddFirstLaunch(3000);
  EXPECT_EQ(rule.Add(9), Outcome::kKeepSampling);
  EXPECT_EQ(rule.Add(28), Outcome::kKeepSampling);
  rule.Add(9);
  EXPECT_EQ(rule.Add(9), Outcome::kStable);
  EXPECT_DOUBLE_EQ(rule.estimate().mean, 9);
}

TEST(SamplingRuleTest, TheCloserALoserTheMoreSamplesItGets) {
  const auto launches = [](double time) {
    SamplingRule rule(0.1, 0);
    rule.AddFirstLaunch(time);
    int count = 2;
    while (rule.Add(time) == Outcome::kKeepSampling) ++count;
    return count;
  };
  EXPECT_EQ(launches(10), 2);
  EXPECT_EQ(launches(0.2), 2);
  EXPECT_EQ(launches(0.12), 3);
}

TEST(SamplingRuleTest, TwoLongLaunchesSufficeOnlyIfTheyAgreeOnAQuietDevice) {
  const auto after = [](double first, double second, double interference = 0) {
    SamplingRule rule(first, /*resolution=*/0, interference);
    rule.AddFirstLaunch(first);
    return rule.Add(second);
  };
  EXPECT_EQ(after(3, 3.03), Outcome::kStable);
  EXPECT_EQ(after(3, 3.1), Outcome::kKeepSampling);
  EXPECT_EQ(after(0.3, 0.3), Outcome::kKeepSampling);
  EXPECT_EQ(after(3, 3, /*interference=*/1), Outcome::kKeepSampling);
}

TEST(SamplingRuleTest, ALossThatInterferenceCouldExplainTakesMoreLaunches) {
  SamplingRule rule(/*time_to_beat=*/0.1, /*resolution=*/0, /*interference=*/5);
  rule.AddFirstLaunch(4);
  for (const double sample : {4.0, 4.5, 3.5}) EXPECT_EQ(rule.Add(sample), Outcome::kKeepSampling);
  rule.Add(0.1);
  EXPECT_FALSE(rule.IsLosing());
}

TEST(SummarizeTest, MostSamplesMayBeDisturbed) {
  EXPECT_DOUBLE_EQ(Summarize(std::vector<double>{9, 1, 5, 12, 1, 7, 4}, 0).mean, 1);
}

TEST(StopwatchTest, AComparisonThatIsTooNoisyToRankGoesOnForLonger) {
  const auto seconds_spent = [](double spread) {
    std::mt19937_64 random(1);
    absl::Time now = absl::UnixEpoch();
    const CommandRunner run = [&](std::span<const Command>) {
      const double ms = 50 + std::uniform_real_distribution<double>(-spread, spread)(random);
      now += absl::Milliseconds(ms);
      return std::vector{ms};
    };
    const Stopwatch stopwatch(run, 1e-6, [&] { return now; });
    EXPECT_OK(stopwatch.Compare(std::vector<Routine>(2), absl::Seconds(1)));
    return absl::ToDoubleSeconds(now - absl::UnixEpoch());
  };
  EXPECT_LT(seconds_spent(1), 1.2);
  EXPECT_NEAR(seconds_spent(15), 4, 0.2);
}

TEST(WatchdogTest, ASlowCandidateIsRefusedBeforeItCanResetTheGpu) {
  FakeDevice device;
  device.mutable_info().adapter.vendor = "Intel(R) Corporation";
  Problem problem = FakeProblem({"per_group"}, {10, 400, 5000});
  problem.launches[0].groups = {"1000"};
  const AutoTuningConfig config = {.strategy = Exhaustive(), .cache_dir = NewFolder()};
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Autotune(problem, device, config));
  for (const Trial& trial : tuning.result.trials) {
    const bool is_slow = trial.config.at("TIME") == Value(5000);
    EXPECT_EQ(trial.status, is_slow ? TrialStatus::kLaunchFailed : TrialStatus::kOk);
    EXPECT_EQ(trial.reason.find("after about 640ms") != std::string::npos, is_slow) << trial.reason;
  }
  EXPECT_EQ(tuning.result.trials.size(), 3);
  EXPECT_LT(device.longest_run_ms(), 640);
}

TEST(WatchdogTest, AKernelThatStridesByItsGridIsNeverRunInPart) {
  const auto can = [](const std::string& body) {
    return CanRunInPart({.source = {"k.cl", Share("#define STRIDE get_global_size(0)\n" + body)}});
  };
  EXPECT_TRUE(can("y[get_global_id(0)] = 1;"));
  EXPECT_FALSE(can("for (;; i += STRIDE) {}"));
  EXPECT_FALSE(can("#ifdef __OPENCL_VERSION__\ni = atomic_inc(next);\n#endif"));
}

TEST(OtherGpusTest, TheFlushCoversACacheThatTheDriverDoesNotReport) {
  const DeviceInfo mi325x = {.adapter = {.vendor = "Advanced Micro Devices, Inc."},
                             .kind = DeviceKind::kDiscreteGpu,
                             .limits = {.max_buffer_bytes = uint64_t{4} << 30},
                             .memory_bytes = uint64_t{256} << 30,
                             .cache_bytes = 32 << 10};
  EXPECT_GE(CacheFlushBytes(mi325x), 2 * (256 << 20));
}

TEST(OtherGpusTest, AnIntegratedGpusCompilersAreProcessesThatCanBePaused) {
  const DeviceInfo laptop = {.adapter = {.api = Api::kVulkan},
                             .kind = DeviceKind::kIntegratedGpu,
                             .memory_bytes = uint64_t{16} << 30};
  const PoolSize size = ChoosePoolSize(laptop, {.compilers = 4, .trials = 100});
  EXPECT_EQ(size.processes, 4);
  EXPECT_EQ(size.threads, 1);
}

TEST(SummarizeTest, TheIntervalHoldsTheTruthNineteenTimesInTwenty) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> time(10, 0.2);
  int covered = 0;
  for (int run = 0; run < 1000; ++run) {
    std::vector<double> samples(3 + run % 10);
    for (double& sample : samples) sample = time(random);
    const Estimate estimate = Summarize(samples, 0);
    covered += std::abs(estimate.mean - 10) <= estimate.margin ? 1 : 0;
  }
  EXPECT_NEAR(covered, 950, 20);
}

// Tunes on the device's simulated clock.
absl::StatusOr<Tuning> TuneOn(FakeDevice& device, const std::vector<Value>& times, uint64_t seed) {
  Problem problem = FakeProblem({"ok"}, times);
  problem.exact = {"n"};
  problem.arguments[1].random = {{0, 1}};
  const AutoTuningConfig config = {
      .strategy = Random(), .until_converged = false, .seed = seed, .cache_dir = NewFolder()};
  HONE_ASSIGN_OR_RETURN(const auto run, TuningPipeline::Create(problem, config, device.info()));
  InProcessEvaluator evaluator(device, run->problem(), {}, 1, [&] { return device.now(); });
  return run->Run(evaluator);
}

// How many of `runs` picks are within 2% of the fastest, which takes `fastest_us`.
int GoodPicks(int fastest_us, int runs) {
  int good = 0;
  for (int seed = 0; seed < runs; ++seed) {
    // Only the fastest is within 2%. It is the default in some runs, and so meets the slow start.
    std::vector<Value> times;
    for (const double ratio :
         {1.3, 1.0, 1.025, 1.03, 1.04, 1.05, 1.06, 1.08, 1.1, 1.15, 1.5, 2.0, 4.0}) {
      times.emplace_back(std::lround(fastest_us * ratio));
    }
    std::swap(times[0], times[seed % 4]);
    FakeDevice device({.noise = 0.05,
                       .outlier_rate = 0.05,
                       .slow_start_ms = 150,
                       .tick_ms = 0.065,
                       .seed = static_cast<uint64_t>(seed)});
    const absl::StatusOr<Tuning> tuning = TuneOn(device, times, seed);
    if (tuning.ok() && tuning->config && tuning->config->at("TIME") == Value(fastest_us)) ++good;
  }
  return good;
}

TEST(NoiseTest, ThePickIsWithinTwoPercentInNinetyFiveOfAHundredRuns) {
  EXPECT_GE(GoodPicks(/*fastest_us=*/1000, 100), 95);
}

TEST(NoiseTest, SoItIsForLaunchesOfAFewTicks) { EXPECT_GE(GoodPicks(200, 20), 19); }

TEST(NoiseTest, LaunchesShorterThanATickAreBatched) {
  FakeDevice device({.noise = 0.05, .tick_ms = 0.065});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, TuneOn(device, {12, 10, 11}, 0));
  EXPECT_NEAR(tuning.result.best.value_or(Trial()).time_ms, 0.010, 0.0003);
}

TEST(NoiseTest, ACandidateThatMeetsASlowClockIsNotWrittenOff) {
  FakeDevice device({.stalls_at_us = 800});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, TuneOn(device, {1000, 800, 900, 950, 970}, 0));
  EXPECT_NEAR(tuning.result.best.value_or(Trial()).time_ms, 0.8, 0.001);
}

TEST(NoiseTest, OneThatIsAThousandTimesSlowerLaunchesTwice) {
  FakeDevice device({.noise = 0.05});
  ASSERT_OK(TuneOn(device, {1000, 1'000'000}, 0));
  EXPECT_EQ(device.launches(1'000'000), 2);
}

TEST(NoiseTest, OneSlowLaunchDoesNotCondemnTheFastest) {
  FakeDevice device({.delayed_us = 100});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, TuneOn(device, {1000, 100, 900}, 0));
  EXPECT_NEAR(tuning.result.best.value_or(Trial()).time_ms, 0.1, 0.001);
}

TEST(NoiseTest, OnALoadedMachineEqualCandidatesGetEqualTimes) {
  std::vector<Value> times;
  for (int time_us = 500; time_us < 560; ++time_us) times.emplace_back(time_us);
  FakeDevice device({.noise = 0.02, .preempted_rate = 0.4});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, TuneOn(device, times, 0));
  ASSERT_EQ(tuning.result.trials.size(), 60);
  for (const Trial& trial : tuning.result.trials) EXPECT_LT(trial.time_ms, 0.65);
}

TEST(NoiseTest, TheDefaultStaysUnlessItIsBeatenAndTiesAreTies) {
  int kept_with_a_tie = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    FakeDevice device({.noise = 0.01, .seed = seed});
    ASSERT_OK_AND_ASSIGN(const Tuning tuning, TuneOn(device, {10'001, 10'000, 12'000}, 0));
    const Trial best = tuning.result.best.value_or(Trial());
    EXPECT_GT(best.margin_ms, 0);
    if (ToString(best.config) == "MODE=ok TIME=10001" && tuning.result.ties == 1) ++kept_with_a_tie;
  }
  EXPECT_GE(kept_with_a_tie, 34) << "a 95% interval errs now and then";
}

TEST(NoiseTest, BuffersAreRestoredBeforeEveryLaunch) {
  FakeDevice device;
  ASSERT_OK(TuneOn(device, {1000, 900}, 0));
  EXPECT_GT(device.launches(900), 5);
  EXPECT_LT(device.largest_y_seen(), 1);
}

}  // namespace
}  // namespace hone
