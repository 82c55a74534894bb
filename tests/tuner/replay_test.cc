#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hone/cache/journal.h"
#include "hone/cache/recording.h"
#include "hone/strategies/tuning_strategy.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/evaluators/replay_evaluator.h"
#include "hone/tuner/search/priors.h"
#include "hone/tuner/tune.h"
#include "hone/util/files.h"

namespace hone {
namespace {

using testing::ElementsAre;

const char* const kTable =
    "GROUP,LAYOUT,time_ms,status,compile_ms\n"
    "64,row,1.5,ok,20\n"
    "32,\"a, \"\"b\"\"\",0.25,ok,\n"
    "128,row,,compile_failed,\n";

std::vector<Trial> TableTrials() {
  return {{.config = {{"GROUP", 64}, {"LAYOUT", "row"}}, .time_ms = 1.5, .compile_ms = 20},
          {.config = {{"GROUP", 32}, {"LAYOUT", "a, \"b\""}}, .time_ms = 0.25},
          {.config = {{"GROUP", 128}, {"LAYOUT", "row"}}, .status = TrialStatus::kCompileFailed}};
}

absl::StatusOr<std::vector<Trial>> Read(const std::string& bytes) {
  const std::filesystem::path path = NewFolder() / "times.csv";
  HONE_RETURN_IF_ERROR(ReplaceFile(path, bytes));
  return ReadRecording(path);
}

std::string Gzip(const std::string& text) {
  const std::filesystem::path path = NewFolder() / "packed";
  gzFile file = gzopen(path.c_str(), "wb1");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return ReadFile(path, 1 << 20).value();
}

TEST(RecordingTest, ATableReadsTheSameHoweverItWasSaved) {
  const std::string table = kTable;
  const std::string spreadsheet =
      "\xEF\xBB\xBFMeasured on Monday;;;;\r\n\r\n"
      "\"GROUP\"; LAYOUT ;Time_ms;Status;compile_ms\r\n"
      "64;row;1,5;OK;20\r\n;;;;\r\n"
      "32.0;\"a, \"\"b\"\"\";0,25;ok;NA\r\n"
      "128;row;;Compile failed";
  for (const std::string& bytes :
       {table, spreadsheet, Gzip(table), Gzip(table.substr(0, 50)) + Gzip(table.substr(50)),
        table + table}) {
    ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, Read(bytes));
    EXPECT_EQ(trials, TableTrials());
  }
}

TEST(RecordingTest, ABadTableNamesTheLineAndTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "neither a journal, nor a table"},
      {"A,time_ms\n", "holds no trials"},
      {"time_ms,A\n1,1\n", "csv:1: the parameters' columns must come before"},
      {"A,time_ms,B\n1,1,1\n1,2,2\n", "csv:3: repeats a configuration. If B is a parameter"},
      {"A,A,time_ms\n", "two columns are named A"},
      {"A,time_ms\n\"x\ny\",1\n\n2,fast\n3,slow\n", "csv:5: time_ms is \"fast\""},
      {"A,time_ms\n1,-2\n", "expected a number of milliseconds"},
      {"A,time_ms\n1,2,5\n", "csv:2: 3 fields, but the header has 2"},
      {"A,time_ms\n,2\n", "a parameter needs a value"},
      {"A,time_ms\n\"1,024\",2\n", "thousands separators"},
      {"A,time_ms\n\"1,2\n", "a quote is never closed"},
      {"A,time_ms,status\n1,,ok\n", "needs a time"},
      {"A,time_ms,status\n1,2,fine\n", "status is \"fine\""},
      {Gzip(kTable).substr(0, 40), "damaged or cut short"},
  };
  for (const auto& [bytes, cause] : cases) EXPECT_THAT(Read(bytes), FailsWith(cause)) << bytes;
  EXPECT_TRUE(absl::IsNotFound(ReadRecording(NewFolder() / "missing.csv").status()));
}

TEST(RecordingTest, UnpackingStopsAtALimit) {
  const std::string megabyte = Gzip(std::string(1 << 20, '\n'));
  std::string packed;
  for (int i = 0; i < 200; ++i) packed += megabyte;
  EXPECT_THAT(Read(packed), FailsWith("unpacks to more than the limit"));
}

