#include "hone/tuner/calibration.h"

#include "hone/cache/cache_folder.h"
#include "hone/space/space.h"
#include "hone/space/standard_space.h"
#include "hone/tests/support/fake_device.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/autotuner.h"

namespace hone {
namespace {

TEST(CalibrationTest, GivesTheChoiceAndEachValuesBestAndLeavesTheDecisionAlone) {
  FakeDevice device;
  Problem problem = FakeProblem({"ok", "fine", "doubled", "barred"}, {300, 150, 100});
  problem.space.Require("MODE != 'barred'").Require("MODE != 'fine' or TIME > 100");
  AutoTuningConfig config = {.strategy = Exhaustive(), .max_trials = 1, .cache_dir = NewFolder()};
  ASSERT_OK(Autotune(problem, device, config));
  const CacheFolder cache(*config.cache_dir);
  const TunerCache before = cache.LoadDecisions(device.info().adapter).value();
  ASSERT_FALSE(before.empty());

  config.max_trials.reset();
  config.max_tuning_time = absl::Seconds(30);
  ASSERT_OK_AND_ASSIGN(const Calibration calibration, Calibrate(problem, device, "MODE", config));
  EXPECT_EQ(ToString(calibration.choice.trial.config), "MODE=ok TIME=100");
  ASSERT_EQ(calibration.plans.size(), 2);
  const CalibratedPlan& fine = calibration.plans[1];
  EXPECT_EQ(ToString(fine.trial.config), "MODE=fine TIME=150");
  EXPECT_NEAR(fine.trial.time_ms, 0.15, 0.01);
  EXPECT_EQ(fine.trial.samples, calibration.choice.trial.samples);
  EXPECT_EQ(fine.executable.kernels.size(), 1);
  ASSERT_EQ(calibration.gaps.size(), 2);
  EXPECT_EQ(calibration.gaps[0].value, "doubled");
  EXPECT_THAT(calibration.gaps[1].reason, testing::HasSubstr("barred"));
  EXPECT_EQ(cache.LoadDecisions(device.info().adapter).value(), before);

  EXPECT_THAT(Calibrate(problem, device, "mode", config), FailsWith("has no parameter mode"));
}

TEST(StandardSpaceTest, KeepsWithinTheDevicesLimits) {
  const auto create = [](const StandardSpace& standard) {
    return Space::Create(standard.ToSearchSpace(),
                         {Constants({}, {.max_group_size = 128, .local_memory_bytes = 8192})})
        .value();
  };
  // 2^5 to 2^7 threads, split in every way but 1 x 1 x 128.
  EXPECT_EQ(create({}).size(), 3);
  EXPECT_EQ(create({.dimensions = 2}).size(), 6 + 7 + 8);
  EXPECT_EQ(create({.dimensions = 3}).size(), 21 + 28 + 35);
  EXPECT_EQ(create(StandardSpace::Full()).size(), 3 * 3 * 4 * 2);
  EXPECT_THAT(create({.dimensions = 4}).WhyEmpty().value_or(""), testing::HasSubstr("dimensions"));
}

}  // namespace
}  // namespace hone
