#include "hone/tuner/diagnosis/failure_patterns.h"

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "hone/tests/support/fake_device.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/autotuner.h"

namespace hone {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using testing::UnorderedElementsAre;
using enum TrialStatus;

std::vector<std::string> Explain(const std::vector<Trial>& trials) {
  std::vector<std::string> texts;
  for (const auto& pattern : FindFailurePatterns(trials)) texts.push_back(Describe(pattern));
  return texts;
}

// USE_SOA from 0 to 2, and GROUP from 1 to `groups`.
std::vector<Trial> Grid(int groups, const std::function<TrialStatus(int soa, int group)>& status) {
  std::vector<Trial> trials;
  for (int soa = 0; soa < 3; ++soa) {
    for (int group = 1; group <= groups; ++group) {
      trials.push_back({{{"GROUP", group}, {"USE_SOA", soa}}, status(soa, group)});
    }
  }
  return trials;
}

TEST(FailurePatternsTest, WrongOutputsThatFollowAParameterNameItAndTheCure) {
  EXPECT_THAT(Explain(Grid(600, [](int soa, int) { return soa > 0 ? kWrongOutput : kOk; })),
              ElementsAre(AllOf(StartsWith("All 1,200 wrong outputs have USE_SOA above 0, and no"),
                                HasSubstr(R"(changes_result = ["USE_SOA"])"),
                                HasSubstr("--changes-result USE_SOA"))));
}

TEST(FailurePatternsTest, EachStatusHasItsOwnAndAnEarlyFailureHidesNoLaterOne) {
  const auto status = [](int soa, int group) {
    return group < 5 ? kCompileFailed : soa == 1 ? kCrashed : kOk;
  };
  EXPECT_THAT(
      Explain(Grid(20, status)),
      ElementsAre(
          "All 12 compile failures have GROUP below 5, and no configuration with that works.",
          "All 16 crashes have USE_SOA=1, and no configuration with that works."));
}

TEST(FailurePatternsTest, TwoCausesOfOneStatusAreBothFound) {
  const auto status = [](int soa, int group) { return soa == 2 || group > 30 ? kTimedOut : kOk; };
  EXPECT_THAT(Explain(Grid(40, status)),
              UnorderedElementsAre(StartsWith("40 of the 60 timeouts have USE_SOA=2"),
                                   StartsWith("30 of the 60 timeouts have GROUP above 30")));
}

TEST(FailurePatternsTest, ASmallSpaceConvincesOnlyIfTheParameterAloneCuresEachFailure) {
  std::vector<Trial> trials;
  for (const int size : {16, 32}) {
    trials.push_back({{{"LAYOUT", "row"}, {"SIZE", size}}, kOk});
    trials.push_back({{{"LAYOUT", "column"}, {"SIZE", size}}, kWrongOutput});
  }
  EXPECT_THAT(Explain(trials), ElementsAre(HasSubstr("2 wrong outputs have LAYOUT=column")));
  trials.back().config["SIZE"] = 8;
  EXPECT_THAT(Explain(trials), IsEmpty());
}

TEST(FailurePatternsTest, AutotuneHasThemInItsNotes) {
  FakeDevice device;
  ASSERT_OK_AND_ASSIGN(const Tuning tuning,
                       Autotune(FakeProblem({"a", "b", "doubled"}, {100, 200, 300}), device,
                                {.strategy = Exhaustive(), .cache_dir = NewFolder()}));
  EXPECT_THAT(tuning.result.notes,
              testing::Contains(StartsWith("All 3 wrong outputs have MODE=doubled")));
}

TEST(FailurePatternsTest, RandomFailuresAreSeldomExplained) {
  std::mt19937_64 random(1);
  int explained = 0;
  for (int run = 0; run < 300; ++run) {
    std::bernoulli_distribution fails(run % 2 == 0 ? 0.08 : 0.6);
    const auto status = [&](int, int) { return fails(random) ? kWrongOutput : kOk; };
    explained += FindFailurePatterns(Grid(12, status)).empty() ? 0 : 1;
  }
  EXPECT_LE(explained, 6);
}

}  // namespace
}  // namespace hone
