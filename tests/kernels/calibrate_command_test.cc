#include <filesystem>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/bench/commands/command.h"
#include "hone/bench/commands/commands.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/api.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class CalibrateCommandTest : public testing::Test {
 protected:
  // Calibrates a small reduction, and returns all that the command prints.
  std::string Calibrate(std::vector<std::string> words, int expected_status = 0) {
    words.insert(words.begin(), {"bench", "calibrate", "reduce", "--shape", "outer=2,length=8",
                                 "--device", "vulkan", "--max-trials", "1", "--cache-dir", cache_});
    std::vector<char*> argv;
    argv.reserve(words.size());
    for (std::string& word : words) argv.push_back(word.data());
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status = RunCommandLine({.name = "bench", .children = {CalibrateCommand()}},
                                      static_cast<int>(argv.size()), argv.data());
    std::string output = testing::internal::GetCapturedStderr();
    output += testing::internal::GetCapturedStdout();
    EXPECT_EQ(status, expected_status) << output;
    return output;
  }

  std::filesystem::path cache_ = NewFolder();
};

TEST_F(CalibrateCommandTest, EachRoutineGetsItsBestPlanOrAReasonAndNoDecisionIsStored) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  EXPECT_THAT(Calibrate({}),
              AllOf(ContainsRegex("tuner's choice .* 1.00x .*GROUP=256"),
                    ContainsRegex("ROUTINE=thread .*s .*x .*LANES=1"),
                    ContainsRegex("ROUTINE=split +none: .*constraint.*ROUTINE=split")));
  ASSERT_OK_AND_ASSIGN(const auto decisions,
                       CacheFolder(cache_).LoadDecisions(TestDeviceInfo(Api::kVulkan)->adapter));
  EXPECT_EQ(decisions, TunerCache());
}

TEST_F(CalibrateCommandTest, AVariedKnobLeavesTheOthersAsTheTunerChoseThem) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  // A row ends with the other parameters that differ, so these end with their ratios.
  EXPECT_THAT(Calibrate({"--vary", "WIDTH"}), AllOf(ContainsRegex("WIDTH=4 [^\n]* 1.00x *\n"),
                                                    ContainsRegex("WIDTH=1 [^\n]*x *\n")));
}

TEST_F(CalibrateCommandTest, AnUnknownOrPinnedParameterIsBadInput) {
  EXPECT_THAT(Calibrate({"--by", "GRUOP"}, 2), HasSubstr("did you mean GROUP"));
  EXPECT_THAT(Calibrate({"--vary", "GROUP", "--pin", "GROUP=128"}, 2), HasSubstr("is pinned"));
}

}  // namespace
}  // namespace hone
