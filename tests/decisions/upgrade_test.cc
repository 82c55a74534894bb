// first_release/cache is what `bench tune add.toml` of the first release wrote, on PoCL.

#include <cstdlib>
#include <filesystem>

#include "hone/cache/shipped.h"
#include "hone/problem/problem_file.h"
#include "hone/tests/decisions/fixture.h"
#include "hone/util/files.h"

namespace hone {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const fs::path kSamples = "tests/decisions/first_release";

class UpgradeTest : public DecisionsFixture {
 protected:
  UpgradeTest() {
    problem_ = ReadProblem(kSamples / "add.toml").value();
    for (const fs::path& file : fs::recursive_directory_iterator(kSamples / "cache")) {
      if (fs::is_directory(file)) continue;
      EXPECT_OK(
          ReplaceFile(folder().root() / file.lexically_relative(kSamples / "cache"), Text(file)));
    }
    old_decisions_ = folder().DecisionFiles().at(0);
    adapter() = TunerCache::Load(old_decisions_)->adapter().value_or(AdapterKey());
    adapter().compute_units = 2;
  }
  ~UpgradeTest() override { unsetenv("HONE_SHIPPED_CACHE"); }

  static std::string Text(const fs::path& file) { return ReadFile(file, 1 << 20).value_or(""); }
  AdapterKey& adapter() { return device_.mutable_info().adapter; }

  fs::path old_decisions_;
};

TEST_F(UpgradeTest, ItsDecisionsAreServedToEverySizeOfTheDevice) {
  for (const int compute_units : {2, 4}) {
    adapter().compute_units = compute_units;
    EXPECT_EQ(Recalled(110), "TIME=100");
    Start();
    EXPECT_EQ(Call(100), "N=100 TIME=100");
    EXPECT_EQ(dispatcher_->counters().tunings, 0);
  }
  const TunerCache cache = folder().LoadDecisions(adapter()).value();
  EXPECT_EQ(cache.Get(ProgramKey(problem_, Api::kOpenCl)), (TunerCache::WorkgroupSize{64, 1, 1}));
}

TEST_F(UpgradeTest, ItsDecisionFileIsServedWhenShipped) {
  setenv("HONE_SHIPPED_CACHE", old_decisions_.c_str(), 1);
  options_.tuning.cache_dir = NewFolder();
  Start(Policy::kFrozen);
  EXPECT_EQ(Call(110), "N=110 TIME=100");
}

TEST_F(UpgradeTest, ItsTrialsAreNotMeasuredAgainButServeOneSizeOnly) {
  const std::string before = Text(old_decisions_);
  const Tuning tuning = TuneAt(100);
  EXPECT_EQ(tuning.result.measured, 0);
  EXPECT_EQ(tuning.result.trials.size(), 3);
  EXPECT_TRUE(tuning.stored);
  EXPECT_THAT(folder().JournalFiles(), testing::ElementsAre(tuning.journal));
  EXPECT_EQ(Text(old_decisions_), before);
  adapter().compute_units = 4;
  EXPECT_EQ(TuneAt(100).result.measured, 3);
}

TEST_F(UpgradeTest, AJournalThatIsAppendedToInPlaceTellsOlderProgramsOfItsNewFormat) {
  adapter().compute_units = 0;
  const std::string before = Text(folder().JournalFiles().at(0));
  const Tuning tuning = TuneAt(100);
  EXPECT_EQ(tuning.result.measured, 0);
  EXPECT_THAT(Text(tuning.journal), testing::StartsWith(before + R"({"hone_journal":2,)"));
}

TEST_F(UpgradeTest, AOneTrialRunDoesNotReplaceItsWinner) {
  options_.tuning.max_trials = 1;
  TuneAt(101);
  EXPECT_EQ(Recalled(110), "TIME=100");
}

TEST_F(UpgradeTest, AWinnerThatLeavesTheSpaceGoesFromItsFileWhichKeepsItsFormat) {
  problem_.space.Require("TIME != 100");
  TuneAt(1000);
  EXPECT_THAT(Text(old_decisions_),
              testing::AllOf(HasSubstr("format = 1"), HasSubstr("winner = {config = {TIME = 200}"),
                             testing::Not(HasSubstr("TIME = 100"))));
}

TEST_F(UpgradeTest, ItsInterruptedSearchGoesOnWhereEveryShapeValueIsExact) {
  problem_.exact = {"n"};
  const fs::path journal = folder().JournalFiles().at(0);
  const std::string whole = Text(journal);
  ASSERT_OK(
      ReplaceFile(journal, whole.substr(0, whole.find(R"({"trial":{"config":{"TIME":200})"))));
  ASSERT_OK(folder().StoreDecision(adapter().WithoutSize(), ProgramKey(problem_, Api::kOpenCl),
                                   ExactKey(problem_.shape), {"add", {problem_.defaults}}));
  Start();
  EXPECT_EQ(Call(100), "N=100 TIME=100");
}

}  // namespace
}  // namespace hone
