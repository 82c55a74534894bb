#include "hone/tests/support/drivers.h"

#include "hone/problem/problem_file.h"
#include "hone/tests/support/testing.h"
#include "hone/tests/tuner/results.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/evaluators/in_process_evaluator.h"
#include "hone/tuner/pipeline/tuning_pipeline.h"
#include "hone/tuner/verify/device_comparison.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class DriversTest : public testing::TestWithParam<Api> {
 protected:
  void SetUp() override {
    HONE_REQUIRE_DRIVER(GetParam());
    device_ = OpenTestDevice(GetParam());
    ASSERT_NE(device_, nullptr);
  }

  absl::StatusOr<Tuning> Sweep(const Problem& problem, bool screen) {
    const AutoTuningConfig config = {
        .strategy = Exhaustive(), .max_tuning_time = absl::Seconds(300), .cache_dir = NewFolder()};
    HONE_ASSIGN_OR_RETURN(const auto run, TuningPipeline::Create(problem, config, device_->info()));
    InProcessEvaluator evaluator(*device_, run->problem(), {.compare_on_device = screen}, 2);
    return run->Run(evaluator);
  }

  std::unique_ptr<Device> device_;
};

TEST_P(DriversTest, EveryStrategyTunesARealKernel) {
  ASSERT_OK_AND_ASSIGN(Problem problem, ReadProblem("examples/saxpy/saxpy.toml"));
  problem.shape["n"] = 5000;
  problem.exact = {"n"};
  problem.warm_cache = true;
  for (const char* name : {"exhaustive", "random", "bayesian", "genetic", "annealing"}) {
    ASSERT_OK_AND_ASSIGN(const TuningStrategy strategy, StrategyNamed(name));
    ASSERT_OK_AND_ASSIGN(
        const Tuning tuning,
        Autotune(problem, *device_,
                 {.strategy = strategy, .max_trials = 4, .cache_dir = NewFolder()}));
    EXPECT_THAT(
        tuning.result.trials,
        testing::AllOf(testing::SizeIs(4), testing::Each(testing::Property(&Trial::ok, true))))
        << name;
    EXPECT_GT(tuning.result.best.value_or(Trial()).time_ms, 0) << name;
  }
}

TEST_P(DriversTest, TheHostAndTheDeviceFindTheSameFaults) {
  ASSERT_OK_AND_ASSIGN(const Problem problem, ReadProblem("tests/tuner/kernels/faults.toml"));
  for (const bool screen : {false, true}) {
    ASSERT_OK_AND_ASSIGN(const Tuning tuning, Sweep(problem, screen));
    EXPECT_THAT(StatusesBy("MODE", tuning),
                ElementsAre(Pair("0", "ok"), Pair("1", "ok"), Pair("2", "wrong_output"),
                            Pair("3", "out_of_bounds"), Pair("4", "wrong_output"),
                            Pair("5", "wrong_output"), Pair("6", "out_of_bounds"),
                            Pair("7", "compile_failed")));
    EXPECT_THAT(ReasonOf("MODE", 3, tuning), HasSubstr("wrote staged[1001]"));
    EXPECT_THAT(ReasonOf("MODE", 4, tuning), HasSubstr("y[9] was never written"));
    EXPECT_THAT(ReasonOf("MODE", 7, tuning), HasSubstr("faults.inc:23"));
  }
}

TEST_P(DriversTest, ABufferOfTheLargestSizeIsLeftToTheHost) {
  const uint64_t largest = device_->info().limits.max_buffer_bytes;
  if (largest > 128 << 20) GTEST_SKIP() << "such a buffer is too large for a test";
  ASSERT_OK_AND_ASSIGN(const GuardedBuffer buffer, GuardedBuffer::Create(*device_, largest, 0));
  ASSERT_OK_AND_ASSIGN(const auto comparison, DeviceComparison::Create(*device_));
  const DeviceComparison::Pair pair = {&buffer, &buffer, &buffer, ElementType::kFloat32};
  ASSERT_OK_AND_ASSIGN(const std::vector<bool> cleared, comparison->Clear({&pair, 1}));
  EXPECT_THAT(cleared, ElementsAre(false));
}

TEST_P(DriversTest, ADefaultThatLeavesAnOutputUnwrittenIsNoReference) {
  ASSERT_OK_AND_ASSIGN(Problem problem, ReadProblem("tests/tuner/kernels/faults.toml"));
  problem.space = SearchSpace().Add("MODE", {4, 0});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Sweep(problem, false));
  EXPECT_EQ(Winner(tuning), "MODE=0");
  EXPECT_THAT(ReasonOf("MODE", 4, tuning), HasSubstr("y[9] was never written"));
}

TEST_P(DriversTest, ExpectedElementsFromAFileOverruleTheDefault) {
  ASSERT_OK_AND_ASSIGN(Problem problem, ReadProblem("tests/tuner/kernels/faults.toml"));
  problem.space = SearchSpace().Add("MODE", {5, 0});
  const auto all = [](float value) {
    const std::vector<float> elements(1001, value);
    return Share(std::string(reinterpret_cast<const char*>(elements.data()), 4004));
  };
  problem.arguments[1].random.reset();
  problem.arguments[1].data = all(3);
  problem.arguments[3].expected = all(3e-9F);
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Sweep(problem, true));
  EXPECT_THAT(StatusesBy("MODE", tuning), ElementsAre(Pair("0", "ok"), Pair("5", "wrong_output")));
}

INSTANTIATE_TEST_SUITE_P(Apis, DriversTest, EachApi(), testing::PrintToStringParamName());

}  // namespace
}  // namespace hone