TEST(RecordingTest, InAJournalTheLastTrialOfAConfigurationStands) {
  const std::filesystem::path path = NewFolder() / "renamed";
  ASSERT_OK_AND_ASSIGN(const std::unique_ptr<Journal> journal, Journal::Open(path, {"saxpy"}));
  ASSERT_OK(journal->Append(Trial{.config = TableTrials()[2].config, .time_ms = 9}));
  for (const Trial& trial : TableTrials()) ASSERT_OK(journal->Append(trial));
  ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, ReadRecording(path));
  EXPECT_EQ(trials, TableTrials());
}

TEST(RecordingTest, ItsSpaceHasSortedAxesAndOnlyItsRows) {
  ASSERT_OK_AND_ASSIGN(const Space space, SpaceOfTrials(TableTrials()));
  EXPECT_THAT(space.axes()[0].values, ElementsAre(32, 64, 128));
  EXPECT_EQ(space.size(), 3);
  EXPECT_THAT(SpaceOfTrials({{.config = {{"A", 1}}}, {.config = {{"B", 1}}}}),
              FailsWith("the same parameters"));
}

TEST(PriorTest, KeepsOnlyLastingResultsInsideTheSpace) {
  ASSERT_OK_AND_ASSIGN(const Space space,
                       Space::Create({{{"GROUP", "[64, 128, 256]"}, {"LAYOUT", "'row'"}}}, {}));
  std::vector<Trial> trials = TableTrials();
  trials.push_back(
      {.config = space.Bind(space[2]), .status = TrialStatus::kCrashed, .transient = true});
  EXPECT_THAT(
      PriorOfTrials(trials, space),
      ElementsAre(testing::FieldsAre(space[0], 1.5), testing::FieldsAre(space[1], std::nullopt)));
}

TEST(ReplayEvaluatorTest, TheTuningLoopFindsTheRecordedOptimum) {
  const std::vector<Trial> trials = TableTrials();
  ASSERT_OK_AND_ASSIGN(const Space space, SpaceOfTrials(trials));
  ReplayEvaluator evaluator(space, trials, 2);
  ASSERT_OK_AND_ASSIGN(const std::unique_ptr<Strategy> strategy,
                       CreateStrategy(TuningStrategy(), {space}));
  ASSERT_OK_AND_ASSIGN(const TuneResult result, Tune(space, *strategy, evaluator, {}));
  EXPECT_EQ(result.trials.size(), 3);
  EXPECT_EQ(result.best.value_or(Trial()).config, trials[1].config);
  EXPECT_THAT(evaluator.Submit({.configs = {{{"GROUP", 32}, {"LAYOUT", "row"}}}}),
              FailsWith("no trial of GROUP=32"));
}

// The mean of optimum / best time after 50 trials, over some seeds.
double QualityOf(const TuningStrategy& choice, const std::vector<Trial>& trials) {
  constexpr int kRuns = 6;
  const Space space = SpaceOfTrials(trials).value();
  double optimum = kNoTimeToBeat;
  for (const Trial& trial : trials) {
    if (trial.ok()) optimum = std::min(optimum, trial.time_ms);
  }
  ReplayEvaluator evaluator(space, trials, 1);
  double quality = 0;
  for (uint64_t seed = 0; seed < kRuns; ++seed) {
    const std::unique_ptr<Strategy> strategy = CreateStrategy(choice, {space, seed}).value();
    const TuneResult result =
        Tune(space, *strategy, evaluator, {.budget = {.max_trials = 50}}).value();
    quality += optimum / result.best.value().time_ms / kRuns;
  }
  return quality;
}

TEST(ReplayEvaluatorTest, OnARealKernelBayesianSearchGetsCloseLongBeforeRandomSearch) {
  ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials,
                       ReadRecording("tests/data/convolution_h100.csv.gz"));
  EXPECT_GT(QualityOf(Bayesian{}, trials), 0.97);
  EXPECT_LT(QualityOf(Random{}, trials), 0.96);
}

}  // namespace
}  // namespace hone
